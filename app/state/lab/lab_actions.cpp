#include "app/state/lab/lab_actions.hpp"

#include <fmt/format.h>
#include "core/error.hpp"
#include "core/families/damped_checkpoint.hpp"
#include "core/lab/record_csv.hpp"
#include "core/text/utf8.hpp"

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

/// Empty unless the text has a header. Further along a row, "good" and "clean" are only answers.
std::optional<Table> parse_pasted_table(const std::string& text) {
  const std::string first_cell = utf8::to_lower(trimmed(text.substr(0, text.find_first_of("\t\n"))));
  const bool is_json = first_cell.starts_with('{') || first_cell.starts_with("[{") || first_cell == "[";
  const std::string key = has_header(text, "sentence_good") ? "sentence_good" : "prompt";
  if (!is_json && first_cell != "clean" && first_cell != "good" && !has_header(text, key)) return std::nullopt;
  Table table = parse_any_table(text, "The pasted text", {{key}});
  lab::map_columns(table, {}, "The pasted text");
  return table;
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
  if (view.ablation == lab::Ablation::mean) plan.mean = view.mean;
  if (view.ablation == lab::Ablation::mean || view.ablation == lab::Ablation::resample) plan.reference = view.reference;
  return plan;
}

void start(Scene& scene, const lab::Plan& plan) {
  scene.experiment = std::make_shared<const lab::Record>(lab::Record{{}, plan});
  scene.lab.shown.erase(plan.kind);
  scene.notice.reset();
  read_a_prompt(scene, *plan.prompts);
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
    std::tie(view.ablation, view.position, view.reference, view.mean) =
        std::tie(plan.ablation, plan.position, plan.reference, plan.mean);
  scene.prompts = plan.prompts;
  if (record->subject.source == scene.model.source) read_a_prompt(scene, *plan.prompts);
}

bool is_about(const lab::Record& record, const Model& model) {
  const lab::Subject& subject = record.subject;
  return subject.source == model.name && subject.grid == model.config().grid() &&
         (!model.sandbox || subject.recipe == model.sandbox->recipe);
}

bool is_outdated(const lab::Record& record, const Results& results) {
  // A sandbox is trained from its recipe, and another processor gives it other last digits.
  return results.subject && record.subject.source == results.subject->source &&
         record.subject.source != kSandboxSource && !record.subject.has_weights_of(*results.subject);
}

std::string why_not_comparable(const lab::Record& record, const lab::Record& other) {
  if (record.plan.kind != other.plan.kind) return "They are experiments of different kinds";
  if (lab::is_curve(record.plan.kind))
    return lab::metric_used(record.plan) == lab::metric_used(other.plan) ? "" : "Their metrics differ";
  return record.subject.grid == other.subject.grid ? "" : "Their models have different heads";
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
  if (prompts) read_a_prompt(scene, *prompts);
}

void toggle_in_group(Scene& scene, const HeadId& head) {
  std::vector<HeadId>& group = scene.lab.group;
  // The group's heads share one gain, and one that leaves it goes back to 1.
  const float gain = group.empty() ? 1 : scene.interventions.gain(group.front());
  const bool joins = std::erase(group, head) == 0;
  if (joins) group.insert(std::ranges::lower_bound(group, head), head);
  actions::set_gain(scene, head, joins ? gain : 1);
}

std::optional<std::size_t> row_on_screen(const Scene& scene, const lab::PromptSet& prompts) {
  const Table& table = prompts.table;
  const auto column = std::ranges::find(table.columns, prompts.holds_sentences() ? "good" : "prompt");
  for (std::size_t row = 0; column != table.columns.end() && row < table.rows.size(); ++row) {
    if (table.rows[row][column - table.columns.begin()] == scene.input.text) return row;
  }
  return std::nullopt;
}

void read_a_prompt(Scene& scene, const lab::PromptSet& prompts) {
  if (prompts.table.rows.empty() || trimmed(prompts.text_of(0)).empty() || row_on_screen(scene, prompts)) return;
  actions::set_text(scene, prompts.text_of(0), TextOrigin::listed);
}

void use_prompts(Scene& scene, const lab::PromptsPtr& prompts) {
  actions::replace_prompts(scene, prompts);
  scene.lab.scroll = 0;
  read_a_prompt(scene, *prompts);
}

Action reread(const lab::PromptFile& file, const std::function<void(lab::PromptOptions&)>& change) {
  lab::PromptOptions options = file.options;
  change(options);
  return [errand = Errand{.path = file.path, .prompt_options = options}](Scene& scene) {
    scene.paperwork.errand = errand;
  };
}

Action set_join(const lab::PromptsPtr& prompts, lab::Join join) {
  // Whether the spaces around a cell count is decided when its file is read.
  if (const auto& file = prompts->file; file && is_file(file->path))
    return reread(*file, [join](lab::PromptOptions& options) { options.join = join; });
  return [prompts, join](Scene& scene) {
    lab::PromptSet changed = *prompts;
    changed.join = join;
    changed.has_rules_of_0_1 = false;
    scene.prompts = std::make_shared<const lab::PromptSet>(std::move(changed));
  };
}

std::vector<std::string> columns_to_edit(const lab::PromptSet& prompts) {
  if (prompts.holds_sentences()) return {"good", "bad", "group", "position"};
  const auto text_or_ids = [&](const std::string& side) {
    return !prompts.table.has(side) && prompts.table.has(side + "_id") ? side + "_id" : side;
  };
  return {"prompt", text_or_ids("answer"), text_or_ids("wrong"), "corrupted", "group", "position"};
}

Action edit_prompts(const lab::PromptsPtr& prompts, std::function<void(Table&)> change) {
  return [prompts, change = std::move(change)](Scene& scene) {
    lab::PromptSet edited{kEditedPrompts, prompts->table, /*just_edited=*/true, prompts->join};
    edited.table.lines.clear();
    edited.table.notes.clear();
    change(edited.table);
    scene.prompts = std::make_shared<const lab::PromptSet>(std::move(edited));
  };
}

Action paste_prompts(const lab::PromptsPtr& prompts, std::string text) {
  std::erase(text, '\r');
  try {
    if (text.size() > kTableFileLimit)
      throw Error("The clipboard holds more than {} MiB. Save it as a file, and split it.", kTableFileLimit >> 20U);
    if (const std::optional<Table> whole = parse_pasted_table(text)) {
      const auto pasted = std::make_shared<const lab::PromptSet>(
          lab::PromptSet{.name = kEditedPrompts, .table = *whole, .just_edited = true});
      return [pasted](Scene& scene) { use_prompts(scene, pasted); };
    }
    const auto cells = parse_pasted_cells(text);
    if (cells.empty()) return {};
    if (cells.size() + prompts->table.rows.size() > kMostTableRows)
      throw Error("A set holds at most {} rows. Paste fewer.", kMostTableRows);
    return edit_prompts(prompts, [cells, columns = columns_to_edit(*prompts)](Table& table) {
      for (const std::vector<std::string>& row : cells) {
        table.rows.emplace_back(table.columns.size());
        for (std::size_t at = 0; at < std::min(row.size(), columns.size()); ++at)
          table.set(table.rows.size() - 1, columns[at], row[at]);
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
