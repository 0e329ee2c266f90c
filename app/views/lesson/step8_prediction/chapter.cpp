#include "app/views/lesson/pictures.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/pictures.hpp"
#include "core/math/random.hpp"

namespace llmx::step8 {
namespace {

constexpr Measurement<std::vector<LensReading>> kLens{
    kFollowsPrediction, [](const Situation& now) -> Request<std::vector<LensReading>> {
      const auto read = [](const Run& run, const Compute& compute) {
        return logit_lens(*run.model->transformer, run.trace, 4, compute);
      };
      return {read, now.run};
    }};

constexpr Measurement<Matrix> kChances{kFollowsPrediction, [](const Situation& now) -> Request<Matrix> {
                                         const auto sample = [](const Run& run, const Sampling& sampling,
                                                                const Compute&) {
                                           return sampling_chances(run.trace.logits, sampling);
                                         };
                                         return {sample, now.run, now.scene.view.sampling};
                                       }};

/// The stream before the first block (layer -1), or after one.
TensorView stream_after(const Stage& stage, int layer) {
  TensorView view = view_of(
      stage, stage.results.run.value,
      layer < 0 ? TensorRef{Tensor::resid_pre, stage.config().encoder_layers} : TensorRef{Tensor::resid_post, layer},
      stage.theme);
  // All depths have the scale of the last, so that the stream can be seen to grow.
  view.scale =
      view_of(stage, stage.results.run.value, {Tensor::resid_post, stage.config().depth() - 1}, stage.theme).scale;
  if (layer != stage.run().layer) view.id = fmt::format("stream{}", layer);
  return view;
}

void offer_depth(Stage& stage) {
  Toolbar toolbar(stage);
  if (!stage.config().has_encoder()) toolbar.layers();
  if (stage.config().depth() == 1 && stage.run().model->sandbox) toolbar.button("deeper", deeper_preset_button(stage));
}

void stack(Stage& stage, float t) {
  offer_depth(stage);
  const std::vector<int> places = stream_places(stage.run());
  const auto count = static_cast<int>(places.size());
  Rect area = stage.area;
  TensorView shared = stream_after(stage, -1);
  shared.title = stage.say("step8.the_stream");
  draw_heading(stage, "streams", shared, area.take_top(20, 8), fmt::format("{} × {}", count, shared.shape()));
  const float gutter = count <= 5 ? area.take_left(token_label_room(stage, 72)).w : 0;
  const int columns = count <= 5 ? count : static_cast<int>(std::ceil(std::sqrt(count * 1.6F)));
  const int rows = (count + columns - 1) / columns;
  const Rect first = area.row(0, rows, 8).column(0, columns, 26);
  const Vec2 size = ShapeScale::largest(stage.run(), shared.grid, {first.w, first.h - 26}).size(shared.grid);
  for (int i = 0; i < count; ++i) {
    const int line = i / columns;
    const Rect slot = centred(size, area.row(line, rows, 8).column(i % columns, columns, 26)).moved(0, 8);
    const TensorView view = stream_after(stage, places[i]);

    const bool is_given = i == 0 || places[i] == stage.run().layer;
    stage.canvas.best_fit(
        view.id + "/name", {slot.mid_x(), slot.y - 11},
        {i == 0 ? stage.say("step8.input") : stage.say("step8.after_block", {{"block", i - 1}}), std::to_string(i - 1)},
        {kNoteText, {}, Align::centre, true, first.w + 20});
    draw_cells(stage, view, slot, {.figure = "streams", .written = is_given ? 1 : in_turn(t, i - 1, count, 0.2F)});
    if (i == 0 && gutter > 0) draw_token_labels(stage, "", slot, {false, gutter});
    if (i + 1 < count)
      stage.canvas.arrow(view.id + "/onwards", slot.right_middle() + Vec2{4, 0},
                         slot.right_middle() + Vec2{(i + 1) % columns == 0 ? 11.0F : 22.0F, 0}, stage.theme.muted);
  }
  stage.set_caption({}, count == 2 ? "single" : "");
}

std::string reading_name(const Words& say, const Config& config, const LensReading& reading) {
  if (reading.layer < 0) return say("labels.input");
  return fmt::format("{} {}", say(reading.after_attention ? "labels.after_attention" : "labels.block"),
                     config.head(reading.layer, 0).block);
}

void lens(Stage& stage, float t) {
  offer_depth(stage);
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  stage.set_caption({{"word", stage.word(run.prediction.top[0].id)}});
  if (!stage.results[kLens]) return draw_waiting(stage, stage.area);
  const std::vector<LensReading>& readings = *stage.results[kLens];

  Rect area = stage.area.at_most(stage.area.w, 52 + 84.0F * readings.size());
  TensorView shared = stream_after(stage, -1);
  shared.title = stage.say("step8.lens.row");
  shared.rows.name = stage.say("step8.depth");
  draw_heading(stage, "streams", shared, area.take_top(20, 4),
               fmt::format("{} × {}", readings.size(), run.config().d_model), false);
  canvas.figure(
      {"lens", stage.say("step8.guess_layer_layer"), Rect::between(area.x, area.y - 24, area.right(), area.bottom())});
  const auto columns = [&](Rect row) {
    const Rect name = row.take_left(84);
    const Rect vector = row.take_left(row.w * 0.2F, 14);
    const Rect winner = row.take_right(row.w * 0.22F, 14);
    return std::array{name, vector, row, winner};
  };
  const auto heads = columns(area.take_top(22, 4));
  canvas.label("lens/guesses", heads[2], stage.say("step8.lens.guesses"), stage.note());
  canvas.label("lens/winner", heads[3], in_quotes(stage.word(run.prediction.top[0].id)),
               shortenable(stage.note(Align::left, heads[3].w)));

  // A very deep model shows every second or third layer, and always the last.
  const auto stride = static_cast<std::size_t>(std::ceil(readings.size() * 20 / area.h));
  const std::size_t shown = (readings.size() + stride - 1) / stride;
  for (std::size_t line = 0; line < shown; ++line) {
    const LensReading& reading = readings[readings.size() - 1 - (shown - 1 - line) * stride];
    const std::string id = fmt::format("lens{}", line);
    const Rect whole = area.row(line, shown);
    const auto [name, vector, words, winner] = columns(whole.at_most(whole.w, std::min(44.0F, whole.h - 3)));
    canvas.label(id + "/name", name, reading_name(stage, run.config(), reading), {kNoteText});
    TensorView view = reading.after_attention
                          ? view_of(stage, stage.results.run.value, {Tensor::resid_mid, reading.layer}, stage.theme)
                          : stream_after(stage, reading.layer);
    view.scale = shared.scale;
    const Link source{view.id, {0, 1.0F * run.output_row / run.length(), 1, 1.0F / run.length()}};
    view.id = line + 1 == shown ? "final" : id + "/vector";
    draw_cells(stage, view, vector,
               {.figure = "streams",
                .from = source,
                .marks_token = false,
                .window = {run.output_row, 0, 1, run.config().d_model}});

    const float arrived = in_turn(t, line, shown, 0.2F);
    const auto read = canvas.faded(arrived);
    for (std::size_t rank = 0; rank < std::min<std::size_t>(3, reading.top.size()); ++rank) {
      const Candidate& word = reading.top[rank];
      const std::string word_id = fmt::format("{}/token{}", id, rank);
      const Rect chip = words.column(rank, std::min<std::size_t>(3, reading.top.size()), 5);
      canvas.box(word_id + "/chip", chip,
                 {stage.theme.wash(stage.theme.accent, 0.05F + 0.45F * word.probability),
                  word.id == run.prediction.top[0].id ? stage.theme.accent : Color(), kCorner});
      Rect inner = chip.inset(7, 0);
      canvas.take_label(word_id + "/share", inner, 4, percent(word.probability), {.align = Align::right});
      canvas.label(word_id, inner, literal(stage.word(word.id)), {kNoteText, {}, Align::left, rank == 0, inner.w});
    }
    Rect bar = winner;
    canvas.label(id + "/share", bar.take_right(38, 4), percent(reading.final_probability), {.align = Align::right});
    draw_bar(canvas, id + "/winner", bar.at_most(bar.w, 10), reading.final_probability * arrived, {},
             stage.theme.accent);
  }
}

void logits(Stage& stage, float t) {
  const Run& run = stage.run();
  Rect area = stage.area;
  const Rect below = area.take_bottom(area.h * 0.46F);
  TensorView scores = stage.view(Tensor::logits);
  // GPT-2's logits all lie near −100, and only their differences matter.
  scores.grid = Grid(Matrix(run.trace.logits.array() - run.trace.logits.mean()));
  scores.scale.limit = 2 * scores.grid.typical_limit();
  scores.title = stage.say("step8.logits_their_mean");
  const Rect cells = draw_chain(
      stage, area,
      {{stage.view(Tensor::final_vector), ""}, {stage.view(Tensor::unembedding), "×"}, {scores, "=", ease(t, 0, 0.3F)}},
      nullptr)[2];
  std::vector<RankedBar> raw;
  std::vector<RankedBar> shares;
  const std::span top = first_few(run.prediction.top, 6);
  for (const Candidate& word : top) {
    const auto inspect = [cell = scores.cell(0, word.id)](AppState& state) { state.scene.view.inspected = {cell}; };
    const float floor = top.back().logit - 2;
    raw.push_back({literal(stage.word(word.id)),
                   short_number(word.logit).size() > 6 ? short_number(word.logit) : number(word.logit),
                   (word.logit - floor) / (top[0].logit - floor),
                   {},
                   inspect});
    shares.push_back({literal(stage.word(word.id)), percent(word.probability), word.probability});
  }
  draw_outline(stage, "logits/best", cells.column(top[0].id, run.config().logits()).inset(-1, -3), stage.theme.ink);
  draw_ranking(stage, "logit", below.column(0, 2, 60), stage.say("step8.logits.logits"), raw, ease(t, 0.25F, 0.55F));
  draw_operator(stage, "softmax", below.centre(), "→");
  draw_ranking(stage, "chance", below.column(1, 2, 60), stage.say("step8.logits.softmax"), shares,
               ease(t, 0.6F, 0.95F));
  stage.set_caption();
}

void draw_setting(Stage& stage, const std::string& name, Rect area, const std::string& value, float position,
                  const std::function<void(Sampling&, float)>& set) {
  const std::string id = "sampling/" + name;
  const Rect heading = area.take_top(22);
  stage.canvas.label(id + "/name", heading, stage.say("step8.choose." + name), bold(kBodyText));
  stage.canvas.label(id + "/value", heading, value, bold(kBodyText, stage.theme.accent, Align::right));
  const auto move = [set](float to) -> Action {
    return [=](AppState& state) { set(state.scene.view.sampling, std::clamp(to, 0.0F, 1.0F)); };
  };
  draw_slider(stage.canvas, id, area.take_top(22, 2),
              {stage.say("step8.choose." + name), value, position, move,
               [=](int direction) { return move(position + 0.05F * direction); }});
  stage.canvas.paragraph(id + "/about", area, stage.say("step8.choose." + name + ".about"), stage.note());
}

void sampling(Stage& stage, float t) {
  constexpr int kLargestK = 20;
  const Run& run = stage.run();
  const Sampling& now = stage.scene.view.sampling;
  Rect area = stage.area;
  Rect side = area.take_left(area.w * 0.36F, 40).inset(8, 0).at_most(INFINITY, 420);
  const Rect buttons = side.take_bottom(74, 6);
  const bool can_go_on = static_cast<bool>(actions::append_token(run, 0));
  draw_setting(stage, "temperature", side.row(0, 3), number(now.temperature), ramp(now.temperature, 0.1F, 3.1F),
               [](Sampling& edited, float at) { edited.temperature = std::round(mix(1, 31, at)) / 10; });
  draw_setting(stage, "top_k", side.row(1, 3), now.top_k == 0 ? stage.say("step8.all") : std::to_string(now.top_k),
               now.top_k == 0 ? 1 : (now.top_k - 1.0F) / kLargestK, [](Sampling& edited, float at) {
                 edited.top_k = static_cast<int>(1 + std::lround(at * kLargestK)) % (kLargestK + 1);
               });
  draw_setting(stage, "top_p", side.row(2, 3), number(now.top_p), now.top_p,
               [](Sampling& edited, float at) { edited.top_p = std::max(0.01F, std::round(100 * at) / 100); });
  stage.set_caption();
  if (!stage.results[kChances]) return draw_waiting(stage, area);

  const Matrix& chances = *stage.results[kChances];
  std::vector<RankedBar> bars;
  bars.reserve(run.prediction.top.size());
  for (const Candidate& word : run.prediction.top) {
    bars.push_back({literal(stage.word(word.id)), percent(chances(0, word.id)),
                    mix(word.probability, chances(0, word.id), ease(t, 0, 0.3F)), word.probability});
  }
  draw_ranking(stage, "chance", area, stage.say("step8.choose.heading"), bars);
  if (!can_go_on) return;
  const TokenId drawn = draw_token(chances, Random(stage.scene.view.draws).unit());
  draw_button(stage.canvas, "sampling/draw", buttons.row(0, 2, 8),
              button_for(stage, "step8.draw_word_run", actions::append_token(run, drawn))
                  .styled(Button::Look::filled, kBodyText));
  draw_button(stage.canvas, "sampling/top", buttons.row(1, 2, 8),
              button_for(stage, "step8.take_top_word", actions::append_token(run, run.prediction.top[0].id))
                  .styled(Button::Look::outlined, kBodyText));
}

/// At a high temperature, does the top word keep more than half of its chance?
Question make_question() {
  static constexpr Sampling kHot{.temperature = 2};
  const auto judge = [](const Run& run, Values& values, const Compute&) {
    const Candidate& before = run.plain_prediction.top[0];
    const float after = sampling_chances(run.trace.logits, kHot)(0, before.id);
    values["after"] = percent(after);
    return after > before.probability / 2;
  };
  Question question = ask_about_change([](const Answer&, const Config&) { return Interventions(); }, judge);
  question.show = [](const Answer&, const Model*, AppState& state) {
    state.scene.inputs.interventions = {};
    state.scene.view.sampling = kHot;
    actions::seek(state, state.lesson->end_of("choose"));
  };
  return question;
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "blocks", .draw = reflowing<stack>, .needs = {&kLens}},
                    {.id = "lens", .draw = lens, .needs = {&kLens, &kChances}, .shows_prediction = true},
                    {.id = "logits", .draw = logits, .needs = {&kLens, &kChances}, .shows_prediction = true},
                    {.id = "choose", .draw = sampling, .needs = {&kLens, &kChances}, .shows_prediction = true}},
          .question = make_question(),
          .side_beats = {{.id = "write",
                          .draw = reflowing<large<side_beats::writing>>,
                          .needs = {&kWriting},
                          .shows_prediction = true,
                          .beside = {"choose"}}},
          .worked = {{.id = "logits", .draw = on_board<worked_pictures::logits>, .beside = {"logits"}}}};
}

}  // namespace llmx::step8
