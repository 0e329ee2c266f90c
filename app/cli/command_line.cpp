#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/platform/process.hpp"
#include "app/state/scene.hpp"
#include "core/error.hpp"
#include "core/lab/comparison.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/surgery.hpp"
#include "core/system.hpp"
#include "core/text/utf8.hpp"

namespace llmx::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

CLI::IsMember one_of(std::span<const std::string_view> names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

/// The Error that `parse` throws is then wrong usage.
template <class Parse>
std::function<std::string(const std::string&)> accepted_by(Parse parse) {
  return [parse](const std::string& text) -> std::string {
    try {
      parse(text);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
}

void add_common_options(CLI::App& command, Options& options) {
  command.add_option("--threads", options.threads, "Threads to compute on (default: every core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--json", options.json, "Print one JSON object and nothing else");
}

/// An experiment has heads and a seed of its own, so there the sandbox's take a prefix.
void add_recipe_options(CLI::App& command, Options& options, bool in_experiment = false) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    command.add_option(name, value, help)->capture_default_str()->group("Sandbox");
  };
  add(in_experiment ? "--sandbox-heads" : "--heads", options.recipe.heads, "Heads in each layer, 1 to 128");
  add("--d-model", options.recipe.d_model, "Width of a token's vector, 8 to 4096");
  add("--d-k", options.d_k, "Width of a head (default: d_model / heads)");
  add("--layers", options.recipe.layers, "Blocks, 1 to 4");
  add("--widening", options.recipe.widening, "d_ff / d_model, 1 to 8");
  add(in_experiment ? "--sandbox-seed" : "--seed", options.recipe.seed,
      "Seed of the weights and the training sentences");
  add("--steps", options.recipe.steps, "Training steps");
  command.add_flag("!--train-without-wo", options.recipe.output_projection, "Train with no output projection")
      ->group("Sandbox");
}

void add_model_options(CLI::App& command, Options& options, bool in_experiment = false) {
  command.add_option("--model", options.model, "sandbox, a folder, or a Hugging Face id")->capture_default_str();
  command.add_option("--revision", options.revision, "The commit, branch or tag of a Hugging Face model");
  add_recipe_options(command, options, in_experiment);
}

void add_input_options(CLI::App& command, Options& options, bool required) {
  CLI::App* input = command.add_option_group("Input");
  input->add_option("--text", options.text, "The text to read");
  input->add_option("--file", options.file, "A file with the text, or - for standard input");
  input->add_option("--ids", options.ids, "Token ids, such as 464,3290");
  input->require_option(required ? 1 : 0, 1);
  command.add_option("--encoding", options.encoding, "Of the file that --file names, such as windows-1251");
  command.add_option("--pair", options.pair, "A second sentence, for a model like BERT");
  command.add_option("--decoder-ids", options.decoder_ids,
                     "What an encoder-decoder has written so far (default: its start token)");
  command.add_flag("--bos", options.bos, "Put the beginning-of-text token first");
}

void add_layer_option(CLI::App& command, Options& options) {
  const auto choose = [&options](const std::string& name) {
    options.layer = parse_head(name + ".0");
    if (!options.layer)
      throw CLI::ValidationError("--layer", "write a number or, for an encoder-decoder, enc.L, dec.L or cross.L");
  };
  command.add_option_function<std::string>("--layer", choose,
                                           "The layer; in an encoder-decoder enc.L, dec.L or cross.L");
}

void add_intervention_options(CLI::App& command, Options& options) {
  command.add_option("--damp", options.damp, "Gain G, from 0 to 2, for head H of layer L; repeatable")
      ->type_name("L.H=G")
      ->allow_extra_args(false)
      ->check(accepted_by(parse_damping));
  for (const SwitchInfo& info : kSwitches)
    command.add_flag(fmt::format("!--no-{}", info.name), options.switches.*info.field, info.effect)->group("Switches");
  command.add_option("--activation", options.activation, "In place of the model's own")
      ->check(one_of(kActivationNames))
      ->group("Switches");
}

void add_view_options(CLI::App& command, Options& options) {
  add_model_options(command, options);
  add_input_options(command, options, false);
  add_intervention_options(command, options);
  command.add_option("--step", options.step, "The step of the lesson; 0 is the prologue")->check(CLI::Range(0, 8));
  command.add_option("--compare", options.contest, "Show a comparison in place of the lesson")
      ->check(one_of(lab::kContestNames));
  command.add_flag("--code", options.shows_code, "Show the PyTorch code beside the picture");
  command.add_option("--lesson", options.lesson, "A folder of reworded or translated lesson files");
  command.add_flag("--reduced-motion", options.reduced_motion, "Show still pictures only");
  command.add_option("--scene", options.scene, "A scene or a deck: a file, attention-10 or transformer-45");
  command.add_option("--slide", options.slide, "The deck's scene, from 1")
      ->check(CLI::PositiveNumber)
      ->needs("--scene");
  command.add_option("--clicks", options.clicks, "How many of that scene's clicks are done")
      ->check(CLI::NonNegativeNumber)
      ->needs("--scene");
  command.add_option("--lab", options.lab_page, "Open the Lab, at that page")->check(one_of(kLabPageNames));
  command.add_option("--run", options.run, "Show a run's JSON file in the Lab");
  command.add_flag("--present", options.present, "As a room sees it");
  command.add_option("--theme", options.theme, "The colours")->check(one_of(kPaletteNames));
  command.add_option("--text-size", options.text_size, "0.85 to 1.5")->check(CLI::Range(0.5, 2.0));
  command.add_option("--beat", options.beat, "The beat of the step, from 1")->check(CLI::PositiveNumber);
  command.add_option("--time", options.time, "The moment in the step or the beat, 0 to 1")->check(CLI::Range(0.0, 1.0));
  add_layer_option(command, options);
  command.add_option("--head", options.head, "The head to choose");
  command.add_option("--size", options.size, "In pixels, such as 1920x1080");
  command.add_option("--report", options.report, "Keep a JSON description of the screen in this file");
}

constexpr const char* kPromptsHelp = "CSV, TSV, JSON or JSON Lines, or the name of a shipped set";

/// How the file of --prompts is read and scored.
void add_scoring_options(CLI::App& command, Options& options, CLI::Option* prompts) {
  command.add_flag("--bos", options.bos, "Put the beginning-of-text token first");
  command.add_option("--join", options.join, "What goes between a prompt and its answer (default: auto)")
      ->check(one_of(lab::kJoinNames))
      ->needs(prompts);
  command.add_option("--columns", options.columns, "Other names for the columns, as in prompt=clean,answer=attribute")
      ->check(accepted_by(lab::parse_column_map))
      ->needs(prompts);
  command.add_option("--encoding", options.encoding, "Of the prompt files, such as windows-1251")->needs(prompts);
  if (command.get_name() != "heads")
    command.add_option("--metric", options.metric, "What to measure (default: logit-diff, or a shipped set's own)")
        ->check(one_of(lab::kMetricNames));
}

void add_experiment_options(CLI::App& command, Options& options, const char* heads_help) {
  add_model_options(command, options, true);
  add_intervention_options(command, options);
  CLI::App* input = command.add_option_group("Prompts");
  CLI::Option* prompts = input->add_option("--prompts", options.prompts, kPromptsHelp);
  input->add_option("--repeat", options.repeat, "Take the model, the prompts and all settings from a run's JSON file");
  input->require_option(1);
  add_scoring_options(command, options, prompts);
  command.add_option("--heads", options.head_list, heads_help);
  command.add_option("--seed", options.lab_seed, "For intervals, resampling and controls")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--out", options.out, "The results: a .csv, the whole run as .json, or - for standard output");
  command.add_option("--per-prompt", options.per_prompt, "A CSV file for each prompt's results");
}

using Command = void (*)(const Invocation&);

/// Parsing sets `chosen`.
void define_commands(CLI::App& app, Options& options, Command& chosen) {
  const auto add = [&](const char* name, const char* help, Command command) -> CLI::App& {
    CLI::App& sub = *app.add_subcommand(name, help)->group("Commands");
    sub.callback([&chosen, command] { chosen = command; });
    add_common_options(sub, options);
    return sub;
  };
  const auto add_run = [&](const char* name, const char* help, Command command) -> CLI::App& {
    CLI::App& sub = add(name, help, command);
    add_model_options(sub, options);
    add_input_options(sub, options, true);
    add_intervention_options(sub, options);
    return sub;
  };

  add_run("tokenize", "Split text into tokens", tokenize)
      .add_flag("--no-special", options.no_special, "Add no special tokens");

  CLI::App& predicting = add_run("predict", "Show the likeliest next tokens, words for a mask, or labels", predict);
  predicting.add_option("--top", options.top, "How many")->capture_default_str()->check(CLI::PositiveNumber);
  predicting.add_option("--generate", options.generate, "Continue greedily for N tokens")
      ->check(CLI::NonNegativeNumber);

  predicting.add_option("--temperature", options.sampling.temperature, "For each token's chance of being drawn")
      ->check(CLI::Range(0.01, 100.0));
  predicting.add_option("--top-k", options.sampling.top_k, "Likewise")->check(CLI::NonNegativeNumber);
  predicting.add_option("--top-p", options.sampling.top_p, "Likewise")->check(CLI::Range(0.0, 1.0));

  CLI::App& coding = add_run("code", "Print one attention layer as a PyTorch program", code);
  add_layer_option(coding, options);
  coding.add_option("--out", options.out, "The safetensors file for the program's weights and input")->required();

  CLI::App& comparing = add("compare", "Train two kinds of sandbox model on several seeds", compare);
  add_recipe_options(comparing, options);
  comparing.add_option("contest", options.contest, "What to compare")->required()->check(one_of(lab::kContestNames));

  CLI::App& tracing = add_run("trace", "Write every activation to a safetensors file", trace);
  tracing.add_option("--only", options.only, "Keep the names that match; repeatable")->allow_extra_args(false);
  tracing.add_option("--out", options.out, "The file to write")->required();

  CLI::App& training = add("train", "Train a sandbox model and save it", train);
  add_recipe_options(training, options);
  training.add_option("--out", options.out, "The folder to save it in")->required();

  CLI::App& scoring = add("eval", "Score a sandbox model's skills", eval);
  add_model_options(scoring, options);
  add_intervention_options(scoring, options);

  CLI::App& rendering = add("render", "Write a picture, a film, a handout or a matrix, with no display", render);
  add_view_options(rendering, options);
  rendering.add_option("--out", options.out, "The file to write: .png, .svg, .pdf, .mp4, .gif, .csv or .npy")
      ->required();
  rendering.add_option("--figure", options.figure,
                       "screen, stage, presenter, handout, or one matrix or plot, such as w_o");
  rendering.add_option("--fps", options.frames_per_second, "Frames a second (default: 30, and 12 in a GIF)")
      ->check(CLI::Range(1, 60));
  rendering.add_flag("--editable-text", options.editable_text,
                     "In an SVG: plain text, which looks right only with the font Roboto");
  rendering.add_flag("--progress", options.prints_progress, "Print the share that is done, line by line")
      ->excludes("--json");

  CLI::App& packing = add("deck", "Check that a deck's models are at hand", deck);
  packing.add_option("--scene", options.scene, "A file, attention-10 or transformer-45")->required();
  packing.add_flag("--fetch", options.fetches, "Download those that are not");
  packing.add_option("--out", options.out, "Also write the deck, with all its sandbox models inside");

  CLI::App& checking = add("check", "Show what a prompt set would score, with no head changed", check);
  add_model_options(checking, options, true);
  add_intervention_options(checking, options);
  add_scoring_options(checking, options, checking.add_option("--prompts", options.prompts, kPromptsHelp)->required());

  CLI::App& sweeping = add("sweep", "Measure each head's effect on a prompt set", sweep);
  add_experiment_options(sweeping, options, "Only these, as in 9.6,9.9 or 7-9.*");
  sweeping.add_option("--ablation", options.ablation, "What replaces a head's output")
      ->capture_default_str()
      ->check(one_of(lab::kAblationNames));
  sweeping.add_option("--reference", options.reference, "The prompts for mean and resample (default: the same)");
  sweeping
      .add_option("--mean", options.mean,
                  "What a mean is taken over; auto is by position if all prompts have one length")
      ->capture_default_str()
      ->check(one_of(lab::kMeanNames));
  sweeping.add_option("--position", options.position, "all, last, a token's index, or a column that names one")
      ->capture_default_str();
  sweeping.add_option("--shard", options.shard, "Do one share of the heads, for merge")->type_name("I/N");
  add_experiment_options(add("dose", "Damp a group of heads together, beside random groups", dose), options,
                         "The group, as in 9.6,9.9");
  add_experiment_options(add("prune", "Mute heads greedily, and measure on held-out prompts", prune), options,
                         "Only these may go");
  add_experiment_options(add("heads", "Measure each head's direct push and its behaviour", heads), options,
                         "Only these");

  CLI::App& merging = add("merge", "Join the shards of a sweep", merge);
  merging.add_option("shards", options.shard_files, "Their files")->required();
  merging.add_option("--out", options.out, "The file to write")->required();
  merging.add_option("--per-prompt", options.per_prompt, "A CSV file for each prompt's results");

  CLI::App& generating = add("prompts", "Write a shipped prompt set as CSV", prompts);
  std::vector<std::string_view> sets;
  std::ranges::transform(lab::kShippedSets, std::back_inserter(sets), &lab::ShippedSet::name);
  generating.add_option("set", options.prompts, "Which")->required()->check(one_of(sets));
  generating.add_option("--count", options.count, "How many rows")
      ->check(CLI::Range(1, static_cast<int>(kMostTableRows)));
  generating.add_option("--seed", options.lab_seed, "Another seed gives other rows");
  generating.add_option("--out", options.out, "The file to write")->required();

  CLI::App& acting = add("act", "Change a sandbox model so that it does without a head", act);
  add_model_options(acting, options);
  acting.add_option("way", options.way, "How")->required()->check(one_of(lab::kWayNames));
  acting.add_option("--head", options.head_list, "Which")->type_name("L.H")->required();
  acting.add_option("--gain", options.gain, "For damp")->capture_default_str()->check(CLI::Range(0.0, 2.0));
  acting.add_option("--cap", options.cap, "For cap: the band's largest norm (default: half of its own)")
      ->check(CLI::NonNegativeNumber);
  acting.add_option("--penalty", options.penalty, "For fine-tune and aux-loss")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 100.0));
  acting.add_option("--out", options.out, "A folder to save the changed model in");

  CLI::App& saving = add("save", "Save the model with its gains built in", save);
  add_model_options(saving, options);
  add_intervention_options(saving, options);
  saving.add_option("--out", options.out, "A new folder")->required();

  CLI::App& timing = add("bench", "Time the model on this machine", bench);
  add_model_options(timing, options);
  timing.add_option("--tokens", options.tokens, "Length of the input")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 20));

  add_common_options(app, options);
  add_view_options(app, options);
  app.add_option("--monitor", options.monitor, "To present on: its name, or its number from 1");
  app.require_subcommand(0, 1);
}

void note_given(const CLI::App& command, Options& options) {
  const std::set<std::string> settings = {"--size", "--report", "--threads",   "--lesson",  "--reduced-motion",
                                          "--json", "--theme",  "--text-size", "--monitor", "--present"};
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0) continue;
    options.given.insert(option->get_name());
    options.names_a_place = options.names_a_place || !settings.contains(option->get_name());
    options.names_a_recipe = options.names_a_recipe || option->get_group() == "Sandbox";
  }
  for (const CLI::App* inner : command.get_subcommands({})) note_given(*inner, options);
}

int report(std::string_view message, int status) {
  print_message(fmt::format("llm-explorer: {}\n", utf8::escape_stray_bytes(message)));
  return status;
}

int report_lost_output() {
  platform::end_if_output_was_closed();
  return report("Cannot write the output. Check where it is redirected to.", kFailure);
}

}  // namespace

int run(int argc, char** argv) {
  CLI::App app(
      "LLM Explorer: watch a transformer work, and turn its heads up and down.\n"
      "With no command, it opens the window.",
      "llm-explorer");
  app.set_version_flag("--version", app_version());
  Options options;
  Command chosen = open_window;
  define_commands(app, options, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }

  note_given(app, options);
  if (options.json && (options.out == kStandardOutput || options.per_prompt == kStandardOutput))
    return report("--json needs standard output for itself. Give a file in place of -.", kWrongUsage);

  const platform::Interruption interruption;
  try {
    ThreadPool pool(options.threads);
    chosen({options, {pool, interruption.token()}});
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : report_lost_output();
  } catch (const Cancelled&) {
    return report("Interrupted. A download resumes the next time.", kFailure);
  } catch (const std::bad_alloc&) {
    return report("Out of memory. Use a smaller model or a shorter text.", kFailure);
  } catch (const std::exception& error) {
    return std::ferror(stdout) != 0 ? report_lost_output() : report(error.what(), kFailure);
  }
}

}  // namespace llmx::cli
