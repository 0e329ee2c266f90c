#pragma once

#include <map>
#include <string>

#include "app/state/lesson.hpp"
#include "core/base/file.hpp"

namespace llmx {

/// The placeholders that every entry may use.
Values common_values(const Config& config, Index tokens, const HeadId& head, const std::string& token);

/// The lesson's words, from the plain files in assets/lesson/. docs/lesson-text.md describes them.
class LessonText {
 public:
  LessonText();
  /// The built-in words, with those of a teacher's files in their place. Throws an Error that names the file and line
  /// of a mistake.
  explicit LessonText(const fs::path& folder, const std::string& encoding = {});

  bool has(const std::string& key) const { return entries_.contains(key); }
  /// `key` is "file.entry". Gives markup, with each ${name} replaced by that plain value.
  std::string text(const std::string& key, const Values& values = {}) const;
  /// Whether the entry has a placeholder that is not among the values.
  bool needs_more_than(const std::string& key, const Values& values) const;

 private:
  void replace_from(const fs::path& path, const std::string& encoding);

  std::map<std::string, std::string> entries_;
};

}  // namespace llmx
