#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/state/lab/lab_view.hpp"
#include "app/state/lecture.hpp"
#include "app/state/paperwork.hpp"
#include "app/state/tensor_ref.hpp"
#include "app/state/timeline.hpp"
#include "core/lab/comparison.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/recipe.hpp"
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
  std::string source = kSandboxSource;  // or a folder, or a Hugging Face id
  std::string revision;                 // the commit of a hub model; any, if empty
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
  std::vector<TokenId> decoder_ids = {};  // what an encoder-decoder has written, from its start token on

  bool operator==(const Input&) const = default;
};

/// The part of a Scene that undo brings back.
struct Setup {
  ModelChoice model;
  Input input;
  Interventions interventions;
  int layer = 0;  // within `stack`. With Stack::main, all of an encoder-decoder's layers are counted through.
  int head = 0;
  Stack stack = Stack::main;
  std::optional<int> token;  // the one being followed; the last if none
  lab::PromptsPtr prompts;   // the Lab's; a shipped set that suits the model, if null

  HeadId chosen() const { return {layer, head, stack}; }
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
  std::string offered_draft = {};  // a file that a button opens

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

enum class Palette : std::uint8_t { light, dark, contrast };
constexpr std::array<std::string_view, 3> kPaletteNames = {"light", "dark", "contrast"};
constexpr std::array<float, 5> kTextSizes = {0.85F, 1, 1.15F, 1.25F, 1.5F};

struct Settings {
  float speed = 1;
  /// Shows only the end of each beat.
  bool reduced_motion = false;
  Palette palette = Palette::light;
  float text_size = 1;
  std::string monitor;           // to present on; if empty, one that is not the desktop's first
  bool own_file_dialog = false;  // even where the desktop has one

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

/// What a scene file holds: all that decides the picture and its numbers.
struct Still : Setup {
  Moment moment;
  View view;
  std::optional<Compare> compare;
  LabView lab;
  std::map<int, Answer> answers;  // by step
                                  /// The input for which heads that decide the top word are wanted.
  std::optional<Input> group_input;

  bool operator==(const Still&) const = default;
};

struct Luggage;

/// The whole state of the program. With the models that it names, it decides every pixel.
struct Scene : Still {
  /// Set while playing.
  std::optional<Moment> play_until;
  Settings settings;
  Invitation invitation = Invitation::none;
  std::string own_text;  // the last that the user typed
  /// A model on its way. The scene changes to it only once it has loaded.
  std::optional<std::string> opening;
  /// The model whose download the user has agreed to, having seen its size.
  std::string agreed_download;
  /// While a decoder writes by itself: the seconds since its last token.
  std::optional<float> writing;
  std::optional<Notice> notice;
  Lecture lecture;
  Paperwork paperwork;
  /// Models that came with a file, or were made ready for a deck. They are used in place of any others.
  std::shared_ptr<const Luggage> luggage;
  /// The run that the Lab is at, as it was begun.
  lab::RecordPtr experiment;
  std::string run_to_delete;
  /// The id of the text field that has the keyboard.
  std::string editing;

  bool operator==(const Scene&) const = default;
};

}  // namespace llmx
