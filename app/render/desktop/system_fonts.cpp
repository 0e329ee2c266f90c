#include "app/render/system_fonts.hpp"

#include <fontconfig/fontconfig.h>

#include <deque>
#include <set>

#include "core/base/error.hpp"
#include "core/base/file.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostSystemFonts = 16;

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

class FontFiles : public SystemFonts {
 public:
  std::optional<Typeface> find(char32_t point) override {
    const auto found = files_.size() < kMostSystemFonts ? find_system_font(point) : std::nullopt;
    if (!found || !paths_.insert(found->first).second) return std::nullopt;
    try {
      files_.push_back(File(found->first, File::Mode::read).read_all(std::size_t{128} << 20U));
    } catch (const Error&) {
      return std::nullopt;  // the character is shown by its code point
    }
    const Typeface typeface(files_.back(), found->second);
    return typeface.has(point) ? std::optional(typeface) : std::nullopt;
  }

 private:
  std::deque<std::string> files_;
  std::set<std::string> paths_;
};

}  // namespace

std::unique_ptr<SystemFonts> open_system_fonts() { return std::make_unique<FontFiles>(); }

}  // namespace llmx
