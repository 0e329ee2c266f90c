#include "app/state/lab/lab_actions.hpp"

#include <fmt/format.h>
#include "core/error.hpp"
#include "core/families/damped_checkpoint.hpp"
#include "core/lab/record_csv.hpp"

namespace llmx::lab_actions {
namespace {

Action ask_to_write(Writing writing) {
  return [shared = std::make_shared<const Writing>(std::move(writing))](Scene& scene) {
    scene.paperwork.errand = {.kind = Errand::Kind::write, .writing = shared};
  };
}

std::string name_for(const lab::Record& record) {
  const lab::Plan& plan = record.plan;
  return fmt::format("{}-{}",
                     plan.kind == lab::Kind::sweep ? lab::name_of(plan.ablation, lab::kAblationNames)
                                                   : lab::name_of(plan.kind, lab::kKindNames),
                     fs::path(plan.prompts->name).stem().string());
}

/// So that the head's pattern is about the experiment.
void read_a_prompt(Scene& scene, const Table& table) {
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    if (table.cell(row, "prompt") == scene.input.text) return;
  }
  if (!table.rows.empty()) actions::set_text(scene, table.cell(0, "prompt"), TextOrigin::listed);
}

}  // namespace

void open_page(Scene& scene, LabPage page) {
  actions::seek(scene, scene.moment);
  scene.view.inspected.clear();
  scene.view.code = scene.lecture.shows_panel = false;
  scene.invitation = Invitation::none;
  scene.lab.open = true;
  scene.lab.page = page;
  scene.lab.scroll = 0;
}

void toggle(Scene& scene) { scene.lab.open ? actions::seek(scene, scene.moment) : open_page(scene, scene.lab.page); }

lab::Plan plan_of(const Scene& scene, const Results& results, lab::Kind kind) {
  const LabView& view = scene.lab;
  lab::Plan plan{.kind = kind,
                 .prompts = results.prompts,
                 .bos = scene.input.bos,
                 .interventions = results.run->interventions,
                 .seed = view.seed};
  if (kind != lab::Kind::heads) plan.metric = view.metric;
  if (kind == lab::Kind::dose) {
    plan.heads = view.group;
    for (const HeadId& head : view.group) plan.interventions.set_gain(head, 1);
  }
  if (kind != lab::Kind::sweep) return plan;
  plan.ablation = view.ablation;
  plan.position = view.position;
  if (view.ablation == lab::Ablation::mean || view.ablation == lab::Ablation::resample) plan.reference = view.reference;
  return plan;
}

void start(Scene& scene, const lab::Plan& plan) {
  scene.experiment = std::make_shared<const lab::Record>(lab::Record{{}, plan});
  scene.lab.shown.erase(plan.kind);
  scene.notice.reset();
  read_a_prompt(scene, plan.prompts->table);
}

void show(Scene& scene, const lab::RecordPtr& record) {
  const lab::Plan& plan = record->plan;
  open_page(scene, std::array{LabPage::sweep, LabPage::group, LabPage::prune, LabPage::heads}.at(
                       static_cast<std::size_t>(plan.kind)));
  LabView& view = scene.lab;
  if (plan.kind != lab::Kind::heads) view.shown[plan.kind] = record;  // that page measures afresh
  view.metric = plan.metric;
  view.seed = plan.seed;
  if (plan.kind == lab::Kind::dose) view.group = plan.heads;
  if (plan.kind == lab::Kind::sweep)
    std::tie(view.ablation, view.position, view.reference) = std::tie(plan.ablation, plan.position, plan.reference);
  scene.prompts = plan.prompts;
  if (record->subject.source == scene.model.source) read_a_prompt(scene, plan.prompts->table);
}

bool is_about(const lab::Record& record, const Model& model) {
  const lab::Subject& subject = record.subject;
  return subject.source == model.name && subject.grid == model.config().grid() &&
         (!model.sandbox || subject.recipe == model.sandbox->recipe);
}

void open_model_of(Scene& scene, const lab::Subject& subject) {
  const LabView view = scene.lab;
  const lab::PromptsPtr prompts = scene.prompts;
  actions::change_model(scene, subject.source, subject.recipe.has_value());
  scene.model.revision = subject.revision;
  if (subject.recipe && scene.model.is_sandbox()) {
    actions::adopt_recipe(scene, *subject.recipe);
    scene.model.training = Training::requested;
  }
  scene.lab = view;
  scene.prompts = prompts;
  if (prompts) read_a_prompt(scene, prompts->table);
}

void toggle_in_group(Scene& scene, const HeadId& head) {
  std::vector<HeadId>& group = scene.lab.group;
  // The group's heads share one gain, and one that leaves it goes back to 1.
  const float gain = group.empty() ? 1 : scene.interventions.gain(group.front());
  const bool joins = std::erase(group, head) == 0;
  if (joins) group.insert(std::ranges::lower_bound(group, head), head);
  actions::set_gain(scene, head, joins ? gain : 1);
}

Action edit_prompts(const lab::PromptsPtr& prompts, std::function<void(Table&)> change) {
  return [prompts, change = std::move(change)](Scene& scene) {
    lab::PromptSet edited{kEditedPrompts, prompts->table, /*just_edited=*/true};
    edited.table.lines.clear();
    change(edited.table);
    scene.prompts = std::make_shared<const lab::PromptSet>(std::move(edited));
  };
}

Action paste_prompts(const lab::PromptsPtr& prompts, std::string text) {
  std::erase(text, '\r');
  try {
    if (text.size() > kTableFileLimit)
      throw Error("The clipboard holds more than {} MiB. Save it as a file, and split it.", kTableFileLimit >> 20U);
    try {
      return edit_prompts(prompts, [whole = parse_table(text, "The pasted text", "prompt")](Table& table) {
        table = {whole.columns, whole.rows};
      });
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("has no column") == std::string_view::npos) throw;
    }
    const auto cells = parse_pasted_cells(text);
    if (cells.empty()) return {};
    if (cells.size() + prompts->table.rows.size() > kMostTableRows)
      throw Error("A set holds at most {} rows. Paste fewer.", kMostTableRows);
    return edit_prompts(prompts, [cells](Table& table) {
      for (const std::vector<std::string>& row : cells) {
        table.rows.emplace_back(table.columns.size());
        for (std::size_t at = 0; at < std::min(row.size(), lab::kPromptColumns.size()); ++at)
          table.set(table.rows.size() - 1, lab::kPromptColumns.at(at), row[at]);
      }
    });
  } catch (const Error& error) {
    return [complaint = std::string(error.what())](Scene& scene) { scene.notice = {complaint, true}; };
  }
}

Action save_prompts(const lab::PromptsPtr& prompts) {
  return ask_to_write({fs::path(prompts->name).stem().string(), "csv",
                       [prompts](const fs::path& path, const HubSettings&, const Compute&) {
                         write_atomically(path, table_csv(prompts->table));
                       }});
}

Action save_results(const lab::RecordPtr& record, const std::string& extension) {
  return ask_to_write(
      {name_for(*record), extension,
       [record](const fs::path& path, const HubSettings&, const Compute&) { lab::write_results(path, *record); }});
}

Action save_per_prompt(const lab::RecordPtr& record) {
  return ask_to_write(
      {name_for(*record) + "-per-prompt", "csv", [record](const fs::path& path, const HubSettings&, const Compute&) {
         lab::write_per_prompt_csv(path, *record);
       }});
}

Action save_model(const ModelPtr& model, const Interventions& interventions, const std::string& name) {
  return ask_to_write({name, "", [=](const fs::path& path, const HubSettings& hub, const Compute& compute) {
                         save_damped(*model, interventions, path, hub, compute);
                       }});
}

}  // namespace llmx::lab_actions
