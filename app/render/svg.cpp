
#include <fmt/format.h>
#include "app/drawing/markup.hpp"
#include "app/render/vector_page.hpp"
#include "core/base/base64.hpp"

namespace llmx {
namespace {

std::string length(float value) { return fmt::format("{}", std::round(value * 100) / 100); }

std::string place_of(const Rect& rect) {
  return fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", length(rect.x), length(rect.y), length(rect.w),
                     length(rect.h));
}

std::string paint(const char* what, const Color& color) {
  const std::string opacity = color.a < 1 ? fmt::format(R"( {}-opacity="{:.3f}")", what, color.a) : "";
  return fmt::format(R"({}="{}"{})", what, to_hex(color), opacity);
}

std::string path_data(const Outline& outline) {
  std::string data;
  for (const auto& [step, points] : outline.steps) {
    const auto kind = static_cast<std::size_t>(step);
    data += std::string_view("MLCZ")[kind];
    for (const Vec2 point : std::span(points).first(std::array{1, 1, 3, 0}.at(kind)))
      data += fmt::format("{} {} ", length(point.x), length(point.y));
  }
  return data;
}

std::string css_name(std::string family) {
  std::erase_if(family, [](unsigned char c) { return c >= 128 || (std::isalnum(c) == 0 && c != ' ' && c != '-'); });
  return "'" + family + "'";
}

class SvgPage : public VectorPage {
 public:
  explicit SvgPage(bool editable_text) : editable_text_(editable_text) {}

  void fill(const Rect& rect, const Color& color) override {
    add("<rect {} {}/>", place_of(rect), paint("fill", color));
  }
  void fill(const Outline& outline, const Color& color) override {
    add(R"(<path d="{}" {}/>)", path_data(outline), paint("fill", color));
  }
  void stroke(const Outline& outline, const Color& color, float width) override {
    add(R"(<path d="{}" fill="none" {} stroke-width="{}"/>)", path_data(outline), paint("stroke", color),
        length(width));
  }

  void write(const PlacedRun& run, Vec2 origin, bool upwards, const Color& color) override {
    const Typeface& face = *run.shaped.typeface;
    const bool is_plain = editable_text_ || face.painter != nullptr;
    add(R"x(<g transform="translate({} {}){}" {}>)x", length(origin.x), length(origin.y), upwards ? " rotate(-90)" : "",
        paint("fill", color));
    for (const ShapedRun::Glyph& glyph : is_plain ? std::vector<ShapedRun::Glyph>() : run.shaped.glyphs) {
      const auto [entry, is_new] = glyphs_.emplace(std::pair(&face, glyph.id), glyphs_.size());
      if (is_new)
        shapes_ += fmt::format("<path id=\"g{}\" d=\"{}\"/>\n", entry->second, path_data(face.outline(glyph.id)));
      add(R"x(<use xlink:href="#g{}" transform="translate({} {}) scale({:.4f})"/>)x", entry->second,
          length(run.place_of(glyph).x), length(run.place_of(glyph).y), run.em / kOutlineEm);
    }
    add(R"(<text x="{}" textLength="{}" font-family="{},Arial,sans-serif" font-size="{}" font-weight="{}"{}{}>{}</text></g>)",
        length(run.x), length(run.shaped.width * run.em), css_name(face.family), length(run.em), face.weight,
        face.italic ? R"( font-style="italic")" : "", is_plain ? "" : R"( fill-opacity="0")",
        xml_text(run.shaped.text));
  }

  void place(const Image& image, const Rect& rect, Edges edges) override {
    add(R"(<image {} preserveAspectRatio="none"{} xlink:href="data:image/png;base64,{}"/>)", place_of(rect),
        edges == Edges::sharp ? R"( image-rendering="optimizeSpeed" style="image-rendering:pixelated")" : "",
        to_base64(encode_png(image)));
  }

  void group(const Rect& clip, float opacity, const std::function<void()>& draw) override {
    add(R"x(<clipPath id="c{0}"><rect {1}/></clipPath><g clip-path="url(#c{0})"{2}>)x", ++clips_, place_of(clip),
        opacity < 1 ? fmt::format(R"( opacity="{:.3f}")", opacity) : "");
    draw();
    add("</g>");
  }

  std::string finish(Vec2 pixels, std::optional<float> points_per_pixel) const {
    const auto length = [&](float count) {
      return points_per_pixel ? fmt::format("{:.2f}mm", count * *points_per_pixel * 25.4F / 72)
                              : fmt::format("{}", count);
    };
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve"
 width="{4}" height="{5}" viewBox="0 0 {0} {1}">
<style>text{{font-kerning:none;font-variant-ligatures:none;white-space:pre}}</style>
<defs>
{2}</defs>
{3}</svg>
)",
                       pixels.x, pixels.y, shapes_, body_, length(pixels.x), length(pixels.y));
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    body_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  bool editable_text_;
  std::string shapes_, body_;
  int clips_ = 0;
  std::map<std::pair<const Typeface*, unsigned>, std::size_t> glyphs_;
};

}  // namespace

std::string to_svg(const Drawing& drawing, Fonts& fonts, Vec2 pixels, const Color& backdrop, bool editable_text,
                   std::optional<float> points_per_pixel) {
  SvgPage page(editable_text);
  page.fill(Rect{0, 0, pixels.x, pixels.y}, backdrop);
  trace_drawing(drawing, fonts, page);
  return page.finish(pixels, points_per_pixel);
}

}  // namespace llmx
