#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr std::size_t kLongestLines = 20'000;  // in bytes; more shows only while it is edited
constexpr Vec2 kFieldPadding{8, 4};
constexpr float kFieldText = kBodyText;

/// A line on screen, and the bytes of the text that it shows.
struct FieldLine {
  Rect rect;
  std::size_t first, end;
};

/// At the end of the word that was clicked. None under the last line.
std::optional<std::size_t> caret_at(const std::vector<FieldLine>& lines, const std::string& text, Vec2 point) {
  const auto line =
      std::ranges::find_if(lines, [&](const FieldLine& each) { return point.y < each.rect.bottom() + 4; });
  if (line == lines.end()) return std::nullopt;
  if (point.x <= line->rect.x + 2) return line->first;
  const float share = std::min(1.0F, (point.x - line->rect.x) / std::max(1.0F, line->rect.w));
  return std::min(line->end, text.find(' ', line->first + static_cast<std::size_t>(share * (line->end - line->first))));
}

}  // namespace

float field_height(const Canvas& canvas, float width, const std::string& text, bool is_edited) {
  const float needed =
      canvas.paragraph_height(width - 2 * kFieldPadding.x, literal(excerpt(text, kLongestLines)), {kFieldText});
  return std::clamp(needed + 2 * kFieldPadding.y + 20, 68.0F, is_edited ? 260.0F : INFINITY);
}

Rect draw_dialog(Canvas& canvas, const std::string& id, const Rect& screen, Vec2 size, const std::string& title,
                 const Action& close, const std::string& close_label) {
  canvas.box(id + "/shade", screen, {Color::hex(0x080C16).faded(0.42F)});
  add_click(canvas, id + "/shade", screen, close).highlight.reset();

  const Rect card = screen.inset(8).at_most(size.x, size.y);
  canvas.box(id + "/card", card, {canvas.theme.panel, canvas.theme.border, kCardCorner});
  canvas.control(id + "/card", card);
  Rect area = card.inset(card.w < size.x ? kMargin : 28, 20);
  Rect heading = area.take_top(canvas.button_height(32), 10);
  take_button(canvas, id + "/close", heading, Align::right, {close_label, Icon::close, close});
  const TextStyle style = canvas.fitted(heading, title, as(Role::heading, bold(kHeadingText)));
  canvas.paragraph(id + "/title", heading.at_most(INFINITY, canvas.paragraph_height(heading.w, title, style)), title,
                   style);
  return area;
}

void draw_field(Canvas& canvas, const FieldFocus& focus, const std::string& id, const Rect& rect, const Field& field) {
  if (focus.id == id) {
    const auto change = [set = field.set](const std::string& text) -> Action {
      return [=](AppState& edited) { set(edited, text); };
    };
    const auto leave = [id, editing = focus.of](AppState& edited) {
      if (editing(edited) == id) editing(edited).clear();
    };
    canvas.drawing.text_box = {id, rect, field.text, field.kind, change, leave, field.on_enter, focus.caret};
    return;
  }
  canvas.box(id, rect, {canvas.theme.panel, canvas.theme.frame, kCorner});
  const Rect inner = rect.inset(kFieldPadding.x, kFieldPadding.y);
  const std::string text = excerpt(field.text, field.kind == TextBox::Kind::lines ? kLongestLines : 600);
  const std::string shown = text.empty() ? field.hint : literal(text);
  const TextStyle style{kFieldText, text.empty() ? canvas.theme.muted : Color(), Align::left, false, inner.w};
  std::vector<FieldLine> lines;
  if (field.kind == TextBox::Kind::line) {
    canvas.text(id + "/text", inner.left_middle(), shown, shortenable(style));
  } else {
    Canvas paragraph = canvas.blank();
    paragraph.paragraph(id + "/text", inner, shown, style);
    for (Element& element : paragraph.drawing.elements) {
      if (element.rect.bottom() > inner.bottom()) break;
      const Text* line = std::get_if<Text>(&element.shape);
      const std::size_t first =
          line != nullptr ? text.find(line->text, lines.empty() ? 0 : lines.back().end) : std::string::npos;
      if (first != std::string::npos) lines.push_back({element.rect, first, first + line->text.size()});
      canvas.add(std::move(element.id), element.rect, std::move(element.shape));
    }
  }
  // The keyboard presses a control at its very centre, and then goes on at the text's end.
  add_click(canvas, id, rect, [](AppState&) {}).on_click = [=](const Pointer& pointer) -> Action {
    return
        [=, caret = pointer.at == rect.centre() ? std::nullopt : caret_at(lines, text, pointer.at)](AppState& edited) {
          focus.of(edited) = id;
          focus.caret_of(edited) = caret;
        };
  };
}

}  // namespace llmx
