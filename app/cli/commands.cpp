#include "app/cli/commands.hpp"

#include "app/cli/command_line.hpp"

namespace llmx::cli {

int run(const std::vector<std::string>& arguments, const FailureListener& on_failure) {
  CommandLine line;
  // In the order of --help.
  for (const auto define :
       {define_tokenize, define_predict, define_explain, define_links,       define_code,
        define_compare,  define_trace,   define_train,   define_eval,        define_render_and_window,
        define_share,    define_deck,    define_check,   define_experiments, define_weights,
        define_merge,    define_prompts, define_act,     define_save,        define_bench})
    define(line);
  return line.run(arguments, on_failure);
}

}  // namespace llmx::cli
