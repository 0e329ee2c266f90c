#include <fmt/format.h>
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"

namespace llmx {
namespace {

constexpr std::array<std::string_view, 4> kSizeNames = {"activation", "band", "contribution", "parameters"};

void draw_checkup(Stage& stage, const std::string& id, const Rect& area, const lab::HeadStats& now,
                  const lab::HeadStats& before) {
  Canvas& canvas = stage.canvas;
  const auto skills = static_cast<int>(stage.skills().size());
  const int rows = skills + static_cast<int>(kSizeNames.size());
  const std::array<std::pair<float, float>, 3> sizes = {
      {{now.activation, before.activation}, {now.band, before.band}, {now.contribution, before.contribution}}};
  for (int index = 0; index + 1 < rows; ++index) {
    const bool is_skill = index < skills;
    const auto [value, earlier] =
        is_skill ? std::pair(now.skills.at(index), before.skills.at(index)) : sizes.at(index - skills);
    const float full = is_skill ? 1 : std::max(1e-9F, 1.25F * earlier);
    const std::string row_id = fmt::format("{}/{}", id, index);
    Rect row = area.row(index, rows);
    canvas.label(row_id + "/value", row.take_right(38, 4),
                 is_skill ? percent(value) : number(value, value < 10 ? 2 : 0),
                 {kNoteText, {}, Align::right, is_skill});
    const Rect bar = row.at_most(row.w, 11);
    const Color skill_color = value < earlier - sandbox::kBrokenDrop ? stage.theme.negative : stage.theme.accent;
    draw_bar(canvas, row_id, bar, value / full, earlier / full,
             is_skill ? skill_color : stage.theme.head(stage.scene.lab.head_edit.head.index));
    if (is_skill)
      canvas.box(row_id + "/chance",
                 Rect::around({bar.x + bar.w * stage.skills().at(index).chance, bar.mid_y()}, 4, 17),
                 {stage.theme.ink, stage.theme.panel});
  }
  canvas.label(id + "/parameters", area.row(rows - 1, rows), grouped(now.parameters),
               {kNoteText, {}, Align::right, now.parameters != before.parameters});
}

void draw_gains(Stage& stage) {
  const HeadGrid grid = stage.config().grid();
  CellMap map = CellMap::of_heads(stage, stage.say("experiments.gain_less_1"), grid);
  for (const HeadId& head : grid.all()) {
    const float gain = stage.run().interventions.gain(head);
    CellMap::Cell& cell = map.cells[grid.place_of(head)];
    cell.value = gain - 1;
    cell.tooltip = [=, &say = stage.words()] {
      return say("experiments.head_gain_click", {{"name", head.name()}, {"gain", number(gain)}});
    };
    cell.action = Action(actions::toggle_mute, head);
  }
  draw_map(stage, stage.area.at_most(1.3F * stage.area.h, stage.area.h), map);
  stage.caption = stage.say("experiments.checkpoint_will_have",
                            {{"heads", stage.count(std::ssize(stage.run().interventions.gains()), "head")}});
}

}  // namespace

void draw_edited_models(Stage& stage) {
  if (!stage.run().model->sandbox) return draw_gains(stage);
  if (!stage.results[kEditedModels]) {
    draw_run_heading(stage, nullptr);
    return;
  }
  Canvas& canvas = stage.canvas;
  const auto skills = static_cast<int>(stage.skills().size());
  const int rows = skills + static_cast<int>(kSizeNames.size());
  const std::vector<EditedModel>& edited_models = *stage.results[kEditedModels];
  const lab::HeadEdit& head_edit = stage.scene.lab.head_edit;
  Rect area = stage.area;
  const Rect buttons = stage.is_lean() ? Rect() : area.take_bottom(28, 8);
  canvas.figure({"ways", stage.say("experiments.every_way_act"), area});
  const Rect headings = area.take_top(stage.is_lean() ? 26 : 116, 4);
  const Rect names = area.take_left(84);
  for (int index = 0; index < rows; ++index) {
    const Rect row = names.row(index, rows);
    if (index == 0 || index == skills)
      canvas.box(fmt::format("ways/rule{}", index), {row.x, row.y, area.right() - row.x, 1}, {stage.theme.border});
    canvas.label(fmt::format("ways/name{}", index), row,
                 index < skills ? skill_title(stage, index)
                                : stage.words().choice("experiments.size", index - skills, kSizeNames),
                 {kNoteText});
  }

  for (std::size_t at = 0; at <= lab::kEditMethodNames.size(); ++at) {
    const std::string id = fmt::format("ways/{}", at == 0 ? "trained" : lab::kEditMethodNames.at(at - 1));
    const Rect column = area.column(at, lab::kEditMethodNames.size() + 1, 14);
    canvas.text(id + "/name", {column.x, headings.y + 11},
                at == 0 ? stage.say("experiments.as_trained")
                        : stage.words().choice("experiments.way", at - 1, lab::kEditMethodNames),
                bold(kBodyText));
    const std::string about =
        at == 0 ? stage.say("experiments.head_before_any", {{"name", stage.head_name(head_edit.head)}})
                : literal(lab::describe_edit(static_cast<lab::EditMethod>(at - 1), head_edit, stage.config()));
    if (!stage.is_lean())
      canvas.paragraph(id + "/about", {column.x, headings.y + 24, column.w, 0}, about, stage.note());
    if (at >= edited_models.size() || !edited_models[at].model) {
      canvas.paragraph(id + "/state", column.at_most(column.w, 140),
                       at < edited_models.size() ? literal(edited_models[at].error) : stage.say("common.measuring"),
                       stage.note(Align::centre));
      continue;
    }
    draw_checkup(stage, id, column, edited_models[at].stats, edited_models[0].stats);
    if (at == 0 || stage.is_lean()) continue;
    if (!stage.results.host.has_folders) {
      canvas.text(id + "/desktop", {column.mid_x(), buttons.mid_y()}, stage.say("experiments.save_desktop_app"),
                  canvas.note(Align::centre));
      continue;
    }
    draw_button(canvas, id + "/save", {column.x, buttons.y, column.w, buttons.h},
                button_for(stage, "experiments.save",
                           lab_actions::save_model(edited_models[at].model, {},
                                                   fmt::format("sandbox-{}", lab::kEditMethodNames.at(at - 1)))));
  }
  stage.caption = stage.say("lab.act.caption");
}

}  // namespace llmx
