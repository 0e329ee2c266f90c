#include "app/formats/scene_json.hpp"

#include <fmt/ranges.h>
#include "core/base/error.hpp"

namespace llmx {

std::vector<std::string_view> numbered_beats(int step) {
  // This table is frozen: a new beat gets no number.
  switch (step) {
    case kPrologue: return {"predict", "train", "loss"};
    case kTokensStep: return {"text", "pieces", "ids"};
    case kEmbeddingStep: return {"look-up", "stack", "neighbours"};
    case kPositionStep: return {"places", "add", "swap"};
    case kAttentionStep: return {"qkv", "split", "match", "softmax", "scale", "gather", "views", "layers", "all-heads"};
    case kMixingStep: return {"heads", "concat", "project", "sum", "why-wo", "cost"};
    case kFeedForwardStep: return {"arrive", "widen", "bend", "neurons", "narrow"};
    case kResidualStep: return {"stream", "norm", "cut"};
    case kPredictionStep: return {"blocks", "lens", "logits", "choose"};
    default: return {};
  }
}

Moment parse_beat(const Lesson& lesson, std::optional<int> step, const std::string& name) {
  if (const std::optional<Moment> named = lesson.find(name)) {
    if (step && step != named->step)
      throw Error("The beat {} is in step {}, and not in step {}. Leave the step out.", name, named->step, *step);
    return *named;
  }
  const int in_step = step.value_or(Moment().step);
  const std::vector<std::string_view> numbered = numbered_beats(in_step);
  const long number =
      name.find_first_not_of("+0123456789") == std::string::npos ? std::strtol(name.c_str(), nullptr, 10) : 0;
  if (number >= 1 && number <= std::ssize(numbered)) return lesson.end_of(numbered[number - 1]);

  std::vector<std::string_view> ids = mapped(lesson.chapter(in_step).beats, &Page::id);
  const std::size_t count = ids.size();
  std::ranges::transform(lesson.chapter(in_step).side_beats, std::back_inserter(ids), &Page::id);
  throw Error("Step {} has {} beats, so there is no beat {:.40}. Their ids are: {}.", in_step, count, name,
              fmt::join(ids, ", "));
}

}  // namespace llmx
