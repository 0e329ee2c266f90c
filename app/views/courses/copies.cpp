// How it copies: an induction circuit on paper, then one that forms, and then GPT-2's.
#include "app/state/guide.hpp"
#include "app/views/courses/courses.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/training.hpp"
#include "app/views/screen_html.hpp"
#include "core/families/copier.hpp"
#include "core/sandbox/copy_task.hpp"

namespace llmx {

namespace copies {
namespace {

using sandbox::copying::induction_share, sandbox::copying::previous_token_share;

/// The last is for the exercise.
constexpr std::array<std::string_view, 5> kRuns = {"CFADCFA", "HBEGHBE", "DACFBDA", "EGBEGBE", "BECGAHE"};
constexpr Dial kRun{"run", 0, kRuns.size() - 1, 1, 0}, kFeed{"feed", 0, 1, 0.05F, 1};

Trace trace_copier(int run, float gain, const Compute& compute) {
  std::vector<TokenId> ids = {0};
  for (const char letter : kRuns.at(run)) ids.push_back(letter - 'A' + 1);
  Interventions interventions;
  interventions.set_gain({0, 0}, gain);
  return make_trace(copier::make_transformer(), {ids, interventions}, compute);
}

constexpr Measurement<Trace> kCopier{{Lane::interactive, Meanwhile::last}, [](const Situation& now) -> Request<Trace> {
                                       return {trace_copier, kRun.whole(now.scene.view), kFeed.of(now.scene.view)};
                                     }};

std::string letter(Index id) { return std::string(copier::kLetters.at(id)); }

/// The constructed model's tokens in a row, and under each what its heads make of it.
struct Circuit {
  Circuit(Stage& on, const Trace& of, float lowered)
      : stage(on),
        trace(of),
        ids(of.prompt.ids),
        last(std::ssize(ids) - 1),
        row(Rect{0, 58 + lowered, on.area.w, 36}.at_most(560, 36)) {
    trace.layers[1]->patterns[0].row(last).maxCoeff(&found);
  }

  Rect cell(Index at, float below) const { return Rect{row.x, row.y + below, row.w, row.h}.column(at, last + 2, 4); }
  Rect token(Index at) const { return cell(at, 0); }
  void heading(const std::string& entry, float below, int head) const {
    stage.canvas.text(entry, {row.x, row.y + below}, stage.say(entry),
                      {is_slim(stage) ? kNoteText : kBodyText, stage.theme.head_ink(head)});
  }

  /// A token that has come before flies in from its earlier copy.
  void tokens(float t) const {
    for (Index at = 0; at <= last; ++at) {
      const Index first = std::ranges::find(ids, ids[at]) - ids.begin();
      const float flown = first == at ? 1 : in_turn(t, first, 4, 0.4F);
      const Canvas::Scope underway(stage.canvas, ramp(flown, 0, 0.1F), kEverywhere, flown < 1 ? 1 : 0);
      const Vec2 foot = Bow{token(first), token(at), first == at ? 0.0F : 44.0F}.at(flown);
      draw_word(stage, fmt::format("letters/token{}", at), {foot.x - token(at).w / 2, foot.y, token(at).w, row.h},
                letter(ids[at]), kHeadingText, at == last ? stage.theme.ink : Color());
    }
    stage.canvas.box("letters/blank", token(last + 1), {{}, stage.theme.muted, 0, 1, true});
  }

  /// Each letter moves one place on, into the columns that block 0 writes.
  void notes(float t) const {
    heading("copies.notes", 56, 0);
    for (Index at = 1; at <= last; ++at) {
      const std::string id = fmt::format("notes/token{}", at);
      Index before = 0;
      const float strength = (*trace.layers[0])[Hook::attn_out]
                                 .row(at)
                                 .segment(copier::kBefore, copier::kLetters.size())
                                 .maxCoeff(&before);
      const float moved = in_turn(t, at - 1, last, 0.35F);
      stage.canvas.box(id + "/place", cell(at, 68), {stage.theme.backdrop, {}, kCorner});
      if (moved <= 0 || strength <= 0) continue;
      const Canvas::Scope underway(stage.canvas, mix(0.25F, 1, strength), kEverywhere, moved < 1 ? 1 : 0);
      draw_word(stage, id, mix(token(at - 1), cell(at, 68), moved), letter(before), kHeadingText, stage.theme.head(0));
    }
  }

  /// The last token's query passes the notes, and its shares rise under them.
  void shares(float t) const {
    heading("copies.shares", 148, 1);
    const Index passed = std::lround(mix(last, 0, ramp(t, 0, 0.7F)));
    for (Index at = 0; at <= last; ++at) {
      const std::string id = fmt::format("shares/token{}", at);
      const float share = trace.layers[1]->patterns[0](last, at);
      Rect bar = cell(at, 160);
      stage.canvas.box(id + "/track", bar, {stage.theme.backdrop, {}, 3});
      if (at < passed || t <= 0) continue;
      stage.canvas.label(id, cell(at, 188), fmt::format("{:.0f}%", 100 * share), {kNoteText, {}, Align::centre});
      stage.canvas.box(id + "/bar", bar.take_bottom(share * bar.h), {stage.theme.head(1), {}, 3});
    }
    const float along =
        is_sure() ? mix(mix(last, 0, ramp(t, 0, 0.7F)), found, ease(t, 0.7F, 1)) : mix(last, 0, ramp(t, 0, 0.7F));
    const auto while_there = stage.canvas.faded(is_sure() ? 1 : ramp(t, 1, 0.7F));
    draw_pill(stage, "query", {mix(token(0).mid_x(), token(last).mid_x(), along / last), 178},
              stage.say("copies.query", {{"letter", letter(ids[last])}}), stage.theme.head_ink(1), kNoteText);
  }

  /// The found token's letter is carried to the blank.
  void guess(float t, float top) const {
    const Candidate best = top_candidates(trace.logits, 1)[0];
    if (is_sure()) {
      const Bow way{token(found), token(last + 1), 48};
      way.draw(stage.canvas, "guess/way", stage.theme.head(1), 4, t);
      if (t > 0)
        draw_pill(stage, "guess", way.at(t) + Vec2{0, ease(t, 0.8F, 1) * row.h / 2}, letter(ids[found]),
                  stage.theme.head_ink(1), kLargeText);
    }
    const auto once_there = stage.canvas.faded(ease(t, 0.8F, 1));
    stage.canvas.text("prediction0/token", {stage.area.mid_x(), top},
                      stage.say("copies.guess", {{"letter", letter(best.id)}, {"chance", percent(best.probability)}}),
                      {kLeadText, {}, Align::centre});
  }

  bool is_sure() const { return trace.layers[1]->patterns[0](last, found) > 0.5F; }
  Rect slider() const {
    return Rect{0, kBoardHeight - kDialHeight, stage.area.w, kDialHeight}.at_most(420, kDialHeight);
  }
  void run_slider() const {
    Dial shown = kRun;
    --shown.high;
    draw_dial(stage, shown, slider(), stage.say("copies.run"), std::to_string(shown.whole(stage.scene.view) + 1));
  }

  Stage& stage;
  const Trace& trace;
  const std::vector<TokenId>& ids;
  Index last, found = 0;
  Rect row;
};

/// For the pictures that need the constructed model's trace. One with few rows is `lowered` towards the middle.
template <void (*picture)(const Circuit&, float), int lowered = 0>
void with_circuit(Stage& stage, float t) {
  if (const auto trace = stage.results[kCopier]) picture(Circuit(stage, *trace, lowered), t);
}

void repeat(const Circuit& circuit, float t) {
  circuit.tokens(ramp(t, 0, 0.7F));
  if (guide::is_revealed(circuit.stage.state)) circuit.guess(ramp(t, 0.7F, 1), 240);
  circuit.run_slider();
  circuit.stage.caption = circuit.stage.say("copies.repeat.caption");
}

void previous_token(const Circuit& circuit, float t) {
  circuit.tokens(1);
  for (Index at = 1; at <= circuit.last; ++at)
    Bow{circuit.token(at), circuit.token(at - 1), 20}.draw(
        circuit.stage.canvas, fmt::format("look{}", at), circuit.stage.theme.head(0),
        4 * circuit.trace.layers[0]->patterns[0](at, at - 1), ramp(t, 0, 0.25F));
  circuit.notes(ramp(t, 0.25F, 1));
  circuit.run_slider();
  circuit.stage.caption = circuit.stage.say("copies.previous-token.caption");
}

void search(const Circuit& circuit, float t) {
  circuit.tokens(1);
  circuit.notes(1);
  circuit.shares(ramp(t, 0, 0.65F));
  circuit.guess(ramp(t, 0.65F, 1), 308);
}

void induction(const Circuit& circuit, float t) {
  search(circuit, t);
  circuit.run_slider();
  circuit.stage.caption = circuit.stage.say("copies.induction.caption");
}

void own_search(const Circuit& circuit, float t) {
  if (is_solved(circuit.stage)) return search(circuit, t);
  circuit.tokens(1);
  circuit.notes(t);
  circuit.stage.caption = circuit.stage.say("copies.previous-token.caption");
}

void feeding(const Circuit& circuit, float t) {
  Stage& stage = circuit.stage;
  search(circuit, t);
  if (guide::is_revealed(stage.state))
    draw_dial(stage, kFeed, circuit.slider(), stage.say("copies.feed"), "×" + number(kFeed.of(stage.scene.view)),
              stage.theme.head(0));
  stage.caption = stage.say("copies.feeding.caption");
}

void draw_lettered_heatmap(Stage& stage, const std::string& id, const Rect& cells, const Matrix& pattern,
                           const std::vector<TokenId>& ids, int hue) {
  stage.canvas.add(
      id, cells, Heatmap{Grid(pattern), attention_scale(stage.theme, hue), 1, Diagonals::causal(), stage.theme.masked});
  stage.canvas.box(id + "/frame", cells, {{}, stage.theme.border});
  const std::vector<std::string> letters = mapped(ids, [&](TokenId letter) { return literal(stage.word(letter)); });
  stage.canvas.describe(where_tokens_look(stage, id, stage.say("labels.heatmap"), Grid(pattern), letters, letters));
  for (Index at = 0; at < pattern.rows(); ++at) {
    const std::string name = literal(stage.word(ids[at]));
    stage.canvas.text(fmt::format("{}/row{}", id, at), {cells.x - 8, cells.row(at, pattern.rows()).mid_y()}, name,
                      {kNoteText, {}, Align::centre});
    stage.canvas.text(fmt::format("{}/column{}", id, at),
                      {cells.column(at, pattern.rows()).mid_x(), cells.bottom() + 9}, name,
                      {kNoteText, {}, Align::centre});
  }
}

void forming(Stage& stage, float t) {
  const sandbox::History* history = watched_training(stage);
  if (history == nullptr) return draw_waiting(stage, stage.area);
  Rect area = stage.area.at_most(620, INFINITY);
  const sandbox::Snapshot& now =
      *history->snapshots[draw_training_slider(stage, area.take_top(kDialHeight), *history, t)];
  const Plot plot(stage, "copying", area.take_bottom(100, 2),
                  {stage.say("labels.step"), 0, static_cast<float>(history->recipe.steps)},
                  {stage.say("copies.forming.right"), 0, 100});
  std::vector<Vec2> curve;
  for (const auto& each : history->snapshots) {
    if (each->step <= now.step) curve.push_back({static_cast<float>(each->step), 100 * each->accuracy});
  }
  stage.canvas.dot("copying/now", plot.at(curve.back().x, curve.back().y), 5, stage.theme.accent);
  if (curve.size() > 1) plot.line("curve", curve, stage.theme.accent, 3);
  for (int block = 0; block < 2; ++block) {
    const Matrix& pattern = block == 0 ? now.patterns.front() : now.patterns.back();
    Rect room = area.column(block, 2, 4);
    const float share = block == 0 ? previous_token_share(pattern) : induction_share(pattern, history->example.ids);
    stage.canvas.label(fmt::format("block{}/name", block), room.take_top(20),
                       stage.say("labels.head_named", {{"name", HeadId{block, 0}.name()}}),
                       bold(kBodyText, stage.theme.head_ink(block), Align::centre));
    stage.canvas.label(fmt::format("block{}/share", block), room.take_top(20, 2),
                       stage.say(block == 0 ? "copies.on_previous" : "copies.on_next", {{"share", percent(share)}}),
                       {kNoteText, {}, Align::centre});
    const float side = std::min(room.w - 18, room.h - 20);
    draw_lettered_heatmap(stage, fmt::format("block{}", block), Rect{room.mid_x() - side / 2 + 8, room.y, side, side},
                          pattern, history->example.ids, block);
  }
  stage.caption = stage.say("copies.forming.caption");
}

/// A trained head's looks as bows over the text, with its gain. Only a token that has come before has something to
/// search for.
void draw_looks(Stage& stage, const HeadId& head, int role, Rect area, float t) {
  constexpr float kLeastShare = 0.08F;
  const Run& run = stage.run();
  const std::vector<TokenId>& ids = run.trace.prompt.ids;
  if (!run.config().grid().has(head) || !run.trace.layers[head.block]) return;
  const Matrix& pattern = run.trace.layers[head.block]->patterns[head.index];
  const std::string id = "looks" + head.name();
  Rect heading = area.take_top(kDialHeight);
  const Rect gain = heading.take_right(is_slim(stage) ? 150 : 240, kGap);
  stage.canvas.label(id + "/name", heading.moved(0, -9), stage.say("labels.head_named", {{"name", head.name()}}),
                     bold(kLargeText, stage.theme.head_ink(role)));
  stage.canvas.label(
      id + "/share", heading.moved(0, 11),
      stage.say(role == 0 ? "copies.on_previous" : "copies.on_next",
                {{"share", percent(role == 0 ? previous_token_share(pattern) : induction_share(pattern, ids))}}),
      {kNoteText});
  const float now = stage.scene.inputs.interventions.gain(head);
  draw_named_slider(
      stage, "gain" + head.name(), gain,
      {.name = stage.say("copies.gain"),
       .value = "×" + number(now),
       .position = now,
       .on_move = [=](float at) { return Action(actions::set_gain, head, at); },
       .on_nudge =
           [=](int direction) { return Action(actions::set_gain, head, std::min(1.0F, now + 0.05F * direction)); },
       .color = stage.theme.head(role)});
  const Index first = run.tokens[0].special ? 1 : 0;
  std::vector<std::string> labels =
      mapped(std::span(run.tokens).subspan(first), [](const Token& token) { return literal(token.label); });
  const WordRows words(stage.canvas, std::move(labels), area.take_bottom(36, 0), kHeadingText);
  for (Index query = first; query < run.length(); ++query) {
    const bool has_come_before = contains(std::span(ids).first(query), ids[query]);
    for (Index key = first; key < query && (role == 0 || has_come_before); ++key) {
      const Rect &from = words.chips[query - first], &to = words.chips[key - first];
      if (pattern(query, key) < kLeastShare || to.empty()) continue;
      Bow{from, to, std::min(area.h - 4, 14 + 0.25F * (from.x - to.x))}.draw(
          stage.canvas, fmt::format("{}/bow{}.{}", id, query, key),
          stage.theme.head(role).faded(mix(0.2F, 0.85F, std::min(1.0F, run.interventions.gain(head)))),
          5 * pattern(query, key), in_turn(t, query, run.length(), 0.5F));
    }
    words.draw(stage, id, query - first);
  }
}

void draw_both_heads(Stage& stage, const HeadId& feeder, const HeadId& finder, float t) {
  const Rect area = stage.area.at_most(600, INFINITY);
  draw_looks(stage, feeder, 0, {area.x, 0, area.w, 136}, ramp(t, 0, 0.5F));
  draw_looks(stage, finder, 1, {area.x, 156, area.w, 186}, ramp(t, 0.5F, 1));
}

void unfed(Stage& stage, float t) {
  draw_both_heads(stage, {0, 0}, {1, 0}, t);
  const auto now = stage.results[kSkills], plain = stage.results[kPlainSkills];
  if (!now || !plain) return;
  Rect row = Rect{0, 356, stage.area.w, 40}.at_most(420, 40);
  stage.canvas.label("score", row.take_top(22, 2), stage.say("copies.unfed.score", {{"share", percent(now->front())}}),
                     {kLargeText, {}, Align::centre});
  draw_bar(stage.canvas, "score", row.take_top(12), now->front(), plain->front(), stage.theme.accent);
  stage.caption = stage.say("copies.unfed.caption");
}

void real_heads(Stage& stage, float t) {
  draw_both_heads(stage, {4, 11}, {5, 5}, t);
  stage.caption = stage.say("copies.unfed.caption");
}

/// The choices are letters.
Question ask_for_letter(std::string_view choices, Question::Kind kind, int run, bool wants_guess) {
  return {.kind = kind,
          .choices = static_cast<int>(choices.size()),
          .show = as_written,
          .settle = [=](const Answer&, const ModelPtr&, const Compute& compute) {
            const Trace trace = trace_copier(run, 1, compute);
            const Candidate best = top_candidates(trace.logits, 1)[0];
            Index found = 0;
            const float share = trace.layers[1]->patterns[0].bottomRows(1).row(0).maxCoeff(&found);
            const std::string right = letter(wants_guess ? best.id : trace.prompt.ids[found]);
            return QuizResult{static_cast<int>(choices.find(right)),
                              {{"letter", right}, {"chance", percent(wants_guess ? best.probability : share)}}};
          }};
}

/// The choices are: it finds the same token; it looks everywhere alike; it looks only at itself.
QuizResult settle_unfed(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& compute) {
  const Matrix shares = trace_copier(0, 0, compute).layers[1]->patterns[0].bottomRows(1);
  const bool is_even = shares.maxCoeff() - shares.minCoeff() < 0.01F;
  return {is_even ? 1 : (shares(0, shares.cols() - 1) > 0.5F ? 2 : 0), {{"share", percent(shares.maxCoeff())}}};
}

}  // namespace
}  // namespace copies

std::vector<Page> copies_course() {
  using namespace copies;
  using Kind = Question::Kind;
  const auto constructed = [](std::string_view id, DrawPicture draw, std::optional<Question> question = {},
                              const View& view = {}) {
    return Page{.id = id,
                .draw = draw,
                .view = view,
                .prediction = Page::Prediction::of_other_models,
                .needs = {&kCopier},
                .question = std::move(question),
                .model = "copier",
                .step = kAttentionStep};
  };
  const auto mute_feeder = [](const Answer&, const Model*, AppState& state) { kFeed.set(0).edit(state); };
  // With one head in each block, no other can stand in for the one that is muted.
  const Inputs trained = on_sandbox(
      "k d t m r a k d t", {.heads = 1, .d_k = 64, .layers = 2, .steps = 200, .task = {sandbox::Task::Kind::copy}});
  return {constructed("repeat", on_board<with_circuit<repeat, 90>>, ask_for_letter("ACDF", Kind::choice, 0, true)),
          constructed("previous-token", on_board<with_circuit<previous_token, 60>>),
          constructed("induction", on_board<with_circuit<induction>>),
          constructed("own-search", on_board<with_circuit<own_search>>,
                      ask_for_letter("BECH", Kind::search, kRun.high, false), {.dials = {{kRun.name, kRun.high}}}),
          constructed("feeding", on_board<with_circuit<feeding>>,
                      Question{.choices = 3, .show = mute_feeder, .settle = settle_unfed}),
          {.id = "forming",
           .draw = on_board<forming>,
           .inputs = trained,
           .prediction = Page::Prediction::in_picture,
           .needs = {&kTrainingRecord},
           .model = "copying",
           .step = kAttentionStep},
          {.id = "unfed", .draw = on_board<unfed>, .inputs = trained, .model = "copying", .step = kMixingStep},
          {.id = "copies-real",
           .draw = on_board<real_heads>,
           .inputs = on_real_model(kGpt2Source, " jam fox cup owl bus jam fox cup"),
           .model = "gpt2",
           .step = kAttentionStep}};
}

}  // namespace llmx
