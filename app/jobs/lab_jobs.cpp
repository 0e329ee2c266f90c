#include "app/jobs/lab_jobs.hpp"

#include <numeric>
#include "app/jobs/lab_folder.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/analysis/direct_path.hpp"
#include "core/base/error.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/prompts/join_choice.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

CheckedRows check_usable_rows(const Model& model, const lab::Setup& setup, const Compute& compute,
                              const std::function<void(CheckedRows)>& publish) {
  std::vector<std::size_t> usable(std::min(kMostRowsChecked, setup.prompts->table.rows.size()));
  std::iota(usable.begin(), usable.end(), 0);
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

std::vector<EditedModel> try_every_edit(const ModelPtr& model, const lab::HeadEdit& head_edit, const Compute& compute,
                                        const std::function<void(std::vector<EditedModel>)>& publish) {
  std::vector<EditedModel> edited_models = {{std::nullopt, model, lab::measure_head(*model, head_edit.head, compute)}};
  for (std::size_t index = 0; index < lab::kEditMethodNames.size(); ++index) {
    publish(edited_models);
    const auto method = static_cast<lab::EditMethod>(index);
    EditedModel& edited_model = edited_models.emplace_back(method);
    try {
      edited_model.model = std::make_shared<const Model>(lab::edit_head(*model, method, head_edit, compute));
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

bool is_on(const AppState& state, std::initializer_list<std::string_view> pages) {
  return state.scene.shows_lab() && std::ranges::count(pages, state.scene.lab.page) > 0;
}

}  // namespace

LabJobs::LabJobs(JobGroup& jobs, fs::path folder)
    : folder_(std::move(folder)),
      identity_(jobs, Lane::background),
      findings_(jobs, Lane::background),
      checked_(jobs, Lane::background),
      experiment_(jobs, Lane::background),
      circuit_(jobs, Lane::background),
      watched_(jobs, Lane::interactive),
      weights_(jobs, Lane::background),
      behaviours_(jobs, Lane::background),
      profiles_(jobs, Lane::background),
      promoted_(jobs, Lane::interactive),
      edited_models_(jobs, Lane::background),
      runs_(jobs, Lane::files) {
  for (std::size_t at = 0; const char* name : {"sandbox", "ioi", "masked-agreement", "sentiment", "articles"})
    default_prompts_.at(at++) = lab::generate_prompts(*lab::find_shipped_set(name), lab::find_shipped_set(name)->rows);
}

Events LabJobs::update(const AppState& state, Results& results) {
  Events events;
  // An experiment waits for the model's run on the text, so it ends with that run's error.
  if (state.work.experiment && experiment_.wanted() != state.work.experiment && !results.run.pending &&
      !results.run.error.empty())
    return {ExperimentEnded{results.run.error}};
  if (!results.run) return events;
  update_prompts(state, results);
  update_checks(state, results);
  update_experiment(state, results, events);
  update_circuit(state, results, events);
  update_watching(state, results, events);
  update_weights(state, results);
  update_heads(state, results);
  update_edited_models(state, results);
  update_runs(state, results);
  return events;
}

void LabJobs::update_prompts(const AppState& state, Results& results) {
  const ModelPtr& model = results.run->model;
  results.lab.prompts = state.scene.inputs.prompts
                            ? state.scene.inputs.prompts
                            : default_prompts_.at(static_cast<std::size_t>(lab::reader_of(*model)));
}

void LabJobs::update_checks(const AppState& state, Results& results) {
  const ModelPtr& model = results.run->model;
  if (!state.scene.shows_lab() || results.model.training) {
    identity_.forget();
    findings_.forget();
  } else {
    identity_.want(model,
                   [model](const Compute& compute, const auto&) { return lab::ModelIdentity::of(*model, compute); });
    std::string kind = state.scene.lab.kind_on_page();
    if (kind.empty()) kind = is_on(state, {"prompts"}) ? "sweep" : "heads";
    lab::ExperimentSpec spec = lab_actions::spec_of(state, results, kind);
    spec.interventions = {};
    findings_.want({model, spec}, [=](const Compute& compute, const auto& publish) {
      PromptFindings findings{lab::TokenizedPrompts::problems_of(*model, spec)};
      publish(findings);
      if (!findings.problems.empty()) return findings;
      lab::check_spec(spec, model->config());
      const lab::TokenizedPrompts tokenized(*model, spec);
      findings.seconds = spec.kind().seconds(lab::Workload(tokenized), 1, compute);
      findings.warnings = lab::warnings_for(tokenized, compute);
      return findings;
    });
  }
  results.lab.identity = identity_.current().value;
  results.lab.findings = findings_.async();

  if (is_on(state, {"prompts"}) && !results.model.training) {
    const lab::Setup all = lab_actions::spec_of(state, results, "sweep");
    const lab::ExperimentSpec spec{
        {.prompts = all.prompts, .bos = all.bos, .interventions = all.interventions, .metric = all.metric}};
    checked_.want({model, spec}, [=](const Compute& compute, const auto& publish) {
      return check_usable_rows(*model, spec, compute, publish);
    });
  } else {
    checked_.forget();
  }
  results.lab.checked = checked_.current().value;
}

void LabJobs::update_experiment(const AppState& state, Results& results, Events& events) {
  if (!state.work.experiment) {
    changes_to_runs_ += static_cast<int>(experiment_.wanted().has_value());
    return experiment_.forget();
  }
  const bool has_its_model = results.run.is_current() && !results.model.training;
  if (!has_its_model && experiment_.wanted() != state.work.experiment) return;
  experiment_.want(state.work.experiment, [model = results.run->model, start = state.work.experiment, folder = folder_](
                                              const Compute& compute, const auto& publish) {
    return run_and_keep(*model, *start, folder, compute, publish);
  });
  const auto result = experiment_.current();
  if (result.value && result.value != state.scene.lab.shown_run(result.value->spec.name()))
    events.emplace_back(ExperimentAdvanced{result.value});
  if (!result.error.empty() || (result.value && result.value->finished()))
    events.emplace_back(ExperimentEnded{result.error});
}

void LabJobs::update_circuit(const AppState& state, Results& results, Events& events) {
  const ModelPtr& model = results.run->model;
  const lab::ResultPtr shown = state.scene.lab.shown_run("circuit");
  results.lab.circuit_error.clear();
  const bool waits = shown && !shown->finished() && lab::Circuit::has_all_scores(*shown) && !state.work.experiment &&
                     is_on(state, {"circuit"});
  if (!waits || !results.lab.identity || !lab_actions::is_about(*shown, *model) ||
      lab_actions::is_outdated(*shown, results))
    return circuit_.forget();
  circuit_.want(shown, [model, shown](const Compute& compute, const auto&) {
    lab::ExperimentResult result = *shown;
    lab::check_spec(result.spec, model->config());
    result.spec.kind().run(
        {lab::TokenizedPrompts(*model, result.spec, result.closed_rows()), result, compute, [](double) {}});
    result.progress = 1;
    return result;
  });
  results.lab.circuit_error = circuit_.current().error;
  if (const auto measured = circuit_.current().value) events.emplace_back(ExperimentAdvanced{measured});
}

void LabJobs::update_watching(const AppState& state, const Results& results, Events& events) {
  if (!state.work.watching) return watched_.forget();
  watched_.want(*state.work.watching, [model = results.run->model, request = *state.work.watching](
                                          const Compute& compute, const auto&) {
    lab::check_spec(request.result->spec, model->config());
    return lab::edit_to_watch(*model, *request.result, request.result->rows.at(request.row), request.prompt, compute);
  });
  if (const auto result = watched_.current(); result.key)
    events.emplace_back(EditReady{result.value ? *result.value : lab::WatchedEdit(), result.error});
}

void LabJobs::update_weights(const AppState& state, Results& results) {
  const ModelPtr& model = results.run->model;
  const bool is_wanted = is_on(state, {"weights"}) && !results.model.training;
  const auto so_far = weights_.current().value;
  // Leaving the page stops the work, but keeps its result.
  if (weights_.wanted() != model || (!is_wanted && !(so_far && so_far->report))) weights_.forget();
  if (is_wanted) {
    weights_.want(model, [model](const Compute& compute, const auto& publish) {
      const auto on_progress = [&](const Progress& progress) {
        publish({static_cast<float>(progress.done / progress.total)});
      };
      return WeightsProgress{1, lab::analyse_weights(*model, {}, compute, on_progress)};
    });
  }
  results.lab.weights = weights_.async();
}

void LabJobs::update_heads(const AppState& state, Results& results) {
  const std::shared_ptr<const Run>& run = results.run.value;
  const ModelPtr& model = run->model;
  const bool shows_labels = state.scene.shows_lab() || (!model->sandbox && !model->worked && !state.scene.shows_map() &&
                                                        is_about_heads(state.scene.moment.step));
  if (behaviours_.wanted() != model) behaviours_.forget();
  if (shows_labels && !results.analyses.group.pending && !results.model.training)
    behaviours_.want(model,
                     [model](const Compute& compute, const auto&) { return lab::measure_behaviours(*model, compute); });
  results.analyses.behaviours = behaviours_.current().value;

  if (profiles_.wanted() && profiles_.wanted()->first != model) profiles_.forget();
  if (is_on(state, {"heads"}) && !results.model.training) {
    const lab::ExperimentSpec spec = lab_actions::spec_of(state, results, "heads");
    if (const lab::ResultPtr stored = state.scene.lab.shown_run("heads");
        stored && lab_actions::is_about(*stored, *model) && has_conditions_of(stored->spec, spec)) {
      profiles_.want({model, stored->spec}, [stored](const Compute&, const auto&) { return *stored; });
    } else {
      profiles_.want({model, spec}, [=, folder = folder_](const Compute& compute, const auto&) {
        return run_and_keep(*model, {{}, spec}, folder, compute, [](const auto&) {});
      });
    }
  }
  const auto profiles = profiles_.latest();
  results.lab.profiles.value = profiles.key && profiles.key->first == model ? profiles.value : nullptr;
  results.lab.profiles.error = profiles_.current().error;

  if (!is_on(state, {"sweep", "heads"}) || !model->config().predicts()) return promoted_.forget();
  promoted_.want(run, [run](const Compute& compute, const auto&) {
    const Transformer& transformer = *run->model->transformer;
    DirectPaths paths(transformer, run->interventions, {run->output_row});
    forward({transformer, Batch(run->trace.prompt), run->interventions, paths, compute});
    const Matrix write = paths.write_of(run->head_id(run->head), 0, compute.pool);
    return promoted_tokens(transformer, write, 5, compute.pool);
  });
  results.lab.promoted = promoted_.current().value;
}

void LabJobs::update_edited_models(const AppState& state, Results& results) {
  const ModelPtr& model = results.run->model;
  const lab::HeadEdit& head_edit = state.scene.lab.head_edit;
  const bool is_possible = model->sandbox && model->sandbox->trained() && model->vocabulary.tokenizer &&
                           model->config().output_projection && model->config().grid().has(head_edit.head);
  if (state.scene.lab.acts && is_possible) {
    edited_models_.want({model, head_edit}, [=](const Compute& compute, const auto& publish) {
      return try_every_edit(model, head_edit, compute, publish);
    });
  } else {
    edited_models_.forget();
  }
  results.lab.edited_models = edited_models_.current().value;
}

void LabJobs::update_runs(const AppState& state, Results& results) {
  if (is_on(state, {"runs"})) {
    runs_.want(changes_to_runs_,
               [folder = folder_](const Compute& compute, const auto&) { return list_runs(folder, compute.stop); });
  } else {
    runs_.forget();
  }
  results.lab.runs = runs_.latest().value;
}

}  // namespace llmx
