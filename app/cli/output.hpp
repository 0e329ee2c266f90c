#pragma once

#include <chrono>

#include "core/base/json.hpp"
#include "core/families/hub.hpp"
#include "core/sandbox/skills.hpp"

namespace llmx::cli {

/// One line on standard error, on a terminal only. It is wiped when the bar goes.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(const Progress& progress);
  /// A bar that lasts as long as its listener does.
  static ProgressListener shared() {
    return [bar = std::make_shared<ProgressBar>()](const Progress& progress) { bar->show(progress); };
  }
  void show_training(const Model& model);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point last_shown_;
};

/// To standard error. If that cannot be written, the work goes on.
void print_message(std::string_view text);
void print_note(const std::string& text);
void print_warning(const std::string& text);

/// The name of standard output, in place of a file's.
constexpr std::string_view kStandardOutput = "-";
void write_or_print(const std::string& path, std::string_view text);

void print_json(const OrderedJson& object);

/// `accuracy` may be NaN.
std::string describe_baseline(float baseline, std::string_view metric, float accuracy);

OrderedJson skills_json(const Model& model, const sandbox::SkillScores& scores);
std::string skills_text(const Model& model, const sandbox::SkillTest& test, const sandbox::SkillScores& scores);

/// Says on standard error where a sandbox model is asked about something that it never saw.
void warn_about_input(const Model& model, std::span<const TokenId> ids);

}  // namespace llmx::cli
