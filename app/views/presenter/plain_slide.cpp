#include <ranges>
#include "app/drawing/formulas/user_text.hpp"
#include "app/views/presenter/presenter.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr std::size_t kLongestSlideText = 4000;
constexpr float kSmallestSlideText = 14;

/// Draws at a size, and gives the height that it took.
using SizedText = std::function<float(Canvas&, const Rect&, float size)>;

/// As large as fits, with `above` of the spare room over it. False if some of it is cut off.
bool draw_to_fit(Canvas& canvas, const Rect& area, float size, float above, const SizedText& draw) {
  float spare = 0;
  const auto fits = [&] {
    Canvas trial = canvas.blank();
    spare = area.h - draw(trial, area, size);
    // Words wrap, but a fraction or a root does not.
    const auto sticks_out = [&](const Element& element) { return element.rect.right() > area.right() + 4; };
    return spare >= 0 && std::ranges::none_of(trial.drawing.elements, sticks_out);
  };
  while (!fits() && size > kSmallestSlideText) --size;
  const auto inside = canvas.clipped(area.inset(-4, 0));
  draw(canvas, area.moved(0, std::round(above * std::max(0.0F, spare))), size);
  return fits();
}

float draw_opening(Canvas& canvas, const Slide& slide, const std::string& text, Rect area, float size, Align align) {
  const float top = area.y;
  area.y += canvas.paragraph("presenter/title", area, with_formulas(excerpt(slide.title, kLongestSlideText)),
                             as(Role::heading, {size, {}, align, true})) +
            0.25F * size;
  canvas.box("slide/rule", {align == Align::left ? area.x : area.mid_x() - 36, area.y, 72, 4},
             {canvas.theme.accent, {}, 2});
  area.y += 0.5F * size;
  return area.y - top +
         canvas.paragraph("slide/text", area, with_formulas(text),
                          {std::max(kSmallestSlideText, 0.52F * size), canvas.theme.muted, align});
}

/// Each line is a point, but a formula that has a line to itself stands in the middle.
float draw_points(Canvas& canvas, const std::string& text, const Rect& area, float size) {
  float y = area.y;
  int count = 0;
  const std::string markup = with_formulas(text);
  for (const auto part : std::views::split(markup, '\n')) {
    std::string line = trimmed(std::string(part.begin(), part.end()));
    if (line.starts_with("- ")) line.erase(0, 2);
    if (line.empty()) continue;
    const std::string id = fmt::format("slide/point{}", count++);
    if (count > 1) y += 0.55F * size;
    if (const std::string formula = as_displayed_formula(line); !formula.empty()) {
      y += canvas.paragraph(id, {area.x, y, area.w, 0}, formula, {1.1F * size, canvas.theme.accent, Align::centre});
      continue;
    }
    const float middle = canvas.first_line_middle(area.w - size, line, {size});
    canvas.dot(id + "/bullet", {area.x + 0.25F * size, y + middle}, 0.16F * size, canvas.theme.accent);
    y += canvas.paragraph(id, {area.x + size, y, area.w - size, 0}, line, {size});
  }
  return y - area.y;
}

SizedText paragraph_of(const char* id, const std::string& text, Align align, bool bold) {
  return [=](Canvas& canvas, const Rect& area, float size) {
    return canvas.paragraph(id, area, with_formulas(excerpt(text, kLongestSlideText)),
                            as(bold ? Role::heading : Role::paragraph, {size, {}, align, bold}));
  };
}

}  // namespace

bool draw_plain_slide(Canvas& canvas, const Slide& slide, const Rect& screen) {
  const auto read_aloud = canvas.prose();
  using Kind = PlainSlide::Kind;
  const PlainSlide plain = slide.plain.value_or(PlainSlide());
  const std::string text = excerpt(plain.text, kLongestSlideText);
  Rect area = screen.inset(canvas.is_narrow ? 12 : 44, 24);
  if (plain.kind == Kind::title || plain.kind == Kind::section) {
    const bool is_title = plain.kind == Kind::title;
    return draw_to_fit(canvas, area.inset(20, 10), is_title ? 44 : 38, 0.46F,
                       [&](Canvas& page, const Rect& room, float size) {
                         return draw_opening(page, slide, text, room, size, is_title ? Align::centre : Align::left);
                       });
  }
  bool fits = slide.title.empty() || draw_to_fit(canvas, area.take_top(area.w < 500 ? 100 : 60, 6), 30, 0.5F,
                                                 paragraph_of("presenter/title", slide.title, Align::left, true));
  if (!plain.picture) {
    return draw_to_fit(
               canvas, area, 24, 0.25F,
               [&](Canvas& page, const Rect& room, float size) { return draw_points(page, text, room, size); }) &&
           fits;
  }
  if (!text.empty())
    fits = draw_to_fit(canvas, area.take_bottom(area.w < 500 ? 140 : 60, 4), 18, 0.3F,
                       paragraph_of("slide/text", text, Align::centre, false)) &&
           fits;
  const Image& image = *plain.picture->image;
  const float factor = std::min(area.w / image.width, area.h / image.height);
  canvas.add("slide/picture", Rect::around(area.centre(), factor * image.width, factor * image.height),
             Bitmap{plain.picture->image});
  return fits;
}

std::vector<std::string> formula_mistakes_on(const Slide& slide) {
  if (!slide.plain) return {};
  std::vector<std::string> mistakes = formula_mistakes(excerpt(slide.title, kLongestSlideText));
  append(mistakes, formula_mistakes(excerpt(slide.plain->text, kLongestSlideText)));
  return mistakes;
}

bool fits_any_screen(const Canvas& like, const Slide& slide) {
  Canvas trial = like.blank();
  return draw_plain_slide(trial, slide, {0, 0, 720, 540});
}

}  // namespace llmx
