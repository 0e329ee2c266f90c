#include "core/sandbox/own_task.hpp"

#include <set>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/table.hpp"
#include "core/base/utf8.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox {
namespace {

Task own_task(Task::Kind kind, const std::string& name, std::string contents) {
  if (contents.size() > kLongestText)
    throw Error("\"{:.80}\" is too large to learn from: {:.1f} MiB, and the limit is {}. Give a part of it.", name,
                contents.size() / 1048576.0, kLongestText >> 20U);
  return {kind, utf8::escape_stray_bytes(name), quick_hash(contents), share(std::move(contents))};
}

/// So that a text is learned alike, however it was saved.
std::string without_unseen_differences(const std::string& text) {
  std::string plain;
  for (const char each : trimmed(utf8::as_it_looks(text))) {
    if (each == '\n') plain.erase(plain.find_last_not_of(" \t") + 1);
    if (each != '\r') plain += each;
  }
  return plain;
}

/// About so many bytes off the front: up to a space if one is near, and never half of a character.
std::string take_passage(std::string_view& text, std::size_t bytes) {
  constexpr std::size_t kNear = 40;
  bytes = std::min(bytes, text.size());
  const std::size_t space = text.substr(bytes, kNear).find(' ');
  if (space != std::string_view::npos) bytes += space;
  while (bytes < text.size() && (text[bytes] & 0xC0) == 0x80) ++bytes;
  return std::string(std::exchange(text, text.substr(bytes)).substr(0, bytes));
}

TrainingExample window_on(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  return predicting_each(
      vocabulary.with_begin_token({ids.begin(), ids.begin() + std::min<Index>(kTextWindow, std::ssize(ids))}));
}

template <class Item>
std::vector<Item> spread_out(const std::vector<Item>& items, std::size_t most) {
  const std::size_t count = std::min(most, items.size());
  return mapped(numbers_from<std::size_t>(0, count), [&](std::size_t at) { return items[at * items.size() / count]; });
}

template <class Answer>
float share_of_commonest(const std::vector<Answer>& answers) {
  std::map<Answer, int> counts;
  int most = 0;
  for (const Answer& answer : answers) most = std::max(most, ++counts[answer]);
  return 1.0F * most / answers.size();
}

Exam exam_on(const std::vector<std::string>& passages, const Vocabulary& vocabulary, const std::string& seen) {
  constexpr std::size_t kWindows = 64, kFewestTokens = 4;
  std::vector<TrainingExample> windows;
  for (const std::string& passage : spread_out(passages, kWindows)) {
    const std::vector<TokenId> ids = vocabulary.encode(passage, false, false);
    for (std::size_t first = 0; first == 0 || first + kFewestTokens <= ids.size(); first += kTextWindow)
      windows.push_back(window_on(vocabulary, std::span(ids).subspan(first)));
  }
  Exam exam{spread_out(windows, kWindows)};
  std::erase_if(exam.examples, [&](const TrainingExample& window) {
    return seen.find(vocabulary.tokenizer->decode(std::span(window.targets).subspan(1))) != std::string::npos;
  });
  if (exam.examples.empty()) exam = {.examples = spread_out(windows, kWindows), .is_repeated = true};
  std::vector<TokenId> targets;
  for (const TrainingExample& window : exam.examples) append(targets, window.targets);
  exam.chance = share_of_commonest(targets);
  return exam;
}

}  // namespace

Task task_of_text(const std::string& name, const std::string& text) {
  if (!utf8::is_valid(text)) throw Error("\"{:.80}\" is not UTF-8. Save it as that.", name);
  std::string contents = text.size() > kLongestText ? text : without_unseen_differences(text);
  if (contents.size() < kShortestText)
    throw Error(
        "\"{:.80}\" is too short to learn from: {} bytes, and the least is {}. Give a longer text; a whole book does "
        "best.",
        name, contents.size(), kShortestText);
  return own_task(Task::Kind::text, name, std::move(contents));
}

Task task_of_prompts(const std::string& name, const std::vector<std::pair<std::string, std::string>>& rows) {
  std::map<bool, std::set<std::string_view>> prompts;
  Json pairs = Json::array();
  for (const auto& [prompt, answer] : rows) {
    prompts[is_held_out(prompt)].insert(prompt);
    pairs.push_back(Json::array({prompt, answer}));
  }
  if (const std::size_t count = prompts[false].size() + prompts[true].size();
      count < kFewestPrompts || prompts[true].empty() || prompts[false].empty())
    throw Error(
        "\"{:.80}\" is too short to learn from: {} different prompts, and it takes {} or more to keep some back for a "
        "test. Add rows.",
        name, count, kFewestPrompts);
  return own_task(Task::Kind::prompts, name, compact_json(pairs));
}

Curriculum text_curriculum(const Task& task, const Compute& compute) {
  const std::size_t passage = std::clamp<std::size_t>(task.contents->size() / 20, 100, 1000);
  std::vector<std::string> seen, unseen;
  for (std::string_view rest = *task.contents; !rest.empty();) {
    seen.push_back(take_passage(rest, 9 * passage));
    if (!rest.empty()) unseen.push_back(take_passage(rest, passage));
  }
  const Vocabulary vocabulary = learn_vocabulary(seen);
  std::vector<std::vector<TokenId>> parts(seen.size());
  compute.pool.for_each(std::ssize(seen), [&](Index at) {
    throw_if_cancelled(compute.stop);
    parts[at] = vocabulary.encode(seen[at], false, false);
  });
  const auto ids = std::make_shared<std::vector<TokenId>>();
  for (const std::vector<TokenId>& part : parts) append(*ids, part);

  const auto exam = share(exam_on(unseen, vocabulary, joined(seen, "")));
  const auto draw = [=](Random& random, Split split) {
    if (split == Split::unseen) return random.pick(exam->examples);
    return window_on(vocabulary, std::span(*ids).subspan(
                                     random.below(std::max(1, static_cast<int>(ids->size()) - kTextWindow + 1))));
  };
  const auto shown = first_few(exam->examples.front().ids, Snapshot::kMostTokens);
  Curriculum curriculum{
      vocabulary, draw, {{shown.begin(), shown.end()}, std::min(6, static_cast<int>(shown.size()))}, 40};
  curriculum.samples_at_random = true;
  curriculum.exam = exam;
  return curriculum;
}

Curriculum prompts_curriculum(const Task& task, const Compute& compute) {
  constexpr std::size_t kMostUnseen = 500;
  const auto rows = parse_json(*task.contents, task.name).get<std::vector<std::pair<std::string, std::string>>>();
  std::vector<std::string> texts;
  for (const auto& [prompt, answer] : rows) {
    if (!is_held_out(prompt)) append(texts, {prompt, answer});
  }
  const Vocabulary vocabulary = learn_vocabulary(texts);
  const auto seen = std::make_shared<std::vector<TrainingExample>>();
  Exam exam;
  std::vector<std::string> answers;
  for (const auto& [prompt, answer] : rows) {
    throw_if_cancelled(compute.stop);
    std::vector<TokenId> ids = vocabulary.encode(prompt, true);
    const Index given = std::ssize(ids);
    append(ids, vocabulary.encode(answer, false, false));
    if (std::ssize(ids) > sizes_of(task).longest)
      throw Error(
          "In \"{:.80}\", the prompt \"{:.40}\" has {} tokens with its answer, and the limit is {}. Shorten it.",
          task.name, prompt, ids.size(), sizes_of(task).longest);
    TrainingExample example = predicting_each(ids);
    std::fill_n(example.targets.begin(), given - 1, kNoTarget);
    (is_held_out(prompt) ? exam.examples : *seen).push_back(std::move(example));
    if (is_held_out(prompt)) answers.push_back(answer);
  }
  exam.examples = spread_out(exam.examples, kMostUnseen);
  exam.chance = share_of_commonest(spread_out(answers, kMostUnseen));

  const auto& [ids, targets] = exam.examples.front();
  const auto given = static_cast<int>(std::ranges::count(targets, kNoTarget)) + 1;
  const auto kept = share(exam);
  Curriculum curriculum{
      vocabulary,
      [=](Random& random, Split split) { return random.pick(split == Split::unseen ? kept->examples : *seen); },
      {{ids.begin(), ids.begin() + given}, given},
      static_cast<int>(ids.size()) - given + 1};
  curriculum.exam = kept;
  return curriculum;
}

bool has_only_memorised(const History& history) {
  // At this gap in the loss, it finds what it has seen e times as likely as what it has not.
  constexpr float kGap = 1;
  if (!history.exam || history.snapshots.empty()) return false;
  return history.exam->is_repeated ||
         history.snapshots.back()->unseen_loss - history.snapshots.back()->seen_loss > kGap;
}

}  // namespace llmx::sandbox
