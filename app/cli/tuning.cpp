#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/findings.hpp"
#include "app/cli/output.hpp"
#include "app/cli/setup_options.hpp"
#include "app/formats/edits_file.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/tuning/fit.hpp"
#include "core/lab/tuning/steer.hpp"

namespace llmx::cli {
namespace {

struct TuningOptions {
  SetupOptions setup;
  int count = 0;
  std::string out;
};

/// The prompts are read first, so that a fault in them shows before a model has to load.
std::pair<Model, lab::Setup> prepare_tuning(const Invocation& invocation, const TuningOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  lab::Setup setup = setup_from_options(invocation, own.setup);
  Model model = invocation.open_model();
  setup.interventions = invocation.interventions(model.config());
  return {std::move(model), std::move(setup)};
}

/// The file holds the gains and edits that were given too, since the new ones were found under them.
void report_tuning(const Invocation& invocation, const TuningOptions& own, const Model& model,
                   const Interventions& found, const OrderedJson& findings, const std::string& text) {
  if (!own.out.empty())
    write_or_print(own.out, readable_json(describe_edits_file(found, is_folder(model.name) ? "" : model.name)));
  if (own.out != kStandardOutput) invocation.print(findings, text);
}

void steer(const Invocation& invocation, const TuningOptions& own) {
  const auto [model, setup] = prepare_tuning(invocation, own);
  const lab::Steering steering = lab::find_steering(model, setup, own.count, invocation.compute);
  const auto steered = [&, &background = setup.interventions](float strength) {
    Interventions all = background;
    append(all.edits, steering.edits_at(strength));
    return all;
  };
  const std::vector<Site> sites = mapped(steering.edits, &Edit::site);
  OrderedJson json = {{"heads", describe_sites(sites)},
                      {"effects", mapped(steering.effects, json_number)},
                      {"strength", steering.strength},
                      {"before", json_number(steering.before)},
                      {"after", json_number(steering.after)}};
  std::string text = fmt::format(
      "These heads carry the difference: {}\nTry --strength {}. The log-probability of a wanted reply "
      "then goes from {:.2f} to {:.2f}.\n",
      lab::names_of(sites), steering.strength, steering.before, steering.after);
  add_cost(measure_cost(model, steered(steering.strength), invocation.compute), json, text);
  report_tuning(invocation, own, model, steered(1), json, text);
}

void fit(const Invocation& invocation, const TuningOptions& own) {
  const auto [model, setup] = prepare_tuning(invocation, own);
  const lab::Fit fit = lab::fit_gains(model, setup, own.count, invocation.compute,
                                      [show = ProgressBar::shared()](const lab::Fit& so_far) {
                                        show({"Fitting", 1.0 * so_far.step, lab::Fit::kSteps});
                                      });
  const std::string_view metric = name_of(fit.metric, lab::kMetricNames);
  OrderedJson json = {{"gains", describe_gains({fit.gains.begin(), fit.gains.end()})},
                      {"before", json_number(fit.before)},
                      {"after", json_number(fit.after)},
                      {"ci_low", number_or_null(fit.change.low)},
                      {"ci_high", number_or_null(fit.change.high)},
                      {"metric", metric},
                      {"seen", fit.seen},
                      {"unseen", fit.unseen}};
  std::string text = fmt::format("Gains fitted to {} prompts:\n", fit.seen);
  for (const auto& [head, gain] : fit.gains) text += fmt::format("  {:<10} {:.2f}\n", head.name(), gain);
  text += fmt::format("On {} others, {} goes from {:.3f} to {:.3f}.\n", fit.unseen, metric, fit.before, fit.after);
  const Interventions found = fit.applied_to(setup.interventions);
  add_cost(measure_cost(model, found, invocation.compute), json, text);
  report_tuning(invocation, own, model, found, json, text);
}

void add_tuning_options(CommandLine& line, CLI::App& command, TuningOptions& own, bool takes_metric) {
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  line.add_intervention_options(command);
  add_scoring_options(line, command, own.setup,
                      command.add_option("--prompts", own.setup.prompts, kPromptsHelp)->required(), takes_metric);
  command.add_option("--count", own.count, "Heads, at most")->capture_default_str()->check(CLI::PositiveNumber);
  add_findings_option(line, command, kEditsFormat, own.out)->description("A file for --edits");
}

}  // namespace

void define_steer(CommandLine& line) {
  const auto [command, own] =
      line.add("steer", "Find what to add to a few heads, from pairs of wanted and usual replies", steer);
  own.count = lab::kUsualSteeredHeads;
  add_tuning_options(line, command, own, /*takes_metric=*/false);
}

void define_fit(CommandLine& line) {
  const auto [command, own] =
      line.add("fit", "Fit the gains of a few heads to half of a prompt set, and try them on the rest", fit);
  own.count = lab::kUsualFittedHeads;
  add_tuning_options(line, command, own, /*takes_metric=*/true);
  command.add_option("--seed", own.setup.seed, "Decides which half")->check(CLI::NonNegativeNumber);
}

}  // namespace llmx::cli
