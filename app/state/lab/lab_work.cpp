#include "app/state/lab/lab_work.hpp"

#include <fmt/format.h>
#include <numeric>
#include "app/state/lab/lab_actions.hpp"
#include "core/error.hpp"
#include "core/io/text_file.hpp"
#include "core/lab/direct_path.hpp"
#include "core/lab/head_profiles.hpp"
#include "core/lab/record_file.hpp"
#include "core/model/forward.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostRunsListed = 100;

/// A run is kept under its experiment's id, so the same experiment goes on where it stopped.
lab::Record run_and_keep(const Model& model, lab::Record record, const fs::path& folder, const Compute& compute,
                         const std::function<void(lab::Record)>& publish) {
  const lab::Subject subject = lab::Subject::of(model, compute);
  if (record.subject.fingerprint.empty()) record.subject = subject;
  fs::path path = folder.empty() ? "" : folder / fmt::format("{}-{}.json", lab::experiment_id(record), app_version());
  try {
    if (!path.empty()) make_folders(folder);
    if (is_file(path)) record = lab::read_record(path);
  } catch (const Error&) {
    path.replace_extension("again.json");  // the unreadable one is left as it is
  }
  lab::Autosave autosave(path);
  std::string failure;
  const auto keep = [&](bool now) {
    try {
      now ? autosave.save(record) : autosave.offer(record);
    } catch (const Error& error) {
      failure = error.what();
      autosave = lab::Autosave("");
    }
  };
  Throttle throttle;
  const auto on_progress = [&](const lab::Record& so_far) {
    if (throttle.due()) publish(so_far);
    keep(false);
  };
  try {
    lab::run_experiment(model, subject, record, compute, {on_progress});
  } catch (const Cancelled&) {
    keep(true);
    throw;
  }
  keep(true);
  if (!failure.empty()) record.warnings.push_back("This run is not kept, so export it. " + failure);
  return record;
}

CheckedRows check_usable_rows(const Model& model, const lab::Plan& plan, const Compute& compute,
                              const std::function<void(CheckedRows)>& publish) {
  std::vector<std::size_t> usable(std::min(kMostRowsChecked, plan.prompts->table.rows.size()));
  std::iota(usable.begin(), usable.end(), 0);
  for (const lab::Problem& problem : lab::Exam::problems_of(model, lab::part_of(plan, usable)))
    std::erase(usable, problem.row);
  const auto numbered = [&](const std::vector<lab::CheckedRow>& rows) {
    CheckedRows checked;
    for (std::size_t at = 0; at < rows.size(); ++at) checked[usable[at]] = rows[at];
    return checked;
  };
  const lab::Exam exam(model, lab::part_of(plan, usable));
  return numbered(lab::check_rows(exam, compute, [&](const auto& so_far) { publish(numbered(so_far)); }));
}

// The set that was edited last is kept as CSV, with its way of joining in a file beside it.

void keep_edited_prompts(const fs::path& folder, const lab::PromptSet& prompts) {
  make_folders(folder);
  write_atomically(folder / "edited-prompts.csv", table_csv(prompts.table), Durability::process);
  write_atomically(folder / "edited-prompts.join", lab::name_of(prompts.join, lab::kJoinNames), Durability::process);
}

lab::PromptsPtr read_edited_prompts(const fs::path& folder) {
  const std::string name =
      is_file(folder / "edited-prompts.join") ? read_text_file(folder / "edited-prompts.join") : "";
  lab::PromptOptions options;
  if (std::ranges::count(lab::kJoinNames, name) > 0) options.join = lab::named<lab::Join>(name, lab::kJoinNames);
  const lab::PromptsPtr kept = lab::read_prompt_file(folder / "edited-prompts.csv", options);
  return std::make_shared<const lab::PromptSet>(
      lab::PromptSet{.name = kEditedPrompts, .table = kept->table, .join = kept->join});
}

std::vector<KeptRun> list_runs(const fs::path& folder, const std::stop_token& stop) {
  std::vector<KeptRun> runs;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(folder, ignored)) {
    const auto time = std::chrono::file_clock::to_sys(item.last_write_time(ignored));
    if (extension_of(item.path()) == "json")
      runs.push_back({item.path(), std::chrono::floor<std::chrono::seconds>(time), nullptr});
  }
  std::ranges::sort(runs, std::greater(), &KeptRun::time);
  runs.resize(std::min(runs.size(), kMostRunsListed));
  for (KeptRun& run : runs) {
    throw_if_cancelled(stop);
    try {
      run.record = std::make_shared<const lab::Record>(lab::read_record(fs::path(run.path)));
    } catch (const Error&) {
      run.record = nullptr;  // listed as unreadable
    }
  }
  return runs;
}

std::vector<Treatment> treat(const ModelPtr& model, const lab::Operation& operation, const Compute& compute,
                             const std::function<void(std::vector<Treatment>)>& publish) {
  std::vector<Treatment> treatments = {{std::nullopt, model, lab::examine(*model, operation.head, compute)}};
  for (std::size_t index = 0; index < lab::kWayNames.size(); ++index) {
    publish(treatments);
    const auto way = static_cast<lab::Way>(index);
    Treatment& treatment = treatments.emplace_back(way);
    try {
      treatment.model = std::make_shared<const Model>(lab::operate(*model, way, operation, compute));
      treatment.checkup = lab::examine(*treatment.model,
                                       way == lab::Way::prune ? std::nullopt : std::optional(operation.head), compute);
    } catch (const Error& error) {
      treatment = {way, nullptr, {}, error.what()};
    }
  }
  return treatments;
}

bool is_on(const Scene& scene, std::initializer_list<LabPage> pages) {
  return scene.lab.open && std::ranges::count(pages, scene.lab.page) > 0;
}

}  // namespace

LabWork::LabWork(Background& background, fs::path folder)
    : folder_(std::move(folder)),
      edited_(background),
      subject_(background),
      findings_(background),
      checked_(background),
      experiment_(background),
      behaviours_(background),
      profiles_(background),
      promoted_(background),
      treatments_(background),
      runs_(background) {
  for (std::size_t at = 0; const char* name : {"sandbox", "ioi", "masked-agreement", "sentiment", "articles"})
    default_prompts_.at(at++) = lab::generate_prompts(*lab::find_shipped_set(name), lab::find_shipped_set(name)->rows);
}

void LabWork::update(Scene& scene, Results& results) {
  if (!results.run) return;
  update_prompts(scene, results);
  update_checks(scene, results);
  update_experiment(scene, results);
  update_heads(scene, results);
  update_treatments(scene, results);
  update_runs(scene, results);
}

void LabWork::update_prompts(const Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  results.prompts =
      scene.prompts ? scene.prompts : default_prompts_.at(static_cast<std::size_t>(lab::reader_of(*model)));
  if (!scene.lab.open) return;

  // The set that was last edited outlives the window, and is offered again. One that came with a file or with an older
  // run does not replace it.
  const bool came_with_a_run = std::ranges::any_of(
      scene.lab.shown, [&](const auto& shown) { return shown.second->plan.prompts == results.prompts; });
  const bool is_edited = results.prompts->just_edited && !came_with_a_run;
  const lab::PromptsPtr edited = is_edited ? results.prompts : edited_.wanted().value_or(nullptr);
  const auto keep = [edited = lab::PromptsPtr(edited), folder = folder_](const Compute&,
                                                                         const auto&) -> lab::PromptsPtr {
    if (folder.empty()) return edited;
    if (!edited) return read_edited_prompts(folder);
    keep_edited_prompts(folder, *edited);
    return edited;
  };
  edited_.want(edited, keep, /*interrupt=*/false);
  results.edited_prompts = edited || !edited_.latest().value ? edited : *edited_.latest().value;
}

void LabWork::update_checks(const Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  if (!scene.lab.open || results.model.training) {
    subject_.forget();
    findings_.forget();
  } else {
    subject_.want(model, [model](const Compute& compute, const auto&) { return lab::Subject::of(*model, compute); });
    lab::Plan plan = lab_actions::plan_of(
        scene, results, is_on(scene, {LabPage::prompts, LabPage::sweep}) ? lab::Kind::sweep : lab::Kind::prune);
    plan.interventions = {};
    findings_.want({model, plan}, [=](const Compute& compute, const auto& publish) {
      PromptFindings findings{lab::Exam::problems_of(*model, plan)};
      publish(findings);
      if (findings.problems.empty()) findings.warnings = lab::warnings_for(lab::Exam(*model, plan), compute);
      return findings;
    });
  }
  results.subject = subject_.current().value;
  results.findings = findings_.current().value;
  results.prompts_error = findings_.current().error;

  if (is_on(scene, {LabPage::prompts}) && !results.model.training) {
    const lab::Plan plan = lab_actions::plan_of(scene, results, lab::Kind::prune);
    checked_.want({model, plan}, [=](const Compute& compute, const auto& publish) {
      return check_usable_rows(*model, plan, compute, publish);
    });
  } else {
    checked_.forget();
  }
  results.checked = checked_.current().value;
}

void LabWork::update_experiment(Scene& scene, Results& results) {
  if (!scene.experiment) {
    changes_to_runs_ += static_cast<int>(experiment_.wanted().has_value());
    return experiment_.forget();
  }
  const bool has_its_model = results.run_is_current && !results.model.training;
  if (!has_its_model && experiment_.wanted() != scene.experiment) return;
  experiment_.want(scene.experiment, [model = results.run->model, start = scene.experiment, folder = folder_](
                                         const Compute& compute, const auto& publish) {
    return run_and_keep(*model, *start, folder, compute, publish);
  });
  const auto result = experiment_.current();
  if (result.value) scene.lab.shown[result.value->plan.kind] = result.value;
  if (!result.error.empty()) scene.notice = {result.error, true};
  if (!result.error.empty() || (result.value && result.value->finished())) {
    scene.experiment = nullptr;
    update_experiment(scene, results);
  }
}

void LabWork::update_heads(const Scene& scene, Results& results) {
  const std::shared_ptr<const Run>& run = results.run;
  const ModelPtr& model = run->model;
  const bool shows_labels = scene.lab.open || (!model->sandbox && (scene.moment.step == 4 || scene.moment.step == 5));
  if (behaviours_.wanted() != model) behaviours_.forget();
  if (shows_labels && !results.finding_group && !results.model.training)
    behaviours_.want(model,
                     [model](const Compute& compute, const auto&) { return lab::measure_behaviours(*model, compute); });
  results.behaviours = behaviours_.current().value;

  if (is_on(scene, {LabPage::heads}) && !results.model.training) {
    const lab::Plan plan = lab_actions::plan_of(scene, results, lab::Kind::heads);
    profiles_.want({model, plan}, [=](const Compute& compute, const auto&) {
      lab::Record record{{}, plan};
      lab::run_experiment(*model, record, compute);
      return record;
    });
  }
  const auto profiles = profiles_.latest();
  results.profiles = profiles.key && profiles.key->first == model ? profiles.value : nullptr;
  results.profiles_error = profiles_.current().error;

  if (!is_on(scene, {LabPage::sweep, LabPage::heads}) || !model->config().predicts()) return promoted_.forget();
  promoted_.want(run, [run](const Compute& compute, const auto&) {
    const Transformer& transformer = *run->model->transformer;
    lab::DirectPaths paths(transformer, run->interventions, {run->output_row});
    forward({transformer, Batch(run->trace.prompt), run->interventions, paths, compute});
    const Matrix write = paths.write_of(run->head_id(run->head), 0, compute.pool);
    return lab::promoted_tokens(transformer, write, 5, compute.pool);
  });
  results.promoted = promoted_.current().value;
}

void LabWork::update_treatments(const Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  const lab::Operation& operation = scene.lab.operation;
  const bool is_possible = model->sandbox && model->sandbox->trained() && model->vocabulary.tokenizer &&
                           model->config().output_projection && model->config().grid().has(operation.head);
  if (scene.lab.operates && is_possible) {
    treatments_.want({model, operation}, [=](const Compute& compute, const auto& publish) {
      return treat(model, operation, compute, publish);
    });
  } else {
    treatments_.forget();
  }
  results.treatments = treatments_.current().value;
}

void LabWork::update_runs(Scene& scene, Results& results) {
  if (std::error_code ignored; !scene.run_to_delete.empty())
    changes_to_runs_ += static_cast<int>(fs::remove(std::exchange(scene.run_to_delete, ""), ignored));
  if (is_on(scene, {LabPage::runs})) {
    runs_.want(changes_to_runs_,
               [folder = folder_](const Compute& compute, const auto&) { return list_runs(folder, compute.stop); });
  } else {
    runs_.forget();
  }
  results.runs = runs_.latest().value;
}

}  // namespace llmx
