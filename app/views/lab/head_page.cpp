// All that is known of one head.
#include "app/views/lab/heads_pages.hpp"
#include "core/lab/results/summary.hpp"

namespace llmx {
namespace {

constexpr std::size_t kWordsNamed = 4;

std::string word_list(std::span<const std::string> words) {
  return joined(
      mapped(first_few(words, kWordsNamed),
             [](const std::string& word) {
               const std::string bare = trimmed(word);
               return "*" +
                      literal(excerpt(bare.empty() ? (word.find('\n') == std::string::npos ? "␣" : "↵") : bare, 20)) +
                      "*";
             }),
      ", ");
}

HeadSection describe_scores(const Words& say, const HeadScores& scores, const HeadId& head) {
  constexpr Index kNotable = 10;
  HeadSection section{"scores", say("lab.head.scores")};
  std::vector<std::string> others;
  for (const HeadMeasure measure : all_head_measures()) {
    const float value = scores.at(head, measure);
    if (std::isnan(value)) continue;
    const auto column = scores.values.col(static_cast<Index>(measure)).array();
    const Index rank = 1 + (has_sign(measure) ? (column.abs() > std::abs(value)).count() : (column > value).count());
    const std::string text = fmt::format("{}\u00A0*{}*", measure_title(say, measure), score_text(value));
    if (value != 0 && rank <= std::min(kNotable, column.size() / 4)) {
      section.lines.push_back(
          say("lab.head.rank", {{"score", Markup(text)}, {"rank", rank}, {"heads", column.size()}}));
    } else {
      others.push_back(text);
    }
  }
  if (!others.empty()) section.lines.push_back(joined(others, "  ·  "));
  return section;
}

HeadSection describe_directions(const Words& say, const Model& model, std::span<const DirectionWords> directions) {
  HeadSection section{"directions", say("lab.head.directions")};
  const auto end_of = [&](const DirectionWords::End& end) {
    if (!end.is_clear) return say("lab.head.unclear_end");
    return word_list(mapped(end.tokens, [&](TokenId id) { return model.vocabulary.output_text(id); }));
  };
  for (const DirectionWords& direction : first_few(directions, kDirectionsSearched)) {
    if (direction.is_clear() && section.lines.size() < 4)
      section.lines.push_back(
          fmt::format("d{}: {} ↔ {}", direction.site.direction, end_of(direction.words), end_of(direction.opposite)));
  }
  if (section.lines.empty() && !directions.empty()) section.lines = {say("lab.head.no_directions")};
  return section;
}

HeadSection describe_feeding(const Words& say, const HeadFindings& findings, const HeadId& head) {
  HeadSection section{"feeds", say("lab.head.feeds")};
  for (std::size_t input = 0; findings.weights && input < 3; ++input) {
    if (const auto& strongest = findings.weights->heads.at(findings.grid.place_of(head)).composition.at(input))
      section.lines.push_back(fmt::format("{}: *{}* ({})",
                                          say(fmt::format("lab.weights.reads.{}", std::string_view("qkv").at(input))),
                                          strongest->head.name(), number(strongest->score)));
  }
  for (const lab::ResultPtr& run : findings.runs) {
    const auto* sweep = run->spec.as<lab::Sweep>();
    if (sweep == nullptr || !contains(sweep->receivers, std::optional(head), &Site::head)) continue;
    const auto senders = mapped(lab::largest_rows(*run, 3), [&](const lab::ResultRow* row) {
      return fmt::format("*{}* ({})", row_title(say, *run, *row), score_text(row->effect.mean));
    });
    section.lines.push_back(run_title(say, *run) + ": " + joined(senders, ", "));
  }
  return section;
}

/// Empty if the run says nothing of the head.
std::string finding_in(const Words& say, const lab::ExperimentResult& run, const HeadId& head) {
  if (run.spec.as<lab::HeadProfiles>() != nullptr || run.rows.empty()) return "";  // its numbers are among the scores
  if (run.spec.as<lab::Circuit>() != nullptr) {
    const auto edges = std::ranges::count_if(run.own.as<lab::CircuitFindings>().edges, [&](const auto& edge) {
      return edge.from.head() == head || edge.to.head() == head;
    });
    return edges == 0 ? "" : say.count(edges, "edge");
  }
  if (const auto* score = run.spec.as<lab::GroupScore>()) {
    const bool is_member = contains(score->heads, head) || contains(score->group, std::optional(head), &Site::head);
    return is_member && run.finished() ? interval_text(say, run.rows[0].effect) : "";
  }
  const lab::ResultRow* found = nullptr;
  for (const lab::ResultRow& row : run.rows) {
    if (row.control != 0 || std::isnan(row.effect.mean) || !contains(row.sites, std::optional(head), &Site::head))
      continue;
    if (run.spec.as<lab::Pruning>() != nullptr)
      return say("lab.head.pruned", {{"heads", say.count(std::ssize(row.sites), "head")}});
    if (found == nullptr || std::abs(row.effect.mean) > std::abs(found->effect.mean)) found = &row;
  }
  if (found == nullptr) return "";
  return interval_text(say, found->effect) +
         (found->position ? ", " + literal(column_title(say, run, *found->position)) : "");
}

float draw_examples(Canvas& canvas, const Stage& stage, const HeadFindings& findings, Rect area) {
  const float top = area.y;
  canvas.take_paragraph("head/passages", area, 2, stage.say("lab.head.passages"), as(Role::heading, bold(kBodyText)));
  const HeadId head = stage.head();
  const std::span examples = findings.scan ? std::span(findings.scan->heads.at(findings.grid.place_of(head)).examples)
                                           : std::span<const lab::Example>();
  std::string about = stage.say("lab.head.passages.about");
  if (examples.empty())
    about = findings.scan && findings.scan->tokens > 0 ? stage.say("lab.head.no_passages")
                                                       : why_unmeasured(stage, HeadMeasure::sink);
  area.y += canvas.paragraph("head/passages/about", area, about, canvas.note()) + 8;
  for (std::size_t at = 0; at < examples.size(); ++at) {
    const std::string id = fmt::format("head/example{}", at);
    const Color color = canvas.theme.head(head.index);
    area.y += draw_passage(canvas, id, area, examples[at], {color, color, 1, examples[at].query}) + 2;
    area.y += canvas.paragraph(id + "/write", area, describe_write(stage, examples[at]), canvas.note()) + 12;
  }
  return area.y - top;
}

}  // namespace

std::string describe_write(const Words& say, const lab::Example& example) {
  std::string text = say("lab.head.share", {{"share", percent(example.score)}});
  if (!example.promotes.empty())
    text += " " + say("lab.head.promotes", {{"words", Markup(word_list(example.promotes))}});
  if (!example.suppresses.empty())
    text += " " + say("lab.head.suppresses", {{"words", Markup(word_list(example.suppresses))}});
  return text;
}

std::vector<HeadSection> describe_head(const Words& say, const Model& model, const HeadFindings& findings,
                                       const HeadScores& scores, const HeadId& head,
                                       std::span<const DirectionWords> directions) {
  HeadSection results{"results", say("lab.head.results")};
  for (const lab::ResultPtr& run : findings.runs) {
    if (const std::string finding = finding_in(say, *run, head); !finding.empty())
      results.lines.push_back(run_title(say, *run) + ": " + finding);
  }
  if (results.lines.empty()) results.lines = {say("lab.head.no_results")};
  std::vector sections = {describe_scores(say, scores, head), describe_directions(say, model, directions),
                          describe_feeding(say, findings, head), results};
  std::erase_if(sections, [](const HeadSection& section) { return section.lines.empty(); });
  return sections;
}

void draw_head_page(Stage& stage) {
  const HeadFindings findings = head_findings(stage.scene, stage.results);
  const HeadId head = stage.head();
  const std::string about = findings.scan ? scan_title(stage, *findings.scan) : literal(findings.model);
  if (shows_foreign_scan(stage.scene, stage.results)) {
    take_heads_heading(stage, about, findings);
    return draw_advice(stage, stage.say("lab.head.other_model"));
  }
  take_heads_heading(stage, stage.say("labels.head_named", {{"name", head.name()}}) + "  ·  " + about, findings);
  const auto directions = stage.results[kOwnDirections];
  const bool has_directions = directions && !directions->empty() && directions->front().site.head() == head;
  const std::vector<HeadSection> sections =
      describe_head(stage, *stage.run().model, findings, HeadScores::of(findings), head,
                    has_directions ? std::span(*directions) : std::span<const DirectionWords>());
  Rect area = stage.area;
  if (!stage.is_lean() && stage.config().predicts()) {
    Rect questions = area.take_bottom(60, 4).column(1, 2, 24);
    questions.w = std::min(questions.w, 330.0F);
    take_questions(stage, questions, Site::of(head), nullptr, nullptr);
  }
  area.take_right(12);
  draw_scrolled(
      stage.canvas, "head", area, scroll_of(stage.scene.lab, &LabView::scroll), [&](Canvas& page, const Rect& room) {
        Rect side = room.column(1, 2, 24);
        for (const HeadSection& section : sections) {
          side.y += page.paragraph("head/" + section.id, side, section.title, as(Role::heading, bold(kBodyText))) + 2;
          for (std::size_t at = 0; at < section.lines.size(); ++at)
            side.y += page.paragraph(fmt::format("head/{}/{}", section.id, at), side, section.lines[at],
                                     as(Role::paragraph, {kNoteText})) +
                      1;
          side.y += 10;
        }
        return std::max(side.y - room.y, draw_examples(page, stage, findings, room.column(0, 2, 24).inset(2, 0)));
      });
}

}  // namespace llmx
