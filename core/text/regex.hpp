#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace llmx {

/// A Unicode-aware regular expression, on Oniguruma, as in Hugging Face's tokenizers. Threads may share one.
class Regex {
 public:
  explicit Regex(const std::string& pattern);
  /// Matches exactly this text.
  static Regex literal(std::string_view text);

  /// Every non-empty match, left to right, as views into `text`, which must be valid UTF-8.
  std::vector<std::string_view> find_all(std::string_view text) const;
  /// Also the empty ones, except where the match before has just ended.
  std::vector<std::string_view> find_all_with_empty(std::string_view text) const;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace llmx
