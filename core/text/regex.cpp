#include "core/text/regex.hpp"

#include <oniguruma.h>

#include <array>
#include <mutex>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

const OnigUChar* bytes_of(std::string_view text) { return reinterpret_cast<const OnigUChar*>(text.data()); }

}  // namespace

Regex::Regex(const std::string& pattern) {
  // Oniguruma sets up its own tables on first use, and does not guard that.
  static std::mutex compiling;
  const std::scoped_lock lock(compiling);
  OnigEncoding encoding = ONIG_ENCODING_UTF8;
  onig_initialize(&encoding, 1);

  OnigRegex code = nullptr;
  OnigErrorInfo details{};
  const int problem = onig_new(&code, bytes_of(pattern), bytes_of(pattern) + pattern.size(), ONIG_OPTION_NONE, encoding,
                               ONIG_SYNTAX_DEFAULT, &details);
  if (problem != ONIG_NORMAL) {
    std::array<OnigUChar, ONIG_MAX_ERROR_MESSAGE_LEN> message{};
    onig_error_code_to_str(message.data(), problem, &details);
    throw Error("The tokenizer's pattern {:.80} has a mistake: {}.", pattern,
                utf8::escape_stray_bytes(reinterpret_cast<const char*>(message.data())));
  }
  code_.reset(code, &onig_free);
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
  std::vector<std::string_view> found = find_all_with_empty(text);
  std::erase(found, "");
  return found;
}

std::vector<std::string_view> Regex::find_all_with_empty(std::string_view text) const {
  const auto release = [](OnigRegion* owned) { onig_region_free(owned, 1); };
  const std::unique_ptr<OnigRegion, decltype(release)> match(onig_region_new());
  const OnigUChar* start = bytes_of(text);
  const OnigUChar* end = start + text.size();
  std::vector<std::string_view> found;
  for (std::size_t from = 0; !text.empty();) {
    const int result =
        onig_search(static_cast<OnigRegex>(code_.get()), start, end, start + from, end, match.get(), ONIG_OPTION_NONE);
    if (result == ONIG_MISMATCH) break;
    if (result < 0) throw Error("The tokenizer's pattern gave up on this text. Try a shorter one.");
    const std::string_view next = text.substr(match->beg[0], match->end[0] - match->beg[0]);
    if (found.empty() || next.end() != found.back().end()) {
      found.push_back(next);
      from = match->end[0];
    } else if (from < text.size()) {
      from += utf8::first_character(text.substr(from)).bytes;
    } else {
      break;
    }
  }
  return found;
}

}  // namespace llmx
