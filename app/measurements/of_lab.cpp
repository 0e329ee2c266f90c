#include "app/measurements/of_lab.hpp"

#include "core/analysis/direct_path.hpp"
#include "core/base/error.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

CheckedRows check_usable_rows(const Model& model, const lab::Setup& setup, const Compute& compute,
                              const std::function<void(CheckedRows)>& publish) {
  std::vector<std::size_t> usable =
      numbers_from<std::size_t>(0, std::min(kMostRowsChecked, setup.prompts->table.rows.size()));
  for (const lab::Problem& problem : lab::TokenizedPrompts::problems_of(model, lab::part_of(setup, usable)))
    std::erase(usable, problem.row);
  const auto numbered = [&](const std::vector<lab::CheckedRow>& rows) {
    CheckedRows checked;
    for (std::size_t at = 0; at < rows.size(); ++at) checked[usable[at]] = rows[at];
    return checked;
  };
  const lab::TokenizedPrompts tokenized = lab::settle_joins({model, lab::part_of(setup, usable)}, compute);
  return numbered(lab::check_rows(tokenized, compute, [&](const auto& so_far) { publish(numbered(so_far)); }));
}

std::vector<EditedModel> try_every_edit(const Model& model, const lab::HeadEdit& head_edit, const Compute& compute,
                                        const std::function<void(std::vector<EditedModel>)>& publish) {
  std::vector<EditedModel> edited_models = {
      {std::nullopt, share(model), lab::measure_head(model, head_edit.head, compute)}};
  for (std::size_t index = 0; index < lab::kEditMethodNames.size(); ++index) {
    publish(edited_models);
    const auto method = static_cast<lab::EditMethod>(index);
    EditedModel& edited_model = edited_models.emplace_back(method);
    try {
      edited_model.model = share(lab::edit_head(model, method, head_edit, compute));
      edited_model.stats =
          lab::measure_head(*edited_model.model,
                            method == lab::EditMethod::prune ? std::nullopt : std::optional(head_edit.head), compute);
    } catch (const Error& error) {
      edited_model = {method, nullptr, {}, error.what()};
    }
  }
  return edited_models;
}

bool has_conditions_of(const lab::ExperimentSpec& spec, const lab::ExperimentSpec& other) {
  return spec.prompts->table == other.prompts->table && spec.prompts->join == other.prompts->join &&
         spec.bos == other.bos && spec.interventions == other.interventions && spec.ablated == other.ablated &&
         (spec.ablated.empty() || (spec.ablation == other.ablation && spec.mean == other.mean));
}

PromptFindings examine_prompts(const Model& model, const lab::ExperimentSpec& spec, const Compute& compute,
                               const std::function<void(PromptFindings)>& publish) {
  PromptFindings findings{lab::TokenizedPrompts::problems_of(model, spec)};
  publish(findings);
  if (!findings.problems.empty()) return findings;
  lab::check_spec(spec, model.config());
  const lab::TokenizedPrompts tokenized(model, spec);
  findings.seconds = spec.kind().seconds(lab::Workload(tokenized), 1, compute);
  findings.warnings = lab::warnings_for(tokenized, compute);
  return findings;
}

PromotedTokens find_promoted(const Run& run, const Compute& compute) {
  const Transformer& transformer = *run.model->transformer;
  DirectPaths paths(transformer, run.interventions, {run.output_row});
  forward({transformer, Batch(run.trace.prompt), run.interventions, paths, compute});
  return promoted_tokens(transformer, paths.write_of(run.head_id(run.head), 0, compute.pool), 5, compute.pool);
}

/// And the model is not in training.
bool is_on(const Situation& now, std::string_view page) {
  return now.scene.shows_lab() && now.scene.lab.page == page && !now.results.model.training;
}

}  // namespace

bool is_outdated(const lab::ExperimentResult& result, const Results& results) {
  // A sandbox is trained from its recipe, and another processor gives it other last digits.
  return results[kIdentity] && result.identity.source == results[kIdentity]->source &&
         result.identity.source != kSandboxSource && !result.identity.has_weights_of(*results[kIdentity]);
}

const Measurement<lab::ModelIdentity> kIdentity{{}, [](const Situation& now) -> Request<lab::ModelIdentity> {
                                                  if (!is_on(now, now.scene.lab.page)) return {};
                                                  return {lab::ModelIdentity::of, now.model};
                                                }};

const Measurement<PromptFindings> kFindings{
    {.shows_own_error = true}, [](const Situation& now) -> Request<PromptFindings> {
      if (!is_on(now, now.scene.lab.page)) return {};
      std::string kind = now.scene.lab.kind_on_page();
      if (kind.empty()) kind = is_on(now, "prompts") ? "sweep" : "heads";
      lab::ExperimentSpec spec = lab_actions::spec_of(now.state, now.results, kind);
      spec.interventions = {};
      return {examine_prompts, now.model, spec};
    }};

const Measurement<CheckedRows> kCheckedRows{
    {}, [](const Situation& now) -> Request<CheckedRows> {
      if (!is_on(now, "prompts") || !now.results[kFindings].error.empty()) return {};
      const lab::Setup all = lab_actions::spec_of(now.state, now.results, "sweep");
      return {
          check_usable_rows, now.model,
          lab::Setup{.prompts = all.prompts, .bos = all.bos, .interventions = all.interventions, .metric = all.metric}};
    }};

const Measurement<WeightsProgress> kWeights{
    {.kept = 1, .shows_own_error = true}, [](const Situation& now) -> Request<WeightsProgress> {
      if (!is_on(now, "weights")) return {};
      const auto analyse = [](const Model& model, const Compute& compute, const auto& publish) {
        const auto on_progress = [&](const Progress& progress) {
          publish({static_cast<float>(progress.done / progress.total)});
        };
        return WeightsProgress{1, lab::analyse_weights(model, {}, compute, on_progress)};
      };
      return {analyse, now.model};
    }};

const Measurement<std::vector<lab::Behaviour>> kBehaviours{
    {.kept = 1}, [](const Situation& now) -> Request<std::vector<lab::Behaviour>> {
      const bool labels_lesson =
          !now.model->sandbox && !now.model->worked && !now.scene.shows_map() && is_about_heads(now.scene.moment.step);
      if (!(now.scene.shows_lab() || labels_lesson) || now.results[kDecidingGroup].pending ||
          now.results.model.training)
        return {};
      return {[](const Model& model, const Compute& compute) { return lab::measure_behaviours(model, compute); },
              now.model};
    }};

const Measurement<lab::ExperimentResult> kProfiles{
    {.meanwhile = Meanwhile::last, .kept = 1, .shows_own_error = true},
    [](const Situation& now) -> Request<lab::ExperimentResult> {
      if (!is_on(now, "heads")) return {};
      const lab::ExperimentSpec spec = lab_actions::spec_of(now.state, now.results, "heads");
      const lab::ResultPtr stored = now.scene.lab.shown_run("heads");
      if (stored && lab_actions::is_about(*stored, *now.model) && has_conditions_of(stored->spec, spec)) return stored;
      // It takes a Publish, since it is long, and so must give way to the next.
      const auto run = [folder = now.storage.runs](const Model& model, const lab::ExperimentSpec& own,
                                                   const Compute& compute, const auto&) {
        return run_and_keep(model, {{}, own}, folder, compute, [](const auto&) {});
      };
      return {run, now.model, spec};
    }};

const Measurement<PromotedTokens> kPromoted{{.lane = Lane::interactive, .needs_output_head = true},
                                            [](const Situation& now) -> Request<PromotedTokens> {
                                              if (!is_on(now, "sweep") && !is_on(now, "heads")) return {};
                                              return {find_promoted, now.run};
                                            }};

const Measurement<std::vector<EditedModel>> kEditedModels{
    {}, [](const Situation& now) -> Request<std::vector<EditedModel>> {
      const lab::HeadEdit& edit = now.scene.lab.head_edit;
      const Config& config = now.model->config();
      if (!now.scene.lab.acts || !has_skills(*now.model) || !config.output_projection || !config.grid().has(edit.head))
        return {};
      return {try_every_edit, now.model, edit};
    }};

const Measurement<std::vector<KeptRun>> kRuns{
    {.lane = Lane::files, .meanwhile = Meanwhile::last, .outlives_model = true},
    [](const Situation& now) -> Request<std::vector<KeptRun>> {
      if (!now.scene.shows_lab() || now.scene.lab.page != "runs") return {};
      const auto list = [folder = now.storage.runs](int /*removals*/, bool /*is_running*/, const Compute& compute) {
        return list_runs(folder, compute.stop);
      };
      return {list, now.state.work.removals, now.state.work.experiment != nullptr};
    }};

}  // namespace llmx
