#include <utf8proc.h>
#include <cstring>
#include "core/base/base64.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/text/regex.hpp"
#include "core/text/text_stages.hpp"

namespace llmx {
namespace {

TextStage rewriting(std::function<std::string(const std::string&)> rewrite) {
  return [rewrite = std::move(rewrite)](const std::string& text, bool /*is_first*/) { return Pieces{rewrite(text)}; };
}

TextStage replacing(const char* pattern, const char* content) {
  return rewriting(
      [regex = Regex(pattern), content](const std::string& text) { return replaced(text, regex, content); });
}

TextStage unicode_form(const std::string& name) {
  const int options = UTF8PROC_STABLE | (name.ends_with('C') ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                      (name.starts_with("NFK") ? UTF8PROC_COMPAT : 0);
  return rewriting([options](const std::string& text) {
    utf8proc_uint8_t* bytes = nullptr;
    const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                                     static_cast<utf8proc_option_t>(options));
    const std::unique_ptr<void, decltype(&std::free)> owner(bytes, &std::free);
    if (length < 0) throw Error("The text cannot be normalised: {}. Try a shorter one.", utf8proc_errmsg(length));
    return std::string(reinterpret_cast<const char*>(bytes), length);
  });
}

std::string spaced_ideographs(const std::string& text) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> kRanges = {{{0x4E00, 0x9FFF},
                                                                     {0x3400, 0x4DBF},
                                                                     {0x20000, 0x2A6DF},
                                                                     {0x2A700, 0x2B81F},
                                                                     {0x2B920, 0x2CEAF},
                                                                     {0xF900, 0xFAFF},
                                                                     {0x2F800, 0x2FA1F}}};
  std::string spaced;
  utf8::Character next;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(next.bytes)) {
    next = utf8::first_character(rest);
    const char* space =
        std::ranges::any_of(kRanges,
                            [&](const auto& range) { return next.point >= range.first && next.point <= range.second; })
            ? " "
            : "";
    spaced.append(space).append(rest.substr(0, next.bytes)).append(space);
  }
  return spaced;
}

std::vector<TextStage> bert_stages(const Fields& normalizer) {
  const bool lowers = normalizer.flag("lowercase", true);
  std::vector<TextStage> stages;
  if (normalizer.flag("clean_text", true))
    stages = {replacing(R"((?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\x{FFFD}])", ""), replacing(R"(\s)", " ")};
  if (normalizer.flag("handle_chinese_chars", true)) stages.push_back(rewriting(spaced_ideographs));
  if (normalizer.flag("strip_accents", lowers))
    stages.insert(stages.end(), {unicode_form("NFD"), replacing(R"(\p{Mn})", "")});
  if (lowers) stages.push_back(rewriting(utf8::to_lower));
  return stages;
}

/// SentencePiece's table of replacements: the size of a double-array trie, the trie, and the texts that its leaves
/// point to.
class CharacterMap {
 public:
  explicit CharacterMap(const Fields& normalizer) {
    const std::string bytes = from_base64(normalizer.text("precompiled_charsmap")).value_or("");
    std::uint32_t size = 0;
    if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
    if (size < 4 || size % 4 != 0 || size > bytes.size() - sizeof size ||
        !utf8::is_valid(std::string_view(bytes).substr(sizeof size + size)))
      normalizer.reject("precompiled_charsmap", "a table as SentencePiece writes it");
    units_.resize(size / 4);
    std::memcpy(units_.data(), bytes.data() + sizeof size, size);
    texts_ = bytes.substr(sizeof size + size);
  }

  /// As Hugging Face does it: a short grapheme is looked up whole, and any other by its characters.
  std::string operator()(const std::string& text) const {
    std::string result;
    for (const std::string_view grapheme : graphemes_of(text)) {
      if (const auto whole = grapheme.size() < 6 ? look_up(grapheme) : std::nullopt) {
        result += *whole;
        continue;
      }
      for (std::string_view rest = grapheme; !rest.empty(); rest.remove_prefix(utf8::first_character(rest).bytes)) {
        const std::string_view character = rest.substr(0, utf8::first_character(rest).bytes);
        result += look_up(character).value_or(character);
      }
    }
    return result;
  }

 private:
  static std::vector<std::string_view> graphemes_of(std::string_view text) {
    std::vector<std::string_view> graphemes;
    utf8proc_int32_t state = 0;
    utf8proc_int32_t previous = -1;
    for (utf8::Character next; !text.empty(); text.remove_prefix(next.bytes)) {
      next = utf8::first_character(text);
      const auto point = static_cast<utf8proc_int32_t>(next.point);
      if (previous < 0 || utf8proc_grapheme_break_stateful(previous, point, &state))
        graphemes.push_back(text.substr(0, 0));
      graphemes.back() = {graphemes.back().data(), graphemes.back().size() + next.bytes};
      previous = point;
    }
    return graphemes;
  }

  /// The replacement for the shortest start of `key` that has one.
  std::optional<std::string_view> look_up(std::string_view key) const {
    const auto unit = [&](std::size_t at) { return at < units_.size() ? units_[at] : 0; };
    const auto offset = [](std::uint32_t value) { return std::size_t{value >> 10U} << ((value & 0x200U) >> 6U); };
    std::size_t at = offset(unit(0));
    for (const unsigned char byte : key) {
      const std::uint32_t node = unit(at ^= byte);
      if (byte == 0 || (node & 0x800000FFU) != byte) break;
      at ^= offset(node);
      if ((node & 0x100U) == 0) continue;
      const std::size_t start = unit(at) & 0x7FFFFFFFU;
      if (start >= texts_.size() || (texts_[start] & 0xC0) == 0x80) break;
      return texts_.c_str() + start;
    }
    return std::nullopt;
  }

  std::vector<std::uint32_t> units_;
  std::string texts_;
};

}  // namespace

std::vector<TextStage> read_normalizers(const Fields& normalizer) {
  const std::string type = normalizer.text("type");
  if (type == "Sequence") return read_sequence(normalizer, "normalizers", read_normalizers);
  if (type == "Lowercase") return {rewriting(utf8::to_lower)};
  if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") return {unicode_form(type)};
  if (type == "BertNormalizer") return bert_stages(normalizer);
  if (type == "Precompiled") return {rewriting(CharacterMap(normalizer))};
  if (type == "Prepend")
    return {rewriting([first = normalizer.text("prepend")](const std::string& text) { return first + text; })};
  if (type == "Replace") {
    return {rewriting([regex = read_pattern(normalizer), content = normalizer.text("content")](
                          const std::string& text) { return replaced(text, regex, content); })};
  }
  if (type != "Strip") refuse_component(normalizer, type);
  return {
      rewriting([left = normalizer.flag("strip_left"), right = normalizer.flag("strip_right")](std::string_view text) {
        if (left) text = utf8::without_leading_space(text);
        return std::string(right ? utf8::without_trailing_space(text) : text);
      })};
}

}  // namespace llmx
