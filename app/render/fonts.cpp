#include "app/render/fonts.hpp"

#include <fontconfig/fontconfig.h>

#include "core/error.hpp"
#include "core/io/file.hpp"
#include "core/text/utf8.hpp"

namespace llmx {

std::string_view font_file(std::string_view name);  // made by the build

namespace {

/// In the order of Face. The second number is the font's line height, in ems.
constexpr std::array<std::pair<const char*, float>, 4> kFaces = {{{"Roboto-Regular.ttf", 1.172F},
                                                                  {"Roboto-Medium.ttf", 1.172F},
                                                                  {"Roboto-Italic.ttf", 1.172F},
                                                                  {"Inconsolata-Regular.ttf", 1.13F}}};
constexpr std::size_t kMostSystemFonts = 10;  // ImGui merges at most 16 into one

ImFont* add_font(std::string_view data, ImFontConfig config, float size) {
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 2;
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(data.data()), static_cast<int>(data.size()), size,
                                                    &config);
}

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
  for (std::size_t face = 0; face < kFaces.size(); ++face)
    faces_.at(face) = add_font(font_file(kFaces.at(face).first), {}, 16);
  merge({font_file("DejaVuSans.ttf")});
}

std::vector<FontFile> Fonts::files(Face face) const {
  std::vector<FontFile> all = {{font_file(kFaces.at(static_cast<std::size_t>(face)).first)}};
  all.insert(all.end(), merged_.begin(), merged_.end());
  return all;
}

void Fonts::merge(const FontFile& file) {
  merged_.push_back(file);
  for (ImFont* face : faces_) {
    ImFontConfig config;
    config.MergeMode = true;
    config.DstFont = face;
    config.FontNo = file.index;
    add_font(file.bytes, config, 16 * file.enlargement);
  }
}

void Fonts::set_scale(float scale) { scale_ = scale; }

float Fonts::line_pixels(float size, Face face) const {
  return std::max(1.0F, std::round(size * scale_ * kFaces.at(static_cast<std::size_t>(face)).second));
}

float Fonts::width(std::string_view text, float size, Face face) {
  const std::string shown = drawable(text);
  return font(face)->CalcTextSizeA(line_pixels(size, face), FLT_MAX, 0, shown.data(), shown.data() + shown.size()).x /
         scale_;
}

std::string Fonts::drawable(std::string_view text) {
  std::string shown;
  for (utf8::Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = utf8::first_character(text);
    if (next.stray) {
      shown += utf8::escape_stray_bytes(text.substr(0, 1));
    } else if (next.point < ' ') {
      shown += ' ';
    } else if (next.point < 0x7F || can_draw(next.point)) {
      shown += text.substr(0, next.bytes);
    } else {
      shown += fmt::format("‹U+{:04X}›", static_cast<unsigned>(next.point));
    }
  }
  return shown;
}

bool Fonts::can_draw(char32_t point) {
  if (point > IM_UNICODE_CODEPOINT_MAX) return false;
  const auto [entry, is_new] = known_.emplace(point, true);
  const auto in_font = [&] { return font(Face::regular)->IsGlyphInFont(static_cast<ImWchar>(point)); };
  if (is_new && !in_font()) {
    add_system_font(point);
    entry->second = in_font();
  }
  return entry->second;
}

void Fonts::add_system_font(char32_t point) {
  const auto found = system_fonts_.size() < kMostSystemFonts ? find_system_font(point) : std::nullopt;
  if (!found || !system_paths_.insert(found->first).second) return;
  try {
    system_fonts_.push_back(File(found->first, File::Mode::read).read_all(std::size_t{128} << 20U));
  } catch (const Error&) {
    return;  // the character is shown by its code point
  }
  merge({system_fonts_.back(), found->second, 1.2F});  // such fonts have tall lines, and so small letters
}

}  // namespace llmx
