// Beats have stable ids, and the numbers of version 0.1 keep their meaning.
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "core/base/json.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("beats");

namespace {

/// The lesson with a new beat after the first of every step.
std::shared_ptr<const Lesson> with_more_beats(const Lesson& lesson) {
  constexpr std::array kIds = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
  std::vector<Chapter> chapters;
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    std::vector<Page>& beats = chapters.emplace_back(lesson.chapter(step)).beats;
    beats.insert(beats.begin() + 1, {.id = kIds.at(step), .draw = beats[0].draw});
  }
  return std::make_shared<const Lesson>(std::move(chapters));
}

struct SceneFiles : Machine {
  Moment read(const std::string& fields, const Lesson& with) const {
    write_atomically(
        folder / "scene.json",
        fmt::format(R"({{"format": "llm-explorer-scene", "format_version": 1, "scene": {{"text": "", {}}}}})", fields));
    return read_scene_file((folder / "scene.json").string(), with).deck.slides.at(0).scene.moment;
  }

  std::shared_ptr<const Lesson> lesson = first_state().lesson;
  std::shared_ptr<const Lesson> longer = with_more_beats(*lesson);
};

}  // namespace

TEST_CASE_FIXTURE(SceneFiles, "every beat has an id of its own and its words, and every number still has a beat") {
  const Words words;
  std::set<std::string_view> ids;
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    for (int index = 0; index < lesson->beat_count(step); ++index) {
      const Moment moment = lesson->end_of(step, index);
      CHECK(ids.insert(moment.beat).second);
      for (const char* entry : {".name", ".title", ".text"})
        CHECK_MESSAGE(words.has(lesson->beat(moment).words + entry), lesson->beat(moment).words);
    }
    for (const std::string_view id : numbered_beats(step)) CHECK(lesson->end_of(id).step == step);
  }
}

TEST_CASE_FIXTURE(SceneFiles, "a beat added in the middle of a step moves no saved deck, and no saved place") {
  for (const std::string& source : {fixture("deck-v1.json").string(), fixture("transformer-45-v1.json").string()})
    CHECK(read_scene_file(source, *longer).deck.slides == read_scene_file(source, *lesson).deck.slides);
  CHECK(parse_beat(*longer, 5, "3").beat == "project");

  fs::copy(fixture("state-v1.json"), folder / "state.json");
  AppState state{.lesson = longer};
  SavedSession(folder / "state.json").restore(state, true);
  CHECK(state.scene.moment.beat == "views");

  // The new beat itself is saved by its id.
  state.scene.moment = longer->end_of("e");
  SavedSession(folder / "state.json").keep(state);
  AppState later{.lesson = longer};
  SavedSession(folder / "state.json").restore(later, true);
  CHECK(later.scene.moment == state.scene.moment);
  write_scene(folder / "new.json", state.scene, nullptr, *longer);
  CHECK(read_json_file(folder / "new.json")["scene"]["beat"] == "e");
  CHECK(read_scene_file((folder / "new.json").string(), *longer).deck.slides[0].scene.moment == state.scene.moment);
}

TEST_CASE_FIXTURE(SceneFiles, "a scene names its beat by number or by id, and an id needs no step") {
  const Moment sum{kMixingStep, "sum", 0.5F};
  CHECK(read(R"("step": 5, "beat": 4, "progress": 0.5)", *lesson) == sum);
  CHECK(read(R"("step": 5, "beat": "sum", "progress": 0.5)", *lesson) == sum);
  CHECK(read(R"("beat": "sum", "progress": 0.5)", *lesson) == sum);
  CHECK(read(R"("step": 5, "beat": 4, "progress": 0)", *lesson) == lesson->end_of("project"));
  CHECK_REFUSED(read(R"("step": 4, "beat": "sum")", *lesson), "is in step 5");
  CHECK_REFUSED(read(R"("step": 5, "beat": "summ")", *lesson), "heads, concat, project, sum");
}

TEST_CASE_FIXTURE(SceneFiles, "playing in steps of any size gets where the scrubber does") {
  Random random(62);
  for (int trial = 0; trial < 200; ++trial) {
    const int step = random.below(kLastStep + 1);
    const float seconds = lesson->beat_count(step) * lesson->chapter(step).seconds_per_beat;
    const float time = 0.01F + 0.98F * random.unit();
    const int frames = 1 + random.below(50);
    Moment moment = lesson->start_of(step);
    for (int frame = 0; frame < frames; ++frame)
      moment = lesson->after(moment, time * seconds / frames, lesson->at(kLastStep, 1));
    CHECK(moment.step == step);
    CHECK(lesson->time_of(moment) == doctest::Approx(lesson->time_of(lesson->at(step, time))).epsilon(1e-3));
  }
}

TEST_CASE_FIXTURE(SceneFiles, "playing passes every rest in order, and stepping goes from one to the next") {
  const Moment start = lesson->start_of(kFirstStep);
  const Moment end = lesson->at(kLastStep, 1);
  Moment rest = start;
  float seconds = 0;
  while (const auto next = lesson->next_rest(rest)) {
    CHECK(next->progress == 1);
    CHECK(lesson->previous_rest(*next).value_or(start) == rest);
    CHECK(lesson->after(rest, 1, end).beat_end() == *next);
    CHECK(lesson->after(rest, 100, *next) == *next);
    rest = *next;
    seconds += lesson->chapter(rest.step).seconds_per_beat;
  }
  CHECK(rest == end);
  CHECK(lesson->after(start, seconds + 1, end) == end);
}

TEST_SUITE_END();
