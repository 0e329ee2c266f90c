#pragma once

#include <functional>
#include <string>
#include <vector>

namespace llmx::cli {

class CommandLine;

using FailureListener = std::function<void(const std::string& message)>;

/// Runs the command that the arguments name, and gives the exit status. A failure is printed, and `on_failure` gets it
/// too.
int run(const std::vector<std::string>& arguments, const FailureListener& on_failure = {});

// Each stands at the end of its command's file.
void define_tokenize(CommandLine& line);
void define_directions(CommandLine& line);
void define_lookup(CommandLine& line);
void define_predict(CommandLine& line);
void define_reply(CommandLine& line);
void define_steer(CommandLine& line);
void define_fit(CommandLine& line);
void define_explain(CommandLine& line);
void define_links(CommandLine& line);
void define_code(CommandLine& line);
void define_compare(CommandLine& line);
void define_trace(CommandLine& line);
void define_train(CommandLine& line);
void define_eval(CommandLine& line);
void define_descend(CommandLine& line);
void define_render_and_window(CommandLine& line);
void define_deck(CommandLine& line);
void define_share(CommandLine& line);
void define_check(CommandLine& line);
void define_experiments(CommandLine& line);
void define_weights(CommandLine& line);
void define_scan(CommandLine& line);
void define_merge(CommandLine& line);
void define_prompts(CommandLine& line);
void define_act(CommandLine& line);
void define_save(CommandLine& line);
void define_bench(CommandLine& line);

}  // namespace llmx::cli
