#include "app/drawing/canvas.hpp"
#include "core/base/utf8.hpp"

// The half of Canvas that sets type.
namespace llmx {
namespace {

constexpr float kListIndent = 13;
constexpr float kParagraphGap = 0.45F;  // in lines

template <class Line>
float width_of(const Line& line) {
  float total = 0;
  for (const auto& piece : line) total += piece.width;
  return total;
}

}  // namespace

Canvas::Piece Canvas::measure(const Span& span, std::string text, const TextStyle& style) const {
  Face face = span.bold || style.bold ? Face::bold : Face::regular;
  if (span.italic && face == Face::regular) face = Face::italic;
  if (span.code) face = Face::mono;
  const float least = kSmallText / std::min(1.0F, magnification_);  // legible in a picture that is scaled down
  float size = span.script == Script::normal ? style.size : 0.72F * style.size;
  if (span.script != Script::normal || magnification_ < 1) size = std::max(least, size);
  float rise = 0;
  if (span.script == Script::sub) rise = -0.2F * style.size;
  if (span.script == Script::super) rise = 0.26F * style.size + 0.4F * (style.size - size);
  const float width = width_at(text, size, face);
  return {std::move(text), span.term, face, size, rise, width};
}

Canvas::Line Canvas::shape(std::string_view markup, const TextStyle& style) const {
  Line line;
  for (const Span& span : parse_markup(markup).spans) line.push_back(measure(span, span.text, style));
  return line;
}

bool Canvas::shorten(Line& line, float width) const {
  if (width_of(line) <= width + 0.01F) return false;
  while (line.size() > 1 && width_of(line) - line.back().width + line.back().size > width) line.pop_back();
  Piece& last = line.back();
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

Rect Canvas::place(const std::string& id, Vec2 anchor, const Line& line, const TextStyle& style, bool shortened) {
  const float total = width_of(line);
  const float start = -total * static_cast<float>(style.align) / 2;
  // In the text's own frame: x runs along the line from the anchor, and y down across it.
  const auto on_page = [&](const Rect& own) {
    return style.vertical ? Rect{anchor.x + own.y, anchor.y - own.right(), own.h, own.w}
                          : own.moved(anchor.x, anchor.y);
  };
  const float baseline = 0.35F * style.size;
  float x = start;
  for (std::size_t i = 0; i < line.size(); x += line[i++].width) {
    const Piece& piece = line[i];
    const Color plain = style.color.a > 0 ? style.color : theme.ink;
    const Color color = piece.term.empty() ? plain : theme.accent;
    const Rect rect = on_page({x, baseline - piece.rise - Text::kBaseline * piece.size, piece.width, piece.size});
    const std::string piece_id = i == 0 ? id : fmt::format("{}#{}", id, i);
    add(piece_id, rect,
        Text{piece.text, piece.size, piece.face, color, style.vertical, shortened, style.may_be_shortened})
        .travels = style.travels;
    if (!piece.term.empty()) control(piece_id, rect.inset(0, -2)).term = piece.term;
  }
  return on_page({start, -style.size / 2, total, style.size});
}

Rect Canvas::text(const std::string& id, Vec2 anchor, std::string_view markup, const TextStyle& style) {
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
    std::string_view rest = span.text;
    while (!rest.empty()) {
      std::string_view word = rest.substr(0, std::min(rest.size() - 1, rest.find(' ')) + 1);
      rest.remove_prefix(word.size());
      const Piece whole = measure(span, std::string(word), style);
      if (whole.width <= width) {
        words.back().push_back(whole);
        if (word.ends_with(' ')) words.emplace_back();
        continue;
      }
      // A path, or a script without spaces: it may break after any character.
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
      if (last != nullptr && last->face == piece.face && last->rise == piece.rise && last->term == piece.term) {
        last->text += piece.text;
        last->width += piece.width;
      } else {
        lines.back().push_back(piece);
      }
    }
  }
  for (Line& line : lines) {
    if (line.empty() || !line.back().text.ends_with(' ')) continue;
    line.back().text.pop_back();
    line.back().width = width_at(line.back().text, line.back().size, line.back().face);
  }
  return lines;
}

float Canvas::paragraph(const std::string& id, const Rect& area, std::string_view markup, const TextStyle& style) {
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
      place(fmt::format("{}/{}", id, count++), {x, y + pitch / 2}, line, style, false);
      y += pitch;
    }
  }
  return y - area.y;
}

float Canvas::paragraph_height(float width, std::string_view markup, const TextStyle& style) const {
  return blank().paragraph("", {0, 0, width, 0}, markup, style);
}

}  // namespace llmx
