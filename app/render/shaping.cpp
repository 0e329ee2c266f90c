#include "app/render/shaping.hpp"

#include <fribidi/fribidi.h>
#include <hb.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// A stretch of the text that is shaped in one piece.
struct Item {
  int first, end;
  FriBidiLevel level;  // odd for right to left
  hb_script_t script;
};

/// A line runs in the direction of most of its letters. Its first letter would mislead where a sentence opens by
/// quoting a token.
std::vector<FriBidiLevel> embedding_levels(const std::vector<FriBidiChar>& text) {
  const auto length = static_cast<FriBidiStrIndex>(text.size());
  std::vector<FriBidiLevel> levels(length);
  std::vector<FriBidiCharType> types(length);
  fribidi_get_bidi_types(text.data(), length, types.data());
  const auto leftwards = std::ranges::count(types, FRIBIDI_TYPE_RTL) + std::ranges::count(types, FRIBIDI_TYPE_AL);
  if (leftwards == 0) return levels;

  std::vector<FriBidiBracketType> brackets(length);
  fribidi_get_bracket_types(text.data(), length, types.data(), brackets.data());
  FriBidiParType direction =
      leftwards > std::ranges::count(types, FRIBIDI_TYPE_LTR) ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  if (fribidi_get_par_embedding_levels_ex(types.data(), brackets.data(), length, &direction, levels.data()) == 0)
    throw std::bad_alloc();
  return levels;
}

/// Digits, spaces and accents take the script of what stands beside them.
hb_script_t script_of(char32_t point) {
  const hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), point);
  return script == HB_SCRIPT_INHERITED || script == HB_SCRIPT_UNKNOWN ? HB_SCRIPT_COMMON : script;
}

std::vector<Item> split_into_items(const std::vector<FriBidiChar>& text,
                                   const std::vector<const Typeface*>& typefaces) {
  const std::vector<FriBidiLevel> levels = embedding_levels(text);
  std::vector<Item> items;
  for (int at = 0; at < std::ssize(text); ++at) {
    const hb_script_t script = script_of(text[at]);
    const bool goes_on =
        at > 0 && typefaces[at] == typefaces[at - 1] && levels[at] == levels[at - 1] &&
        (script == HB_SCRIPT_COMMON || items.back().script == HB_SCRIPT_COMMON || script == items.back().script);
    if (!goes_on) items.push_back({.first = at, .level = levels[at], .script = script});
    items.back().end = at + 1;
    if (script != HB_SCRIPT_COMMON) items.back().script = script;
  }
  return items;
}

/// Rule L2 of Unicode's bidirectional algorithm: from the deepest level up, each stretch of that depth is reversed.
void put_in_visual_order(std::vector<Item>& items) {
  if (items.empty()) return;
  for (FriBidiLevel level = std::ranges::max(items, {}, &Item::level).level; level > 0; --level) {
    const auto is_deep = [level](const Item& item) { return item.level >= level; };
    auto end = items.begin();
    while (end != items.end()) {
      const auto first = std::find_if(end, items.end(), is_deep);
      end = std::find_if_not(first, items.end(), is_deep);
      std::reverse(first, end);
    }
  }
}

/// Scripts that can do without kerning and ligatures get none. A token then shows each of its letters, and the widths
/// of a line's pieces add up.
std::vector<hb_feature_t> features_for(hb_script_t script) {
  std::vector<hb_feature_t> features;
  if (script != HB_SCRIPT_COMMON && script != HB_SCRIPT_LATIN && script != HB_SCRIPT_GREEK &&
      script != HB_SCRIPT_CYRILLIC)
    return features;
  for (const char* name : {"kern", "liga", "clig", "calt"})
    features.push_back({hb_tag_from_string(name, -1), 0, HB_FEATURE_GLOBAL_START, HB_FEATURE_GLOBAL_END});
  return features;
}

/// `starts` has, for each glyph in the order of the text, the first character that it comes from.
void add_clusters(ShapedRun& run, const std::vector<FriBidiChar>& text, const std::vector<unsigned>& starts,
                  unsigned end) {
  for (std::size_t at = 0; at < starts.size(); ++at) {
    if (at == 0 || starts[at] != starts[at - 1]) run.clusters.emplace_back();
    const std::size_t bytes_before = run.text.size();
    const unsigned next = at + 1 < starts.size() ? starts[at + 1] : end;
    for (unsigned character = starts[at]; character < next; ++character) utf8::append(run.text, text[character]);
    run.clusters.back().bytes += static_cast<int>(run.text.size() - bytes_before);
    ++run.clusters.back().glyphs;
  }
}

/// The painter shapes each piece itself. Pieces are short, since each becomes one picture.
ShapedRun split_item(const std::vector<FriBidiChar>& text, const Item& item, const Typeface& typeface) {
  constexpr std::size_t kLongestPiece = 72;  // in bytes
  ShapedRun run{.typeface = &typeface, .is_right_to_left = item.level % 2 == 1};
  std::vector<std::string> pieces;
  for (const char32_t point : std::span(text).subspan(item.first, item.end - item.first)) {
    const bool goes_on =
        !pieces.empty() && (is_attached(point) || needs_shaping(pieces.back())) && pieces.back().size() < kLongestPiece;
    if (!goes_on) pieces.emplace_back();
    utf8::append(pieces.back(), point);
    utf8::append(run.text, point);
  }
  if (run.is_right_to_left) std::ranges::reverse(pieces);
  for (const std::string& piece : pieces) {
    run.glyphs.push_back({typeface.painter->glyph_of(piece), {run.width, 0}});
    run.width += typeface.painter->width(run.glyphs.back().id);
  }
  return run;
}

ShapedRun shape_item(const std::vector<FriBidiChar>& text, const Item& item, const Typeface& typeface) {
  if (typeface.painter != nullptr) return split_item(text, item, typeface);
  ShapedRun run{.typeface = &typeface, .is_right_to_left = item.level % 2 == 1};
  const std::unique_ptr<hb_buffer_t, decltype(&hb_buffer_destroy)> buffer(hb_buffer_create(), &hb_buffer_destroy);
  hb_buffer_add_utf32(buffer.get(), text.data(), static_cast<int>(text.size()), item.first, item.end - item.first);
  hb_buffer_set_direction(buffer.get(), run.is_right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
  hb_buffer_set_script(buffer.get(), item.script);
  const std::vector<hb_feature_t> features = features_for(item.script);
  hb_shape(typeface.font.get(), buffer.get(), features.data(), features.size());

  const unsigned count = hb_buffer_get_length(buffer.get());
  const std::span infos(hb_buffer_get_glyph_infos(buffer.get(), nullptr), count);
  const std::span places(hb_buffer_get_glyph_positions(buffer.get(), nullptr), count);
  const float unit = 1 / typeface.units_per_em;
  std::vector<unsigned> starts;
  for (unsigned at = 0; at < count; ++at) {
    run.glyphs.push_back({infos[at].codepoint, {run.width + unit * places[at].x_offset, -unit * places[at].y_offset}});
    run.width += unit * places[at].x_advance;
    starts.push_back(infos[at].cluster);
  }
  if (run.is_right_to_left) std::ranges::reverse(starts);
  add_clusters(run, text, starts, item.end);
  return run;
}

}  // namespace

std::vector<ShapedRun> shape_line(const std::u32string& text, const std::vector<const Typeface*>& typefaces) {
  const std::vector<FriBidiChar> points(text.begin(), text.end());
  std::vector<Item> items = split_into_items(points, typefaces);
  put_in_visual_order(items);
  return mapped(items, [&](const Item& item) { return shape_item(points, item, *typefaces[item.first]); });
}

bool needs_shaping(std::string_view text) {
  constexpr std::array kPlainScripts = {HB_SCRIPT_COMMON, HB_SCRIPT_LATIN,    HB_SCRIPT_GREEK,    HB_SCRIPT_CYRILLIC,
                                        HB_SCRIPT_HAN,    HB_SCRIPT_HIRAGANA, HB_SCRIPT_KATAKANA, HB_SCRIPT_HANGUL};
  while (!text.empty()) {
    const utf8::Character character = utf8::first_character(text);
    if (std::ranges::count(kPlainScripts, script_of(character.point)) == 0) return true;
    text.remove_prefix(character.bytes);
  }
  return false;
}

bool is_attached(char32_t point) {
  constexpr char32_t kNonJoiner = 0x200C;
  constexpr char32_t kJoiner = 0x200D;
  const hb_unicode_general_category_t kind = hb_unicode_general_category(hb_unicode_funcs_get_default(), point);
  return kind == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK || kind == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
         point == kNonJoiner || point == kJoiner;
}

}  // namespace llmx
