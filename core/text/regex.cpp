#include "core/text/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <map>
#include "core/error.hpp"

namespace llmx {

namespace {

/// Hugging Face matches with Oniguruma, whose \s lacks U+180E, and whose words hold other characters.
std::string in_pcre2_terms(const std::string& pattern) {
  const std::string word = R"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\xB2\xB3\xB9\xBC-\xBE])";
  const std::string boundary = fmt::format("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word);
  const std::map<std::string, std::string> in_a_class = {
      {"\\s", "\\p{White_Space}"}, {"\\S", "\\P{White_Space}"}, {"\\w", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc})"}};
  std::map<std::string, std::string> outside = {
      {"\\w", word}, {"\\W", "[^" + word.substr(1)}, {"\\b", boundary}, {"\\B", "(?!" + boundary + ")"}};
  outside.insert(in_a_class.begin(), in_a_class.end());
  std::string result;
  bool in_class = false;
  for (std::size_t at = 0; at < pattern.size();) {
    const std::string unit = pattern.substr(at, pattern[at] == '\\' ? 2 : 1);
    at += unit.size();
    if (unit == "[" || unit == "]") in_class = unit == "[";
    const auto& terms = in_class ? in_a_class : outside;
    result += terms.contains(unit) ? terms.at(unit) : unit;
  }
  return result;
}

}  // namespace

Regex::Regex(const std::string& pattern) {
  const std::string translated = in_pcre2_terms(pattern);
  int problem = 0;
  PCRE2_SIZE position = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated.data()), translated.size(),
                                   PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C, &problem, &position, nullptr);
  if (code == nullptr) throw Error("The tokenizer's pattern {:.80} has a mistake at character {}.", pattern, position);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  code_.reset(code, [](pcre2_code* owned) { pcre2_code_free(owned); });
}

Regex Regex::literal(std::string_view text) {
  std::string pattern;
  for (const unsigned char c : text) {
    if (c < 128 && std::ispunct(c) != 0) pattern += '\\';
    pattern += static_cast<char>(c);
  }
  return Regex(pattern);
}

std::vector<std::string_view> Regex::find_all(std::string_view text) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                  &pcre2_match_data_free);
  std::vector<std::string_view> found;
  for (std::size_t from = 0; from < text.size();) {
    const int result = pcre2_match(static_cast<pcre2_code*>(code_.get()), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                   text.size(), from, PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), nullptr);
    if (result == PCRE2_ERROR_NOMATCH) break;
    if (result < 0) throw Error("The tokenizer's pattern gave up on this text. Try a shorter one.");
    const PCRE2_SIZE* range = pcre2_get_ovector_pointer(match.get());
    found.push_back(text.substr(range[0], range[1] - range[0]));
    from = range[1];
  }
  return found;
}

}  // namespace llmx
