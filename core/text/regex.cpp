#include "core/text/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "core/error.hpp"

namespace llmx {

Regex::Regex(const std::string& pattern) {
  int problem = 0;
  PCRE2_SIZE position = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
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
