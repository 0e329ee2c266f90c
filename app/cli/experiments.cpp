// The commands sweep, dose, prune and heads.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/result_output.hpp"
#include "app/cli/spec_options.hpp"
#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/result_file.hpp"
#include "core/lab/tokenized_prompts.hpp"

namespace llmx::cli {
namespace {

using Clock = std::chrono::steady_clock;

struct ExperimentOptions {
  SpecOptions spec;
  ResultOutput output;
  std::string repeat, head_list, shard = "0/1";
};

/// The options that open the model of an earlier run, unless another is named.
Options options_for(const lab::ModelIdentity& subject, Options options) {
  if (options.given.contains("--model")) return options;
  options.model = subject.source;
  options.revision = subject.revision;
  options.recipe = subject.recipe.value_or(options.recipe);
  options.d_k = options.recipe.d_k;
  return options;
}

/// A run that version 0.1 began can go on if today's rules give its prompts the same tokens.
void adopt_rules(const Model& model, lab::ExperimentResult& earlier, const lab::ExperimentResult& wanted) {
  if (!earlier.plan.prompts->has_rules_of_0_1 || !earlier.subject.has_weights_of(wanted.subject)) return;
  if (lab::TokenizedPrompts(model, earlier.plan).tokens_hash() !=
      lab::TokenizedPrompts(model, wanted.plan).tokens_hash())
    return;
  lab::PromptSet prompts = *earlier.plan.prompts;
  prompts.join = wanted.plan.prompts->join;
  prompts.has_rules_of_0_1 = wanted.plan.prompts->has_rules_of_0_1;
  earlier.plan.prompts = std::make_shared<const lab::PromptSet>(std::move(prompts));
  earlier.subject = wanted.subject;
}

void resume(const Model& model, lab::ExperimentResult& record, const fs::path& path) {
  if (!is_file(path)) return;
  try {
    lab::ExperimentResult earlier = lab::read_record(path);
    adopt_rules(model, earlier, record);
    if (lab::experiment_id(earlier) != lab::experiment_id(record) || earlier.shard != record.shard)
      throw Error("it is of another experiment, or of other weights");
    print_message(fmt::format("Resuming at {:.0f}%.\n", 100 * earlier.progress));
    earlier.plan = record.plan;
    record = std::move(earlier);
  } catch (const Error& error) {
    print_message(fmt::format("Starting afresh, and not from {}: {}\n", path.string(), error.what()));
  }
}

void run_and_keep(const Model& model, lab::ExperimentResult& record, const fs::path& unfinished,
                  const Compute& compute) {
  ProgressBar bar;
  lab::Autosave autosave(unfinished);
  const auto keep = [&](const lab::ExperimentResult& so_far) {
    bar.show({"Measuring", so_far.progress, 1});
    autosave.offer(so_far);
  };
  std::size_t printed = 0;
  const auto warn = [&](const lab::ExperimentResult& so_far) {
    while (printed < so_far.warnings.size()) print_warning(so_far.warnings[printed++]);
  };
  try {
    lab::run_experiment(model, lab::ModelIdentity(record.subject), record, compute, {keep, warn});
    warn(record);
  } catch (const Cancelled&) {
    if (unfinished.empty()) throw Error("Interrupted. Give --out, and an interrupted run can be taken up again.");
    autosave.save(record);
    throw Error("Interrupted. The same command goes on from here.");
  }
}

std::string_view metric_name(const lab::ExperimentResult& record) {
  return lab::name_of(lab::metric_used(record.plan), lab::kMetricNames);
}

void print_summary(const lab::ExperimentResult& record) {
  constexpr std::size_t kShown = 12;
  const lab::Kind kind = record.plan.kind;
  const bool is_curve = lab::is_curve(kind);
  fmt::print("{}\n\n{}\n", record.method,
             describe_baseline(record.mean_baseline(), metric_name(record), record.baseline_accuracy()));
  std::vector<const lab::ResultRow*> lines;
  for (const lab::ResultRow& line : record.lines) {
    if (line.control == 0) lines.push_back(&line);
  }
  if (!is_curve)
    std::ranges::stable_sort(lines, std::greater(),
                             [](const lab::ResultRow* line) { return std::abs(line->effect.mean); });
  fmt::print("{:>11} {:>8}   95% interval\n",
             std::array{"head", "gain", "heads left", "head"}.at(static_cast<std::size_t>(kind)),
             kind == lab::Kind::heads ? "push" : "effect");
  for (const lab::ResultRow* line : std::span(lines).first(is_curve ? lines.size() : std::min(kShown, lines.size()))) {
    std::string name = kind == lab::Kind::dose ? fmt::format("{}", line->gain)
                                               : std::to_string(record.subject.heads_left(line->heads));
    if (!is_curve) name = line->heads[0].name();
    fmt::print("{:>11} {:>8.3f}   {:.3f} to {:.3f}  {}\n", name, line->effect.mean, line->effect.low, line->effect.high,
               std::isnan(line->accuracy()) ? line->behaviour.label()
                                            : fmt::format("{:.1f}% correct", 100 * line->accuracy()));
  }
}

void check_writable(const ExperimentOptions& own) {
  for (const std::string& path : {own.output.out, own.output.per_prompt}) {
    if (path.empty() || path == kStandardOutput) continue;
    std::error_code ignored;
    for (const std::string& input : {own.spec.prompts, own.spec.reference}) {
      if (fs::equivalent(path, input, ignored))
        throw Error("{} holds the prompts. Write the results to another file.", path);
    }
    const AtomicFile trial(path);
  }
}

void experiment(const Invocation& invocation, const ExperimentOptions& own, lab::Kind kind) {
  const auto& [options, compute] = invocation;
  own.output.check(options.json);
  check_writable(own);
  const auto earlier = own.repeat.empty() ? std::nullopt : std::optional(lab::read_record(fs::path(own.repeat)));
  if (earlier && earlier->plan.kind != kind)
    throw Error("{} is a run of {}. Repeat it with that command.", own.repeat,
                lab::name_of(earlier->plan.kind, lab::kKindNames));
  lab::ExperimentResult record{
      {}, earlier ? earlier->plan : spec_from_options(invocation, own.spec, kind), lab::parse_shard(own.shard)};
  const Model model = Invocation{earlier ? options_for(earlier->subject, options) : options, compute}.open_model();
  record.subject = lab::ModelIdentity::of(model, compute);
  if (earlier && !earlier->subject.has_weights_of(record.subject))
    print_note(fmt::format("These are not the very weights that {} was run on.", own.repeat));
  if (!earlier) record.plan.heads = lab::parse_heads(own.head_list, model.config());

  const auto start = Clock::now();
  const fs::path unfinished =
      own.output.out.empty() || own.output.out == kStandardOutput ? "" : own.output.out + ".unfinished";
  resume(model, record, unfinished);
  run_and_keep(model, record, unfinished, compute);
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  own.output.write(record);
  std::error_code ignored;
  fs::remove(unfinished, ignored);

  if (own.output.uses_standard_output()) return;
  if (!options.json) return print_summary(record);
  print_json({{"baseline", json_number(record.mean_baseline())},
              {"prompts", record.baseline.size()},
              {"seconds", seconds},
              {"method", record.method},
              {"warnings", record.warnings},
              {"out", own.output.out},
              {"metric", metric_name(record)},
              {"accuracy", number_or_null(record.baseline_accuracy())},
              {"join", lab::name_of(record.plan.prompts->join, lab::kJoinNames)},
              {"begin_token", record.begin_token.value_or("")},
              {"gains", describe_gains(record.plan.interventions.gains())},
              {"fingerprint", record.subject.fingerprint},
              {"weights_hash", record.subject.weights_hash},
              {"results", lab::describe_results(record)}});
}

template <lab::Kind kKind>
CommandLine::Definition<ExperimentOptions> define_experiment(CommandLine& line, const char* name, const char* help,
                                                             const char* heads_help) {
  const auto [command, own] = line.add<ExperimentOptions>(
      name, help,
      [](const Invocation& invocation, const ExperimentOptions& given) { experiment(invocation, given, kKind); });
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  line.add_intervention_options(command);
  CLI::App* input = command.add_option_group("Prompts");
  CLI::Option* prompts = input->add_option("--prompts", own.spec.prompts, kPromptsHelp);
  input->add_option("--repeat", own.repeat, "Take the model, the prompts and all settings from a run's JSON file");
  input->require_option(1);
  add_scoring_options(line, command, own.spec, prompts);
  command.add_option("--heads", own.head_list, heads_help);
  command.add_option("--seed", own.spec.seed, "For intervals, resampling and controls")->check(CLI::NonNegativeNumber);
  command.add_option("--out", own.output.out, "The results: a .csv, the whole run as .json, or - for standard output");
  command.add_option("--per-prompt", own.output.per_prompt, "A CSV file for each prompt's results");
  return {command, own};
}

}  // namespace

void define_experiments(CommandLine& line) {
  const auto [command, own] = define_experiment<lab::Kind::sweep>(
      line, "sweep", "Measure each head's effect on a prompt set", "Only these, as in 9.6,9.9 or 7-9.*");
  command.add_option("--ablation", own.spec.ablation, "What replaces a head's output")
      ->capture_default_str()
      ->check(one_of(lab::kAblationNames));
  command.add_option("--reference", own.spec.reference, "The prompts for mean and resample (default: the same)");
  command
      .add_option("--mean", own.spec.mean,
                  "What a mean is taken over; auto is by position if all prompts have one length")
      ->capture_default_str()
      ->check(one_of(lab::kMeanNames));
  command.add_option("--position", own.spec.position, "all, last, a token's index, or a column that names one")
      ->capture_default_str();
  command.add_option("--shard", own.shard, "Do one share of the heads, for merge")->type_name("I/N");

  define_experiment<lab::Kind::dose>(line, "dose", "Damp a group of heads together, beside random groups",
                                     "The group, as in 9.6,9.9");
  define_experiment<lab::Kind::prune>(line, "prune", "Mute heads greedily, and measure on held-out prompts",
                                      "Only these may go");
  define_experiment<lab::Kind::heads>(line, "heads", "Measure each head's direct push and its behaviour", "Only these");
}

}  // namespace llmx::cli
