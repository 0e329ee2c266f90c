#include "app/state/words.hpp"

#include <sstream>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"

namespace llmx {

std::string_view lesson_file(std::string_view name);  // made by the build

namespace {

std::string trim(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

}  // namespace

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
      const std::size_t mark = std::min(colon, line.find(" #"));
      entries.push_back({trim(line.substr(0, mark)),
                         trim(line.substr(colon + 1)),
                         {{number, line}},
                         trim(line.substr(mark, colon - mark))});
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

Values common_values(const Config& config, Index tokens, const HeadId& head, const std::string& token) {
  const int layer = config.layer_of(head);
  const LayerConfig& own = config.layers[layer];
  const auto brief = [](float value) { return fmt::format("{:.4g}", value); };
  return {{"h", config.heads},
          {"h_heads", counted(config.heads, "head")},
          {"h_reports", counted(config.heads, "report")},
          {"last_head", config.heads - 1},
          {"d_model", config.d_model},
          {"d_k", config.d_k},
          {"d_ff", config.d_ff},
          {"concat", config.concat_width()},
          {"layers", config.grid().blocks_in(head.stack)},
          {"key_heads", config.key_heads()},
          {"sharing", config.heads_per_key},
          {"pairs", config.turned_pairs(layer)},
          {"turned", 2 * config.turned_pairs(layer)},
          {"reach", grouped(own.window - 1)},
          {"scale_width", brief(config.scale_width(layer))},
          {"cap", brief(own.score_cap)},
          {"logit_cap", brief(config.logit_cap)},
          {"stretch", brief(own.rotation ? own.rotation->stretch : 1)},
          {"embedding_scale", brief(config.embedding_scale)},
          {"experts", own.routing.experts},
          {"chosen", own.routing.chosen},
          {"expert_width", config.expert_width()},
          {"buckets", config.distance_buckets},
          {"logits", grouped(config.logits())},
          {"keys", tokens},
          {"vocabulary", grouped(config.vocabulary)},
          {"context", grouped(config.context)},
          {"seq", tokens},
          {"layer", head.layer_name()},
          {"head", head.index},
          {"token", token}};
}

std::string_view choose_language(const std::vector<std::string>& locales) {
  for (const std::string& locale : locales) {
    const auto has = [&](const char* part) { return locale.find(part) != std::string::npos; };
    const bool is_traditional =
        locale.starts_with("zh") && !has("Hans") && (has("Hant") || has("TW") || has("HK") || has("MO"));
    for (const std::string_view language : kLanguages) {
      if (language == locale.substr(0, locale.find_first_of("-_.@")) && !is_traditional) return language;
    }
  }
  return kLanguages.front();
}

std::string mark_of(const std::string& english) { return "#" + quick_hash(english).substr(0, 4); }

Words::Words() {
  const auto add = [this](const std::string& name) {
    for (Entry& entry : parse_entries(lesson_file(name + ".txt"), name))
      entries[name + "." + entry.key] = std::move(entry.text);
  };
  std::ranges::for_each(kLessonFiles, add);
  std::ranges::for_each(kWindowFiles, add);
}

Words Words::translated(std::string_view to, const std::map<std::string, std::string>& files) const {
  Words words;
  words.language = to;
  const auto read = [&](const std::string& name) {
    const auto given = files.find(name + ".txt");
    return parse_entries(given != files.end() ? given->second : lesson_file(fmt::format("{}/{}.txt", to, name)), name);
  };
  const auto translate = [&](const std::string& name) {
    for (Entry& entry : read(name)) {
      const auto english = words.entries.find(name + "." + entry.key);
      if (english != words.entries.end() && entry.mark == mark_of(english->second))
        english->second = std::move(entry.text);
    }
  };
  std::ranges::for_each(kLessonFiles, translate);
  std::ranges::for_each(kWindowFiles, translate);
  for (Entry& entry : read("glosses")) words.entries["glosses." + entry.key] = std::move(entry.text);
  words.reworded = reworded;
  for (const auto& [key, text] : reworded) words.entries[key] = text;
  return words;
}

bool Words::needs_more_than(const std::string& key, const Values& values) const {
  bool lacks_one = false;
  if (const auto found = entries.find(key); found != entries.end()) {
    substitute(found->second, [&](const std::string& name) {
      lacks_one = lacks_one || !values.contains(name);
      return "";
    });
  }
  return lacks_one;
}

std::string Words::operator()(const std::string& key, const Values& values) const {
  const auto found = entries.find(key);
  if (found == entries.end()) throw std::logic_error("The lesson has no entry " + key);
  return substitute(found->second, [&](const std::string& name) {
    const auto value = values.find(name);
    if (value == values.end()) throw std::logic_error(fmt::format("The lesson entry {} gets no value {}", key, name));
    return value->second.markup;
  });
}

}  // namespace llmx
