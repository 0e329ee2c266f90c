#include "app/render/typeface.hpp"

#include <hb-ot.h>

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

std::shared_ptr<hb_font_t> open_font(std::string_view bytes, int index) {
  const auto blob =
      owned(hb_blob_create(bytes.data(), bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr), hb_blob_destroy);
  const auto face = owned(hb_face_create(blob.get(), index), hb_face_destroy);
  return owned(hb_font_create(face.get()), hb_font_destroy);
}

/// From the ascent to the descent of its hhea table, in the font's units.
float line_units(hb_face_t* face) {
  const auto table = owned(hb_face_reference_table(face, HB_TAG('h', 'h', 'e', 'a')), hb_blob_destroy);
  unsigned length = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(hb_blob_get_data(table.get(), &length));
  const auto value = [&](int at) { return static_cast<std::int16_t>(bytes[at] << 8U | bytes[at + 1]); };
  return length < 8 ? hb_face_get_upem(face) : static_cast<float>(value(4) - value(6));
}

}  // namespace

Typeface::Typeface(std::string_view file_bytes, int index_in_file)
    : bytes(file_bytes),
      index(index_in_file),
      font(open_font(bytes, index)),
      units_per_em(hb_face_get_upem(hb_font_get_face(font.get()))),
      line_height(line_units(hb_font_get_face(font.get())) / units_per_em),
      family(family_of(hb_font_get_face(font.get()))),
      weight(static_cast<int>(hb_style_get_value(font.get(), HB_STYLE_TAG_WEIGHT))),
      italic(hb_style_get_value(font.get(), HB_STYLE_TAG_ITALIC) > 0) {}

bool Typeface::has(char32_t point) const {
  if (painter != nullptr) return painter->can_draw(point);
  hb_codepoint_t glyph = 0;
  return hb_font_get_nominal_glyph(font.get(), point, &glyph) != 0;
}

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
  const float unit = kOutlineEm / units_per_em;
  for (auto& step : traced.steps) {
    for (Vec2& point : step.second) point = {point.x * unit, -point.y * unit};
  }
  return traced;
}

}  // namespace llmx
