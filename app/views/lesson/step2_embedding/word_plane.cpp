#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/free_labels.hpp"

namespace llmx::side_beats {

void word_plane(Stage& stage, float t) {
  const WordPlane* plane = stage.results[kPlane].get();
  if (plane == nullptr) return draw_waiting(stage, stage.area);
  Canvas& canvas = stage.canvas;
  canvas.box("plane/frame", stage.area.inset(2), {{}, stage.theme.border, kCorner});
  canvas.figure({"plane", stage.say("step2.words_plane"), stage.area});

  // One scale for both directions, so that distances can be compared.
  Vec2 low{1e9F, 1e9F};
  Vec2 high = low * -1;
  for (const WordPlane::Word& word : plane->words) {
    low = {std::min(low.x, word.x), std::min(low.y, word.y)};
    high = {std::max(high.x, word.x), std::max(high.y, word.y)};
  }
  const Rect room = stage.area.inset(80, 24);
  const float scale = std::min(room.w / std::max(1e-6F, high.x - low.x), room.h / std::max(1e-6F, high.y - low.y));
  const auto place = [&](const WordPlane::Word& word) {
    return room.centre() + (Vec2{word.x, word.y} - (low + high) * 0.5F) * (scale * mix(0.6F, 1, ease(t, 0, 0.7F)));
  };

  FreeLabels labels(canvas, stage.area.inset(6));
  for (const WordPlane::Word& word : plane->words)
    canvas.path(fmt::format("plane/line{}", word.id), {place(plane->words[word.anchor]), place(word)},
                stage.theme.frame);
  for (const bool in_text : {true, false}) {
    for (const WordPlane::Word& word : plane->words) {
      if ((contains(stage.run().tokens, word.id, &Token::id)) != in_text) continue;
      const std::string id = fmt::format("plane/word{}", word.id);
      const Color color = in_text ? stage.theme.accent : stage.theme.muted;
      canvas.dot(id + "/dot", place(word), in_text ? 6 : 4, color, stage.theme.panel);
      labels.offer_beside(
          id, place(word), literal(token_label(stage.run().model->vocabulary, word.id)),
          within(150, {in_text ? kLargeText : kBodyText, in_text ? color : Color(), Align::left, in_text}));
    }
  }
  canvas.append(std::move(labels.canvas.drawing));
  stage.caption =
      stage.say(stage.run().model->speaks_language() ? "step2.plane.caption.sandbox" : "step2.plane.caption",
                {{"share", percent(plane->share)}});
}

}  // namespace llmx::side_beats
