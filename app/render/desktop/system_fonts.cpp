#include "app/render/system_fonts.hpp"

#include <deque>
#include <set>

#include "core/base/error.hpp"
#include "core/base/file.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostSystemFonts = 16;

class FontFiles : public SystemFonts {
 public:
  std::optional<Typeface> find(char32_t point) override {
    const auto found = files_.size() < kMostSystemFonts ? find_system_font(point) : std::nullopt;
    const std::set<std::string> readable = {"ttf", "ttc", "otf"};
    if (!found || !readable.contains(extension_of(found->path)) || !paths_.insert(found->path).second)
      return std::nullopt;
    try {
      files_.push_back(File(found->path, File::Mode::read).read_all(std::size_t{128} << 20U));
    } catch (const Error&) {
      return std::nullopt;  // the character is shown by its code point
    }
    const Typeface typeface(files_.back(), found->index);
    return typeface.has(point) ? std::optional(typeface) : std::nullopt;
  }

 private:
  std::deque<std::string> files_;
  std::set<fs::path> paths_;
};

}  // namespace

std::unique_ptr<SystemFonts> open_system_fonts() { return std::make_unique<FontFiles>(); }

}  // namespace llmx
