#include "app/formats/lesson_folder.hpp"

#include <set>
#include "app/formats/scene_json.hpp"
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"

namespace llmx {
namespace {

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

/// Of version 0.2, for what is no longer on screen.
constexpr std::array kFormerEntries = {"common.invitation",
                                       "common.invitation.next",
                                       "common.invitation.begin",
                                       "lab.heads.empty",
                                       "lab.weights",
                                       "lab.weights.title",
                                       "map.invitation",
                                       "map.ways",
                                       "map.ways.lesson",
                                       "map.ways.lesson.resume",
                                       "map.ways.lesson.about",
                                       "map.ways.mixing",
                                       "map.ways.mixing.about",
                                       "map.ways.lab",
                                       "map.ways.lab.about",
                                       "path.map.caption",
                                       "path.plane.title",
                                       "path.plane.text",
                                       "path.lead.title",
                                       "path.lead.text",
                                       "step5.why-heads.single",
                                       "step5.why-heads.several",
                                       "step5.why-heads.sizes",
                                       "step5.why-heads.looks",
                                       "step5.why-heads.scores",
                                       "step5.why-heads.training",
                                       "step5.why-heads.caption",
                                       "worked.head0.reports",
                                       "worked.head1.reports",
                                       "worked.embedding.table",
                                       "worked.embedding.rows",
                                       "worked.position.words",
                                       "worked.position.places",
                                       "worked.position.sum",

                                       "worked.roles.keys",
                                       "worked.roles.values",
                                       "worked.projections.weights",
                                       "worked.projections.rows",
                                       "worked.projections.how",
                                       "worked.dots.pairs",
                                       "worked.dots.pairs.how",
                                       "worked.dots.sum.how",
                                       "worked.report.share",
                                       "worked.report.share.how",
                                       "worked.report.pieces",
                                       "worked.report.sum",
                                       "worked.two-heads.q",
                                       "worked.two-heads.k",
                                       "worked.concat.report",
                                       "worked.mixing.from",
                                       "worked.mixing.row",
                                       "worked.mixing.output",
                                       "worked.fill.title",
                                       "worked.logits.last",
                                       "worked.logits.logits",
                                       "worked.logits.chances"};

void replace_from(Words& words, const fs::path& path, const std::string& encoding) {
  constexpr std::size_t kLongestEntry = 4000;
  const std::string name = path.stem().string();
  const bool is_of_lesson = contains(Words::kLessonFiles, name);
  const bool holds_glosses = name == "glosses";
  if (!is_of_lesson && !holds_glosses && !contains(Words::kWindowFiles, name))
    throw Error("{} is not a lesson file. Their names are: {}, {}, glosses.", path.string(),
                fmt::join(Words::kLessonFiles, ", "), fmt::join(Words::kWindowFiles, ", "));
  std::set<std::string> seen;
  const std::string text = read_text(path, {std::size_t{1} << 20U, encoding});
  for (const Entry& entry : parse_entries(text, path.string())) {
    const auto mistake = [&](const std::string& what, const std::string& near = "") {
      return Error("{}, line {}: {}.", path.string(), entry.line_of(near), what);
    };
    if (contains(kFormerEntries, fmt::format("{}.{}", name, entry.key))) continue;
    const std::string key = current_key(name, entry.key);
    if (holds_glosses) words.entries.emplace("glosses." + key, "");
    const auto built_in = words.entries.find(fmt::format("{}.{}", name, key));
    if (built_in == words.entries.end())
      throw mistake(fmt::format("there is no entry called \"{}\"; see assets/lesson/{}.txt", entry.key, name));
    if (!seen.insert(key).second) throw mistake(fmt::format("\"{}\" is given twice", entry.key));
    if (entry.text.empty() || entry.text.size() > kLongestEntry)
      throw mistake(fmt::format("an entry needs from 1 to {} bytes of text", kLongestEntry));

    const Values common = is_of_lesson ? common_values({}, 0, {}, "") : Values();
    const ParsedMarkup parsed = parse_markup(substitute(entry.text, [&](const std::string& value) {
      if (common.contains(value) || built_in->second.find("${" + value + "}") != std::string::npos) return "0";
      throw mistake(fmt::format("${{{:.40}}} is not a value that this entry can use", value),
                    "${" + value.substr(0, value.find(' ')));
    }));
    if (!parsed.mistake.empty())
      throw mistake(fmt::format("this entry has {}; write \\ before a character to keep it plain", parsed.mistake));
    for (const Span& span : parsed.spans) {
      if (!span.term.empty() && !words.has("terms." + span.term))
        throw mistake(fmt::format("terms.txt has no term \"{}\"", span.term), "](" + span.term + ")");
    }
    built_in->second = words.reworded[built_in->first] = entry.text;
  }
}

}  // namespace

Words read_lesson_folder(const fs::path& folder, const std::string& encoding) {
  if (!is_folder(folder))
    throw Error("The lesson folder {} does not exist. Start from a copy of assets/lesson.", folder.string());
  std::set<fs::path> files;
  for (const auto& item : fs::directory_iterator(folder)) {
    if (item.path().extension() == ".txt" && !item.path().filename().string().starts_with('.'))
      files.insert(item.path());
  }
  if (files.empty()) throw Error("{} holds no .txt files. Start from a copy of assets/lesson.", folder.string());
  Words words;
  for (const fs::path& path : files) replace_from(words, path, encoding);
  return words;
}

}  // namespace llmx
