// A command for each kind of experiment.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/output.hpp"
#include "app/cli/setup_options.hpp"
#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/sites.hpp"

namespace llmx::cli {
namespace {

using Clock = std::chrono::steady_clock;

struct ExperimentOptions {
  SetupOptions setup;
  lab::TypedSettings settings;  // the kind's own
  ResultOutput output;
  std::string repeat, shard = "0/1";
};

void print_summary(const lab::ExperimentResult& result, bool as_json, double seconds, const std::string& out) {
  const lab::ExperimentSpec& spec = result.spec;
  const std::string_view metric = name_of(spec.metric_used(), lab::kMetricNames);
  if (!as_json) {
    fmt::print("{}\n\n", result.method);
    if (!std::isnan(result.mean_baseline()))
      fmt::print("{}\n", describe_baseline(result.mean_baseline(), metric, result.baseline_accuracy()));
    return fmt::print("{}", spec.kind().summary(result));
  }
  OrderedJson json = {{"baseline", number_or_null(result.mean_baseline())},
                      {"prompts", result.baseline.size()},
                      {"seconds", seconds},
                      {"method", result.method},
                      {"warnings", result.warnings},
                      {"out", out},
                      {"metric", metric},
                      {"accuracy", number_or_null(result.baseline_accuracy())},
                      {"join", name_of(spec.prompts->join, lab::kJoinNames)},
                      {"begin_token", result.begin_token.value_or("")},
                      {"gains", describe_gains(spec.interventions.gains())},
                      {"fingerprint", result.identity.fingerprint},
                      {"weights_hash", result.identity.weights_hash},
                      {"results", lab::describe_rows(result)}};
  if (!result.changed_tokens.empty()) json["changed_tokens"] = result.changed_tokens;
  spec.kind().describe_findings(result, json, /*is_for_file=*/false);
  print_json(json);
}

/// Adds what needs the model: the gains, the lists of sites, and the kind's own settings.
void complete(lab::ExperimentSpec& spec, const Invocation& invocation, const ExperimentOptions& own,
              const Config& config) {
  const lab::KindInfo info = spec.kind().info();
  spec.ablation = info.only_ablation.value_or(spec.ablation);
  if (!info.measures_metric) spec.metric = lab::Setup().metric;
  spec.interventions = invocation.interventions(config);
  spec.ablated = lab::parse_sites(own.setup.ablated, config);
  for (const lab::Setting& setting : lab::kind_of(spec.experiment).all_settings()) {
    if (own.settings.contains(setting.name)) setting.set(own.settings.at(setting.name), config);
  }
}

void run_command(const Invocation& invocation, ExperimentOptions own, const lab::Experiment& experiment) {
  // Either is a change in itself, and a knockout's site is an edge.
  if (!own.setup.knockout.empty()) own.settings.emplace("site", "edge");
  if (own.setup.ablation == std::vector<std::string>{"noise"}) own.settings.emplace("noise", "");
  const lab::ExperimentKind& kind = lab::kind_of(experiment);
  const auto& [options, compute] = invocation;
  own.output.check(options.json);
  if (const std::string misuse = kind.misuse(own.settings); own.repeat.empty() && !misuse.empty())
    throw WrongUsage(misuse);
  if (kind.info().shards == lab::KindInfo::Shards::as_json && lab::parse_shard(own.shard).count > 1 &&
      extension_of(own.output.out) != "json")
    throw WrongUsage("These shards merge only from .json files. Give one with --out.");
  const auto earlier =
      own.repeat.empty() ? std::nullopt : std::optional(lab::read_result(own.repeat, options.encoding));
  if (earlier && earlier->spec.name() != kind.info().name)
    throw Error("{} is a run of {}. Repeat it with that command.", own.repeat, earlier->spec.name());
  lab::ExperimentResult result{
      {},
      earlier ? earlier->spec : lab::ExperimentSpec{setup_from_options(invocation, own.setup), experiment},
      lab::parse_shard(own.shard)};
  const Model model = Invocation{earlier ? options_for(earlier->identity, options) : options, compute}.open_model();
  result.identity = lab::ModelIdentity::of(model, compute);
  if (earlier && !earlier->identity.has_weights_of(result.identity))
    print_note(fmt::format("These are not the very weights that {} was run on.", own.repeat));
  if (!earlier) complete(result.spec, invocation, own, model.config());
  if (earlier && result.spec.row_without_rival()) {
    print_note(fmt::format("Only some rows of {} have a wrong answer, so all are scored without one.", own.repeat));
    result.spec.metric = result.spec.metric == lab::Metric::prob_diff ? lab::Metric::prob : lab::Metric::log_prob;
  }

  const auto start = Clock::now();
  const fs::path unfinished =
      own.output.out.empty() || own.output.out == kStandardOutput ? "" : own.output.out + ".unfinished";
  resume(result, unfinished);
  run_and_keep(model, result, unfinished, compute);
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  if (const std::string difference = earlier ? lab::describe_difference(*earlier, result) : ""; !difference.empty()) {
    result.warnings.push_back(fmt::format("The result differs from the stored one: {}.", difference));
    print_warning(result.warnings.back());
  }
  own.output.write(result);
  std::error_code ignored;
  fs::remove(unfinished, ignored);

  if (!own.output.uses_standard_output()) print_summary(result, options.json, seconds, own.output.out);
}

void add_setting(CLI::App& command, const lab::Setting& setting, lab::TypedSettings& typed) {
  const std::string name = fmt::format("--{}", setting.name);
  const auto keep = [&typed, key = setting.name](const std::string& text) { typed[key] = text; };
  if (setting.type == lab::Setting::Type::flag) {
    command.add_flag_callback(name, [keep] { keep(""); }, setting.help);
    return;
  }
  CLI::Option* option =
      setting.type == lab::Setting::Type::count
          ? command.add_option_function<int>(
                       name, [keep](int count) { keep(std::to_string(count)); }, setting.help)
                ->check(CLI::NonNegativeNumber)
          : command.add_option_function<std::string>(name, keep, setting.help);
  if (!setting.choices.empty()) option->check(one_of(setting.choices));
  option->default_str(setting.value);
}

void add_ablation_options(CLI::App& command, SetupOptions& own) {
  command.add_option("--ablation", own.ablation, "What replaces an activation; also noise,restore")
      ->default_str("zero")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(one_of(lab::kAblationNames));
  command.add_option("--noise", own.noise,
                     "The tokens whose embeddings get noise (default: the position, or the subject)");
  command.add_option("--noise-level", own.noise_level, "In standard deviations of those embeddings")
      ->capture_default_str()
      ->check(CLI::Range(0.0F, lab::kLoudestNoise));
  command.add_option("--reference", own.reference, "The prompts for mean and resample (default: the same)");
  command
      .add_option("--mean", own.mean, "What a mean is taken over; auto is by position if all prompts have one length")
      ->capture_default_str()
      ->check(one_of(lab::kMeanNames));
}

void add_position_options(CLI::App& command, SetupOptions& own) {
  CLI::Option* position =
      command
          .add_option(
              "--position", own.position,
              "all, last, a token's index, or a column, also as NAME.all or NAME.first; in a sweep also each or spans")
          ->capture_default_str();
  command.add_option("--spans", own.spans, "The spans of a map, as in subject,relation")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--knockout", own.knockout, "Block attention from one position to another, as in last:subject.all")
      ->type_name("FROM:TO")
      ->excludes(position);
}

void define_experiment(CommandLine& line, lab::Experiment experiment) {
  const lab::KindInfo info = lab::kind_of(experiment).info();
  const auto own = std::make_shared<ExperimentOptions>();
  CLI::App& command = line.add(info.name, info.summary,
                               [=](const Invocation& invocation) { run_command(invocation, *own, experiment); });
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  line.add_intervention_options(command);
  CLI::App* input = command.add_option_group("Prompts");
  CLI::Option* prompts = input->add_option("--prompts", own->setup.prompts, kPromptsHelp);
  input->add_option("--repeat", own->repeat, "Take the model, the prompts and all settings from a run's JSON file");
  input->require_option(1);
  add_scoring_options(line, command, own->setup, prompts, info.measures_metric);
  command.add_option("--seed", own->setup.seed, "For intervals, resampling and controls")
      ->check(CLI::NonNegativeNumber);
  line.guard(command.add_option("--out", own->output.out,
                                "The results: a .csv, the whole run as .json, or - for standard output"),
             holds_results);
  line.guard(command.add_option("--per-prompt", own->output.per_prompt, "A CSV file for each prompt's results"),
             holds_results_per_prompt);
  for (const lab::Setting& setting : lab::kind_of(experiment).all_settings())
    add_setting(command, setting, own->settings);
  if (info.takes_background)
    command.add_option("--ablate", own->setup.ablated, "These stay ablated throughout, as in 9.6,9.9 or mlp.9");
  if (!info.only_ablation) add_ablation_options(command, own->setup);
  if (info.takes_position) add_position_options(command, own->setup);
  if (info.shards != lab::KindInfo::Shards::none)
    command.add_option("--shard", own->shard, "Do one share of the work, for merge")->type_name("I/N");
}

}  // namespace

void define_experiments(CommandLine& line) {
  for (const lab::Experiment& experiment : lab::all_experiments()) define_experiment(line, experiment);
}

}  // namespace llmx::cli
