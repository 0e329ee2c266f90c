#pragma once

#include "app/drawing/picture_file.hpp"
#include "app/state/app_state.hpp"
#include "app/state/results.hpp"

namespace llmx {

constexpr std::size_t kMostSlides = 500;
constexpr std::size_t kMostCues = 200;
constexpr std::size_t kMostPictures = 100;
constexpr std::size_t kLongestCaption = 400;  // in bytes; a room sees no more

/// What one press of the clicker does. What it leaves out stays as it is.
struct Cue {
  std::optional<Moment> moment = {};
  std::optional<std::string> text = {};
  std::optional<HeadId> head = {};
  std::optional<int> token = {};
  std::optional<Gains> gains = {};  // all that are not 1
  std::optional<Switches> switches = {};
  /// With a caption, asking hides the prediction until it is revealed. Without, it poses the step's own question.
  Quiz quiz = Quiz::none;
  std::string caption = {};
  std::optional<std::vector<TokenId>> decoder_ids = {};
  std::optional<MapView> map = {};
  std::optional<std::vector<Edit>> edits = {};  // all of them
  std::optional<Conversation> chat = {};
  Choices choices = {};  // of the question that it asks
  bool operator==(const Cue&) const = default;
};

/// A slide that shows no model.
struct PlainSlide {
  enum class Kind : std::uint8_t { title, section, points, picture };
  static constexpr std::array<std::string_view, 4> kKindNames = {"title", "section", "points", "picture"};

  Kind kind = Kind::title;
  std::string text = {};  // plain, with formulas between dollar signs
  std::shared_ptr<const PictureFile> picture = {};
  bool operator==(const PlainSlide&) const = default;
};

/// One scene of a deck.
struct Slide {
  std::string title, notes, caption;
  Scene scene;
  std::vector<Cue> script;
  std::optional<PlainSlide> plain = {};  // in place of the scene and the script
  bool hides_prediction = false;         // until a click reveals it
  bool is_optional = false;              // the lecture can do without it, should its model be absent
  Choices choices = {};                  // while the prediction is hidden
  bool operator==(const Slide&) const = default;
};

/// A file name that sorts by time.
std::string new_draft_name();

struct Deck {
  std::string title;
  std::vector<Slide> slides;
  std::string path;  // empty for one that has no file of its own
  /// What came in its file.
  std::shared_ptr<const ModelBundle> carried;
  std::string source = {};  // what it was opened from: a file, or a shipped deck's name
  std::string draft_name = new_draft_name();
  /// Of the file at `path`, when this deck was read from it or parted from it as a draft.
  std::string checksum = {};
  std::string encoding = {};  // in which the file with that checksum was read; UTF-8, if empty
};

/// Throws an Error if the slides hold more pictures than one file can.
void check_pictures(const std::vector<Slide>& slides, const std::string& source);

/// The click that leads from one state to the other, as far as a click can. Empty if nothing differs.
Cue cue_between(const Scene& from, const Scene& to);

}  // namespace llmx
