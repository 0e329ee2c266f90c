// What the model makes of one row of the Prompts page.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"

namespace llmx {
namespace {

constexpr float kChipGap = 3;

struct Columns {
  Rect prompt, answer, wrong, probability, rank, top, value;

  Columns(Rect row, std::span<const Rect> cells, bool holds_sentences) {
    const auto under = [&](const Rect& cell) { return Rect{cell.x + 4, row.y, cell.w - 4, row.h}; };
    Rect numbers = Rect::between(holds_sentences ? row.right() - 340 : std::min(cells[3].x, row.right() - 300), row.y,
                                 row.right(), row.bottom());
    if (holds_sentences) {
      Rect tokens = Rect::between(row.x, row.y, numbers.x, row.bottom());
      prompt = tokens.take_left(110, 6);
      answer = tokens.take_left(tokens.w / 2, 6);
      wrong = tokens;
    } else {
      std::tie(prompt, answer, wrong) = std::tuple(under(cells[0]), under(cells[1]), under(cells[2]));
      wrong.w = std::max(0.0F, std::min(wrong.w, numbers.x - wrong.x));
      answer.w = std::max(0.0F, std::min(answer.w, numbers.x - answer.x));
    }
    const float unit = std::min(numbers.w, 520.0F) / 100;
    value = numbers.take_right(std::min(22 * unit, 76.0F), 2 * unit);
    top = numbers.take_right(30 * unit, 4 * unit);
    rank = numbers.take_right(22 * unit);
    probability = numbers;
  }
};

/// Elsewhere a token's leading space is left out. Here it is what decides the score.
std::string label_of(const Context& context, TokenId id) {
  std::string label = context.word(id);
  if (label.starts_with("·") && label != "·") label.erase(0, std::string_view("·").size());
  const std::string text = context.run().model->vocabulary.output_text(id);
  if (text.size() > 1 && text[0] == ' ' && text[1] != ' ') label.insert(0, "␣");
  return literal(excerpt(label, 16));
}

float chip_width(Canvas& canvas, const std::string& label) { return canvas.width(label) + 8; }

void draw_chip(Canvas& canvas, const std::string& id, const Rect& rect, const std::string& label, const Color& fill) {
  canvas.box(id, rect.inset(0, 1), {fill, {}, 4});
  canvas.label(id + "/token", rect, label, {.align = Align::centre});
}

/// As many of its last tokens as fit, since those are what the answer follows.
void draw_prompt_tokens(Canvas& canvas, const Context& context, const std::string& id, Rect area,
                        std::span<const TokenId> ids) {
  const Config& config = context.config();
  if (const auto mask = std::ranges::find(ids, config.mask_token);
      config.output == Output::masked_token && mask != ids.end())
    ids = ids.first(std::min<std::size_t>(ids.size(), mask - ids.begin() + 3));
  for (std::size_t at = ids.size(); at-- > 0;) {
    const std::string label = literal(excerpt(token_label(context.run().model->vocabulary, ids[at]), 16));
    if (chip_width(canvas, label) > area.w - 14) {
      canvas.label(id + "/more", area, "…", canvas.note(Align::right));
      return;
    }
    draw_chip(canvas, fmt::format("{}/{}", id, at), area.take_right(chip_width(canvas, label), kChipGap), label,
              canvas.theme.backdrop);
  }
}

/// The first member's tokens, and how many more members there are.
void draw_members(Canvas& canvas, const Context& context, const std::string& id, Rect area,
                  std::span<const std::vector<TokenId>> members, const Color& color) {
  if (members.empty()) return;
  std::string all;
  for (const std::vector<TokenId>& member : members.first(std::min<std::size_t>(members.size(), 100))) {
    if (!all.empty()) all += ",  ";
    for (std::size_t at = 0; at < std::min<std::size_t>(member.size(), 100); ++at)
      all += (at > 0 ? " | " : "") + label_of(context, member[at]);
  }
  set_tooltip(canvas.control(id, area), all);

  std::string rest = members.size() > 1 ? context.say("experiments.or_more", {{"count", members.size() - 1}}) : "";
  for (std::size_t at = 0; at < members[0].size(); ++at) {
    const std::string label = label_of(context, members[0][at]);
    if (chip_width(canvas, label) > area.w - canvas.width("… " + rest)) {
      rest.insert(0, "… ");
      break;
    }
    draw_chip(canvas, fmt::format("{}/{}", id, at), area.take_left(chip_width(canvas, label), kChipGap), label,
              canvas.theme.wash(color, 0.16F));
  }
  if (!rest.empty()) canvas.label(id + "/more", area, rest, canvas.note());
}

std::string probability_text(float log_prob) {
  const double probability = std::exp(1.0 * log_prob);
  return probability < 0.001 ? short_number(probability) : fmt::format("{:.1f}%", 100 * probability);
}

void draw_names(const Words& say, Canvas& canvas, const std::string& id, const Columns& columns) {
  const TextStyle left{kSmallText, canvas.theme.muted};
  const TextStyle right{kSmallText, canvas.theme.muted, Align::right};
  canvas.text(id + "/prompt", columns.prompt.right_middle(), say("experiments.tokens_read"), right);
  canvas.text(id + "/answer", columns.answer.left_middle(), say("experiments.tokens_scored"), left);
  canvas.text(id + "/wrong", columns.wrong.left_middle(), say("experiments.against"), left);
}

}  // namespace

void draw_checked_row(Canvas& canvas, const Context& context, const std::string& id, Rect area,
                      std::span<const Rect> cells, const lab::CheckedRow* row) {
  const Columns columns(area, cells, context.results.prompts->holds_sentences());
  if (row == nullptr) {
    draw_names(context, canvas, id, columns);
    return;
  }
  const Theme& theme = canvas.theme;
  const auto& [tokens, score] = *row;
  draw_prompt_tokens(canvas, context, id + "/read", columns.prompt, tokens.prompt);
  draw_members(canvas, context, id + "/scored", columns.answer, tokens.right(), theme.positive);
  draw_members(canvas, context, id + "/against", columns.wrong, tokens.wrong(), theme.negative);

  // The numbers name themselves, since the heading above them is another column's.
  const TextStyle right{kNoteText, {}, Align::right};
  if (tokens.answers > 0) {
    canvas.label(id + "/probability", columns.probability, "P " + probability_text(score.log_prob),
                 {kSmallText, {}, Align::right});
    canvas.label(id + "/rank", columns.rank, context.say("experiments.rank", {{"rank", grouped(score.rank)}}),
                 within(columns.rank.w - 4, {kSmallText, {}, Align::right}));
  }
  canvas.label(id + "/top", columns.top,
               context.say("experiments.top_word", {{"word", Markup(label_of(context, score.top))}}),
               within(columns.top.w, {kSmallText}));
  Rect value = columns.value;
  if (!std::isnan(score.correct)) {
    const bool is_correct = score.correct > 0;
    draw_icon(canvas, id + "/correct", is_correct ? Icon::tick : Icon::close, value.take_left(14).centre(),
              is_correct ? theme.good : theme.error);
  }
  canvas.text(id + "/value", value.right_middle(), number(score.value, std::abs(score.value) < 100 ? 3 : 0), right);
}

}  // namespace llmx
