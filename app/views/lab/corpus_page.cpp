// A text's loss along its windows, and where a change raises it.

#include "app/views/lab/heads_pages.hpp"

namespace llmx {
namespace {

/// Means over ever longer stretches, since one position has only as many tokens as there are windows.
std::vector<Vec2> smoothed_losses(const std::vector<float>& losses) {
  std::vector<Vec2> points;
  for (std::size_t first = 0, count = 1; first < losses.size(); first += count) {
    count = std::max<std::size_t>(1, first / 2);
    if (first + count + count / 2 > losses.size()) count = losses.size() - first;
    const float mean = lab::mean_of(std::span(losses).subspan(first, count));
    if (!std::isnan(mean)) points.push_back({static_cast<float>(first) + static_cast<float>(count + 1) / 2, mean});
  }
  return points;
}

void draw_worst_passages(Stage& stage, Rect area, const lab::Scan& scan) {
  float full = 0.05F;  // the change at which a tint is
  for (const lab::Passage& passage : first_few(scan.changes, 5)) {
    for (const float change : passage.values) full = std::fmax(full, 0.7F * change);
  }
  const Theme& theme = stage.theme;
  stage.canvas.label("corpus/worst", area.take_top(20, 4), stage.say("lab.corpus.worst"), bold(kNoteText));
  area.take_right(12);
  const float height = 30 + 22 * std::ceil(1500 / area.w);
  draw_rows(stage.canvas, "corpus/passages", area, scroll_of(stage.scene.lab, &LabView::scroll), scan.changes.size(),
            height, [&](Canvas& page, std::size_t at, Rect row) {
              const lab::Passage& passage = scan.changes[at];
              const std::string id = fmt::format("corpus/passage{}", at);
              const auto inside = page.clipped(row);
              page.label(id + "/about", row.take_top(18),
                         stage.say("lab.corpus.passage",
                                   {{"change", (passage.score > 0 ? "+" : "") + number(passage.score, 1)},
                                    {"token", grouped(passage.token)}}),
                         page.note());
              draw_passage(page, id, row.inset(2, 0), passage, {theme.negative, theme.positive, full});
            });
}

}  // namespace

std::vector<PassagePiece> pieces_of_passage(const lab::Passage& passage, std::optional<int> marked) {
  std::vector<PassagePiece> pieces;
  for (int at = 0; at < std::ssize(passage.tokens); ++at) {
    if (pieces.empty() || !passage.tokens[at].empty()) pieces.push_back({"", 0, false});
    PassagePiece& piece = pieces.back();
    for (const char c : passage.tokens[at]) piece.text += c == '\n' ? "↵" : std::string(1, c == '\t' ? ' ' : c);
    if (!std::isnan(passage.values[at])) piece.value += passage.values[at];
    piece.is_marked = piece.is_marked || at == marked;
  }
  return pieces;
}

float draw_passage(Canvas& canvas, const std::string& id, const Rect& area, const lab::Passage& passage,
                   const Tint& tint) {
  constexpr float kLine = 22, kSpace = 4, kOutline = 3;
  const auto read_aloud = canvas.prose(id);
  const std::vector<PassagePiece> pieces = pieces_of_passage(passage, tint.outlined);
  const auto starts_word = [&](std::size_t at) {
    return pieces[at].text.starts_with(' ') || (at > 0 && pieces[at - 1].text.ends_with(' '));
  };
  const std::vector<float> widths = mapped(pieces, [&](const PassagePiece& piece) {
    return std::min(area.w,
                    canvas.width(literal(trimmed(piece.text)), {kBodyText}) + (piece.is_marked ? 2 * kOutline : 0));
  });
  Vec2 pen{area.x, area.y};
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const auto& [text, value, is_marked] = pieces[at];
    float word = widths[at];  // a word stays on one line, if it fits any
    for (std::size_t next = at + 1; starts_word(at) && next < pieces.size() && !starts_word(next) && word < area.w / 2;
         ++next)
      word += widths[next];
    if (starts_word(at) && pen.x > area.x) pen.x += kSpace;
    if (pen.x > area.x && pen.x + word > area.right()) pen = {area.x, pen.y + kLine};
    const Rect place{pen.x, pen.y, widths[at], kLine};
    pen.x = place.right();
    const std::string own = fmt::format("{}/token{}", id, at);
    const float strength = std::min(1.0F, std::abs(value) / tint.full);
    if (strength > 0.02F || is_marked) {
      const Color fill = canvas.theme.wash(value < 0 ? tint.negative : tint.positive, 0.6F * strength);
      canvas.box(own + "/tint", place.inset(is_marked ? 1 : -1, 1),
                 {fill, is_marked ? canvas.theme.ink : Color(), 3, 1.5F});
      set_tooltip(canvas.control(own, place), number(value));
    }
    canvas.label(own, place, literal(trimmed(text)), within(area.w, {kBodyText, {}, Align::centre}));
  }
  return pen.y + kLine - area.y;
}

void draw_losses(Stage& stage, const Rect& area, const std::vector<LossLine>& lines) {
  std::vector<float> heights;
  PlotKey key;
  PlotAxis across{stage.say("lab.corpus.position"), 1, 2, true};
  for (const LossLine& line : lines) {
    append(heights, mapped(smoothed_losses(line.losses), &Vec2::y));
    across.high = std::max(across.high, static_cast<float>(line.losses.size()));
    key.emplace_back(line.name, line.color);
  }
  for (int tick = 1; tick <= static_cast<int>(across.high); tick *= 4) across.ticks.push_back(static_cast<float>(tick));
  const Plot plot(stage, "losses", area, across, axis_over(stage.say("labels.loss"), heights),
                  lines.size() > 1 ? key : PlotKey());
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (std::vector<Vec2> points = smoothed_losses(lines[at].losses); points.size() > 1)
      plot.line(fmt::format("line{}", at), std::move(points), lines[at].color);
  }
}

void draw_corpus_page(Stage& stage) {
  const HeadFindings findings = head_findings(stage.scene, stage.results);
  if (!findings.scan || findings.scan->tokens == 0) return draw_advice(stage, why_unmeasured(stage, HeadMeasure::sink));
  const lab::Scan& scan = *findings.scan;
  take_heads_heading(stage, scan_title(stage, scan), findings);
  if (scan.losses.empty()) return draw_advice(stage, stage.say("lab.corpus.no_loss"));

  std::vector<LossLine> lines = {
      {stage.say("window.reply.now"), stage.theme.accent, mapped(scan.losses, &lab::Total::mean)}};
  const std::string loss = number(lab::mean_loss(scan.losses), 3);
  if (scan.plain_losses.empty()) {
    stage.caption = stage.say("lab.corpus.caption", {{"loss", loss}});
    return draw_losses(stage, stage.lone_figure.empty() ? stage.area.at_most(760, 420) : stage.area, lines);
  }
  lines.insert(lines.begin(),
               {stage.say("window.reply.plain"), stage.theme.disabled, mapped(scan.plain_losses, &lab::Total::mean)});
  stage.caption =
      stage.say("lab.corpus.changed", {{"loss", loss}, {"plain", number(lab::mean_loss(scan.plain_losses), 3)}});
  if (!stage.lone_figure.empty()) return draw_losses(stage, stage.area, lines);
  Rect area = stage.area;
  Rect plot = area.take_left(0.4F * area.w, 24);
  draw_losses(stage, plot.take_top(std::min(plot.h, 380.0F)), lines);
  draw_worst_passages(stage, area, scan);
}

}  // namespace llmx
