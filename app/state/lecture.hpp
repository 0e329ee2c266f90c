#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include "core/model/interventions.hpp"

namespace llmx {

struct Deck;
struct Still;

/// Gains on their way from one setting to another.
struct Glide {
  Interventions from, to;
  float time = 0;  // 0 to 1
  bool operator==(const Glide&) const = default;
};

enum class Quiz : std::uint8_t { none, asked, revealed };
enum class PointerAid : std::uint8_t { none, spotlight, zoom };

/// The open deck, the place in it, and how it is being presented.
struct Lecture {
  std::shared_ptr<const Deck> deck;
  /// The deck as its file holds it.
  std::shared_ptr<const Deck> saved;
  /// The file that holds the deck as it is now: its own, or a draft.
  std::string kept_in;
  /// Its unsaved changes are in no file, since no draft could be written.
  bool lacks_draft = false;
  int slide = 0;
  int cues = 0;  // of that slide, done so far
  bool shows_panel = false;
  float scroll = 0;

  /// The deck's pretrained models, which come by way of the luggage, and those of them that need a download.
  std::set<std::string> awaited, missing;
  bool may_fetch = false;

  bool presenting = false;
  bool blank = false;
  std::optional<bool> shows_notes;  // by default, if they can have a monitor of their own
  bool shows_controls = false;      // the text and the size sliders
  PointerAid aid = PointerAid::none;
  int clock_starts = 0;
  /// What presenting without a deck returns to.
  std::shared_ptr<const Still> prepared;

  std::string caption;  // plain text, in place of the lesson's
  Quiz quiz = Quiz::none;
  std::optional<Glide> glide;

  /// While the lecturer's own question is open.
  bool hides_results() const { return quiz == Quiz::asked && !caption.empty(); }
  bool has_unsaved_changes() const { return deck && deck != saved; }
  bool operator==(const Lecture&) const = default;
};

}  // namespace llmx
