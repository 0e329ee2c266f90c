#include "app/story/lesson.hpp"

#include <sstream>

#include "app/story/drawing/markup.hpp"
#include "core/error.hpp"

namespace llmx {

std::string_view lesson_file(std::string_view name);  // made by the build

namespace {

struct Entry {
  std::string key, text;
  int line;
};

std::string trim(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

/// "key: text" starts an entry, and indented lines go on with it. An empty line or a "- " starts a new paragraph.
std::vector<Entry> parse_entries(std::string_view contents, const std::string& source) {
  std::vector<Entry> entries;
  std::istringstream lines{std::string(contents)};
  bool after_gap = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string words = trim(line);
    const bool new_paragraph = std::exchange(after_gap, words.empty()) || words.starts_with("- ");
    if (words.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    if (line[0] != ' ' && line[0] != '\t' && colon != std::string::npos) {
      entries.push_back({trim(line.substr(0, colon)), trim(line.substr(colon + 1)), number});
    } else if ((line[0] == ' ' || line[0] == '\t') && !entries.empty()) {
      std::string& text = entries.back().text;
      text += text.empty() ? words : (new_paragraph ? '\n' : ' ') + words;
    } else {
      throw Error("{}, line {}: expected \"key: text\", or an indented line that goes on with the one above.", source,
                  number);
    }
  }
  return entries;
}

/// Replaces each ${name} by what `value_of` gives for it.
std::string substitute(const std::string& text, const std::function<std::string(const std::string&)>& value_of) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      result.append(text, at++, 2);
    } else if (text.compare(at, 2, "${") == 0) {
      const std::size_t end = std::min(text.size(), text.find('}', at));
      result += value_of(text.substr(at + 2, end - at - 2));
      at = end;
    } else {
      result += text[at];
    }
  }
  return result;
}

}  // namespace

Lesson::Lesson() {
  for (const std::string name : {"common", "terms", "step5"}) {
    for (Entry& entry : parse_entries(lesson_file(name + ".txt"), name))
      entries_[name + "." + entry.key] = std::move(entry.text);
  }
}

std::string Lesson::text(const std::string& key, const Values& values) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) throw std::logic_error("The lesson has no entry " + key);
  return substitute(found->second, [&](const std::string& name) {
    const auto value = values.find(name);
    if (value == values.end()) throw std::logic_error(fmt::format("The lesson entry {} gets no value {}", key, name));
    return literal(value->second);
  });
}

}  // namespace llmx
