#include <fmt/format.h>
#include "app/state/chat.hpp"
#include "app/views/lab/lab.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kCellsHeight = 31;
constexpr float kCheckHeight = 20;
constexpr float kRowHeight = kCellsHeight + kCheckHeight + 5;
constexpr float kNumberWidth = 44;
constexpr float kRemoveWidth = 28;

constexpr float kNarrowestText = 170;

/// 0 for a column of sentences, which share what the others leave.
float fixed_width_of(const std::string& name, float whole) {
  if (name == "prompt" || name == "corrupted" || name == "good" || name == "bad") return 0;
  return name.starts_with("answer") || name.starts_with("wrong") ? std::clamp(0.14F * whole, 104.0F, 200.0F) : 86;
}

/// As many as fit: those that are scored, the rest of the set's own, and then the empty ones that could be filled in.
std::vector<std::string> columns_shown(const lab::PromptSet& prompts, float width) {
  std::vector<std::string> columns = lab_actions::columns_to_edit(prompts);
  const Index scored = prompts.holds_sentences() ? 2 : 3;
  std::ranges::copy_if(prompts.table.columns, std::back_inserter(columns),
                       [ours = columns](const std::string& name) { return !name.empty() && !contains(ours, name); });
  std::stable_partition(columns.begin() + scored, columns.end(),
                        [&](const std::string& name) { return prompts.table.has(name); });
  const float whole = width - kNumberWidth - kRemoveWidth;
  float left = whole;
  const auto has_no_room = [&](const std::string& name) {
    const float fixed = fixed_width_of(name, whole);
    return (left -= (fixed > 0 ? fixed : kNarrowestText) + 4) < 0;
  };
  columns.erase(std::max(columns.begin() + scored + 1, std::ranges::find_if(columns, has_no_room)), columns.end());
  return columns;
}

/// One for each column.
std::vector<Rect> cells_of(Rect row, const std::vector<std::string>& columns) {
  row.take_left(kNumberWidth);
  row.take_right(kRemoveWidth);
  const auto fixed_width = [whole = row.w](const std::string& name) { return fixed_width_of(name, whole); };
  float rest = row.w;
  for (const std::string& column : columns) rest -= fixed_width(column) + 4;
  const float wide = rest / static_cast<float>(std::ranges::count(columns, 0, fixed_width));
  return mapped(columns, [&](const std::string& column) {
    return row.take_left(fixed_width(column) > 0 ? fixed_width(column) : wide, 4);
  });
}

Rect check_area_of(const Rect& row) {
  return {row.x + kNumberWidth, row.y, row.w - kNumberWidth - kRemoveWidth - 4, kCheckHeight};
}

const lab::Problem* problem_of(const Results& results, std::size_t row) {
  if (!results[kFindings]) return nullptr;
  const auto found = std::ranges::lower_bound(results[kFindings]->problems, row, {}, &lab::Problem::row);
  return found != results[kFindings]->problems.end() && found->row == row ? &*found : nullptr;
}

void draw_row(Canvas& canvas, const Context& context, const std::vector<std::string>& columns, std::size_t row,
              Rect rect) {
  const Results& results = context.results;
  const lab::PromptsPtr& prompts = results.prompts;
  const std::string id = fmt::format("prompts/{}", row);
  const lab::Problem* problem = problem_of(results, row);
  if (problem != nullptr)
    canvas.box(id + "/fault", rect.inset(0, 1), {canvas.theme.error_wash, canvas.theme.error, kCorner});

  Rect line = rect.take_top(kCellsHeight).inset(0, 2);
  const std::vector<Rect> cells = cells_of(line, columns);
  const Rect number = line.take_left(kNumberWidth);
  canvas.text(id + "/number", {number.right() - 6, number.mid_y()},
              std::to_string(row + 1) + (problem != nullptr ? " !" : ""),
              {kSmallText, problem != nullptr ? canvas.theme.error : canvas.theme.muted, Align::right});
  add_click(canvas, id + "/number", number, Action(chat::read_prompt, prompts->text_of(row)),
            problem != nullptr ? literal(problem->text) : context.say("experiments.read_this_prompt"));
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const auto set = [prompts, row, column = columns[at]](AppState& state, const std::string& text) {
      lab_actions::edit_prompts(prompts, [&](Table& table) { table.set(row, column, text); }).edit(state);
    };
    draw_field(canvas, context.field_focus(), lab_actions::cell_id(row, columns[at]), cells[at],
               {prompts->table.cell(row, columns[at]), "", set});
  }
  const auto remove = lab_actions::edit_prompts(
      prompts, [row](Table& table) { table.rows.erase(table.rows.begin() + static_cast<Index>(row)); });
  draw_button(canvas, id + "/remove", line.take_right(kRemoveWidth - 2),
              close_button(context, "experiments.remove_this_row", remove));

  const Rect below = check_area_of(rect);
  if (problem != nullptr) {
    canvas.label(id + "/problem", below, literal(excerpt(problem->text, 300)),
                 within(below.w, {kSmallText, canvas.theme.error}));
  } else if (results[kCheckedRows] && results[kCheckedRows]->contains(row)) {
    draw_checked_row(canvas, context, id, below, cells, &results[kCheckedRows]->at(row));
  }
}

/// For one of the file's own columns, which means nothing to an experiment until it is given one of our names.
Menu role_menu(const Words& say, const lab::PromptFile& file, const std::string& column) {
  Menu menu{{{say("experiments.use_as", {{"column", excerpt(column, 40)}})}}};
  for (const std::string ours : lab::kMappableColumns)
    menu.add({literal(ours), "",
              lab_actions::reread(file, [&](lab::PromptOptions& options) { options.columns[ours] = column; })});
  return menu;
}

void draw_headings(Stage& stage, const std::vector<std::string>& columns, Rect& area) {
  const lab::PromptsPtr& prompts = stage.results.prompts;
  const std::vector<Rect> cells = cells_of(area.take_top(24), columns);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string id = "lab/column/" + columns[at];
    Rect cell = cells[at];
    const std::string name = literal(excerpt(columns[at], 40));
    if (!prompts->file) {
      stage.canvas.text(id, cell.left_middle() + Vec2{2, 0}, name, within(cell.w - 2, bold(kNoteText)));
      continue;
    }
    const bool is_ours = contains(lab::kMappableColumns, columns[at]);
    const auto menu = [prompts, file = *prompts->file, column = columns[at], is_ours, &say = stage.words()] {
      return is_ours ? column_menu(say, *prompts, column) : role_menu(say, file, column);
    };
    const Button button{.label = is_ours ? name : literal(excerpt(columns[at], 7)),
                        .icon = Icon::down,
                        .menu = menu,
                        .tooltip = is_ours ? stage.say("experiments.choose_which_file") : name,
                        .look = Button::Look::plain};
    draw_button(stage.canvas, id, cell.take_left(std::min(cell.w + 4, button_width(stage.canvas, button))), button);
  }
  draw_checked_row(stage.canvas, stage, "lab/checked", check_area_of(area.take_top(kCheckHeight, 2)), cells, nullptr);
}

/// Cut off the bottom of `area`.
void draw_findings(Stage& stage, Rect& area) {
  constexpr std::size_t kShown = 3;
  const Results& results = stage.results;
  std::vector<std::string> texts = results[kFindings] ? results[kFindings]->warnings : std::vector<std::string>();
  const bool is_error = !results[kFindings].error.empty();
  if (is_error) texts = {results[kFindings].error};
  if (texts.empty()) return;
  std::string markup;
  for (const std::string& text : first_few(texts, kShown))
    markup += (markup.empty() ? "" : "\n") + literal(excerpt(text, 500));
  if (texts.size() > kShown)
    markup +=
        "\n" + stage.say("experiments.and_warnings",
                         {{"warnings", stage.count(std::ssize(texts) - static_cast<Index>(kShown), "more_warning")}});
  const TextStyle style{kNoteText, is_error ? stage.theme.error : stage.theme.warning};
  const Rect strip = area.take_bottom(stage.canvas.paragraph_height(area.w - 24, markup, style) + 12, 6);
  stage.canvas.box("lab/warnings", strip, {is_error ? stage.theme.error_wash : stage.theme.warning_wash, {}, kCorner});
  stage.canvas.paragraph("lab/warnings/text", strip.inset(12, 6), markup, style);
}

std::string describe_set(const Stage& stage) {
  const Results& results = stage.results;
  const std::size_t rows = results.prompts->table.rows.size();
  if (results[kFindings] && !results[kFindings]->problems.empty()) {
    const lab::Problem& first = results[kFindings]->problems.front();
    return stage.say("experiments.rows_cannot_used", {{"problems", results[kFindings]->problems.size()},
                                                      {"rows", rows},
                                                      {"row", first.row + 1},
                                                      {"text", excerpt(first.text, 160)}});
  }
  std::string text =
      fmt::format("{}: {}.", prompts_title(stage, *results.prompts), stage.count(static_cast<Index>(rows), "prompt"));
  if (!results[kCheckedRows] || results[kCheckedRows]->empty()) return text;
  std::vector<lab::CheckedRow> scores;
  for (const auto& [row, checked] : *results[kCheckedRows]) scores.push_back({{}, checked.score});
  lab::ExperimentResult unchanged{.spec = lab_actions::spec_of(stage.state, results, "sweep")};
  unchanged.begin_token = unchanged.spec.begin_token(stage.run().model->vocabulary);
  const float accuracy = lab::mean_over(scores, &lab::TokenizedPrompts::Score::correct);
  return text +
         fmt::format(" {} *{}*{}{}  ·  {}.", metric_title(stage, unchanged.spec),
                     number(lab::mean_over(scores, &lab::TokenizedPrompts::Score::value), 3),
                     std::isnan(accuracy) ? "" : stage.say("experiments.correct", {{"accuracy", percent(accuracy)}}),
                     scores.size() < rows
                         ? stage.say("experiments.on_the_first", {{"count", grouped(std::ssize(scores))}})
                         : "",
                     run_conditions(stage, unchanged));
}

}  // namespace

Menu column_menu(const Words& say, const lab::PromptSet& prompts, const std::string& column) {
  // A heading also offers what may stand in its place.
  const std::map<std::string, std::pair<std::string, std::string>> others = {
      {"prompt", {"good", say("experiments.whole_sentence_good")}},
      {"good", {"prompt", say("experiments.or_as_prompt")}},
      {"answer", {"answer_id", say("experiments.token_ids")}},
      {"answer_id", {"answer", say("experiments.or_as_text")}},
      {"wrong", {"wrong_id", say("experiments.token_ids")}},
      {"wrong_id", {"wrong", say("experiments.or_as_text")}}};
  Menu menu;
  if (!prompts.file) return menu;
  const lab::PromptFile& file = *prompts.file;
  const auto add_choices = [&](const std::string& ours) {
    for (std::size_t at = 0; at < file.columns.size(); ++at) {
      const std::string& theirs = file.columns[at];
      const auto choose = [&](lab::PromptOptions& options) {
        if (others.contains(ours)) options.columns.erase(others.at(ours).first);
        options.columns[ours] = theirs;
      };
      if (!theirs.empty())
        menu.add({literal(excerpt(theirs, 40)), "", lab_actions::reread(file, choose),
                  prompts.table.columns[at] == ours, true});
    }
  };
  menu.add({say("experiments.file_column", {{"column", column}})});
  add_choices(column);
  if (others.contains(column)) {
    menu.add({others.at(column).second});
    add_choices(others.at(column).first);
  }
  menu.add({say("experiments.none"), "",
            lab_actions::reread(file, [&](lab::PromptOptions& options) { options.columns[column] = ""; })});
  return menu;
}

void draw_prompt_table(Stage& stage) {
  Rect area = stage.area;
  draw_findings(stage, area);
  area.take_right(12);
  take_marking_strip(stage, area);
  const lab::PromptSet& prompts = *stage.results.prompts;
  const std::vector<std::string> columns = columns_shown(prompts, area.w);
  draw_headings(stage, columns, area);
  draw_rows(stage.canvas, "prompts/table", area, scroll_of(stage.scene.lab, &LabView::scroll),
            stage.results.prompts->table.rows.size(), kRowHeight,
            [&](Canvas& page, std::size_t at, const Rect& row) { draw_row(page, stage, columns, at, row); });
  stage.caption = describe_set(stage);
  const auto is_hidden = [&](const std::string& name) { return !name.empty() && !contains(columns, name); };
  if (const auto hidden = std::ranges::count_if(prompts.table.columns, is_hidden); hidden > 0)
    stage.caption +=
        " " + stage.say("experiments.wider_window_shows", {{"columns", stage.count(hidden, "more_column")}});
}

}  // namespace llmx
