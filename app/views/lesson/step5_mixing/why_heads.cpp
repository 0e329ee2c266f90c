#include "app/views/lesson/pictures.hpp"

namespace llmx::side_beats {
namespace {

namespace extremes = sandbox::extremes;

/// The first list that the single head gets wrong and the others right; failing that, any that it gets wrong.
std::size_t telling_list(const extremes::Trial& several, const extremes::Trial& single) {
  const std::vector<extremes::List> lists = extremes::example_lists();
  for (const bool others_are_right : {true, false}) {
    for (std::size_t at = 0; at < lists.size(); ++at) {
      const extremes::Answer right = extremes::Answer::of(lists[at]);
      if (single.attempts[at].answer != right && (several.attempts[at].answer == right) == others_are_right) return at;
    }
  }
  return 0;
}

/// The list, where each head looked in it, and what the model answered.
void draw_attempt(Stage& stage, const std::string& id, const extremes::List& list, const extremes::Attempt& attempt,
                  Rect area) {
  constexpr int kColumns = extremes::kItems + 1;
  Canvas& canvas = stage.canvas;
  const extremes::Answer right = extremes::Answer::of(list);
  Rect verdict = area.take_bottom(48, 4);
  const float left = area.take_left(58).x;
  const Rect numbers = area.take_top(34, 4);
  for (int at = 0; at < kColumns; ++at) {
    const bool is_wanted = at == right.largest || at == right.smallest;
    const std::string item = fmt::format("{}/item{}", id, at);
    canvas.box(item + "/chip", numbers.column(at, kColumns, 3),
               {stage.theme.backdrop, is_wanted ? stage.theme.ink : stage.theme.border, 5, is_wanted ? 2.0F : 1.0F});
    canvas.label(item, numbers.column(at, kColumns, 3), at < extremes::kItems ? std::to_string(list.at(at)) : "?",
                 {19, {}, Align::centre, is_wanted});
  }
  for (int head = 0; head < attempt.attention.rows(); ++head) {
    const Rect row = area.take_top(26, 3);
    canvas.text(fmt::format("{}/head{}", id, head), {left, row.mid_y()},
                stage.say("labels.head_named", {{"name", head}}), bold(14, stage.theme.head_ink(head)));
    for (int at = 0; at < kColumns; ++at) {
      const std::string cell = fmt::format("{}/look{}.{}", id, head, at);
      const float share = attempt.attention(head, at);
      const Color fill = attention_scale(stage.theme, head)(share);
      canvas.box(cell + "/fill", row.column(at, kColumns, 3), {fill, stage.theme.border, 3});
      if (share >= 0.05F)
        canvas.label(cell, row.column(at, kColumns, 3), fmt::format("{:.0f}%", 100 * share),
                     {kPictureText, stage.theme.text_on(fill), Align::centre});
    }
  }
  for (const auto& [name, given, wanted] : {std::tuple{"largest", attempt.answer.largest, right.largest},
                                            {"smallest", attempt.answer.smallest, right.smallest}}) {
    const Rect line = verdict.take_top(24);
    const Rect said =
        canvas.label(fmt::format("{}/{}", id, name), line,
                     stage.say(fmt::format("step5.why-heads.{}", name), {{"number", list.at(given)}}), {15});
    canvas.text(fmt::format("{}/{}/mark", id, name), {said.right() + 8, line.mid_y()},
                stage.say(given == wanted ? "step5.why-heads.right" : "step5.why-heads.wrong"),
                bold(15, given == wanted ? stage.theme.good : stage.theme.error));
  }
}

/// A bar for every seed. A click shows that seed's attempt.
void draw_seed_scores(Stage& stage, const std::string& id, const std::vector<extremes::Trial>& trials, int shown,
                      Rect area) {
  Canvas& canvas = stage.canvas;
  canvas.label(id + "/scores", area.take_top(20, 18), stage.say("step5.why-heads.scores"), bold(14));
  const Rect names = area.take_bottom(18);
  for (int seed = 0; seed < extremes::kSeeds; ++seed) {
    const std::string bar_id = fmt::format("{}/seed{}", id, seed);
    const Rect track = area.column(seed, extremes::kSeeds, 6);
    canvas.box(bar_id + "/track", track, {stage.theme.backdrop, {}, 2});
    canvas.text(bar_id + "/name", {track.mid_x(), names.mid_y() + 2}, std::to_string(seed),
                {kPictureText, seed == shown ? stage.theme.ink : stage.theme.muted, Align::centre, seed == shown});
    if (seed >= std::ssize(trials)) continue;
    const float score = trials[seed].accuracy;
    const Rect bar = track.part({0, 1 - score, 1, score});
    canvas.box(bar_id + "/bar", bar, {stage.theme.wash(stage.theme.accent, seed == shown ? 1 : 0.45F), {}, 2});
    canvas.text(bar_id, {bar.mid_x(), bar.y - 9}, fmt::format("{:.0f}", 100 * score),
                {kPictureText, {}, Align::centre});
    add_click(canvas, bar_id, track, assign(&View::seed, seed), stage.say("step5.why-heads.choose_seed"));
  }
}

}  // namespace

void why_heads(Stage& stage, float /*t*/) {
  const extremes::Comparison none;
  const extremes::Comparison& found = stage.results[kExtremes] ? *stage.results[kExtremes] : none;
  const int finished = static_cast<int>(found.trials[1].size());
  const int seed = std::min(stage.scene.view.seed, finished - 1);
  stage.canvas.figure({"extremes", stage.say("step5.largest_smallest"), stage.area});
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string id = fmt::format("side{}", side);
    const Rect both = stage.area.inset(2);
    const Rect card = is_narrow(stage) ? both.row(1 - side, 2, 12) : both.column(1 - side, 2, 12);
    stage.canvas.box(id + "/card", card, {{}, stage.theme.border, 8});
    Rect area = card.inset(14, 10);
    const Rect heading = area.take_top(26, 2);
    stage.canvas.label(id + "/name", heading,
                       stage.say(side == 0 ? "step5.why-heads.several" : "step5.why-heads.single"), bold(18));
    draw_seed_scores(stage, id, found.trials.at(side), seed, area.take_bottom(std::min(170.0F, area.h - 240), 10));
    if (seed < 0) continue;
    stage.canvas.label(id + "/sizes", heading,
                       stage.say("step5.why-heads.sizes", {{"width", found.recipes.at(side).d_k}}),
                       picture_note(stage, Align::right));
    stage.canvas.label(id + "/looks", area.take_top(20, 2), stage.say("step5.why-heads.looks", {{"seed", seed}}),
                       picture_note(stage));
    const std::size_t list = telling_list(found.trials[0][seed], found.trials[1][seed]);
    draw_attempt(stage, id, extremes::example_lists()[list], found.trials.at(side)[seed].attempts[list], area);
  }

  const auto good_seeds = [&](std::size_t side) {
    return std::to_string(std::ranges::count_if(found.trials.at(side),
                                                [](const extremes::Trial& trial) { return trial.accuracy >= 0.95F; }));
  };
  stage.caption = finished < extremes::kSeeds
                      ? stage.say_waiting("step5.why-heads.training", {{"done", found.trials[0].size() + finished},
                                                                       {"count", 2 * extremes::kSeeds}})
                      : stage.say("step5.why-heads.caption", {{"several", good_seeds(0)},
                                                              {"single", good_seeds(1)},
                                                              {"count", extremes::kSeeds},
                                                              {"half", percent(extremes::kHalfRight)}});
}

}  // namespace llmx::side_beats
