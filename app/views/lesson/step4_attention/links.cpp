#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/heads.hpp"

namespace llmx::side_beats {
namespace {

/// Two lines of words to pick one from. A long text shows the part that leads up to the picked one.
void draw_word_picker(Stage& stage, const std::string& id, Rect area, const std::vector<Token>& tokens, Index picked,
                      const std::function<void(AppState&, int)>& pick) {
  constexpr float kSpace = 3;
  stage.canvas.label(id + "/name", area.take_left(92).take_top(26), stage.say("step4.links." + id), bold(kBodyText));
  const auto width_of = [&](Index at) {
    return std::min(110.0F, stage.canvas.width(literal(tokens[at].label), {kBodyText}) + 12);
  };
  Index first = picked;
  for (float used = width_of(picked); first > 0 && used + width_of(first - 1) < 1.6F * area.w;)
    used += width_of(--first) + kSpace;

  Rect line = area.take_top(26, kSpace);
  for (Index at = first; at < std::ssize(tokens); ++at) {
    if (width_of(at) > line.w) {
      if (area.h < 26) return;
      line = area.take_top(26, kSpace);
    }
    const std::string word_id = fmt::format("{}/token{}", id, at);
    const Rect chip = line.take_left(width_of(at), kSpace);
    stage.canvas.box(word_id + "/chip", chip,
                     {at == picked ? stage.theme.accent : Color(), stage.theme.border, kCorner});
    stage.canvas.label(word_id, chip, literal(tokens[at].label),
                       within(chip.w - 8, {kBodyText, at == picked ? stage.theme.panel : Color(), Align::centre}));
    add_click(stage.canvas, word_id, chip, [pick, at](AppState& state) { pick(state, static_cast<int>(at)); });
  }
}

}  // namespace

void links(Stage& stage, float t) {
  const Run& run = stage.run();
  const Index from = run.followed(stage.scene.inputs.token);
  const Index to = linked_token(run, from, stage.scene.view.linked);
  Rect area = stage.area;
  draw_word_picker(stage, "from", area.take_top(56, 6), run.tokens, from,
                   [](AppState& state, int at) { state.scene.inputs.token = at; });
  draw_word_picker(stage, "to", area.take_top(56, 10), run.keys, to,
                   [](AppState& state, int at) { state.scene.view.linked = at; });

  Rect right = is_narrow(stage) ? area.take_bottom(350, 20).at_most(380, 350) : area.take_right(380, 20);
  const TensorView pattern = stage.view(Tensor::pattern, run.head);
  draw_head_name(stage, "links/head", stage.head(), right.take_top(22, 4).moved(88, 0).left_middle());
  const Rect cells = pattern_place(run, {right.x + 88, right.y, 240, 240});
  draw_cells(stage, pattern, cells, {.figure = "links"});
  draw_row_captions(stage, "links", pattern, stage.say("labels.attention"),
                    {right.x - 14, cells.bottom() + 12, 90, 48});
  draw_outline(stage, "links/cell", cells.row(from, run.length()).column(to, run.key_count()).inset(-2),
               stage.theme.accent, 2.5F);
  draw_token_labels(stage, "links/queries", cells, {false, 80, from});
  const std::vector<std::string> keys = labels_of(run.keys);
  draw_token_labels(stage, "links/keys", cells, {true, 70, to, 0, run.key_count(), &keys});

  const Values words = {{"from", run.tokens[from].label}, {"to", run.keys[to].label}};
  const auto found = stage.results[kLinks];
  if (!found) return draw_waiting(stage, area);
  std::vector<RankedBar> bars;
  for (const auto& [head, attention] : first_few(*found, 8)) {
    // The word stays, though another head would suggest another.
    const auto choose = [head, to](AppState& state) {
      state.scene.view.linked = static_cast<int>(to);
      actions::select(state, head);
    };
    bars.push_back(
        {stage.say("labels.head_named", {{"name", stage.head_name(head)}}), percent(attention), attention, {}, choose});
  }
  draw_ranking(stage, "link", area, stage.say("step4.links.heading", words), bars, ease(t, 0, 0.4F));
  stage.caption = stage.say(run.masks() && to > from ? "step4.links.caption.masked" : "step4.links.caption", words);
}

}  // namespace llmx::side_beats
