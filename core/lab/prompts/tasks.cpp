#include "core/lab/prompts/tasks.hpp"

#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/sandbox/own_task.hpp"
#include "core/sandbox/skills.hpp"

namespace llmx::lab {
namespace {

sandbox::Task task_of_set(const PromptSet& set) {
  if (set.holds_conversations())
    throw Error("{} holds conversations, and a sandbox has no chat template. Give plain prompts.", set.name);
  std::vector<std::pair<std::string, std::string>> rows;
  std::string lines;
  for (std::size_t row = 0; row < set.table.rows.size(); ++row) {
    const std::string prompt = trimmed(utf8::as_it_looks(set.text_of(row)));
    lines += prompt + '\n';
    if (!set.table.has("answer")) continue;
    const std::vector<std::string> answers = members_of(set.table.cell(row, "answer"));
    rows.emplace_back(prompt, answers.empty() ? "" : trimmed(utf8::as_it_looks(answers.front())));
    if (prompt.empty() || rows.back().second.empty())
      throw Error("{}, {}, lacks its prompt or its answer. Fill that in, or delete the row.", set.name,
                  set.table.place_of(row));
  }
  return rows.empty() ? sandbox::task_of_text(set.name, lines) : sandbox::task_of_prompts(set.name, rows);
}

}  // namespace

sandbox::Task read_task(const std::string& source, const std::string& encoding) {
  constexpr int kGeneratedRows = 4000;
  const auto names = first_few(sandbox::kTaskNames, sandbox::kBuiltInTasks);
  if (contains(names, source)) return {named<sandbox::Task::Kind>(source, sandbox::kTaskNames)};
  if (const ShippedSet* set = find_shipped_set(source); set != nullptr && !is_file(source))
    return task_of_set(*generate_prompts(*set, kGeneratedRows, 1));
  if (!is_file(source))
    throw Error("The task \"{:.200}\" is no file. Give a text, a prompt set, or one of these: {}.", source,
                joined(names, ", "));
  if (contains(std::array{"csv", "tsv", "json", "jsonl", "xlsx", "xls", "ods"}, extension_of(source)))
    return task_of_set(*read_prompts(source, {.encoding = encoding}));
  const std::string name = fs::path(source).filename().string();
  if (File(source, File::Mode::read).size() > sandbox::kLongestText)
    throw Error("\"{}\" is too large to learn from: the limit is {} MiB. Give a part of it.", name,
                sandbox::kLongestText >> 20U);
  const std::string text = read_text(source, {sandbox::kLongestText, encoding});
  const std::string_view first_line = std::string_view(text).substr(0, std::min<std::size_t>(text.find('\n'), 200));
  const bool is_table = has_header(first_line, "prompt") && has_header(first_line, "answer");
  return is_table ? task_of_set(*read_prompts(source, {.encoding = encoding})) : sandbox::task_of_text(name, text);
}

PromptsPtr unseen_prompts(const Model& model) {
  constexpr std::size_t kRows = 120;
  const sandbox::SkillTest test(model, kRows);
  const std::vector<sandbox::Probe>& probes = test.probes();
  const auto answer_to = [&](const sandbox::Probe& probe) { return model.vocabulary.token_text(probe.answer.front()); };
  // A piece of a word, or of a character, might join its prompt into other tokens.
  const auto stay_apart = [&](const sandbox::Probe& asked, const sandbox::Probe& answered) {
    const std::string prompt = test.prompt_of(asked);
    const std::vector<TokenId> both = model.vocabulary.encode(prompt + answer_to(answered), true);
    return !prompt.empty() && !trimmed(answer_to(answered)).empty() && std::ssize(both) == asked.row + 2 &&
           both.back() == answered.answer.front();
  };
  Table table{{"prompt", "answer", "wrong", "corrupted"}, {}};
  Random random(0);
  const auto lots = mapped(probes, [&](const auto&) { return random.next(); });
  for (const std::size_t at : ranked(probes.size(), [&](std::size_t each) { return lots[each]; })) {
    const sandbox::Probe& own = probes[at];
    if (table.rows.size() == kRows) break;
    if (!stay_apart(own, own)) continue;
    for (std::size_t step = 1; step < probes.size(); ++step) {
      const sandbox::Probe& other = probes[(at + step) % probes.size()];
      if (other.row != own.row || other.skill != own.skill || other.answer.front() == own.answer.front() ||
          !stay_apart(own, other) || !stay_apart(other, own) || !stay_apart(other, other))
        continue;
      table.rows.push_back({test.prompt_of(own), answer_to(own), answer_to(other), test.prompt_of(other)});
      break;
    }
  }
  return share(PromptSet{.name = kUnseenSet, .table = std::move(table), .join = Join::exact});
}

}  // namespace llmx::lab
