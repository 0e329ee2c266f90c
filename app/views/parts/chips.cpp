#include "app/views/parts/chips.hpp"

namespace llmx {
namespace {

constexpr float kWidestText = 7;      // in ems
constexpr float kNarrowestChip = 56;  // for an id of six digits under it

std::string chip_text(const Stage& stage, Index at) {
  const std::string& label = stage.run().tokens[at].label;
  return literal(label != "·" && label.starts_with("·") ? label.substr(std::strlen("·")) : label);
}

/// Empty if they do not fit.
std::vector<Rect> flow(Stage& stage, const Rect& area, Index first, float size, float below, float apart) {
  const float height = std::round(1.7F * size);
  std::vector<std::vector<Rect>> lines(1);
  float widest_end = 0;
  float end = 0;
  for (Index at = first; at < stage.run().length(); ++at) {
    const bool starts_word = stage.run().tokens[at].starts_word;
    const float text = std::min(stage.canvas.width(chip_text(stage, at), {size}), kWidestText * size);
    const float chip = std::max(text + 0.8F * size, kNarrowestChip);
    const float gap = starts_word ? 0.45F * size : 3;
    if (widest_end + gap + chip > area.w) {
      lines.emplace_back();
      widest_end = end = 0;
    }
    if (lines.size() * (height + below) > area.h) return {};
    widest_end += gap + chip;
    const float x = end + mix(starts_word ? 0.28F * size : 0, gap, apart);
    lines.back().push_back({x, 0, mix(text, chip, apart), height});
    end = lines.back().back().right();
  }
  std::vector<Rect> places;
  float y = area.mid_y() - lines.size() * (height + below) / 2;
  for (const std::vector<Rect>& line : lines) {
    for (const Rect& chip : line)
      places.push_back(chip.moved(area.mid_x() - (line.front().x + line.back().right()) / 2, y));
    y += height + below;
  }
  return places;
}

}  // namespace

Chips lay_out_chips(Stage& stage, Rect area, float below, float apart) {
  const Index length = stage.run().length();
  const Rect note = area.take_top(18);
  for (const float size : {34.0F, 28.0F, 22.0F, 18.0F}) {
    if (auto places = flow(stage, area, 0, size, below, apart); !places.empty()) return {0, size, std::move(places)};
  }
  for (Index count = std::min<Index>(length, 96); count > 0; count = count * 3 / 4) {
    Chips chips{length - count, 14, flow(stage, area, length - count, 14, below, apart)};
    if (chips.places.empty()) continue;
    if (chips.first > 0)
      stage.canvas.label("chips/earlier", note, stage.say("labels.last_tokens", {{"count", count}, {"length", length}}),
                         stage.note(Align::centre));
    return chips;
  }
  return {length, 14, {}};
}

void draw_chips(Stage& stage, const Chips& chips, float boxed) {
  const Theme& theme = stage.theme;
  for (Index i = 0; i < std::ssize(chips.places); ++i) {
    const Index at = chips.first + i;
    const Token& token = stage.run().tokens[at];
    const Rect& place = chips.places[i];
    const bool is_piece =
        token.continues_word() || (at + 1 < stage.run().length() && stage.run().tokens[at + 1].continues_word());
    const Color fill = is_piece || token.unknown ? theme.warning_wash : theme.accent_wash;
    const Color edge = at == stage.pointed_token() ? theme.ink : theme.frame;
    const std::string id = fmt::format("token{}", at);
    stage.canvas.box("chip" + std::to_string(at), place, {fill.faded(boxed), edge.faded(boxed), 7}).to = {"/" + id};
    const bool is_added =
        token.special && (at == 0 || (at + 1 == stage.run().length() && !stage.config().is_causal(0)));
    const auto appearing = stage.canvas.faded(is_added ? boxed : 1);
    stage.canvas.label("/" + id, place, chip_text(stage, at),
                       {chips.size, {}, Align::centre, false, kWidestText * chips.size, false, true});
    Control& control = add_click(stage.canvas, id, place, assign(&Inputs::token, static_cast<int>(at)));
    control.token_at = [at](Vec2) { return at; };
  }
}

void draw_tinted_words(Stage& stage, const std::string& id, Rect row, const std::vector<std::string>& labels,
                       const MatrixView& weights, Index query, int head, const std::vector<Index>& tokens,
                       float strength) {
  const TextStyle style =
      shortenable({.size = row.w > 760 ? kBodyText : kNoteText, .align = Align::centre, .max_width = 96});
  const auto width_of = [&](Index at) {
    return std::min(style.max_width, stage.canvas.width(literal(labels[at]), style)) + 9;
  };
  Index first = query;
  Index end = query + 1;
  float room = row.w - width_of(query);
  for (; first > 0 && room >= width_of(first - 1); --first) room -= width_of(first - 1);
  for (; end < std::ssize(labels) && room >= width_of(end); ++end) room -= width_of(end);

  for (Index at = first; at < end; ++at) {
    const Rect place = row.take_left(width_of(at)).inset(1, 0);
    const std::string word = fmt::format("{}/token{}", id, at);
    const Color tint = stage.theme.wash(stage.theme.head(head), 0.7F * strength * std::sqrt(weights(0, at)));
    stage.canvas.box(word + "/tint", place, {tint, at == query && !tokens.empty() ? stage.theme.ink : Color(), 4});
    stage.canvas.text(word, place.centre(), literal(labels[at]), style);
    if (tokens.empty()) continue;
    const Index token = tokens[at];
    Control& control = add_click(stage.canvas, word, place, assign(&Inputs::token, static_cast<int>(token)));
    control.token_at = [token](Vec2) { return token; };
  }
}

}  // namespace llmx
