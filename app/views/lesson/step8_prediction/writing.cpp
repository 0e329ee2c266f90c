#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/toolbar.hpp"

namespace llmx::side_beats {
namespace {

/// The end of the given text in grey, and then what the model wrote. From `parting` on, it differs from the other text.
void draw_written(Stage& stage, const std::string& id, const std::vector<TokenId>& written, std::size_t parting,
                  Rect card, float t) {
  constexpr float kSize = kLeadText;
  constexpr float kLine = 30;
  constexpr Index kWordsGiven = 6;
  Canvas& canvas = stage.canvas;
  canvas.box(id + "/card", card, {{}, stage.theme.border, kCorner});
  Rect area = card.inset(14, 8);
  canvas.label(id + "/name", area.take_top(24, 4), stage.say("step8.write." + id), bold(kBodyText));

  Rect line = area.take_top(kLine, 4);
  const auto take_place = [&](const std::string& word, float padding) {
    const float width = std::min(180.0F, canvas.width(word, {kSize})) + padding;
    if (width > line.w) line = area.take_top(kLine, 4);
    return line.take_left(width, 4);
  };
  const Run& run = stage.run();
  const Index first = std::max<Index>(run.tokens[0].special && run.length() > 1 ? 1 : 0, run.length() - kWordsGiven);
  for (Index at = first; at < run.length(); ++at) {
    const std::string word = (at == first && first > 1 ? "… " : "") + stage.token_text(at);
    canvas.label(fmt::format("{}/given{}", id, at), take_place(word, 2), word,
                 within(180, {kSize, stage.theme.muted, Align::centre}));
  }
  for (std::size_t at = 0; at < written.size(); ++at) {
    const std::string word_id = fmt::format("{}/token{}", id, at);
    const std::string word = literal(stage.word(written[at]));
    const Rect chip = take_place(word, 12);
    if (chip.bottom() > card.bottom()) return;
    const auto arriving = canvas.faded(in_turn(t, at, written.size(), 0.1F));
    canvas.box(word_id + "/chip", chip,
               {at >= parting ? stage.theme.wash(stage.theme.change, 0.45F) : stage.theme.accent_wash, {}, kCorner});
    canvas.label(word_id, chip, word, within(180, {kSize, {}, Align::centre}));
  }
}

/// The chosen head and its neighbours in the layer.
void draw_nearby_gains(Stage& stage, const Rect& area) {
  constexpr int kColumns = 4;
  constexpr int kMost = 12;
  const int first = stage.run().head / kMost * kMost;
  for (int at = 0; at < std::min(kMost, stage.config().heads - first); ++at) {
    const HeadId head = stage.run().head_id(first + at);
    const int line = at / kColumns;
    Rect slot = area.column(at % kColumns, kColumns, 24).row(line, 1.0F * kMost / kColumns);
    draw_head_name(stage, fmt::format("head{}/name", head.index), head, slot.take_top(18).left_middle(), 14);
    draw_gain_row(stage, head, slot.take_top(20));
  }
}

}  // namespace

void writing(Stage& stage, float t) {
  if (stage.config().output != Output::next_token) {
    stage.canvas.paragraph("write/cannot", stage.area.at_most(460, 60), stage.say("step8.write.cannot"),
                           {kLargeText, stage.theme.muted, Align::centre});
    return;
  }
  Toolbar toolbar(stage);
  if (!stage.config().has_encoder()) toolbar.layers();
  Rect area = stage.area;
  draw_nearby_gains(stage, area.take_bottom(126, 10));
  const Writing* written = stage.results[kWriting].get();
  if (written == nullptr) return draw_waiting(stage, area);

  const std::size_t parting = written->parting().value_or(SIZE_MAX);
  stage.canvas.figure({"writing", stage.say("step8.writing_on"), area});
  draw_written(stage, "plain", written->plain.ids, SIZE_MAX, area.inset(2, 0).row(0, 2, 8), t);
  draw_written(stage, "now", written->now.ids, parting, area.inset(2, 0).row(1, 2, 8), t);
  stage.caption = stage.say(!written->parting() ? "step8.write.caption" : "step8.write.caption.parted");
}

}  // namespace llmx::side_beats
