#pragma once

#include "app/cli/command_line.hpp"
#include "app/state/app_state.hpp"

namespace llmx::cli {

/// What the window and render are to show, beside the shared options.
struct ViewOptions {
  std::optional<std::string> scene;
  std::optional<int> slide;
  int clicks = 0;
  std::string run, subtracted_run, other_run, corpus, measure, lab_page, comparison;
  std::optional<std::string> stop;
  std::optional<int> step, head;
  std::optional<std::string> beat;
  std::optional<float> time;
  bool shows_code = false, shows_reply = false, present = false;
  bool shows_map = false, shows_other = false, shows_effects = false;
  std::string map_part;
  double zoom = 1;

  std::optional<std::string> size, monitor;
  std::string report, lesson_folder, theme, language;
  std::optional<float> text_size;
  bool reduced_motion = false;
};

void add_view_options(CommandLine& line, CLI::App& command, ViewOptions& view);

/// A file, if there is one, and then whatever the options change.
AppState state_for(const Invocation& invocation, const ViewOptions& view);
void apply_settings(const ViewOptions& view, Settings& settings);

}  // namespace llmx::cli
