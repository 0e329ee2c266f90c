#include "app/drawing/canvas.hpp"
#include "app/drawing/formulas/layout.hpp"
#include "app/drawing/line_breaks.hpp"
#include "core/base/utf8.hpp"

// The half of Canvas that sets type.
namespace llmx {
namespace {

constexpr float kListIndent = 13;
constexpr float kParagraphGap = 0.45F;         // in lines
constexpr float kBaselineBelowMiddle = 0.35F;  // in ems

template <class Line>
float width_of(const Line& line) {
  float total = 0;
  for (const auto& piece : line) total += piece.width;
  return total;
}

/// How far a line's formulas reach above and below its middle, with some air.
template <class Line>
std::pair<float, float> reach_of(const Line& line) {
  float above = 0;
  float below = 0;
  for (const auto& piece : line) {
    if (!piece.formula) continue;
    above = std::max(above, piece.formula->ascent + (0.1F - kBaselineBelowMiddle) * piece.size);
    below = std::max(below, piece.formula->descent + (0.1F + kBaselineBelowMiddle) * piece.size);
  }
  return {above, below};
}

}  // namespace

Canvas::Piece Canvas::measure(const Span& span, std::string text, const TextStyle& style) const {
  Face face = span.bold || style.bold ? Face::bold : Face::regular;
  if (span.italic && face == Face::regular) face = Face::italic;
  if (span.code) face = Face::mono;
  float size = span.script == Script::normal ? style.size : 0.72F * style.size;
  if (span.script != Script::normal || magnification_ < 1) size = std::max(least_size(style), size);
  float rise = 0;
  if (span.script == Script::sub) rise = -0.2F * style.size;
  if (span.script == Script::super) rise = 0.26F * style.size + 0.4F * (style.size - size);
  const float width = width_at(text, size, face);
  return {std::move(text), span.term, face, size, rise, width};
}

Canvas::Line Canvas::measure_formula(const Span& span, float width, const TextStyle& style) const {
  const Formula formula = parse_formula(span.text);
  const auto width_of_text = [this](std::string_view text, float size, Face face) {
    return width_at(text, size, face);
  };
  std::vector<SetFormula> parts =
      set_formula(formula, {style.size, least_size(style), span.formula == Span::Formula::displayed, width_of_text});
  SetFormula whole;
  for (const SetFormula& part : parts) whole.put(part, {whole.width, 0});
  if (whole.width <= width) parts = {whole};
  Line pieces;
  for (const SetFormula& part : parts) {
    pieces.push_back({pieces.empty() ? readable_formula(formula) : "", span.term, Face::regular, style.size, 0,
                      part.width, share(part)});
  }
  return pieces;
}

Canvas::Line Canvas::shape(std::string_view markup, const TextStyle& style) const {
  Line line;
  for (const Span& span : parse_markup(markup).spans) {
    if (span.formula == Span::Formula::none) {
      line.push_back(measure(span, span.text, style));
      continue;
    }
    const Piece whole = measure_formula(span, INFINITY, style).front();
    const bool fits = whole.formula->ascent + whole.formula->descent < 1.7F * style.size;
    line.push_back(fits ? whole : measure(span, whole.text, style));
  }
  return line;
}

bool Canvas::shorten(Line& line, float width) const {
  if (width_of(line) <= width + 0.01F) return false;
  while (line.size() > 1 && width_of(line) - line.back().width + line.back().size > width) line.pop_back();
  Piece& last = line.back();
  last.formula = nullptr;
  const float room = width - (width_of(line) - last.width);
  std::string kept;
  for (std::string_view rest = last.text; !rest.empty();) {
    const std::string longer = kept + std::string(rest.substr(0, utf8::first_grapheme(rest)));
    if (width_at(longer + "…", last.size, last.face) > room) break;
    rest.remove_prefix(longer.size() - kept.size());
    kept = longer;
  }
  last.text = kept + "…";
  last.width = width_at(last.text, last.size, last.face);
  return true;
}

void Canvas::place_formula(const std::string& id, Vec2 origin, const Piece& piece, const Color& color) {
  const std::string prefix = id.find('#') == std::string::npos ? id + "#0" : id;
  int count = 0;
  for (const auto& [text, at, size, width, face] : piece.formula->letters) {
    add(fmt::format("{}.{}", prefix, count), {origin.x + at.x, origin.y + at.y - Text::kBaseline * size, width, size},
        Text{.text = text,
             .size = size,
             .face = face,
             .color = color,
             .reading = count == 0 ? piece.text : "",
             .is_read = true});
    ++count;
  }
  for (SetFormula::Stroke stroke : piece.formula->strokes) {
    for (Vec2& point : stroke.points) point = point + origin;
    path(fmt::format("{}.{}", prefix, count++), std::move(stroke.points), color, stroke.width);
  }
}

Rect Canvas::place(const std::string& id, Vec2 anchor, const Line& line, const TextStyle& style, bool shortened) {
  const float total = width_of(line);
  const float start = -total * static_cast<float>(style.align) / 2;
  // In the text's own frame: x runs along the line from the anchor, and y down across it.
  const auto on_page = [&](const Rect& own) {
    return style.vertical ? Rect{anchor.x + own.y, anchor.y - own.right(), own.h, own.w}
                          : own.moved(anchor.x, anchor.y);
  };
  const float baseline = kBaselineBelowMiddle * style.size;
  float x = start;
  for (std::size_t i = 0; i < line.size(); x += line[i++].width) {
    const Piece& piece = line[i];
    const Color plain = style.color.a > 0 ? style.color : theme.ink;
    const Color color = piece.term.empty() ? plain : theme.accent;
    const Rect rect = on_page({x, baseline - piece.rise - Text::kBaseline * piece.size, piece.width, piece.size});
    const std::string piece_id = i == 0 ? id : fmt::format("{}#{}", id, i);
    if (piece.formula) {
      place_formula(piece_id, anchor + Vec2{x, baseline}, piece, color);
      continue;
    }
    add(piece_id, rect,
        Text{piece.text,
             piece.size,
             piece.face,
             color,
             style.vertical,
             shortened,
             style.may_be_shortened,
             {},
             style.role != Role::none || prose_})
        .travels = style.travels;
    if (!piece.term.empty()) control(piece_id, rect.inset(0, -2)).term = piece.term;
  }
  return on_page({start, -style.size / 2, total, style.size});
}

Rect Canvas::text(const std::string& id, Vec2 anchor, std::string_view markup, const TextStyle& style) {
  describe_text(id, markup, style.role);
  Line line = shape(markup, style);
  const bool shortened = !line.empty() && shorten(line, style.max_width);
  return place(id, anchor, line, style, shortened);
}

Rect Canvas::best_fit(const std::string& id, Vec2 anchor, std::initializer_list<std::string> wordings,
                      const TextStyle& style) {
  const auto* fitting = std::find_if(wordings.begin(), wordings.end() - 1, [&](const std::string& markup) {
    return width(markup, style) <= style.max_width;
  });
  return text(id, anchor, *fitting, style);
}

float Canvas::width(std::string_view markup, const TextStyle& style) { return width_of(shape(markup, style)); }

std::vector<Canvas::Line> Canvas::wrap(std::string_view markup, float width, const TextStyle& style) const {
  // A word may be several pieces, as in d with its subscript. Its last piece carries the space after it.
  std::vector<Line> words(1);
  for (const Span& span : parse_markup(markup).spans) {
    if (span.formula != Span::Formula::none) {
      const Line pieces = measure_formula(span, width, style);
      for (const Piece& piece : pieces) {
        if (&piece != &pieces.front() || (!words.back().empty() && may_break_between(words.back().back().text, "x")))
          words.emplace_back();
        words.back().push_back(piece);
      }
      continue;
    }
    std::string_view rest = span.text;
    while (!rest.empty()) {
      std::string_view word = rest.substr(0, first_word(rest));
      if (!words.back().empty() && may_break_between(words.back().back().text, word)) words.emplace_back();
      rest.remove_prefix(word.size());
      const Piece whole = measure(span, std::string(word), style);
      if (whole.width <= width) {
        words.back().push_back(whole);

        continue;
      }
      // A path, or Thai: it may break after any character.
      while (!word.empty()) {
        const std::size_t length = utf8::first_grapheme(word);
        words.back().push_back(measure(span, std::string(word.substr(0, length)), style));
        words.emplace_back();
        word.remove_prefix(length);
      }
    }
  }
  std::vector<Line> lines(1);
  for (const Line& word : words) {
    const float space = !word.empty() && word.back().text.ends_with(' ') ? 0.24F * style.size : 0;
    if (!lines.back().empty() && width_of(lines.back()) + width_of(word) - space > width) lines.emplace_back();
    for (const Piece& piece : word) {
      Piece* last = lines.back().empty() ? nullptr : &lines.back().back();
      if (last != nullptr && !last->formula && !piece.formula && last->face == piece.face && last->rise == piece.rise &&
          last->term == piece.term) {
        last->text += piece.text;
        last->width += piece.width;
      } else {
        lines.back().push_back(piece);
      }
    }
  }
  for (Line& line : lines) {
    if (line.empty() || line.back().formula || !line.back().text.ends_with(' ')) continue;
    line.back().text.pop_back();
    line.back().width = width_at(line.back().text, line.back().size, line.back().face);
  }
  return lines;
}

float Canvas::paragraph(const std::string& id, const Rect& area, std::string_view markup, const TextStyle& style) {
  describe_text(id, markup, style.role);
  const float pitch = std::round(style.size * kLineHeight);
  float y = area.y;
  int count = 0;
  for (std::size_t start = 0, end = 0; start < markup.size(); start = end + 1) {
    end = std::min(markup.size(), markup.find('\n', start));
    std::string_view part = markup.substr(start, end - start);
    if (start > 0) y += std::round(pitch * kParagraphGap);
    Rect column = area;
    if (part.starts_with("- ")) {
      part.remove_prefix(2);
      dot(fmt::format("{}/bullet{}", id, count), {column.take_left(kListIndent).x + 3, y + pitch / 2}, 2, theme.muted);
    }
    const float x = column.x + column.w * static_cast<float>(style.align) / 2;
    for (const Line& line : wrap(part, column.w, style)) {
      const auto [above, below] = reach_of(line);
      y += std::max(pitch / 2, above);
      place(fmt::format("{}/{}", id, count++), {x, y}, line, style, false);
      y += std::max(pitch / 2, below);
    }
  }
  return y - area.y;
}

float Canvas::first_line_middle(float width, std::string_view markup, const TextStyle& style) const {
  return std::max(std::round(style.size * kLineHeight) / 2, reach_of(wrap(markup, width, style).front()).first);
}

float Canvas::paragraph_height(float width, std::string_view markup, const TextStyle& style) const {
  return blank().paragraph("", {0, 0, width, 0}, markup, style);
}

}  // namespace llmx
