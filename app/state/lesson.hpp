#pragma once

#include <functional>
#include "app/state/run_request.hpp"

/// The shape of the lesson. Each chapter in app/views/lesson/ fills in its own table.
namespace llmx {

struct AppState;
struct Stage;

/// What the jobs compute only while a beat that needs it is on screen. Each is a field of LessonResults.
enum class Measurement : std::uint8_t {
  losses,
  neighbours,
  swap,
  scale,
  overview,
  projection,
  lens,
  chances,
  plane,
  links,
  extremes,
  votes,
  writing,
  sentences
};

struct Beat {
  /// Unique in the lesson. Users' files hold it, so it never changes.
  std::string_view id;
  /// `t` runs from 0 to 1 once the picture has moved into place.
  void (*draw)(Stage& stage, float t);
  std::vector<Measurement> needs = {};
  /// A model with no output head then gets a note in its place.
  bool shows_prediction = false;
  /// Only for a side beat: the beat that it stands beside.
  std::string_view beside = {};
};

/// Plain text for the placeholders of a lesson text.
using Values = std::map<std::string, std::string>;

struct QuizResult {
  int right_choice = 0;
  Values values;
};

/// "Predict, then try": a question with two choices, which an experiment on the current model settles.
struct Question {
  /// Sets the experiment up on screen. Without a model, the scene's sandbox is meant.
  std::function<void(const Answer&, const Model*, AppState&)> show;
  std::function<QuizResult(const Answer&, const ModelPtr&, const Compute&)> settle;
  /// For its wording. They give nothing away.
  std::function<Values(const Run&)> values = {};
  bool needs_prediction = false;
};

/// One step of the lesson.
struct Chapter {
  std::vector<Beat> beats;
  std::optional<Question> question = {};
  float seconds_per_beat = 7;
  /// The beat that stands for the whole step; by default the first.
  std::string_view summary_beat = {};
  /// They open on request. Playing and stepping pass them by, and the step's time does not count them.
  std::vector<Beat> side_beats = {};
};

/// What a stop of the guided path asks. The model settles it.
struct StopQuestion {
  enum class Kind : std::uint8_t {
    choice,    // one try, and then the experiment is shown
    search,    // a choice that may be tried again
    percent,   // a number to type
    sentences  // weights to fill in, until every sentence comes out right
  };

  Kind kind = Kind::choice;
  int choices = 0;
  /// Gives the right choice, or the right number. It gets the stop's own model.
  std::function<QuizResult(const ModelPtr&, const Compute&)> settle = {};
  /// Sets the experiment up on screen, once an answer is given.
  std::function<void(AppState&)> show = {};
};

/// A typed answer may be off by as much as rounding on paper gives.
inline bool is_near_percent(float given, int right) { return std::abs(given - right) <= 1.5F; }

/// One screen of the guided path.
struct Stop {
  /// Whether the text and its likeliest next words stand above the picture, and if not, why.
  enum class Prediction : std::uint8_t { shown, in_picture, of_other_models };

  /// Users' files hold it, so it never changes.
  std::string_view id;
  int step = kPrologue;
  void (*draw)(Stage& stage, float t) = nullptr;
  /// All that it starts from.
  Inputs inputs;
  View view = {};
  Prediction prediction = Prediction::shown;
  std::vector<Measurement> needs = {};
  std::optional<StopQuestion> question = {};
};

class Lesson {
 public:
  /// One for each step, in order.
  explicit Lesson(std::vector<Chapter> chapters, std::vector<Stop> stops = {})
      : chapters_(std::move(chapters)), stops_(std::move(stops)) {}

  const std::vector<Stop>& stops() const { return stops_; }
  std::optional<StopId> find_stop(std::string_view id) const;

  const Chapter& chapter(int step) const { return chapters_.at(step); }
  int beat_count(int step) const { return static_cast<int>(chapter(step).beats.size()); }
  /// From 0, within its step. A side beat has the index of the beat beside it.
  int index_of(const Moment& moment) const;
  const Beat& beat(const Moment& moment) const;
  bool is_side_beat(const Moment& moment) const { return side_beat(moment) != nullptr; }
  bool needs(const Moment& moment, Measurement measurement) const;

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
  const Beat* side_beat(const Moment& moment) const;

  std::vector<Chapter> chapters_;
  std::vector<Stop> stops_;
};

}  // namespace llmx
