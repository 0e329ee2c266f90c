#include "app/cli/output.hpp"

#include <fmt/ranges.h>
#include <ranges>
#include "core/base/system.hpp"
#include "core/base/utf8.hpp"
#include "core/families/worked_model.hpp"
#include "core/sandbox/curriculum.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {
namespace {

constexpr const char* kWipeLine = "\r\x1b[K";

/// Over any progress bar.
void print_labelled(const char* label, const std::string& text) {
  print_message(fmt::format("{}{}: {}\n", errors_go_to_a_terminal() ? kWipeLine : "", label, text));
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(errors_go_to_a_terminal()) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) print_message(kWipeLine);
}

void ProgressBar::show(const Progress& progress) {
  constexpr int kWidth = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || (progress.total > 0 && now - last_shown_ < std::chrono::milliseconds(100))) return;
  last_shown_ = now;
  print_message(kWipeLine + progress.task);
  if (progress.total <= 0) return;
  const double share = progress.done / progress.total;
  print_message(
      fmt::format(" [{:{}}] {:.0f}%", std::string(static_cast<std::size_t>(share * kWidth), '#'), kWidth, 100 * share));
}

void ProgressBar::show_training(const Model& model) {
  if (!model.sandbox) return;
  show({"Training the sandbox", static_cast<double>(model.sandbox->losses.size()), 1.0 * model.sandbox->recipe.steps});
}

void print_message(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_note(const std::string& text) { print_labelled("Note", text); }

void print_warning(const std::string& text) { print_labelled("Warning", text); }

void write_or_print(const std::string& path, std::string_view text) {
  if (path == kStandardOutput) {
    fmt::print("{}", text);
  } else {
    write_atomically(path, text);
  }
}

void print_json(const OrderedJson& object) { fmt::print("{}\n", compact_json(object)); }

std::string describe_baseline(float baseline, std::string_view metric, float accuracy) {
  return fmt::format("Baseline: {:.3f} ({}){}", baseline, metric,
                     std::isnan(accuracy) ? "" : fmt::format(", with {:.1f}% correct", 100 * accuracy));
}

OrderedJson skills_json(const Model& model, const sandbox::SkillScores& scores) {
  OrderedJson skills;
  for (std::size_t i = 0; i < scores.size(); ++i) skills[sandbox::skills_of(model).at(i).name] = json_number(scores[i]);
  return skills;
}

std::string skills_text(const Model& model, const sandbox::SkillTest& test, const sandbox::SkillScores& scores) {
  std::string text =
      fmt::format("On {} unseen {}:\n", test.texts().size(), model.speaks_language() ? "sentences" : "examples");
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const sandbox::SkillInfo skill = sandbox::skills_of(model).at(i);
    text += fmt::format("  {:<10} {:5.1f}%   chance {:.0f}%   {}\n", skill.name, 100 * scores[i], 100 * skill.chance,
                        skill.question);
  }
  return text;
}

void warn_about_input(const Model& model, std::span<const TokenId> ids) {
  if (model.worked && contains(ids, worked::kUnknown)) {
    print_note(
        fmt::format("The worked model knows only these words: {}. For any text, use --model openai-community/gpt2.",
                    fmt::join(worked::kWords | std::views::filter([](std::string_view word) {
                                return word != worked::kWords.at(worked::kUnknown);
                              }),
                              ", ")));
  }
  if (!model.sandbox || !model.vocabulary.tokenizer) return;
  const std::vector<bool> unknown = sandbox::mark_unknown(model, ids);
  std::vector<TokenId> pieces;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (unknown[at]) pieces.push_back(ids[at]);
  }
  if (!pieces.empty()) {
    print_note(
        fmt::format("The sandbox never saw {:.200} in training. For any text, use --model openai-community/gpt2.",
                    utf8::in_quotes(model.vocabulary.decode(pieces))));
  }
  if (const int longest = sandbox::sizes_of(model.sandbox->recipe.task).longest; std::ssize(ids) > longest)
    print_note(fmt::format("The sandbox was trained on at most {} tokens at a time.", longest));
}

}  // namespace llmx::cli
