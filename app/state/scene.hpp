#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <variant>
#include "app/state/lab/lab_view.hpp"
#include "app/state/map/map_view.hpp"
#include "app/state/moment.hpp"
#include "app/state/tensor_ref.hpp"
#include "core/analysis/run.hpp"
#include "core/analysis/run_probes.hpp"
#include "core/analysis/writing.hpp"
#include "core/families/sandbox_recipe.hpp"
#include "core/families/worked_model.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/comparison.hpp"
#include "core/sandbox/extremes.hpp"
#include "core/text/token.hpp"

namespace llmx {

constexpr const char* kSandboxSource = "sandbox";
constexpr const char* kEditedPrompts = "My prompts";

enum class Training : std::uint8_t {
  automatic,   // if it is quick
  previewing,  // not while a size is being dragged
  requested,   // however long it takes
  withheld,    // cancelled
  never        // a saved scene shows it untrained
};

struct ModelChoice {
  std::string source = kSandboxSource;  // or "worked", a folder, or a Hugging Face id
  std::string revision;                 // the commit of a hub model; any, if empty

  /// Kept while another model is shown, for the way back.
  sandbox::Recipe recipe;
  bool d_k_follows = true;
  Training training = Training::automatic;
  WeightEdits edits = {};  // of the worked model

  /// From what a user types: a source, or a hub id with "@" and a revision after it.
  static ModelChoice typed(const std::string& text);
  bool is_sandbox() const { return source == kSandboxSource; }
  bool is_pretrained() const { return !is_sandbox() && !is_worked(); }
  bool is_worked() const { return source == worked::kSource; }
  bool operator==(const ModelChoice&) const = default;
};

/// What decides the numbers, and what is chosen among them.
struct Inputs {
  ModelChoice model;
  Input input;
  Interventions interventions;
  int layer = 0;  // within `stack`. With Stack::main, all of an encoder-decoder's layers are counted through.
  int head = 0;
  Stack stack = Stack::main;
  std::optional<int> token;  // the one being followed; the last if none
  lab::PromptsPtr prompts;   // the Lab's; a shipped set that suits the model, if null

  HeadId chosen() const { return {layer, head, stack}; }
  bool operator==(const Inputs&) const = default;
};

/// A matrix that fills the stage. The centre is in fractions of its width and height.
struct Enlargement {
  TensorRef matrix;
  float zoom = 1;
  float centre_x = 0.5F, centre_y = 0.5F;

  bool operator==(const Enlargement&) const = default;
};

/// The learner's answer to a step's question, with what the question was about.
struct Answer {
  int choice = 0;
  Input input;
  std::vector<HeadId> heads;

  bool operator==(const Answer&) const = default;
};

/// The comparison of two kinds of model, shown in place of the lesson.
struct Compare {
  sandbox::ComparisonKind kind = sandbox::ComparisonKind::heads;
  int seed = 0;
  float time = 1;  // through training
  bool playing = false;

  bool operator==(const Compare&) const = default;
};

/// The sizes that can be tried on the largest and the smallest.
constexpr std::array kTaskHeads = {1, 2, 4, 8}, kTaskWidths = {16, 32, 64, 128};
constexpr int kLastTaskSeed = 999;

/// How things are shown. None of it changes the model's numbers.
struct View {
  std::optional<Enlargement> enlarged;
  Index column = 0;  // of the layer's output, for the worked example
  bool shows_change = false;
  /// The cell whose arithmetic is shown is the last; those before it are the way there.
  std::vector<CellRef> inspected;
  bool code = false;
  bool shows_whole_program = false;  // in the code panel
  PatternOptions patterns;
  std::optional<std::pair<int, int>> swap;            // tokens, for step 3
  Tensor projection = Tensor::w_q;                    // which of the three the worked model shows
  std::optional<int> linked;                          // the token that the followed one's links go to
  std::optional<std::pair<TokenId, TokenId>> versus;  // the words whose votes are compared
  int task_heads = 4, task_width = 64, seed = 0;      // of the model that looks for the largest and the smallest
  Sampling sampling;
  int draws = 0;             // words drawn so far, which seeds the next draw
  bool shows_reply = false;  // in place of the next word
  int reply_length = ReplyOptions().length;
  std::optional<int> reply_seed;  // greedy, if none
  /// The word that is explained: 1 in the reply as trained, or else 0, and its place.
  std::optional<std::pair<int, int>> reply_word;
  std::string direction_search, looked_up, search;  // as they were typed
  /// The sliders of one picture, by name. One that is absent has not been moved.
  std::map<std::string, float, std::less<>> dials;
  bool lesson_folded = false, results_folded = false;
  std::string open_section;
  float lesson_scroll = 0;
  int token_scroll = 0;  // tokens hidden at the end of the strip
  bool typing = false;
  bool help = false;

  sandbox::Recipe task_recipe() const { return sandbox::extremes::recipe_for(task_heads, task_width, seed); }
  bool operator==(const View&) const = default;
};

/// The screens that need no more than their name. The scene's moment and its Lab keep their places while others are
/// shown.
enum class Place : std::uint8_t {
  steps,
  lab,
  slide  // the deck's current one, which has no model
};
using Screen = std::variant<Place, MapView, StopId, Compare>;

/// What a scene file holds: all that decides the picture and its numbers.
struct Scene {
  Inputs inputs;
  Screen screen = Place::steps;
  Moment moment;
  View view;
  LabView lab;
  std::map<int, Answer> answers;  // by step
  /// The input for which heads that decide the top word are wanted.
  std::optional<Input> group_input;

  bool shows_lesson() const { return screen == Screen(Place::steps); }
  bool shows_beat(std::string_view id) const { return shows_lesson() && moment.beat == id && !view.enlarged; }
  bool is_about_reply() const { return shows_beat("directions") || shows_beat("steering"); }
  bool shows_reply() const { return is_about_reply() || (view.shows_reply && !stop() && !compare() && !shows_slide()); }
  bool shows_lab() const { return screen == Screen(Place::lab); }
  bool shows_slide() const { return screen == Screen(Place::slide); }
  bool shows_map() const { return map() != nullptr; }
  // Each is null on any other screen.
  const StopId* stop() const { return std::get_if<StopId>(&screen); }
  const MapView* map() const { return std::get_if<MapView>(&screen); }
  MapView* map() { return std::get_if<MapView>(&screen); }
  const Compare* compare() const { return std::get_if<Compare>(&screen); }
  Compare* compare() { return std::get_if<Compare>(&screen); }
  /// For where the map may be only a picture.
  MapView map_view() const { return shows_map() ? *map() : MapView(); }
  bool operator==(const Scene&) const = default;
};

}  // namespace llmx
