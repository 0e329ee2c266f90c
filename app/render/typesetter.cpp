#include "app/render/typesetter.hpp"

#include <harfbuzz/hb-ot.h>

#include "core/text/utf8.hpp"

namespace llmx {
namespace {

template <class Object>
std::shared_ptr<Object> owned(Object* object, void (*destroy)(Object*)) {
  return {object, destroy};
}

std::string family_of(hb_face_t* face) {
  for (const hb_ot_name_id_t kind : {HB_OT_NAME_ID_TYPOGRAPHIC_FAMILY, HB_OT_NAME_ID_FONT_FAMILY}) {
    std::array<char, 128> name{};
    unsigned length = name.size();
    if (hb_ot_name_get_utf8(face, kind, HB_LANGUAGE_INVALID, &length, name.data()) > 0) return {name.data(), length};
  }
  return "";
}

/// ImGui sizes a font by the ascent and descent of its hhea table.
float line_height(hb_face_t* face) {
  const auto table = owned(hb_face_reference_table(face, HB_TAG('h', 'h', 'e', 'a')), hb_blob_destroy);
  unsigned length = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(hb_blob_get_data(table.get(), &length));
  const auto value = [&](int at) { return static_cast<std::int16_t>(bytes[at] << 8U | bytes[at + 1]); };
  return length < 8 ? hb_face_get_upem(face) : static_cast<float>(value(4) - value(6));
}

}  // namespace

Outline Typeface::outline(unsigned glyph) const {
  Outline traced;
  const auto pen = owned(hb_draw_funcs_create(), hb_draw_funcs_destroy);
  using Pen = hb_draw_funcs_t*;
  using State = hb_draw_state_t*;
  hb_draw_funcs_set_move_to_func(
      pen.get(), [](Pen, void* to, State, float x, float y, void*) { static_cast<Outline*>(to)->move({x, y}); },
      nullptr, nullptr);
  hb_draw_funcs_set_line_to_func(
      pen.get(), [](Pen, void* to, State, float x, float y, void*) { static_cast<Outline*>(to)->line({x, y}); },
      nullptr, nullptr);
  hb_draw_funcs_set_cubic_to_func(
      pen.get(),
      [](Pen, void* to, State, float x1, float y1, float x2, float y2, float x, float y, void*) {
        static_cast<Outline*>(to)->curve({x1, y1}, {x2, y2}, {x, y});
      },
      nullptr, nullptr);
  hb_font_draw_glyph(font.get(), glyph, pen.get(), &traced);
  const float unit = kOutlineEm / hb_face_get_upem(hb_font_get_face(font.get()));
  for (auto& step : traced.steps) {
    for (Vec2& point : step.second) point = {point.x * unit, -point.y * unit};
  }
  return traced;
}

const Typeface& Typesetter::typeface(const FontFile& file) {
  Typeface& known = typefaces_[file.bytes.data()];
  if (known.font) return known;
  const auto blob = owned(
      hb_blob_create(file.bytes.data(), file.bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr), hb_blob_destroy);
  const auto face = owned(hb_face_create(blob.get(), file.index), hb_face_destroy);
  const auto font = owned(hb_font_create(face.get()), hb_font_destroy);
  known = {file,
           family_of(face.get()),
           static_cast<int>(hb_style_get_value(font.get(), HB_STYLE_TAG_WEIGHT)),
           hb_style_get_value(font.get(), HB_STYLE_TAG_ITALIC) > 0,
           file.enlargement * hb_face_get_upem(face.get()) / line_height(face.get()),
           font};
  return known;
}

std::vector<GlyphRun> Typesetter::set(const Text& text) {
  const std::string shown = fonts_.drawable(text.text);
  const float line = fonts_.line_pixels(text.size, text.face);
  const std::vector<FontFile> files = fonts_.files(text.face);
  std::vector<GlyphRun> runs;
  float x = 0;
  for (std::string_view rest = shown; !rest.empty();) {
    const utf8::Character next = utf8::first_character(rest);
    hb_codepoint_t glyph = 0;
    const auto has_it = std::ranges::find_if(files, [&](const FontFile& file) {
      return hb_font_get_nominal_glyph(typeface(file).font.get(), next.point, &glyph) != 0;
    });
    const Typeface& chosen = typeface(has_it == files.end() ? files.front() : *has_it);
    if (runs.empty() || runs.back().typeface != &chosen) runs.push_back({&chosen, line * chosen.em_per_line});
    runs.back().text += rest.substr(0, next.bytes);
    runs.back().glyphs.push_back({glyph, next.bytes, x});
    x += fonts_.font(text.face)->GetFontBaked(line)->GetCharAdvance(static_cast<ImWchar>(next.point));
    runs.back().end = x;
    rest.remove_prefix(next.bytes);
  }
  return runs;
}

}  // namespace llmx
