#include "app/cli/command_line.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/platform/desktop/process.hpp"
#include "core/base/system.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/sites.hpp"

namespace llmx::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

}  // namespace

CLI::IsMember one_of(std::span<const std::string_view> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

CommandLine::CommandLine()
    : app_(
          "LLM Explorer: watch a transformer work, and turn its heads up and down.\n"
          "With no command, it opens the window.",
          "llm-explorer") {
  app_.set_version_flag("--version", app_version());
}

CLI::App& CommandLine::add(const char* name, const char* help, Runner runner) {
  CLI::App& command = *app_.add_subcommand(name, help)->group("Commands");
  command.callback([this, runner = std::move(runner)] { chosen_ = runner; });
  add_common_options(command);
  return command;
}

CLI::App& CommandLine::set_default(Runner runner) {
  chosen_ = std::move(runner);
  add_common_options(app_);
  return app_;
}

void CommandLine::add_common_options(CLI::App& command) {
  command.add_option("--threads", options.threads, "Threads to compute on (default: every core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--json", options.json, "Print one JSON object and nothing else");
}

void CommandLine::add_recipe_options(CLI::App& command, SandboxNames names) {
  const auto add_size = [&](const char* name, auto& value, const char* help) {
    command.add_option(name, value, help)->capture_default_str()->group("Sandbox");
  };
  add_size(names == SandboxNames::prefixed ? "--sandbox-heads" : "--heads", options.recipe.heads,
           "Heads in each layer, 1 to 128");
  command
      .add_option("--task", options.task,
                  "What it learns: language (the default), extremes, copy, chat, a text file or a prompt set")
      ->group("Sandbox");
  add_size("--d-model", options.recipe.d_model, "Width of a token's vector, 8 to 4096");
  add_size("--d-k", options.d_k, "Width of a head (default: d_model / heads)");
  add_size("--layers", options.recipe.layers, "Blocks, 1 to 4; some tasks take 2 by default");
  add_size("--widening", options.recipe.widening, "d_ff / d_model, 1 to 8");
  add_size(names == SandboxNames::prefixed ? "--sandbox-seed" : "--seed", options.recipe.seed,
           "Seed of the weights and the training sentences");
  add_size("--steps", options.recipe.steps, "Training steps; some tasks take more by default");
  command.add_flag("!--train-without-wo", options.recipe.output_projection, "Train with no output projection")
      ->group("Sandbox");
  add_encoding_option(command);
}

void CommandLine::add_model_options(CLI::App& command, SandboxNames names) {
  command.add_option("--model", options.model, "sandbox, a folder, or a Hugging Face id")->capture_default_str();
  command.add_option("--revision", options.revision, "The commit, branch or tag of a Hugging Face model");
  add_recipe_options(command, names);
}

void CommandLine::add_input_options(CLI::App& command, Need need) {
  CLI::App* input = command.add_option_group("Input");
  input->add_option("--text", options.text, "The text to read");
  input->add_option("--file", options.file, "A file with the text, or - for standard input");
  input->add_option("--ids", options.ids, "Token ids, such as 464,3290");
  input->require_option(need == Need::required ? 1 : 0, 1);
  add_encoding_option(command);
  command.add_option("--pair", options.pair, "A second sentence, for a model like BERT");
  command.add_option("--decoder-ids", options.decoder_ids,
                     "What an encoder-decoder has written so far (default: its start token)");
  command.add_flag("--bos", options.bos, "Put the beginning-of-text token first");
  add_chat_options(command)->excludes(input->get_option("--ids"))->excludes("--pair")->excludes("--decoder-ids");
}

CLI::Option* CommandLine::add_chat_options(CLI::App& command) {
  CLI::Option* chat =
      command.add_flag("--chat", options.chat, "The text is the user's turn, in the model's own chat template");
  command.add_option("--system", options.system, "The chat's system prompt")->needs(chat);
  return chat;
}

void CommandLine::add_encoding_option(CLI::App& command) {
  if (command.get_option_no_throw("--encoding") != nullptr) return;
  command.add_option("--encoding", options.encoding, "Of the text files that it reads, such as windows-1251 (UTF-8)");
}

void CommandLine::add_layer_option(CLI::App& command) {
  const auto choose = [this](const std::string& name) {
    options.layer = parse_head(name + ".0");
    if (!options.layer)
      throw CLI::ValidationError("--layer", "write a number or, for an encoder-decoder, enc.L, dec.L or cross.L");
  };
  command.add_option_function<std::string>("--layer", choose,
                                           "The layer; in an encoder-decoder enc.L, dec.L or cross.L");
}

void CommandLine::add_intervention_options(CLI::App& command) {
  command
      .add_option(
          "--damp", options.damp,
          "Gain G, from -2 to 2, for head H of layer L, or such as 9.*, mlp.9, neuron.9.562 or expert.9.3; repeatable")
      ->type_name("L.H=G")
      ->allow_extra_args(false)
      ->check(accepted_by([](const std::string& text) { return lab::Damping(text); }));
  CLI::Option* edits =
      command.add_option("--edits", options.edits, "Gains and edits: a file of steer or fit, or a scene");
  command.add_option("--strength", options.strength, "Multiplies what those add (default: 1)")
      ->check(CLI::Range(-kMaxStrength, kMaxStrength))
      ->needs(edits);
  for (const SwitchInfo& info : kSwitches)
    command.add_flag(fmt::format("!--no-{}", info.name), options.switches.*info.field, info.effect)->group("Switches");
  command.add_option("--activation", options.activation, "In place of the model's own")
      ->check(one_of(kActivationNames))
      ->group("Switches");
}

void CommandLine::add_run_options(CLI::App& command) {
  add_model_options(command);
  add_input_options(command, Need::required);
  add_intervention_options(command);
}

CLI::Option* CommandLine::guard(CLI::Option* output, IsOwnKind is_own_kind) {
  guarded_[output] = std::move(is_own_kind);
  return output;
}

CLI::Option* CommandLine::let_replace(CLI::Option* input, std::function<bool()> condition) {
  replaceable_[input] = std::move(condition);
  return input;
}

void CommandLine::note_paths(const CLI::Option& option) {
  const std::set<std::string> inputs = {"--model", "--file",   "--prompts", "--reference", "--repeat",
                                        "--scene", "--run",    "--minus",   "--lesson",    "--edits",
                                        "--task",  "--corpus", "--next-to", "shards"};
  if (replaceable_.contains(&option) && replaceable_.at(&option)()) return;
  for (const std::string& path : option.results()) {
    if (path.empty() || path == kStandardOutput) continue;
    if (guarded_.contains(&option)) outputs_.push_back({option.get_name(), path, guarded_.at(&option)});
    if (inputs.contains(option.get_name()) && (is_file(path) || is_folder(path)))
      inputs_.push_back({option.get_name(), path});
  }
}

void CommandLine::note_given(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0) continue;
    options.given.insert(option->get_name());
    note_paths(*option);
    options.names_a_recipe = options.names_a_recipe || option->get_group() == "Sandbox";
  }
  for (const CLI::App* inner : command.get_subcommands({})) note_given(*inner);
}

int CommandLine::run(const std::vector<std::string>& arguments, const FailureListener& on_failure) {
  const auto report = [&](std::string_view message, int status) {
    const std::string text = utf8::escape_stray_bytes(message);
    print_message(fmt::format("llm-explorer: {}\n", text));
    if (on_failure) on_failure(text);
    return status;
  };
  const auto report_lost_output = [&] {
    platform::end_if_output_was_closed();
    return report("Cannot write the output. Check where it is redirected to.", kFailure);
  };

  app_.require_subcommand(0, 1);
  try {
    app_.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (app_.exit(error) == 0) return 0;
    if (on_failure) on_failure(error.what());
    return kWrongUsage;
  }
  note_given(app_);

  const platform::Interruption interruption;
  try {
    check_outputs(outputs_, inputs_);
    ThreadPool pool(options.threads);
    chosen_({options, {pool, interruption.token()}});
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : report_lost_output();
  } catch (const WrongUsage& error) {
    return report(error.what(), kWrongUsage);
  } catch (const Cancelled&) {
    return report("Interrupted. A download resumes the next time.", kFailure);
  } catch (const std::bad_alloc&) {
    return report("Out of memory. Use a smaller model or a shorter text.", kFailure);
  } catch (const std::exception& error) {
    return std::ferror(stdout) != 0 ? report_lost_output() : report(error.what(), kFailure);
  }
}

int run(const std::vector<std::string>& arguments, const FailureListener& on_failure) {
  CommandLine line;
  // In the order of --help.
  for (const auto define : {define_tokenize, define_predict, define_reply,   define_steer,
                            define_fit,      define_explain, define_links,   define_directions,
                            define_lookup,   define_code,    define_compare, define_trace,
                            define_train,    define_eval,    define_descend, define_render_and_window,
                            define_share,    define_deck,    define_check,   define_experiments,
                            define_weights,  define_scan,    define_merge,   define_prompts,
                            define_act,      define_save,    define_bench})
    define(line);
  return line.run(arguments, on_failure);
}

}  // namespace llmx::cli
