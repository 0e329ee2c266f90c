// How it writes quickly: the key-value cache, and heads that share keys.
#include "app/state/guide.hpp"
#include "app/views/courses/courses.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/shared_keys.hpp"

namespace llmx {

namespace cache {
namespace {

constexpr const char* kText = "today , after the rain , Omar saw";
constexpr Index kMostTokens = 9;
constexpr Dial kLength{"length", 3, kMostTokens, 1, kMostTokens}, kWritten{"written", 0, 5, 1, 1},
    kSets{"sets", 0, 3, 1, 1}, kRealSets{"real_sets", 0, 5, 1, 3}, kTokens{"tokens", 10, 17, 1, 13};

/// The last block's keys for each start of the text, each from a run of its own.
std::vector<Matrix> keys_of_starts(const Run& run, const Compute& compute) {
  std::vector<Matrix> keys;
  for (Index length = 1; length <= std::min(kMostTokens, run.length()); ++length) {
    const auto ids = first_few(run.trace.prompt.ids, length);
    keys.push_back(
        (*make_trace(*run.model->transformer, {std::vector(ids.begin(), ids.end()), run.interventions}, compute)
              .layers.back())[Hook::k]);
  }
  return keys;
}

constexpr Measurement<std::vector<Matrix>> kStarts{
    kFollowsRun, [](const Situation& now) -> Request<std::vector<Matrix>> { return {keys_of_starts, now.run}; }};

/// A row for each token, under a line of titles.
struct TokenRows {
  Rect line(Index token) const { return {area.x + 68, area.y + 24 + token * pitch, area.w - 68, pitch - 5}; }
  Rect chip(Index token) const { return {area.x + 1, line(token).y, 60, line(token).h}; }
  void title(Stage& stage, const std::string& id, const std::string& text, int column, int columns) const {
    stage.canvas.label(id, line(-1).column(column, columns, 6), text, picture_note(stage, Align::centre));
  }

  Rect area;
  float pitch = (area.h - 24) / kMostTokens;
};

void unchanged(Stage& stage, float t) {
  Rect area = stage.area.at_most(620, INFINITY);
  Rect top = area.take_top(kDialHeight, 4);
  const bool is_shown = guide::is_revealed(stage.state);
  if (is_shown) {
    const auto toggle = [](AppState& state) {
      state.scene.inputs.interventions.switches.mask = !state.scene.inputs.interventions.switches.mask;
    };
    draw_button(stage.canvas, "switch/mask", top.take_right(96, kGap).at_most(96, kTouchSize),
                button_for(stage, stage.run().switches().mask ? "cache.mask_on" : "cache.mask_off", toggle)
                    .styled(chosen_if(stage.run().switches().mask), kBodyText));
  }
  const auto starts = stage.results[kStarts];
  if (!starts || starts->size() < 2) return;
  const Index count = std::min<Index>(kLength.whole(stage.scene.view), std::ssize(*starts));
  draw_dial(stage, kLength, top, stage.say("cache.new_token"), stage.token_text(count - 1));
  const Matrix &before = (*starts)[count - 2], &after = (*starts)[count - 1];
  const TokenRows rows{area};
  const std::array entries = {"cache.before", "cache.after", "cache.change"};
  for (int column = 0; column < 3; ++column)
    rows.title(stage, entries.at(column), stage.say(entries.at(column)), column, 3);
  for (Index token = 0; token < count; ++token) {
    const std::string id = fmt::format("keys/token{}", token);
    const bool is_new = token + 1 == count;
    const Rect old_place = rows.line(token).column(0, 3, 6), place = rows.line(token).column(1, 3, 6);
    draw_word(stage, fmt::format("sentence/token{}", token),
              rows.chip(token).moved(0, is_new ? 40 * (1 - ease(t, 0, 0.3F)) : 0), stage.token_text(token), kBodyText,
              is_new ? stage.theme.accent : Color());
    if (!is_new) draw_colours(stage, id + "/before", old_place, before.row(token), largest_magnitude(after));
    if (!is_shown && !is_new) {
      stage.canvas.box(id + "/open", place, {{}, stage.theme.frame, 0, 1, true});
      stage.canvas.label(id + "/mark", place, "?", {kBodyText, stage.theme.muted, Align::centre});
      continue;
    }
    const float made = in_turn(ramp(t, 0.3F, 1), token, count, 0.4F);
    if (made > 0)
      draw_colours(stage, id + "/after", mix(rows.chip(token), place, made), after.row(token),
                   largest_magnitude(after));
    if (made < 1) continue;
    stage.canvas.label(
        id + "/change", rows.line(token).column(2, 3, 6),
        is_new ? stage.say("cache.new") : number(largest_magnitude(after.row(token) - before.row(token)), 3),
        {kBodyText, {}, Align::centre});
  }
  stage.caption = stage.say("cache.unchanged.caption");
}

/// The keys and values of one token in every block, side by side. They fly out of `from`.
void draw_cached_row(Stage& stage, Index token, const Rect& line, const Rect& from, float t) {
  const int columns = 2 * stage.config().depth();
  for (int column = 0; column < columns && t > 0; ++column) {
    const Matrix& all = (*stage.run().trace.layers[column / 2])[column % 2 == 0 ? Hook::k : Hook::v];
    draw_colours(stage, fmt::format("cache/token{}.{}", token, column),
                 mix(from, line.column(column, columns, 6), in_turn(t, column, columns, 0.6F)), all.row(token),
                 0.6F * largest_magnitude(all));
  }
}

std::string column_title(const Stage& stage, int column) {
  return stage.say(column % 2 == 0 ? "cache.keys_of" : "cache.values_of", {{"block", column / 2}});
}

void growing(Stage& stage, float t) {
  Rect area = stage.area.at_most(620, INFINITY);
  const int count = static_cast<int>(std::min(kMostTokens, stage.run().length())), frame = frame_at(stage, t, count);
  draw_frame_slider(stage, area.take_top(kDialHeight, 4), stage.say("cache.new_token"), stage.token_text(frame), frame,
                    count);
  const TokenRows rows{area};
  const int columns = 2 * stage.config().depth();
  for (int column = 0; column < columns; ++column)
    rows.title(stage, fmt::format("cache/title{}", column), column_title(stage, column), column, columns);
  for (Index token = 0; token <= frame; ++token) {
    draw_word(stage, fmt::format("sentence/token{}", token), rows.chip(token), stage.token_text(token), kBodyText,
              token == frame ? stage.theme.accent : Color());
    draw_cached_row(stage, token, rows.line(token), rows.chip(token),
                    ramp(t * (count - 1), token - 0.5F, token - 0.05F));
  }
  stage.canvas.box("cache/newest", rows.line(frame).inset(-2), {{}, stage.theme.accent, 3, 2.5F});
  stage.caption = stage.say("cache.growing.caption");
}

void work(Stage& stage, float t) {
  constexpr std::array kCounts = {4, 8, 16, 100, 1000, 10'000};
  constexpr int kMostDrawn = 16;
  Rect area = stage.area.at_most(600, INFINITY);
  const std::int64_t count = kCounts.at(kWritten.whole(stage.scene.view));
  draw_dial(stage, kWritten, area.take_top(kDialHeight, kGap).at_most(420, INFINITY), stage.say("cache.work.tokens"),
            grouped(count));
  const int drawn = std::min(static_cast<int>(count), kMostDrawn);
  const auto done = static_cast<std::int64_t>(std::ceil(t * count));
  for (const bool has_cache : {false, true}) {
    const std::string id = has_cache ? "with" : "without";
    Rect room = area.column(has_cache ? 1 : 0, 2, kMargin);
    stage.canvas.label(id + "/title", room.take_top(28), stage.say("cache.work." + id),
                       bold(kLargeText, Align::centre));
    stage.canvas.label(id + "/count", room.take_bottom(32),
                       stage.say("cache.work.rows", {{"count", grouped(has_cache ? done : done * (done + 1) / 2)}}),
                       {kLeadText, {}, Align::centre});
    const float side = std::min(room.w - 20, room.h - 24);
    const Rect grid = room.at_most(side, side).moved(8, -8);
    stage.canvas.text(id + "/runs", {grid.mid_x(), grid.bottom() + 11}, stage.say("cache.work.runs"),
                      picture_note(stage, Align::centre));
    stage.canvas.text(id + "/tokens", {grid.x - 11, grid.mid_y()}, stage.say("cache.work.token"),
                      {.size = kNoteText, .color = stage.theme.muted, .align = Align::centre, .vertical = true});
    for (int pass = 0; pass < t * drawn; ++pass) {
      for (int token = 0; token <= pass; ++token) {
        const bool is_kept = has_cache && token < pass;
        const Rect cell = grid.row(token, drawn, 2).column(pass, drawn, 2);
        const Rect from = grid.row(is_kept ? token : 0, drawn, 2).column(is_kept ? pass - 1 : pass, drawn, 2);
        stage.canvas.box(fmt::format("{}/cell{}.{}", id, pass, token), mix(from, cell, ease(t * drawn, pass, pass + 1)),
                         is_kept ? Box{{}, stage.theme.frame, 2} : Box{stage.theme.accent, {}, 2});
      }
    }
  }
  stage.caption = stage.say(count > drawn ? "cache.work.caption.some" : "cache.work.caption", {{"count", drawn}});
}

void sharing(Stage& stage, float t) {
  constexpr int kHeads = 8;
  Canvas& canvas = stage.canvas;
  Rect area = stage.area.at_most(600, INFINITY);
  const int sets = 1 << kSets.whole(stage.scene.view), each = kHeads / sets;
  draw_dial(stage, kSets, area.take_top(kDialHeight, kGap).at_most(420, INFINITY), stage.say("cache.sets"),
            std::to_string(sets));
  canvas.label("queries/title", area.take_top(22), stage.say("cache.sharing.queries"), {kBodyText, {}, Align::centre});
  const Rect queries = area.take_top(36, 64), stored = area.take_top(92, 2);
  canvas.label("stored/title", area.take_top(22, kMargin), stage.say("cache.sharing.stored"),
               {kBodyText, {}, Align::centre});
  const float joined_up = ease(t, 0.15F, 0.85F);
  for (int head = 0; head < kHeads; ++head) {
    const std::string id = fmt::format("head{}", head);
    const Rect own = stored.column(head, kHeads, 5), query = queries.column(head, kHeads, 5);
    const Rect set =
        mix(own, Rect::around(stored.column(std::div(head, each).quot, sets, 5).centre(), own.w, own.h), joined_up);
    Bend{{query.mid_x(), query.bottom()}, {set.mid_x(), set.y}}.draw(canvas, id + "/way", stage.theme.head(head), 3);
    draw_word(stage, id + "/query", query, fmt::format("~Q~_{{{}}}", head), kLargeText, stage.theme.head(head));
    const auto going = canvas.faded(head % each == 0 ? 1 : ramp(joined_up, 1, 0.5F));
    draw_word(stage, id + "/keys", set.row(0, 2, 4), "~K~", kLargeText);
    draw_word(stage, id + "/values", set.row(1, 2, 4), "~V~", kLargeText);
  }
  const float size = mix(1, 1.0F / each, joined_up);
  area = area.at_most(420, INFINITY);
  canvas.label("size", area.take_top(24, 2), stage.say("cache.sharing.size", {{"share", percent(size)}}),
               {kLargeText, {}, Align::centre});
  draw_bar(canvas, "size", area.take_top(16), size, 1, stage.theme.accent);
  stage.caption = stage.say(sets == kHeads ? "cache.sharing.caption.all"
                                           : (sets == 1 ? "cache.sharing.caption.one" : "cache.sharing.caption"),
                            {{"each", each}});
}

Config llama_3_8b(int key_heads) {
  const LayerConfig layer{
      .rotation = Rotation(), .qkv_bias = false, .output_bias = false, .gated = true, .feed_forward_bias = false};
  return {.layers = std::vector(32, layer),
          .d_model = 4096,
          .heads = 32,
          .d_k = 128,
          .d_ff = 14'336,
          .vocabulary = 128'256,
          .heads_per_key = 32 / key_heads,
          .rms_norm = true};
}

/// The five numbers whose product is a token's bytes. Each slides in from the left.
void draw_factors(Stage& stage, const Config& config, int bytes_each, const std::string& product, Rect area, float t) {
  const std::array<std::pair<const char*, int>, 5> factors = {{{"both", 2},
                                                               {"blocks", config.depth()},
                                                               {"sets", config.key_heads()},
                                                               {"width", config.d_k},
                                                               {"bytes", bytes_each}}};
  area = area.at_most(330, INFINITY);
  for (int at = 0; at <= 5; ++at) {
    const std::string id = fmt::format("factor{}", at);
    const float arrived = in_turn(t, at, 6, 0.3F);
    const auto coming = stage.canvas.faded(arrived);
    Rect row = area.row(at, 6).moved(0, -area.h / 6 * (1 - arrived) * 0.3F);
    if (at == 5) stage.canvas.box("factors/rule", {row.x, row.y, row.w, 1.5F}, {stage.theme.ink});
    const Rect value = row.take_left(84, 12);
    stage.canvas.label(id + "/value", value,
                       at == 5 ? product : fmt::format("{}{}", at > 0 ? "× " : "", factors.at(at).second),
                       bold(kLargeText, at == 5 ? stage.theme.accent : stage.theme.ink, Align::right));
    stage.canvas.label(id, row, stage.say(fmt::format("cache.factor.{}", at == 5 ? "token" : factors.at(at).first)),
                       {kBodyText, {}, Align::left, at == 5});
  }
}

void bytes(Stage& stage, float t) {
  Rect area = stage.area.at_most(600, INFINITY);
  const Config config = llama_3_8b(1 << kRealSets.whole(stage.scene.view));
  const double tokens = std::exp2(kTokens.whole(stage.scene.view));
  const Rect top = area.take_top(kDialHeight, 2);
  draw_dial(stage, kRealSets, top.column(0, 2, kGap), stage.say("cache.sets.brief"),
            std::to_string(config.key_heads()));
  draw_dial(stage, kTokens, top.column(1, 2, kGap), stage.say("cache.bytes.tokens"), grouped(std::llround(tokens)));
  draw_factors(stage, config, 2, in_binary_units(cache_bytes(config)), area.take_top(168, kMargin), ramp(t, 0, 0.6F));
  const std::array<std::pair<const char*, double>, 3> sizes = {
      {{"cache.bytes.shared", tokens * cache_bytes(config)},
       {"cache.bytes.unshared", tokens * cache_bytes(llama_3_8b(32))},
       {"cache.bytes.weights", 2.0 * static_cast<double>(count_parameters(llama_3_8b(8)))}}};
  for (int at = 0; at < 3; ++at) {
    const auto& [entry, size] = sizes.at(at);
    Rect row = area.row(at, 3).inset(2, 0);
    const Rect names = row.take_top(22, 2);
    stage.canvas.label(entry, names, stage.say(entry), {kBodyText});
    stage.canvas.label(fmt::format("{}/value", entry), names, in_binary_units(size), bold(kBodyText, Align::right));
    draw_bar(stage.canvas, entry, row.take_top(14),
             ease(t, 0.6F, 1) * static_cast<float>(size / std::max(sizes[1].second, sizes[2].second)), {},
             at == 0 ? stage.theme.accent : stage.theme.muted);
  }
  stage.caption = stage.say("cache.bytes.caption");
}

void own_bytes(Stage& stage, float t) {
  const Config& config = stage.config();
  Rect area = stage.area.at_most(560, INFINITY);
  const Index token = stage.run().length() - 1;
  const Rect chip = area.take_top(32, 2).at_most(72, 32);
  draw_word(stage, fmt::format("sentence/token{}", token), chip, stage.token_text(token), kLargeText,
            stage.theme.accent);
  const Rect strips = area.take_top(184, 4);
  const int count = 2 * config.depth();
  for (int at = 0; at < count; ++at) {
    Rect row = strips.row(at, count, 2);
    stage.canvas.label(fmt::format("cache/title{}", at), row.take_top(20), column_title(stage, at),
                       picture_note(stage));
    const Matrix& all = (*stage.run().trace.layers[at / 2])[at % 2 == 0 ? Hook::k : Hook::v];
    const float flown = in_turn(t, at, count, 0.4F);
    for (int head = 0; head < config.heads && flown > 0; ++head) {
      const Rect place = mix(chip, row.column(head, config.heads, 6), flown);
      draw_colours(stage, fmt::format("cache/part{}.{}", at, head), place,
                   all.block(token, config.key_offset(head), 1, config.d_k), 0.6F * largest_magnitude(all));
      stage.canvas.box(fmt::format("cache/part{}.{}/head", at, head), place.inset(-1),
                       {{}, stage.theme.head(head), 0, 2});
    }
  }
  const auto quiz = stage.results[kQuiz];
  if (quiz && is_solved(stage))
    draw_factors(stage, config, sizeof(float), grouped(std::lround(quiz->number)) + " B", area, 1);
  stage.caption = stage.say("cache.own-bytes.caption");
}

void real_sharing(Stage& stage, float t) {
  const int layer = stage.run().layer;
  draw_stepper(stage, "dial/block", stage.area.take_top(kDialHeight).at_most(420, INFINITY), stage.say("cache.block"),
               std::to_string(layer), layer, stage.config().depth(),
               [](int to) { return Action(actions::show_layer, to); });
  draw_sentence(stage, stage.area.take_top(26, 4), kBodyText, false);
  shared_keys_of_run(stage, t);
  stage.caption = stage.say("cache.cache-real.caption");
}

/// The choices are: all; only the last; none.
QuizResult settle_change(const Answer& /*answer*/, const ModelPtr& model, const Compute& compute) {
  const std::vector<Matrix> starts =
      keys_of_starts(make_run({model, on_sandbox(kText).input}, compute, nullptr), compute);
  const Matrix& before = starts.end()[-2];
  const auto changed =
      ((starts.back().topRows(before.rows()) - before).cwiseAbs().rowwise().maxCoeff().array() > 1e-4F).count();
  return {changed == 0 ? 2 : (changed == 1 ? 1 : 0), {}};
}

QuizResult settle_bytes(const Answer& /*answer*/, const ModelPtr& model, const Compute& compute) {
  Index numbers = 0;
  for (const auto& layer : make_trace(*model->transformer, {std::vector<TokenId>{0}}, compute).layers)
    numbers += (*layer)[Hook::k].size() + (*layer)[Hook::v].size();
  return {.values = {{"numbers", numbers}, {"bytes", grouped(numbers * 4)}},
          .number = static_cast<float>(numbers * sizeof(float))};
}

}  // namespace
}  // namespace cache

std::vector<Page> cache_course() {
  using namespace cache;
  using enum Page::Prediction;
  const Inputs trained = on_sandbox(kText, {.layers = 2});
  const auto counted = [](std::string_view id, DrawPicture draw) {
    return Page{.id = id, .draw = draw, .prediction = of_other_models, .model = "counts", .step = kAttentionStep};
  };
  Inputs real = on_real_model(kChatModelSource, "The keys to the old cabinet");
  real.layer = 12;
  return {
      {.id = "unchanged",
       .draw = on_board<unchanged>,
       .inputs = trained,
       .prediction = in_picture,
       .needs = {&kStarts},
       .question = Question{.choices = 3, .show = as_written, .settle = settle_change},
       .step = kAttentionStep},
      {.id = "growing", .draw = on_board<growing>, .inputs = trained, .prediction = in_picture, .step = kAttentionStep},
      counted("work", on_board<work>),
      counted("sharing", on_board<sharing>),
      counted("bytes", on_board<bytes>),
      {.id = "own-bytes",
       .draw = on_board<own_bytes>,
       .inputs = trained,
       .prediction = in_picture,
       .question = Question{.kind = Question::Kind::number, .settle = settle_bytes},
       .step = kAttentionStep},
      {.id = "cache-real",
       .draw = on_board<real_sharing>,
       .inputs = real,
       .prediction = in_picture,
       .model = "smollm2",
       .step = kAttentionStep}};
}

}  // namespace llmx
