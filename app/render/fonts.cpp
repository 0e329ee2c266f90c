#include "app/render/fonts.hpp"

#include <fontconfig/fontconfig.h>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/utf8.hpp"

namespace llmx {

std::string_view font_file(std::string_view name);  // made by the build

namespace {

/// In the order of Face. The second number is the font's line height, in ems.
constexpr std::array<std::pair<const char*, float>, 4> kFaces = {{{"Roboto-Regular.ttf", 1.172F},
                                                                  {"Roboto-Medium.ttf", 1.172F},
                                                                  {"Roboto-Italic.ttf", 1.172F},
                                                                  {"Inconsolata-Regular.ttf", 1.13F}}};
constexpr std::size_t kFirstSystemFont = kFaces.size() + 1;
constexpr std::size_t kMostSystemFonts = 16;
constexpr std::size_t kMostShapedBytes = 100'000;  // of text

/// The file and the index in it of an outline font that has the character.
std::optional<std::pair<std::string, int>> find_system_font(char32_t point) {
  const std::unique_ptr<FcCharSet, decltype(&FcCharSetDestroy)> wanted(FcCharSetCreate(), &FcCharSetDestroy);
  const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> pattern(FcPatternCreate(), &FcPatternDestroy);
  FcCharSetAddChar(wanted.get(), point);
  FcPatternAddCharSet(pattern.get(), FC_CHARSET, wanted.get());
  FcPatternAddBool(pattern.get(), FC_COLOR, FcFalse);
  FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result = FcResultNoMatch;
  const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> match(FcFontMatch(nullptr, pattern.get(), &result),
                                                                      &FcPatternDestroy);

  FcCharSet* has = nullptr;
  FcChar8* file = nullptr;
  int index = 0;
  if (!match || FcPatternGetCharSet(match.get(), FC_CHARSET, 0, &has) != FcResultMatch ||
      FcCharSetHasChar(has, point) == FcFalse || FcPatternGetString(match.get(), FC_FILE, 0, &file) != FcResultMatch) {
    return std::nullopt;
  }
  FcPatternGetInteger(match.get(), FC_INDEX, 0, &index);
  const fs::path path = reinterpret_cast<const char*>(file);
  const std::set<std::string> readable = {"ttf", "ttc", "otf"};
  if (!readable.contains(extension_of(path))) return std::nullopt;
  return std::pair{path.string(), index % 0x10000};
}

}  // namespace

Fonts::Fonts() {
  for (const auto& [name, line_height] : kFaces) typefaces_.emplace_back(font_file(name), 0);
  typefaces_.emplace_back(font_file("DejaVuSans.ttf"), 0);
}

float Fonts::line_pixels(float size, Face face) const {
  return std::max(1.0F, std::round(size * scale_ * kFaces.at(static_cast<std::size_t>(face)).second));
}

float Fonts::em_pixels(const Typeface& typeface, float size, Face face) const {
  // A system's font may have very tall lines, and its letters must not shrink to fit them.
  const bool is_built_in = &typeface == &own(face) || &typeface == &typefaces_[kFirstSystemFont - 1];
  return line_pixels(size, face) / (is_built_in ? typeface : own(face)).line_height;
}

float Fonts::width(std::string_view text, float size, Face face) {
  if (shaped_bytes_ > kMostShapedBytes) {
    shaped_ = {};
    shaped_bytes_ = 0;
  }
  float pixels = 0;
  for (const ShapedRun& run : shape(text, face)) pixels += run.width * em_pixels(*run.typeface, size, face);
  return pixels / scale_;
}

std::vector<PlacedRun> Fonts::lay_out(std::string_view text, float size, Face face) {
  std::vector<PlacedRun> runs;
  float x = 0;
  for (const ShapedRun& run : shape(text, face)) {
    runs.push_back({.shaped = run, .em = em_pixels(*run.typeface, size, face), .x = x});
    x += run.width * runs.back().em;
  }
  return runs;
}

const std::vector<ShapedRun>& Fonts::shape(std::string_view text, Face face) {
  auto& known = shaped_.at(static_cast<std::size_t>(face));
  if (const auto found = known.find(text); found != known.end()) return found->second;
  shaped_bytes_ += text.size() + 8;

  std::u32string points;
  std::vector<const Typeface*> typefaces;
  const std::string valid = utf8::escape_stray_bytes(text);
  for (std::string_view rest = valid; !rest.empty();) {
    const utf8::Character next = utf8::first_character(rest);
    rest.remove_prefix(next.bytes);
    const char32_t point = std::max(next.point, U' ');
    const Typeface* chosen = !typefaces.empty() && is_attached(point) ? typefaces.back() : &own(face);
    if (!chosen->has(point)) chosen = find_fallback(point);
    if (chosen != nullptr) {
      points += point;
    } else {
      const std::string digits = fmt::format("{:04X}", static_cast<unsigned>(point));
      points += U"‹U+" + std::u32string(digits.begin(), digits.end()) + U"›";
    }
    typefaces.resize(points.size(), chosen != nullptr ? chosen : &own(face));
  }
  return known.emplace(text, shape_line(points, typefaces)).first->second;
}

const Typeface* Fonts::find_fallback(char32_t point) {
  if (point > 0xFFFF) return nullptr;  // mostly emoji, of which outline fonts have only a chance few
  const auto [entry, is_new] = fallbacks_.emplace(point, nullptr);
  if (!is_new) return entry->second;
  const auto found = std::find_if(typefaces_.begin() + kFaces.size(), typefaces_.end(),
                                  [&](const Typeface& typeface) { return typeface.has(point); });
  entry->second = found != typefaces_.end() ? &*found : add_system_font(point);
  return entry->second;
}

const Typeface* Fonts::add_system_font(char32_t point) {
  const auto found = system_files_.size() < kMostSystemFonts ? find_system_font(point) : std::nullopt;
  if (!found || !system_paths_.insert(found->first).second) return nullptr;
  try {
    system_files_.push_back(File(found->first, File::Mode::read).read_all(std::size_t{128} << 20U));
  } catch (const Error&) {
    return nullptr;  // the character is shown by its code point
  }
  const Typeface& added = typefaces_.emplace_back(system_files_.back(), found->second);
  return added.has(point) ? &added : nullptr;
}

}  // namespace llmx
