#pragma once

#include <functional>
#include "app/state/run_request.hpp"
#include "app/state/words.hpp"

/// The shape of the lesson. Each chapter in app/views/lesson/ fills in its own table.
namespace llmx {

struct AppState;
struct AnyMeasurement;
struct Stage;

struct QuizResult {
  int right_choice = 0;
  Values values;
  float number = 0, slack = 0;  // for a typed answer, which may be off by as much as rounding on paper gives
  std::string question = {};    // the words of the one that it settles
};

/// "Predict, then try". The model settles it.
struct Question {
  enum class Kind : std::uint8_t {
    choice,    // one try, and then the experiment is shown
    search,    // a choice that may be tried again
    percent,   // a share to type
    number,    // any other number
    sentences  // weights to fill in, until every sentence comes out right
  };
  Kind kind = Kind::choice;
  int choices = 2;
  /// Sets the experiment up on screen, once an answer is given. Without a model, the scene's sandbox is meant.
  std::function<void(const Answer&, const Model*, AppState&)> show = {};
  std::function<QuizResult(const Answer&, const ModelPtr&, const Compute&)> settle = {};
  /// For its wording. They give nothing away.
  std::function<Values(const Run&)> values = {};
  bool needs_prediction = false;
  std::string words = {};  // its entry, which the Lesson fills in

  bool has_choices() const { return kind == Kind::choice || kind == Kind::search; }
  bool is_right(float given, const QuizResult& result) const {
    return has_choices() ? given == result.right_choice : std::abs(given - result.number) <= result.slack;
  }
};

/// `t` runs from 0 to 1 once the picture has moved into place.
using DrawPicture = void (*)(Stage& stage, float t);

/// The worked model, with that text.
inline Inputs on_worked(const char* text = worked::kSentence) {
  return {.model = {.source = worked::kSource}, .input = {.text = text, .origin = TextOrigin::listed}};
}

/// Each has a file of words by that name. The first is the guided path, and the last has the list of courses and the
/// page to revise from.
constexpr std::array<std::string_view, 7> kCourses = {"path",    "learns",    "copies", "cache",
                                                      "turning", "assistant", "revise"};

/// One picture with its words: a beat of a step, or a stop of the guided path.
struct Page {
  /// Whether the likeliest next words stand above a stop's picture, and if not, why.
  enum class Prediction : std::uint8_t { shown, in_picture, of_other_models };

  /// Unique among the beats, or among the stops. Users' files hold it, so it never changes.
  std::string_view id;
  DrawPicture draw = nullptr;
  // A stop starts from these. A beat shows whatever the user has chosen.
  Inputs inputs = on_worked();
  View view = {};
  Prediction prediction = Prediction::shown;
  std::vector<const AnyMeasurement*> needs = {};
  /// A model with no output head then gets a note in its place.
  bool shows_prediction = false;
  /// The beat that a side beat stands beside, or those that a page of the worked model stands in for.
  std::vector<std::string_view> beside = {};
  std::optional<Question> question = {};
  /// A stop's entry of path.txt for the line above its title; that of its step, if empty.
  std::string_view part = {};
  /// Its entry under "path.model", where the inputs do not say which model is shown.
  std::string_view model = {};
  /// For a button under a stop's words, which leads out of the course with the stop's model.
  void (*way_out)(AppState&) = nullptr;
  std::string_view course = kCourses.front();
  int step = kPrologue;  // the Lesson fills it in for a beat
  // The Lesson fills this in.
  std::string words = {};  // what its entries start with, such as "step5.project"

  /// Whether it lists stops, and is none itself.
  bool is_index() const { return course == kCourses.back(); }
  /// Whether its exercise is to set the weights.
  bool is_filled_in() const { return question && question->kind == Question::Kind::sentences; }
};

/// One step of the lesson.
struct Chapter {
  std::vector<Page> beats;
  /// Each of its beats asks it.
  std::optional<Question> question = {};
  float seconds_per_beat = 7;
  /// The beat that stands for the whole step; by default the first.
  std::string_view summary_beat = {};
  /// They open on request. Playing and stepping pass them by, and the step's time does not count them.
  std::vector<Page> side_beats = {};
  /// With every number printed, for the worked model.
  std::vector<Page> worked = {};
};

class Lesson {
 public:
  /// There is a chapter for each step, in order. The stops begin with the first screen.
  explicit Lesson(std::vector<Chapter> chapters, std::vector<Page> stops = {}, Words words = {});

  const Words& words() const { return words_; }
  /// The same in other words. It keeps `lesson` alive, since a menu or a task may still be using those words.
  static std::shared_ptr<const Lesson> reworded(const std::shared_ptr<const Lesson>& lesson, Words words);

  /// A stop, or else the beat of its moment.
  const Page& page(const Scene& scene) const {
    return scene.stop() ? stops_.at(scene.stop()->index) : beat(scene.moment);
  }
  /// The beat, or what stands in for it on that model.
  const Page& page(const Moment& moment, const Model& model) const;
  const std::vector<Page>& stops() const { return stops_; }
  std::optional<StopId> find_stop(std::string_view id) const;
  /// The first screen is not among them.
  std::span<const Page> course(std::string_view name) const;
  int index_of(const Page& stop) const { return static_cast<int>(&stop - stops_.data()); }
  /// From 1, within its course.
  int number_of(const Page& stop) const { return static_cast<int>(&stop - course(stop.course).data()) + 1; }

  const Chapter& chapter(int step) const { return chapters_.at(step); }
  int beat_count(int step) const { return static_cast<int>(chapter(step).beats.size()); }
  /// From 0, within its step. A side beat has the index of the beat beside it.
  int index_of(const Moment& moment) const;
  const Page& beat(const Moment& moment) const;
  bool is_side_beat(const Moment& moment) const { return side_beat(moment) != nullptr; }

  /// The end of the beat with that id.
  std::optional<Moment> find(std::string_view id) const;
  /// The same, for an id that the program itself names.
  Moment end_of(std::string_view id) const;
  Moment end_of(int step, int index) const { return {step, chapter(step).beats.at(index).id, 1}; }
  Moment start_of(int step) const { return at(step, 0); }
  /// That moment's beat, with another progress.
  Moment within(const Moment& beat, float progress) const;
  /// `time` runs from 0 to 1 through the step's beats.
  Moment at(int step, float time) const;
  float time_of(const Moment& moment) const;

  /// The end of the beat before this one, which may be in the step before.
  std::optional<Moment> previous_rest(const Moment& moment) const;
  /// The first end of a beat that lies after this moment.
  std::optional<Moment> next_rest(const Moment& moment) const;
  /// Runs on into later beats and steps, but not past `until`.
  Moment after(Moment moment, float seconds, const Moment& until) const;

 private:
  const Page* side_beat(const Moment& moment) const;

  std::vector<Chapter> chapters_;
  std::vector<Page> stops_;
  Words words_;
  std::shared_ptr<const Lesson> former_;
};

}  // namespace llmx
