#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/state/tensor_ref.hpp"
#include "app/state/timeline.hpp"
#include "core/lab/comparison.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/recipe.hpp"
#include "core/text/token.hpp"

namespace llmx {

constexpr const char* kSandboxSource = "sandbox";

enum class Training : std::uint8_t {
  automatic,   // if it is quick
  previewing,  // not while a size is being dragged
  requested,   // however long it takes
  withheld     // cancelled
};

struct ModelChoice {
  std::string source = kSandboxSource;  // or a folder, or a Hugging Face id
  /// Kept while another model is shown, for the way back.
  sandbox::Recipe recipe;
  bool d_k_follows = true;
  Training training = Training::automatic;

  bool is_sandbox() const { return source == kSandboxSource; }
  bool operator==(const ModelChoice&) const = default;
};

enum class TextOrigin : std::uint8_t {
  opening,   // stands in until an example has been measured for the model
  measured,  // chosen because muting certain heads changes its top word
  listed,    // from the list of examples
  user
};

struct Input {
  std::string text;
  std::optional<std::vector<TokenId>> ids;  // in place of the text
  bool bos = true;
  TextOrigin origin = TextOrigin::opening;

  bool operator==(const Input&) const = default;
};

/// The part of a Scene that undo brings back.
struct Setup {
  ModelChoice model;
  Input input;
  Interventions interventions;
  int layer = 0;
  int head = 0;
  std::optional<int> token;  // the one being followed; the last if none

  bool operator==(const Setup&) const = default;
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

struct Notice {
  std::string text;
  bool is_error = false;
  bool offers_undo = false;

  bool operator==(const Notice&) const = default;
};

/// For the display of attention only.
struct PatternOptions {
  bool merges_words = false;
  bool hides_first = false;

  bool operator==(const PatternOptions&) const = default;
};

/// The comparison of two kinds of model, shown in place of the lesson.
struct Compare {
  lab::Contest contest = lab::Contest::heads;
  int seed = 0;
  float time = 1;  // through training
  bool playing = false;

  bool operator==(const Compare&) const = default;
};

struct Settings {
  float speed = 1;
  /// Shows only the end of each beat.
  bool reduced_motion = false;

  bool operator==(const Settings&) const = default;
};

/// What a first start suggests.
enum class Invitation : std::uint8_t { none, drag, begin };

/// How things are shown. None of it changes the model's numbers.
struct View {
  std::optional<Enlargement> enlarged;
  Index column = 0;  // of the layer's output, for the worked example
  bool shows_change = false;
  /// The cell whose arithmetic is shown is the last; those before it are the way there.
  std::vector<CellRef> inspected;
  bool code = false;
  PatternOptions patterns;
  std::optional<std::pair<int, int>> swap;  // tokens, for step 3
  Sampling sampling;
  int draws = 0;  // words drawn so far, which seeds the next draw
  bool lesson_folded = false, results_folded = false;
  std::string open_section;
  float lesson_scroll = 0;
  int token_scroll = 0;  // tokens hidden at the end of the strip
  bool typing = false;
  bool help = false;

  bool operator==(const View&) const = default;
};

/// The whole document. With the models that it names, it decides every pixel.
struct Scene : Setup {
  Moment moment;
  /// Set while playing.
  std::optional<Moment> play_until;
  View view;
  std::optional<Compare> compare;
  Settings settings;
  Invitation invitation = Invitation::none;
  std::map<int, Answer> answers;  // by step
  std::string own_text;           // the last that the user typed
  /// A model on its way. The scene changes to it only once it has loaded.
  std::optional<std::string> opening;
  /// The input for which heads that decide the top word are wanted.
  std::optional<Input> group_input;
  std::optional<Notice> notice;

  bool operator==(const Scene&) const = default;
};

}  // namespace llmx
