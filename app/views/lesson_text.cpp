#include "app/views/lesson_text.hpp"

#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "app/drawing/markup.hpp"
#include "app/formats/beat_numbers.hpp"
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"

namespace llmx {

std::string_view lesson_file(std::string_view name);  // made by the build

namespace {

constexpr std::array kFiles = {"common", "terms", "inspector", "compare", "lab",   "map",   "path",  "worked", "step0",
                               "step1",  "step2", "step3",     "step4",   "step5", "step6", "step7", "step8"};

struct Entry {
  std::string key, text;
  std::vector<std::pair<int, std::string>> lines;

  /// The first line that holds `part`, or else the entry's first.
  int line_of(const std::string& part) const {
    const auto found =
        std::ranges::find_if(lines, [&](const auto& line) { return line.second.find(part) != std::string::npos; });
    return (found == lines.end() ? lines.front() : *found).first;
  }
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
      entries.push_back({trim(line.substr(0, colon)), trim(line.substr(colon + 1)), {{number, line}}});
    } else if ((line[0] == ' ' || line[0] == '\t') && !entries.empty()) {
      entries.back().lines.emplace_back(number, line);
      std::string& text = entries.back().text;
      text += text.empty() ? words : (new_paragraph ? '\n' : ' ') + words;
    } else {
      throw Error("{}, line {}: expected \"key: text\", or an indented line that goes on with the one above.", source,
                  number);
    }
  }
  return entries;
}

/// Files from version 0.1 say "beat3.title" for "project.title", and from 0.2 "share.hint" for "share.question.hint".
std::string current_key(const std::string& file, const std::string& key) {
  const std::size_t dot = key.find('.');
  const std::string rest = key.substr(dot + 1);
  if (file == "path" && (rest.starts_with("choice") || rest == "result" || rest == "hint"))
    return key.substr(0, dot) + ".question." + rest;
  const std::vector<std::string_view> ids = numbered_beats(file.starts_with("step") ? file.back() - '0' : -1);
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const std::string numbered = fmt::format("beat{}.", at + 1);
    if (key.starts_with(numbered)) return fmt::format("{}.{}", ids[at], key.substr(numbered.size()));
  }
  return key;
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

Values common_values(const Config& config, Index tokens, const HeadId& head, const std::string& token) {
  using std::to_string;
  return {{"h", to_string(config.heads)},
          {"h_heads", counted(config.heads, "head")},
          {"h_reports", counted(config.heads, "report")},
          {"last_head", to_string(config.heads - 1)},
          {"d_model", to_string(config.d_model)},
          {"d_k", to_string(config.d_k)},
          {"d_ff", to_string(config.d_ff)},
          {"concat", to_string(config.concat_width())},
          {"layers", to_string(config.grid().blocks_in(head.stack))},
          {"key_heads", to_string(config.key_heads())},
          {"sharing", to_string(config.heads_per_key)},
          {"pairs", to_string(config.turned_pairs(config.layer_of(head)))},
          {"turned", to_string(2 * config.turned_pairs(config.layer_of(head)))},
          {"buckets", to_string(config.distance_buckets)},
          {"logits", grouped(config.logits())},
          {"keys", to_string(tokens)},
          {"vocabulary", grouped(config.vocabulary)},
          {"context", grouped(config.context)},
          {"seq", to_string(tokens)},
          {"layer", head.layer_name()},
          {"head", to_string(head.index)},
          {"token", token}};
}

LessonText::LessonText() {
  for (const std::string name : kFiles) {
    for (Entry& entry : parse_entries(lesson_file(name + ".txt"), name))
      entries_[name + "." + entry.key] = std::move(entry.text);
  }
}

LessonText::LessonText(const fs::path& folder, const std::string& encoding) : LessonText() {
  if (!is_folder(folder))
    throw Error("The lesson folder {} does not exist. Start from a copy of assets/lesson.", folder.string());
  std::set<fs::path> files;
  for (const auto& item : fs::directory_iterator(folder)) {
    if (item.path().extension() == ".txt" && !item.path().filename().string().starts_with('.'))
      files.insert(item.path());
  }
  if (files.empty()) throw Error("{} holds no .txt files. Start from a copy of assets/lesson.", folder.string());
  for (const fs::path& path : files) replace_from(path, encoding);
}

void LessonText::replace_from(const fs::path& path, const std::string& encoding) {
  constexpr std::size_t kLongestEntry = 4000;
  const std::string name = path.stem().string();
  if (std::ranges::count(kFiles, name) == 0)
    throw Error("{} is not a lesson file. Their names are: {}.", path.string(), fmt::join(kFiles, ", "));
  std::set<std::string> seen;
  const std::string text = read_text(path, {std::size_t{1} << 20U, encoding});
  for (const Entry& entry : parse_entries(text, path.string())) {
    const auto mistake = [&](const std::string& what, const std::string& near = "") {
      return Error("{}, line {}: {}.", path.string(), entry.line_of(near), what);
    };
    const std::string key = current_key(name, entry.key);
    const auto built_in = entries_.find(fmt::format("{}.{}", name, key));
    if (built_in == entries_.end())
      throw mistake(fmt::format("there is no entry called \"{}\"; see assets/lesson/{}.txt", entry.key, name));
    if (!seen.insert(key).second) throw mistake(fmt::format("\"{}\" is given twice", entry.key));
    if (entry.text.empty() || entry.text.size() > kLongestEntry)
      throw mistake(fmt::format("an entry needs from 1 to {} bytes of text", kLongestEntry));

    const Values common = common_values({}, 0, {}, "");
    const ParsedMarkup parsed = parse_markup(substitute(entry.text, [&](const std::string& value) {
      if (common.contains(value) || built_in->second.find("${" + value + "}") != std::string::npos) return "0";
      throw mistake(fmt::format("${{{:.40}}} is not a value that this entry can use", value),
                    "${" + value.substr(0, value.find(' ')));
    }));
    if (!parsed.mistake.empty())
      throw mistake(fmt::format("this entry has {}; write \\ before a character to keep it plain", parsed.mistake));
    for (const Span& span : parsed.spans) {
      if (!span.term.empty() && !has("terms." + span.term))
        throw mistake(fmt::format("terms.txt has no term \"{}\"", span.term), "](" + span.term + ")");
    }
    built_in->second = entry.text;
  }
}

bool LessonText::needs_more_than(const std::string& key, const Values& values) const {
  bool lacks_one = false;
  if (const auto found = entries_.find(key); found != entries_.end()) {
    substitute(found->second, [&](const std::string& name) {
      lacks_one = lacks_one || !values.contains(name);
      return "";
    });
  }
  return lacks_one;
}

std::string LessonText::text(const std::string& key, const Values& values) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) throw std::logic_error("The lesson has no entry " + key);
  return substitute(found->second, [&](const std::string& name) {
    const auto value = values.find(name);
    if (value == values.end()) throw std::logic_error(fmt::format("The lesson entry {} gets no value {}", key, name));
    return literal(value->second);
  });
}

}  // namespace llmx
