#include "app/views/parts/heads.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::worked_pictures {
namespace {

/// The report in a word: "plural" or "singular", and "past" or "present".
std::string fact_of(const Stage& stage, int head) {
  const float report = stage.run().shown_layer()[Hook::z](stage.token(), stage.config().head_offset(head));
  if (std::abs(report) < 0.2F) return stage.say("worked.flow.unsure");
  return stage.say(fmt::format("worked.flow.head{}.{}", head, report > 0 ? "yes" : "no"));
}

void draw_flow_card(Stage& stage, int head, const Rect& card) {
  const std::string id = fmt::format("head{}", head);
  stage.canvas.box(id + "/card", card, {stage.theme.panel, stage.theme.head(head), kCardCorner, 2});
  Rect inner = card.inset(10, 3);
  stage.canvas.label(id + "/name", inner.take_top(inner.h - kTouchSize + 4).moved(0, 4),
                     stage.say("labels.head_named", {{"name", head}}),
                     bold(kLargeText, stage.theme.head_ink(head), Align::centre));
  draw_gain_slider(stage.canvas, fmt::format("gain{}", head), inner, {{0, head}}, stage.state, 10);
}

}  // namespace

void flow(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const bool slim = is_slim(stage);
  const float width = stage.area.w;
  const std::vector<Rect> chips = draw_sentence(stage, {0, 2, width, 49}, slim ? kLargeText : kDisplayText);
  const Rect cards = slim ? Rect{2, 104, width - 4, 70} : Rect{0.04F * width, 156, 0.6F * width, 74};
  const Rect bands = Rect::around({cards.mid_x(), slim ? 240.0F : 330.0F}, 0.44F * cards.w, 48);
  const Rect chances = slim ? Rect{0, 290, width, 110} : Rect::between(0.6F * width, 268, width, 398);

  const int leftmost = strongest_key(run, 0, stage.token()) <= strongest_key(run, 1, stage.token()) ? 0 : 1;
  for (const int side : {0, 1}) {
    const int head = side == 0 ? leftmost : 1 - leftmost;
    const std::string id = fmt::format("flow/head{}", head);
    const Rect card = cards.column(side, 2, kMargin);
    const Rect word = chips[strongest_key(run, head, stage.token())];
    const float gain = std::abs(run.gain(head));
    const Color soft = stage.theme.wash(stage.theme.head(head), 0.28F);
    const Bend fetch{{word.mid_x(), word.bottom()}, {card.mid_x(), card.y}};
    const Bend hand_on{{card.mid_x(), card.bottom()}, {bands.column(side, 2).mid_x(), bands.row(side, 2, 2).y + 2}};
    fetch.draw(canvas, id + "/fetch", soft, 16, ease(t, 0, 0.3F));
    if (gain < 1) hand_on.draw(canvas, id + "/as-built", stage.theme.backdrop, 16, ease(t, 0.4F, 0.65F));
    hand_on.draw(canvas, id + "/hand-on", soft, 16 * gain, ease(t, 0.4F, 0.65F));
    canvas.box(id + "/band", bands.row(side, 2, 2),
               {stage.theme.wash(stage.theme.head(head), 0.15F + 0.7F * std::min(1.0F, gain)), {}, 4});
    draw_flow_card(stage, head, card);

    // One copy of the fact stays on the ribbon as its name, and another goes on.
    const float fetched = ease(t, 0.05F, 0.4F), handed = ease(t, 0.42F, 0.7F);
    if (fetched > 0)
      draw_pill(stage, id + "/fact", fetch.at(std::min(fetched, 0.5F)), fact_of(stage, head),
                stage.theme.head_ink(head));
    if (fetched <= 0.5F || handed >= 1) continue;
    const auto underway =
        canvas.faded(handed > 0 ? while_underway(handed) * std::min(1.0F, gain) : while_underway(fetched));
    draw_pill(stage, id + "/travelling", handed > 0 ? hand_on.at(handed) : fetch.at(fetched), fact_of(stage, head),
              stage.theme.head_ink(head));
  }
  ring_keys(stage, chips, {0, 1});
  canvas.text("flow/projection", bands.left_middle() - Vec2{12, 14}, "~W~^{O}", bold(kHeadingText, Align::right));
  canvas.text("flow/mixes", bands.left_middle() - Vec2{12, -17}, stage.say("worked.flow.mixes"),
              picture_note(stage, Align::right));
  const Bend out = slim ? Bend{{bands.mid_x(), bands.bottom()}, {bands.mid_x(), chances.y}}
                        : Bend{bands.right_middle(), {chances.x, bands.mid_y()}, true};
  out.draw(canvas, "flow/out", stage.theme.wash(stage.theme.accent, 0.2F), 16, ease(t, 0.68F, 0.8F));
  if (!slim)
    canvas.text("flow/after", {chances.x + 62, chances.y - 10}, stage.say("worked.flow.after"), picture_note(stage));
  draw_chances(stage, chances, ease(t, 0.75F, 1));
  if (run.interventions != Interventions()) stage.caption = stage.say("path.before");
}

}  // namespace llmx::worked_pictures
