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

bool shows_scores(const Situation& now, MeasuredOn source) {
  return is_on(now, now.scene.lab.page) && now.scene.lab.shows(source);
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
      if (!shows_scores(now, MeasuredOn::weights)) return {};
      const auto analyse = [](const Model& model, const Compute& compute, const auto& publish) {
        const auto on_progress = [&](const Progress& progress) {
          publish({static_cast<float>(progress.done / progress.total)});
        };
        return WeightsProgress{1, share(lab::analyse_weights(model, {}, compute, on_progress))};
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
      const bool is_shown = shows_scores(now, MeasuredOn::prompts) || shows_scores(now, MeasuredOn::random_tokens);
      if (!is_shown || !now.model->config().predicts()) return {};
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
                                              if (!is_on(now, "sweep") && !is_on(now, "heads") && !is_on(now, "corpus"))
                                                return {};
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
      if (!now.scene.shows_lab() || !contains(std::array{"runs", "heads", "head"}, now.scene.lab.page)) return {};
      const auto list = [folder = now.storage.runs](int /*removals*/, bool /*is_running*/, const std::string& /*page*/,
                                                    const Compute& compute) { return list_runs(folder, compute.stop); };
      return {list, now.state.work.removals, now.state.work.experiment != nullptr, now.scene.lab.page};
    }};

const Measurement<lab::Scan> kScan{
    {.meanwhile = Meanwhile::last, .kept = 2, .shows_own_error = true}, [](const Situation& now) -> Request<lab::Scan> {
      const LabView& view = now.scene.lab;
      if (view.scan) return view.scan;
      if (!shows_scores(now, MeasuredOn::text)) return {};
      if (view.pauses_scan) return now.results[kScan].value;
      const lab::Setup setup = lab_actions::spec_of(now.state, now.results, "heads");
      const auto scan = [folder = now.storage.runs](const Model& model, const lab::Corpus& corpus, int /*openings*/,
                                                    const lab::ScanSettings& settings, const Compute& compute,
                                                    const auto& publish) {
        return scan_and_keep(model, corpus, settings, folder, compute, publish);
      };
      return {scan, now.model, view.corpus, view.corpus_openings,
              lab::ScanSettings{view.scan_window, setup.bos, setup.interventions}};
    }};

const Measurement<lab::ReplySet> kReplySet{
    {.kept = 1, .shows_own_error = true}, [](const Situation& now) -> Request<lab::ReplySet> {
      if (!is_on(now, "replies")) return {};
      const lab::Setup all = lab_actions::spec_of(now.state, now.results, "heads");
      const View& view = now.scene.view;
      const auto write = [](const Model& model, const lab::Setup& setup, const ReplyOptions& options,
                            const Compute& compute, const auto& publish) {
        Throttle throttle;
        return lab::write_reply_set(model, setup, options, compute, [&](const lab::ReplySet& so_far) {
          if (throttle.due()) publish(so_far);
        });
      };
      return {write, now.model, lab::Setup{.prompts = all.prompts, .bos = all.bos, .interventions = all.interventions},
              ReplyOptions{view.reply_length, view.reply_seed, view.sampling}};
    }};

const Measurement<lab::TokenSpan> kMarked{
    {.lane = Lane::interactive, .meanwhile = Meanwhile::last_of_this_text},
    [](const Situation& now) -> Request<lab::TokenSpan> {
      if (!is_on(now, "prompts")) return {};
      const std::optional<std::size_t> row = lab_actions::row_on_screen(now.state, *now.results.prompts);
      if (!row || !now.results.prompts->table.has(now.scene.lab.marked_column)) return {};
      const auto find = [](const Run& run, const lab::PromptSet& set, std::size_t own, const std::string& column,
                           const Compute&) {
        lab::TokenSpan span;
        error_of([&] {
          span = lab::NamedPosition(run.model->vocabulary, set, column + ".all").find(own, run.trace.prompt.text());
        });
        return span;
      };
      return {find, now.run, now.results.prompts, *row, now.scene.lab.marked_column};
    }};

HeadFindings head_findings(const Scene& scene, const Results& results) {
  const Model& model = *results.run->model;
  const lab::ScanPtr scan = results[kScan].error.empty() ? results[kScan].value : nullptr;
  if (const lab::ScanPtr& opened = scene.lab.scan; shows_foreign_scan(scene, results))
    return {short_model_name(opened->identity.source, ""), opened->identity.grid, opened};
  const auto if_own = [&](const lab::ResultPtr& result) {
    return result && lab_actions::is_about(*result, model) && !is_outdated(*result, results) ? result : nullptr;
  };
  HeadFindings findings{.model = short_model_name(model.name, model.reference),
                        .grid = model.config().grid(),
                        .scan = scan && lab_actions::is_about(scan->identity, model) ? scan : nullptr,
                        .behaviours = results[kBehaviours].value,
                        .profiles = results[kProfiles].error.empty() ? if_own(results[kProfiles].value) : nullptr,
                        .sweep = if_own(scene.lab.shown_run("sweep")),
                        .weights = results[kWeights] ? results[kWeights]->report : nullptr};
  const auto add_run = [&](const lab::ResultPtr& run) {
    const auto is_same = [&](const lab::ResultPtr& other) {
      return other->method == run->method && other->spec.prompts->name == run->spec.prompts->name &&
             other->spec.experiment == run->spec.experiment;
    };
    if (if_own(run) && std::ranges::none_of(findings.runs, is_same)) findings.runs.push_back(run);
  };
  for (const auto& [kind, run] : scene.lab.shown) add_run(run);
  for (const KeptRun& kept : results[kRuns] ? std::span(*results[kRuns]) : std::span<const KeptRun>())
    add_run(kept.result);
  return findings;
}

}  // namespace llmx
