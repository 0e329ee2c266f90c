#pragma once

#include <set>
#include <variant>

#include "app/drawing/theme.hpp"
#include "app/state/file_ui.hpp"
#include "app/state/lesson.hpp"
#include "core/lab/tuning/fit.hpp"
#include "core/lab/tuning/steer.hpp"

namespace llmx {

struct Deck;
struct ModelBundle;

constexpr std::array<float, 5> kTextSizes = {0.85F, 1, 1.15F, 1.25F, 1.5F};

struct Settings {
  float speed = 1;
  /// Shows only the end of each beat.
  bool reduced_motion = false;
  Palette palette = Palette::light;
  float text_size = 1;
  std::string monitor;           // to present on; if empty, one that is not the desktop's first
  bool own_file_dialog = false;  // even where the desktop has one
  std::string site = {};         // the address of the browser version, which links lead to
  std::string language = {};     // one of kLanguages; the system's, if empty

  bool operator==(const Settings&) const = default;
};

struct Notice {
  std::string text;
  bool is_error = false;
  bool offers_undo = false;
  std::string offered_draft = {};  // a file that a button opens

  bool operator==(const Notice&) const = default;
};

/// What a step's question has changed on screen. It is taken back when the learner goes on.
struct Tryout {
  Inputs before, after;
  Sampling sampling;  // before
};

/// The learner's place on the guided path.
struct GuideState {
  int stop = 0;  // 0 until a course is begun
  std::set<int> seen;
  float time = 1;  // of the stop's motion, from 0 to 1
  /// By the stop's id: a choice from 0, or a typed number.
  std::map<std::string, float, std::less<>> answers;
  /// The exercises whose solution was shown on request, by id.
  std::set<std::string, std::less<>> given_up;
  /// The weights that the learner has filled in.
  std::optional<WeightEdits> filled;
  /// The models that the learner has asked for on the largest and the smallest.
  std::vector<sandbox::Recipe> tried;
  /// What was on screen before the path, and comes back after it.
  std::optional<Inputs> own_inputs;
  Moment own_moment;
};

/// What belongs to this window, and to no file.
struct WindowState {
  std::optional<Notice> notice;
  float code_scroll = 0, reply_scroll = 0, help_scroll = 0;
  // On a narrow screen: how far its column, a wide picture, and whatever else needs a desk have been moved.
  float column_scroll = 0;
  Vec2 stage_pan, desk_pan, dialog_pan;
  std::string system_language;
  bool is_embedded = false;                   // in another site's page, without the bars that lead elsewhere
  bool copies_frame = false;                  // whether the link that was last asked for is to be a frame's HTML
  std::pair<HeadId, float> direction_scroll;  // of that head's list
  std::string chat_draft;
  bool shows_lab_settings = false;
  lab::PromptsPtr steered_by;           // the pairs that the scene's steering was found from, if they are known
  std::shared_ptr<const lab::Fit> fit;  // the last, as far as it has got
  std::string own_text;                 // the last that the user typed
  WeightEdits own_weights;              // of the worked model, as the user last set them outside the guided path
  TypedPrompts typed_prompts;           // the last, whether or not the Lab still has them
  std::string editing;                  // the id of the text field that has the keyboard
  std::optional<std::size_t> caret;     // where in its text that field was clicked
  std::vector<std::string> monitors;
  std::optional<std::string> to_copy;  // until the clipboard has it
  FileUiState files;
  std::optional<Tryout> tryout;
  /// What the Lab, a comparison or a slide lies over, from the bottom up.
  std::vector<Screen> covered;
  /// Where the user left off, if the window was told to start elsewhere. It becomes the first step of undo.
  std::optional<Inputs> left_off;
};

/// Gains on their way from one setting to another.
struct GainTransition {
  Interventions from, to;
  float time = 0;  // 0 to 1
  bool operator==(const GainTransition&) const = default;
};

/// What moves by itself. Each is empty while it does not.
struct Playback {
  std::optional<Moment> until;
  /// While a decoder writes by itself: the seconds since its last token.
  std::optional<float> writing;
  std::optional<GainTransition> gain_transition;
  std::optional<Flight> flight;
  bool plays_map = false;
  bool plays_stop = false;
};

/// Something that would fail in front of the room.
struct DeckProblem {
  int slide = 0, cues = 0;
  std::string text;  // plain
  bool is_optional = false;

  /// Such as "Scene 3, click 2".
  std::string place() const;
};

/// The deck that is open, if any, and the place in it.
struct OpenDeck {
  std::shared_ptr<const Deck> current;
  /// As its file holds it.
  std::shared_ptr<const Deck> saved;
  /// The file that holds the deck as it is now: its own, or a draft.
  std::string kept_in;
  /// Its unsaved changes are in no file, since no draft could be written.
  bool lacks_draft = false;
  /// A link or a site has given it to a class. It is only presented, with no editor and no notes.
  bool is_published = false;
  int slide = 0;
  int cues = 0;  // of that slide, done so far
  bool shows_panel = false;
  float scroll = 0;

  /// Its pretrained models, which arrive in the bundle, and those of them that need a download.
  std::set<std::string> awaited, missing;
  bool may_fetch = false;
  /// What the last check found, until the deck is edited.
  std::vector<DeckProblem> problems;

  bool has_unsaved_changes() const { return current && current != saved; }
};

enum class Quiz : std::uint8_t { none, asked, revealed };
enum class PointerAid : std::uint8_t { none, spotlight, zoom, pen, highlighter };

/// What a room may answer to the lecturer's own question.
struct Choices {
  static constexpr std::size_t kMost = 6;

  std::vector<std::string> texts = {};  // plain
  std::optional<int> right = {};        // from 0; the reveal marks it

  bool operator==(const Choices&) const = default;
};

/// A line drawn on the screen by hand.
struct Stroke {
  bool highlights = false;
  std::vector<Vec2> points;  // in fractions of the screen
  bool is_finished = false;
};

/// While the lecturer picks a scene to go to.
struct SceneChoice {
  bool shows_all = false;
  int slide = 0;
  std::string digits = {};  // typed so far
};

/// How the scene is shown to a room.
struct Presentation {
  bool is_on = false;
  bool is_windowed = false;  // as a published deck is, until its reader asks for the full screen
  bool blank = false;
  std::optional<bool> shows_notes;  // by default, if they can have a monitor of their own
  bool shows_controls = false;      // the text and the size sliders
  PointerAid aid = PointerAid::none;
  int clock_starts = 0;
  /// What presenting without a deck returns to.
  std::shared_ptr<const Scene> prepared;

  std::string caption;  // plain text, in place of the lesson's
  Quiz quiz = Quiz::none;
  Choices choices;

  bool opens_hidden = false;  // the scene's prediction has not been revealed yet

  std::vector<Stroke> strokes;
  std::optional<SceneChoice> choice;
  int notes_page = 0;  // counted round, so that any number is one

  /// While the lecturer's own question is open.
  bool hides_results() const { return opens_hidden || (quiz == Quiz::asked && !caption.empty()); }
};

/// What the jobs are to work on, or with, beside the scene. Clearing a field stops that work.
struct Work {
  /// A model on its way. The scene changes to it only once it has loaded.
  std::optional<std::string> opening;
  /// The model whose download the user has agreed to, having seen its size.
  std::string agreed_download;
  /// In a browser: the model whose size the hub may be asked for.
  std::string agreed_look_up;
  /// How often downloaded models or a run have been removed, so that they are listed again.
  int removals = 0;
  /// Models that came with a file, or were preloaded for a deck. They are used in place of any others.
  std::shared_ptr<const ModelBundle> bundle;
  /// In a browser, where training is slower: those of the shipped decks. Every bundle ends with them.
  std::shared_ptr<const ModelBundle> shipped;
  /// The experiment that the Lab is running, as it was begun.
  lab::ResultPtr experiment;
  /// What a steering is being found for, and what gains are being fitted to.
  std::optional<lab::Setup> steering, fitting;
  /// An edit on its way from the Lab to the lesson.
  std::optional<WatchRequest> watching;
  /// For the user's own text: a head that does something with it, unless they choose one first.
  bool wants_active_head = false;
  /// The Lab has been opened with nothing to show, so it runs its sweep once it can.
  bool wants_sweep = false;
  /// As --damp takes them. Which sites they mean is known once the model has opened.
  std::vector<std::string> dampings;
};

struct CancelFileTask {};
struct CheckDeck {};
struct CopyLink {};
struct DeleteDrafts {
  std::vector<std::string> paths;
};
struct DeleteRun {
  std::string path;
};
struct Quit {};
struct RemoveModels {};
/// Something to do once, outside the state. An action queues it, and the FileController carries it out.
using Effect =
    std::variant<FileRequest, CancelFileTask, CheckDeck, CopyLink, DeleteDrafts, DeleteRun, Quit, RemoveModels>;

/// The whole state of the program. With the models that it names, it decides every pixel.
struct AppState {
  std::shared_ptr<const Lesson> lesson;
  Scene scene;
  GuideState guide;
  OpenDeck deck;
  Playback playback;
  Presentation presentation;
  WindowState window;
  Settings settings;
  Work work;
  /// Only while an action runs: the session then takes them into its queue.
  std::vector<Effect> effects;

  const Words& words() const { return lesson->words(); }
  // Each puts an entry of the words above the stage.
  Notice& notify(const std::string& key, const Values& values = {}) {
    return window.notice.emplace(words().plain(key, values));
  }
  /// `title` and each choice's label are entries too.
  void ask(const std::string& title, std::string text, std::vector<Confirmation::Choice> choices) {
    for (Confirmation::Choice& choice : choices) choice.label = words().plain(choice.label);
    window.files.confirmation = share(Confirmation{words().plain(title), std::move(text), std::move(choices)});
  }
  /// Nothing happens if it is empty.
  void show_error(const std::string& text) {
    if (!text.empty()) window.notice = {text, true};
  }
  void complain(const std::string& key, const Values& values = {}) { notify(key, values).is_error = true; }
};

/// What undo brings back.
struct Document {
  Inputs inputs;
  std::shared_ptr<const Deck> deck;  // never a published one
  std::optional<StopId> stop;
  std::optional<Inputs> before_path;  // on a stop
  LabView lab;                        // comes back only with its model
  WeightEdits own_weights;
  TypedPrompts typed_prompts;

  static Document of(const AppState& state) {
    const StopId* stop = state.scene.stop();
    return {state.scene.inputs,
            state.deck.is_published ? nullptr : state.deck.current,
            stop != nullptr ? std::optional(*stop) : std::nullopt,
            state.guide.own_inputs,
            state.scene.lab,
            state.window.own_weights,
            state.window.typed_prompts};
  }
};

inline void request_file(AppState& state, FileRequest request) { state.effects.emplace_back(std::move(request)); }

}  // namespace llmx
