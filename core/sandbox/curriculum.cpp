#include "core/sandbox/curriculum.hpp"

#include "core/base/error.hpp"
#include "core/sandbox/chat_task.hpp"
#include "core/sandbox/copy_task.hpp"
#include "core/sandbox/corpus.hpp"
#include "core/sandbox/extremes.hpp"
#include "core/sandbox/own_task.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox {

Curriculum::Curriculum(const Vocabulary& of_language)
    : vocabulary(of_language),
      draw([corpus = Corpus(of_language)](Random& random, Split split) {
        return predicting_each(corpus.encode(generate_sentence(random, split)));
      }),
      example{of_language.encode("yesterday , after the rain , Omar saw that the keys were wet so", true), 7},
      sample_length(12),
      samples_at_random(true) {}

Curriculum make_curriculum(const Task& task, const Compute& compute) {
  if (task.is_own() && !task.contents)
    throw Error("This sandbox learns from \"{:.80}\", which is not on this computer. Give that file as its task again.",
                task.name);
  switch (task.kind) {
    case Task::Kind::extremes: return extremes::curriculum();
    case Task::Kind::copy: return copying::curriculum();
    case Task::Kind::chat: return chatting::curriculum();
    case Task::Kind::text: return text_curriculum(task, compute);
    case Task::Kind::prompts: return prompts_curriculum(task, compute);
    default: return make_vocabulary();
  }
}

TaskSizes sizes_of(const Task& task) {
  constexpr std::array<TaskSizes, kTaskNames.size()> kOfEach = {{{494, 20, kLongestSentence + 1},
                                                                 {54, extremes::kItems + 1, extremes::kItems + 1},
                                                                 {33, copying::kLength, copying::kLength},
                                                                 {40, 26, 40},
                                                                 {1024, kTextWindow, kTextWindow},
                                                                 {600, 24, 512}}};
  return kOfEach.at(static_cast<std::size_t>(task.kind));
}

Recipe usual_recipe(const Task& task) {
  constexpr std::size_t kBytesForAStep = 500;  // so that a short text is not read hundreds of times
  switch (task.kind) {
    case Task::Kind::extremes: return {.steps = extremes::kSteps, .task = task};
    case Task::Kind::copy:
    case Task::Kind::prompts: return {.layers = 2, .task = task};
    case Task::Kind::text:
      return {.layers = 2,
              .steps = static_cast<int>(
                  std::clamp<std::size_t>((task.contents ? task.contents->size() : 0) / kBytesForAStep, 200, 1000)),
              .task = task};
    default: return {.task = task};
  }
}

std::string text_of(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  std::string text = vocabulary.decode(ids.subspan(!ids.empty() && ids[0] == vocabulary.begin_token ? 1 : 0));
  return text.erase(0, text.starts_with(' ') ? 1 : 0);
}

}  // namespace llmx::sandbox
