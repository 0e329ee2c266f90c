#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output_guard.hpp"
#include "core/base/error.hpp"

namespace llmx::cli {

/// Each command adds itself to this, with its own options, from its own file.
class CommandLine {
 public:
  template <class Own>
  struct Definition {
    CLI::App& command;
    Own& own;  // where parsing puts the command's own options
  };

  CommandLine();

  /// `runner` prints its result, and throws an Error when it cannot.
  template <class Own>
  Definition<Own> add(const char* name, const char* help, void (*runner)(const Invocation&, const Own&)) {
    const auto own = std::make_shared<Own>();
    return {add(name, help, [own, runner](const Invocation& invocation) { runner(invocation, *own); }), *own};
  }
  using Runner = std::function<void(const Invocation&)>;
  CLI::App& add(const char* name, const char* help, Runner runner);
  /// What runs when no command is named.
  CLI::App& set_default(Runner runner);

  // The options that commands share.
  /// An experiment has heads and a seed of its own, so there the sandbox's take a prefix.
  enum class SandboxNames : std::uint8_t { plain, prefixed };
  enum class Need : std::uint8_t { optional, required };
  void add_recipe_options(CLI::App& command, SandboxNames names = SandboxNames::plain);
  void add_model_options(CLI::App& command, SandboxNames names = SandboxNames::plain);
  void add_input_options(CLI::App& command, Need need);
  void add_intervention_options(CLI::App& command);
  /// Gives --chat.
  CLI::Option* add_chat_options(CLI::App& command);
  void add_encoding_option(CLI::App& command);
  void add_layer_option(CLI::App& command);
  static void add_top_option(CLI::App& command, int& top, const char* help) {
    command.add_option("--top", top, help)->capture_default_str()->check(CLI::PositiveNumber);
  }
  /// All that it takes to run a model on one input.
  void add_run_options(CLI::App& command);

  /// Puts an option that names what the command writes under the rule of check_outputs().
  CLI::Option* guard(CLI::Option* output, IsOwnKind is_own_kind);
  /// The file that this option names may be written over, as a deck may by its new state.
  CLI::Option* let_replace(CLI::Option* input, std::function<bool()> condition);

  /// Parses the arguments, runs the command, and gives the exit status.
  int run(const std::vector<std::string>& arguments, const FailureListener& on_failure);

  Options options;

 private:
  void add_common_options(CLI::App& command);
  void note_given(const CLI::App& command);
  void note_paths(const CLI::Option& option);

  CLI::App app_;
  Runner chosen_;
  std::map<const CLI::Option*, IsOwnKind> guarded_;
  std::map<const CLI::Option*, std::function<bool()>> replaceable_;
  std::vector<NamedPath> inputs_, outputs_;
};

CLI::IsMember one_of(std::span<const std::string_view> names);

/// The Error that `parse` throws is then wrong usage.
template <class Parse>
std::function<std::string(const std::string&)> accepted_by(Parse parse) {
  return [parse](const std::string& text) -> std::string { return error_of([&] { parse(text); }); };
}

}  // namespace llmx::cli
