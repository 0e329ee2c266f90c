#pragma once

#include <map>
#include <string>

#include "app/state/questions.hpp"
#include "core/io/file.hpp"

namespace llmx {

/// The lesson's words, from the plain files in assets/lesson/. docs/lesson-text.md describes them.
class Lesson {
 public:
  Lesson();

  bool has(const std::string& key) const { return entries_.contains(key); }
  /// `key` is "file.entry". Gives markup, with each ${name} replaced by that plain value.
  std::string text(const std::string& key, const Values& values = {}) const;

 private:
  std::map<std::string, std::string> entries_;
};

}  // namespace llmx
