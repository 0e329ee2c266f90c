#include "app/state/lesson.hpp"

namespace llmx {
namespace {

constexpr float kRounding = 1e-4F;

}  // namespace

Lesson::Lesson(std::vector<Chapter> chapters, std::vector<Page> stops, Words words)
    : chapters_(std::move(chapters)), stops_(std::move(stops)), words_(std::move(words)) {
  for (int step = kFirstStep; step < std::ssize(chapters_); ++step) {
    Chapter& chapter = chapters_[step];
    const std::string file = fmt::format("step{}", step);
    if (chapter.question) chapter.question->words = file + ".question";
    for (const auto& [pages, prefix] :
         {std::pair{&chapter.beats, file}, {&chapter.side_beats, file}, {&chapter.worked, "worked"}}) {
      for (Page& page : *pages) {
        page.step = step;
        page.words = fmt::format("{}.{}", prefix, page.id);
        if (prefix == file) page.question = chapter.question;
      }
    }
  }
  for (Page& stop : stops_) {
    stop.words = fmt::format("{}.{}", stop.course, stop.id);
    if (stop.question) stop.question->words = stop.words + ".question";
  }
}

std::shared_ptr<const Lesson> Lesson::reworded(const std::shared_ptr<const Lesson>& lesson, Words words) {
  const auto other = std::make_shared<Lesson>(lesson->chapters_, lesson->stops_, std::move(words));
  other->former_ = lesson;
  return other;
}

const Page& Lesson::page(const Moment& moment, const Model& model) const {
  for (const Chapter& chapter : std::span(chapters_).first(model.worked ? chapters_.size() : 0)) {
    for (const Page& page : chapter.worked) {
      if (contains(page.beside, moment.beat)) return page;
    }
  }
  return beat(moment);
}

std::optional<StopId> Lesson::find_stop(std::string_view id) const {
  const auto found = std::ranges::find(stops_, id, &Page::id);
  return found == stops_.end() ? std::nullopt
                               : std::optional(StopId{static_cast<int>(found - stops_.begin()), found->id});
}

std::span<const Page> Lesson::course(std::string_view name) const {
  const auto first = std::ranges::find(stops_.begin() + 1, stops_.end(), name, &Page::course);
  return {first, std::find_if(first, stops_.end(), [&](const Page& stop) { return stop.course != name; })};
}

const Page* Lesson::side_beat(const Moment& moment) const {
  const std::vector<Page>& beats = chapter(moment.step).side_beats;
  const auto found = std::ranges::find(beats, moment.beat, &Page::id);
  return found == beats.end() ? nullptr : &*found;
}

const Page& Lesson::beat(const Moment& moment) const {
  const Page* side = side_beat(moment);
  return side != nullptr ? *side : chapter(moment.step).beats.at(index_of(moment));
}

float Lesson::time_of(const Moment& moment) const {
  return (index_of(moment) + (is_side_beat(moment) ? 1 : moment.progress)) / beat_count(moment.step);
}

int Lesson::index_of(const Moment& moment) const {
  const Page* side = side_beat(moment);
  const std::vector<Page>& beats = chapter(moment.step).beats;
  return static_cast<int>(std::ranges::find(beats, side != nullptr ? side->beside[0] : moment.beat, &Page::id) -
                          beats.begin());
}

std::optional<Moment> Lesson::find(std::string_view id) const {
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    if (const Page* side = side_beat({.step = step, .beat = id})) return Moment{step, side->id, 1};
    const int index = index_of({.step = step, .beat = id});
    if (index < beat_count(step)) return end_of(step, index);
  }
  return std::nullopt;
}

Moment Lesson::end_of(std::string_view id) const {
  const std::optional<Moment> moment = find(id);
  if (!moment) throw std::logic_error(fmt::format("The lesson has no beat {}", id));
  return *moment;
}

Moment Lesson::within(const Moment& beat, float progress) const {
  const int index = index_of(beat);
  if (progress <= kRounding && index > 0 && !is_side_beat(beat)) return end_of(beat.step, index - 1);
  return {beat.step, beat.beat, progress < 1 - kRounding ? std::max(0.0F, progress) : 1};
}

Moment Lesson::at(int step, float time) const {
  const float beats = time * beat_count(step);
  const int index = std::clamp(static_cast<int>(beats), 0, beat_count(step) - 1);
  return within(end_of(step, index), beats - index);
}

std::optional<Moment> Lesson::previous_rest(const Moment& moment) const {
  if (is_side_beat(moment)) return end_of(moment.step, index_of(moment));
  if (const int index = index_of(moment); index > 0) return end_of(moment.step, index - 1);
  if (moment.step > kFirstStep) return at(moment.step - 1, 1);
  return std::nullopt;
}

std::optional<Moment> Lesson::next_rest(const Moment& moment) const {
  if (moment.progress < 1) return moment.beat_end();
  if (const int index = index_of(moment) + 1; index < beat_count(moment.step)) return end_of(moment.step, index);
  if (moment.step < kLastStep) return end_of(moment.step + 1, 0);
  return std::nullopt;
}

Moment Lesson::after(Moment moment, float seconds, const Moment& until) const {
  while (seconds > 0 && moment != until) {
    const std::optional<Moment> rest = next_rest(moment);
    if (!rest) break;
    const float start = moment.progress < 1 ? moment.progress : 0;
    const float duration = chapter(rest->step).seconds_per_beat;
    moment = {rest->step, rest->beat, std::min(1.0F, start + seconds / duration)};
    seconds -= (1 - start) * duration;
  }
  return moment;
}

}  // namespace llmx
