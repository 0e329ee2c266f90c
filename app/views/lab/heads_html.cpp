// The table of all heads and each one's page, as one file. assets/heads.html has its frame, its looks and its script.
#include "app/drawing/html.hpp"
#include "app/views/lab/heads_pages.hpp"

namespace llmx {

std::string_view page_file(std::string_view name);

namespace {

std::string table_html(const Words& say, const HeadScores& scores) {
  const std::vector<HeadMeasure> measures = table_columns(scores);
  std::string names = fmt::format("<th><button>{}</button></th>", inline_html(say("experiments.head")));
  std::string filters = "<td></td>";
  for (const HeadMeasure measure : measures) {
    names += fmt::format("<th><button>{}</button></th>", inline_html(measure_title(say, measure)));
    filters += fmt::format(R"(<td><label><i>{}</i><input placeholder="&gt; 0.3"></label></td>)",
                           inline_html(say("lab.html.filter", {{"score", Markup(measure_title(say, measure))}})));
  }
  const std::vector<float> largest = full_tints(scores, measures);
  std::string html = fmt::format("<thead><tr>{}</tr><tr>{}</tr></thead>\n<tbody>\n", names, filters);
  for (const HeadId& head : scores.grid.all()) {
    html += fmt::format(R"(<tr><th data-value="{1}"><a href="#head-{0}">{0}</a></th>)", head.name(),
                        -scores.grid.place_of(head));
    for (std::size_t at = 0; at < measures.size(); ++at) {
      const float value = scores.at(head, measures[at]);
      html += std::isnan(value) ? "<td></td>"
                                : fmt::format(R"(<td data-value="{}" style="--v:{:.2f}">{}</td>)", value,
                                              std::abs(value) / largest[at], score_text(value));
    }
    html += "</tr>\n";
  }
  return html + "</tbody>";
}

std::string example_html(const Words& say, const lab::Example& example) {
  std::string html = "<blockquote>";
  for (const auto& [text, share, is_query] : pieces_of_passage(example, example.query)) {
    html += share < 0.01F && !is_query ? xml_text(text)
                                       : fmt::format(R"(<span{0} style="--v:{1:.2f}" title="{1:.2f}">{2}</span>)",
                                                     is_query ? R"( class="query")" : "", share, xml_text(text));
  }
  return html + "<br><small>" + inline_html(describe_write(say, example)) + "</small></blockquote>\n";
}

std::string head_html(const Words& say, const HeadFindings& findings, const HeadId& head,
                      const std::vector<HeadSection>& sections) {
  std::string html =
      fmt::format(R"(<article id="head-{}"><p><a href="#">{}</a></p><h2>{}</h2><section>)", head.name(),
                  inline_html(say("lab.html.back")), inline_html(say("labels.head_named", {{"name", head.name()}})));
  if (findings.scan) {
    const std::vector<lab::Example>& examples = findings.scan->heads.at(findings.grid.place_of(head)).examples;
    html += fmt::format("<h3>{}</h3><p><small>{}</small></p>\n", inline_html(say("lab.head.passages")),
                        inline_html(say(examples.empty() ? "lab.head.no_passages" : "lab.head.passages.about")));
    for (const lab::Example& example : examples) html += example_html(say, example);
  }
  html += "</section><section>";
  for (const HeadSection& section : sections) {
    html += "<h3>" + inline_html(section.title) + "</h3>";
    for (const std::string& line : section.lines) html += "<p>" + inline_html(line) + "</p>\n";
  }
  return html + "</section></article>\n";
}

}  // namespace

std::string heads_html(const Words& say, const Model& model, HeadFindings findings, const Compute& compute) {
  if (!findings.weights) findings.weights = share(lab::analyse_weights(model, {}, compute));
  if (!findings.behaviours) findings.behaviours = share(lab::measure_behaviours(model, compute));
  const HeadScores scores = HeadScores::of(findings);
  std::vector<DirectionWords> directions;
  error_of(
      [&] { directions = read_directions(*model.transformer, findings.grid.all(), kDirectionsSearched, compute); });
  std::map<std::string, std::string> parts = {
      {"title", inline_html(say("lab.html.title", {{"model", findings.model}}))},
      {"method",
       findings.scan ? inline_html(scan_title(say, *findings.scan)) + ". " + xml_text(findings.scan->method()) : ""},
      {"advice", inline_html(say("lab.html.advice"))},
      {"table", table_html(say, scores)},
      {"pages", ""}};
  const std::size_t each = directions.size() / findings.grid.all().size();
  for (const HeadId& head : findings.grid.all()) {
    const std::span own = std::span(directions).subspan(each * findings.grid.place_of(head), each);
    parts["pages"] += head_html(say, findings, head, describe_head(say, model, findings, scores, head, own));
  }
  return substitute(std::string(page_file("heads.html")), [&](const std::string& name) { return parts.at(name); });
}

}  // namespace llmx
