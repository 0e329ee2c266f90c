#include "app/views/parts/board.hpp"

#include "app/views/parts/heads.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

float chip_width(Canvas& canvas, const std::string& word, float size) {
  return std::clamp(canvas.width(word, {size}), size, 8 * size) + 0.8F * size;
}

Control& draw_token(Stage& stage, Index at, const Rect& chip, float size) {
  const std::string id = fmt::format("sentence/token{}", at);
  draw_word(stage, id, chip, stage.token_text(at), size, at == stage.token() ? stage.theme.ink : Color());
  Control& control = add_click(stage.canvas, id, chip, {}, stage.say("worked.click_to_swap"));
  control.menu = [shown = stage.results.run.value, at, &say = stage.words()] { return word_menu(say, shown, at); };
  return control;
}

void draw_curve(Canvas& canvas, const std::string& id, const auto& curve, const Color& color, float width,
                float grown) {
  constexpr int kChords = 24;
  if (grown <= 0 || width <= 0) return;
  std::vector<Vec2> points(kChords + 1);
  for (int chord = 0; chord <= kChords; ++chord) points[chord] = curve.at(grown * chord / kChords);
  canvas.path(id, std::move(points), color, width);
}

Action move_word(std::vector<std::string> words, Index from, Index to) {
  const std::string word = words[from];
  words.erase(words.begin() + from);
  words.insert(words.begin() + std::clamp<Index>(to, 0, std::ssize(words)), word);
  return [text = joined(words, " ")](AppState& state) {
    if (text != state.scene.inputs.input.text) actions::set_text(state, text, TextOrigin::listed);
  };
}

}  // namespace

void draw_on_board(Stage& stage, DrawPicture picture, float t) {
  constexpr float kLargest = 1.6F, kWidest = 760, kWidestSlim = 440;
  stage.reflow();
  const float by_height = std::min(stage.area.h / kBoardHeight, kLargest);
  const bool is_wide = stage.area.w >= kWideBoard * std::min(1.0F, by_height);
  const float least = is_wide ? kWideBoard : kSlimBoard;
  const float factor = std::min(by_height, stage.area.w / least);
  const float width = std::clamp(stage.area.w / factor, least, is_wide ? kWidest : kWidestSlim);
  draw_magnified(stage, picture, t, {width, kBoardHeight}, factor);
}

void draw_word(Stage& stage, const std::string& id, const Rect& chip, const std::string& word, float size,
               const Color& ring) {
  stage.canvas.box(id + "/chip", chip,
                   {stage.theme.panel, ring.a > 0 ? ring : stage.theme.frame, kCorner, ring.a > 0 ? 2.0F : 1.0F});
  stage.canvas.label(id, chip, word, within(chip.w - 2, {.size = size, .align = Align::centre, .travels = true}));
}

void ring_keys(Stage& stage, const std::vector<Rect>& chips, std::initializer_list<int> heads) {
  for (const int head : heads) {
    stage.canvas.box(fmt::format("sentence/ring{}", head), chips[strongest_key(stage.run(), head, stage.token())],
                     {{}, stage.theme.head(head), kCorner, 2.5F});
  }
}

std::vector<Rect> draw_sentence(Stage& stage, const Rect& area, float size, bool shows_blank) {
  const Index count = stage.run().length();
  // From `first` on, with their lines still at the left.
  const auto lay_out = [&](Index first) {
    std::vector<Rect> chips(count + 1);
    Vec2 at{area.x, area.y};
    for (Index token = first; token <= count; ++token) {
      const float width = chip_width(stage.canvas, token < count ? stage.token_text(token) : "?", size);
      if (at.x + width > area.right() && token > first) at = {area.x, at.y + std::round(1.75F * size) + 4};
      chips[token] = {at.x, at.y, width, std::round(1.75F * size)};
      at.x += width + 0.25F * size;
    }
    return chips;
  };
  Index first = stage.run().tokens[0].special && count > 1 ? 1 : 0;
  std::vector<Rect> chips = lay_out(first);
  while (chips.back().bottom() > area.bottom() && (size > kNoteText || first + 1 < count)) {
    size > kNoteText ? --size : ++first;
    chips = lay_out(first);
  }
  const float shift = chips.back().y == area.y ? (area.right() - chips.back().right()) / 2 : 0;
  for (Index token = count; token >= 0; --token)
    chips[token] = token < first ? chips[first] : chips[token].moved(shift, 0);
  const bool is_cut = first > (stage.run().tokens[0].special ? 1 : 0) && first + 1 < count;
  if (is_cut) stage.canvas.label("sentence/more", chips[first], "…", {size, stage.theme.muted, Align::right});
  for (Index token = is_cut ? first + 1 : first; token < count; ++token) draw_token(stage, token, chips[token], size);
  if (!shows_blank) return chips;
  stage.canvas.box("sentence/blank/chip", chips.back(), {{}, stage.theme.muted, 0, 1, true});
  stage.canvas.label("sentence/blank", chips.back(), "?",
                     {.size = size, .color = stage.theme.muted, .align = Align::centre, .travels = true});
  return chips;
}

WordRows::WordRows(Canvas& canvas, std::vector<std::string> markup, const Rect& area, float largest)
    : words(std::move(markup)), size(largest) {
  for (std::size_t first = 0; first<words.size(); size> kNoteText ? void(--size) : void(++first)) {
    chips.assign(words.size(), {});
    Vec2 at{area.x, area.y};
    for (std::size_t word = first; word < words.size(); ++word) {
      const float width = chip_width(canvas, words[word], size);
      if (at.x + width > area.right() && word > first) at = {area.x, at.y + std::round(1.75F * size) + 4};
      chips[word] = {at.x, at.y, width, std::round(1.75F * size)};
      at.x += width + 0.25F * size;
    }
    if (chips.back().bottom() <= area.bottom()) break;
  }
  if (chips.empty() || chips.back().y > area.y) return;
  const float shift = (area.right() - chips.back().right()) / 2;
  for (Rect& chip : chips) chip = chip.moved(shift, 0);
}

void WordRows::draw(Stage& stage, const std::string& id, std::size_t at, const Color& ring,
                    const std::optional<Rect>& from, float t) const {
  if (chips[at].empty() || t <= 0) return;
  const Canvas::Scope underway(stage.canvas, ramp(t, 0, 0.15F), kEverywhere, t < 1 ? 1 : 0);
  draw_word(stage, fmt::format("{}/token{}", id, at),
            mix(Rect::around(from.value_or(chips[at]).centre(), chips[at].w, chips[at].h), chips[at], t), words[at],
            size, ring);
}

void draw_colours(Stage& stage, const std::string& id, const Rect& rect, const Matrix& values, float limit) {
  stage.canvas.add(id, rect, Heatmap{Grid(values), signed_scale(stage.theme, std::max(1e-6F, limit))});
  stage.canvas.box(id + "/frame", rect, {{}, stage.theme.border});
}

WordColumn::WordColumn(Stage& stage) : pitch(std::min(42.0F, std::floor(252.0F / stage.run().length()))) {
  const Index count = stage.run().length();
  for (Index at = 0; at < count; ++at) {
    chips.push_back(row(at, 1, is_slim(stage) ? 73 : 93).inset(0, pitch > 30 ? 4 : 1));
    Control& control = draw_token(stage, at, chips.back(), is_slim(stage) || pitch < 30 ? kBodyText : kLargeText);
    if (!stage.scene.stop()) continue;
    const std::vector<std::string> words = labels_of(stage.run().tokens);
    const Rect all{0, kTop, 1, pitch * count};
    control.on_drag = [=](const Pointer& pointer) { return move_word(words, at, all.row_at(pointer.at, count)); };
    control.on_nudge = [=](int direction) { return move_word(words, at, at + direction); };
  }
}

void draw_pill(Stage& stage, const std::string& id, Vec2 centre, const std::string& text, const Color& fill,
               float size) {
  Canvas& canvas = stage.canvas;
  const auto on_top = canvas.overlay();
  const TextStyle style{
      .size = size, .color = stage.theme.text_on(fill), .align = Align::centre, .bold = true, .travels = true};
  const Rect pill = Rect::around(centre, canvas.width(text, style) + 1.2F * size, 1.7F * size);
  canvas.box(id + "/pill", pill, {fill, {}, pill.h / 2});
  canvas.text(id, centre, text, style);
}

Vec2 Bend::at(float share) const {
  return {mix(from.x, to.x, sideways ? share : ease(share)), mix(from.y, to.y, sideways ? ease(share) : share)};
}

void Bend::draw(Canvas& canvas, const std::string& id, const Color& color, float width, float grown) const {
  draw_curve(canvas, id, *this, color, width, grown);
}

Vec2 Bow::at(float share) const {
  return {mix(from.mid_x(), to.mid_x(), ease(share)), mix(from.y, to.y, share) - 4 * height * share * (1 - share)};
}

void Bow::draw(Canvas& canvas, const std::string& id, const Color& color, float width, float grown) const {
  draw_curve(canvas, id, *this, color, width, grown);
}

std::vector<TokenId> likeliest_words(const Run& run, std::size_t count) {
  std::vector<TokenId> ids = tokens_to_show(run, count);
  std::ranges::stable_sort(ids, std::greater(), [&](TokenId id) { return run.prediction.probabilities(0, id); });
  return ids;
}

void draw_chances(Stage& stage, const Rect& area, float grown) {
  constexpr std::size_t kShown = 4;
  const Run& run = stage.run();
  const auto read_aloud = stage.canvas.prose("prediction");
  const std::vector<TokenId> ids = likeliest_words(run, kShown);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const std::string id = fmt::format("prediction{}", rank);
    const float now = run.prediction.probabilities(0, ids[rank]);
    const float size = rank == 0 ? kLeadText : kLargeText;
    Rect row = area.row(rank, kShown);
    stage.canvas.label(id + "/token", row.take_left(58, 4), literal(stage.word(ids[rank])),
                       within(58, {size, {}, Align::right, rank == 0}));
    const Rect value = row.take_right(42, kGap);
    draw_bar(stage.canvas, id, row.at_most(INFINITY, 16), now * grown,
             grown < 1 ? std::nullopt : std::optional(run.plain_prediction.probabilities(0, ids[rank])),
             stage.theme.accent);
    const auto once_there = stage.canvas.faded(ease(grown, 0.7F, 1));
    stage.canvas.label(id + "/value", value, percent(now), {kLargeText, {}, Align::left, rank == 0});
  }
}

}  // namespace llmx
