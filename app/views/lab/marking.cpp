// Selecting a span of the prompt on screen.
#include "app/state/chat.hpp"
#include "app/views/lab/lab.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr float kMarkHeight = 24;

Menu marked_column_menu(const Words& say, const Table& table, const std::string& now) {
  std::vector<std::string> columns = {"subject", "relation"};
  for (const std::string& column : table.columns) {
    const bool is_free = column == "position" || !contains(lab::kMappableColumns, column);
    if (is_free && !column.empty() && !contains(columns, column)) columns.push_back(column);
  }
  Menu menu{{}, say("experiments.mark.hint"), [](const std::string& typed) -> Action {
              const std::string name = utf8::to_lower(trimmed(typed));
              if (name == "subject" || name == "position" || (!name.empty() && !contains(lab::kMappableColumns, name)))
                return assign(&LabView::marked_column, name);
              return [name](AppState& state) { state.complain("experiments.mark.taken", {{"name", name}}); };
            }};
  for (const std::string& column : columns)
    menu.add({literal(excerpt(column, 40)), "", assign(&LabView::marked_column, column), column == now});
  return menu;
}

}  // namespace

void take_marking_strip(Stage& stage, Rect& area) {
  constexpr float kMostLines = 4;
  Canvas& canvas = stage.canvas;
  const lab::PromptsPtr& prompts = stage.results.prompts;
  if (stage.is_lean() || prompts->holds_sentences() || prompts->table.rows.empty()) return;
  const std::string& column = stage.scene.lab.marked_column;
  Rect line = area.take_top(kMarkHeight, 4);
  canvas.take_label("mark/label", line, 6, stage.say("experiments.mark"), bold(kNoteText));
  draw_button(canvas, "mark/column", line.take_left(104, 10),
              dropdown(literal(excerpt(column, 20)), [prompts, column, &say = stage.words()] {
                return marked_column_menu(say, prompts->table, column);
              }));
  const std::optional<std::size_t> row = lab_actions::row_on_screen(stage.state, *prompts);
  if (!row) {
    canvas.label("mark/advice", line, stage.say("experiments.mark.choose_row"), within(line.w, stage.note()));
    return;
  }
  const auto read_next = Action(chat::read_prompt, prompts->text_of((*row + 1) % prompts->table.rows.size()));
  take_button(
      canvas, "mark/next", line, Align::right,
      button_for(stage, "experiments.mark.next", read_next, Icon::right).styled(Button::Look::plain, kSmallText));
  canvas.take_label("mark/row", line, 8, stage.say("experiments.mark.row", {{"row", *row + 1}}), stage.note());

  // Of a long prompt, the lines that end with the followed token.
  const std::shared_ptr<const Run> run = stage.results.run.value;
  const auto width_of = [&](Index at) {
    return std::min(120.0F, canvas.width(literal(run->text[at].label), {kNoteText}) + 10);
  };
  const Index length = std::ssize(run->text);
  const Index end = std::min<Index>(
      length, std::max(12, std::min(stage.scene.inputs.token.value_or(kLargestInt), kLargestInt - 8) + 8));
  Index first = end;
  for (float room = kMostLines * (line.w - 120); first > 0 && room > 0;) room -= width_of(--first) + 2;
  const lab::TokenSpan marked = stage.results[kMarked] ? *stage.results[kMarked] : lab::TokenSpan();
  const auto places = std::make_shared<std::vector<Rect>>();
  for (Rect rest = line; first + std::ssize(*places) < end;) {
    const Index at = first + std::ssize(*places);
    if (width_of(at) > rest.w && !places->empty())
      rest = {line.x, area.take_top(kMarkHeight, 4).y, line.w, kMarkHeight};
    const Rect place = places->emplace_back(rest.take_left(width_of(at), 2));
    const std::string id = fmt::format("mark/token{}", at);
    canvas.box(id + "/chip", place,
               marked.contains(at) ? Box{stage.theme.wash(stage.theme.accent, 0.3F), stage.theme.accent, 5}
                                   : Box{stage.theme.backdrop, {}, 5});
    canvas.label(id, place, literal(run->text[at].label), within(place.w - 6, {kNoteText, {}, Align::centre}));
  }
  const auto mark = [=, own = *row](Index from, Index to) {
    const lab::TokenSpan span{std::min(from, to), std::abs(to - from) + 1};
    return lab_actions::mark_tokens(prompts, own, column,
                                    lab::cell_for(run->model->vocabulary, run->trace.prompt.text(), span));
  };
  for (Index at = first; at < end; ++at) {
    Control& control = add_click(canvas, fmt::format("mark/token{}", at), (*places)[at - first], {},
                                 stage.say("experiments.mark.about"));
    control.on_click = [=](const Pointer&) { return mark(at, at); };
    control.on_drag = [=](const Pointer& pointer) {
      const auto under =
          std::ranges::find_if(*places, [&](const Rect& place) { return place.inset(-1, -2).contains(pointer.at); });
      return under == places->end() ? Action() : mark(at, first + (under - places->begin()));
    };
  }
}

}  // namespace llmx
