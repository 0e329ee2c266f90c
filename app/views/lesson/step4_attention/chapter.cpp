#include "app/views/lesson/pictures.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/parts/shared_keys.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/pictures.hpp"

// Step 4, beats 1 to 6: from X to one head's report.
namespace llmx::step4 {
namespace {

constexpr Measurement<std::vector<ScalePoint>> kScale{
    {.kept = 1, .outlives_model = true}, [](const Situation&) -> Request<std::vector<ScalePoint>> {
      return {[](int /*always*/, const Compute& compute) { return measure_scale(compute); }, 0};
    }};

constexpr std::array kQueryKeyValue = {Tensor::q, Tensor::k, Tensor::v};

void draw_slices(Stage& stage, const TensorView& whole, const Rect& cells, float gap, float written) {
  // Heads that share keys and values share a slice of them, which lies under all their queries.
  const int sharing = static_cast<int>(stage.config().concat_width() / whole.grid.cols());
  const int heads = stage.config().heads / sharing;
  stage.canvas.figure(figure_of(stage, whole, cells));
  for (int group = 0; group < heads; ++group) {
    const Rect slice = cells.column(group, heads, gap);
    const int head = stage.run().head / sharing == group ? stage.run().head : group * sharing;
    const TensorView part = head_part(stage, whole, stage.run(), head, stage.theme);
    draw_cells(stage, part, slice,
               {.figure = whole.id, .framed = false, .marks_token = heads <= 16, .written = written});
    const auto once_apart = stage.canvas.faded(ramp(gap, 1, 12));
    stage.canvas.box(part.id + "/frame", slice, {{}, part.color});
  }
}

void projections(Stage& stage, float t) {
  Toolbar(stage).layers().model_switch(&Switches::norm);
  Rect area = stage.area;
  const float gutter = area.take_left(token_label_room(stage, 64)).w;
  // Weights above and results below, each over its captions. The upper row is as high as its tallest matrix.
  constexpr float kArrowRoom = 26;
  const Config& config = stage.config();
  const float slot_width = area.column(0, 4, 14).w - kAxisRoom;
  const float caption_room = kCaptionRoom + (slot_width < 150 ? 14 : 0);
  const Index words = std::max(stage.run().length(), stage.run().key_count());
  const auto height = [&](const ShapeScale& at) {
    return std::max(60.0F, at.length(std::max<Index>(config.d_model, words))) + std::max(48.0F, at.length(words)) +
           2 * caption_room + kArrowRoom;
  };
  const ShapeScale scale = ShapeScale::largest(stage.run(), [&](const ShapeScale& trial) {
    return trial.length(std::max<Index>(config.d_model, config.concat_width())) <= slot_width &&
           height(trial) <= area.h;
  });
  area = area.at_most(area.w, height(scale));
  const float lower_top = area.bottom() - caption_room - std::max(48.0F, scale.length(words));
  const auto cells_at = [&](int column, int row, const TensorView& view) {
    const Vec2 size = scale.size(view.grid);
    const float x = area.column(column, 4, 14).mid_x() + (kAxisRoom - size.x) / 2;
    return Rect{x, row == 1 ? lower_top : lower_top - kArrowRoom - caption_room - size.y, size.x, size.y};
  };
  const auto arrow = [&](const std::string& id, const Rect& to, const std::string& label) {
    stage.canvas.text(id + "/arrow", {to.mid_x(), to.y - 14}, "↓ " + label,
                      {kNoteText, stage.theme.muted, Align::centre});
  };
  // With no norm before it, attention reads X as it is. Cross-attention reads two inputs.
  const bool norms = attention_wiring(stage.layer_config()).norms_input;
  const bool cross = stage.run().is_cross();
  const TensorView input = stage.view(norms ? Tensor::attn_in : Tensor::resid_pre);
  const TensorView upper = stage.view(cross ? Tensor::memory : Tensor::resid_pre);
  for (int row = norms ? 0 : 1; row < 2; ++row) {
    const TensorView& view = row == 0 ? upper : input;
    const Rect cells = cells_at(0, row, view);
    draw_figure(stage, view, cells, {slot_width + 28, gutter}, {.from = {"x"}});
    draw_token_labels(stage, view.id == "x" ? "" : view.id, cells,
                      {false, gutter, {}, 0, view.grid.rows(), view.rows.is_tokens ? nullptr : &view.rows.labels});
  }
  if (norms && !cross) arrow(input.id, cells_at(0, 1, input), stage.say("step4.norm"));
  if (!norms)
    stage.canvas.paragraph("no-norm", Rect::between(stage.area.x, area.y, area.column(0, 4, 14).right(), lower_top),
                           stage.say("step4.qkv.no_norm"), {kNoteText, stage.theme.muted});

  const std::array weights = {Tensor::w_q, Tensor::w_k, Tensor::w_v};
  for (int i = 0; i < 3; ++i) {
    const TensorView weight = stage.view(weights.at(i));
    const TensorView result = stage.view(kQueryKeyValue.at(i));
    const Rect cells = cells_at(i + 1, 1, result);
    const Rect weight_cells = cells_at(i + 1, 0, weight);
    const float own = ramp(t, 0.28F * i, 0.28F * i + 0.44F);
    draw_figure(stage, weight, weight_cells, {slot_width + 20});
    const bool from_encoder = cross && i > 0;
    arrow(result.id, cells,
          (from_encoder ? stage.say("step4.encoder") + " · "
                        : (norms ? stage.say("step4.norm") + "(~X~) · " : "~X~ · ")) +
              weight.title);
    draw_slices(stage, result, cells, 0, ease(own, 0.45F, 1));
    stage.canvas.box(result.id + "/frame", cells, {{}, result.color});
    draw_break_mark(stage, result.id, cells, result.grid.rows(), result.grid.cols());
    draw_captions(stage, result.id, result, cells, {slot_width + 20});
    TensorView copy = from_encoder ? upper : input;
    const std::string figure = copy.id;
    copy.id = result.id + "/input";
    draw_sliding_copy(stage, copy, cells_at(0, from_encoder ? 0 : 1, copy), weight_cells, ramp(own, 0, 0.7F), figure);
  }
  stage.set_caption({}, stage.head().block > 0 ? "later" : "");
}

void split(Stage& stage, float t) {
  Toolbar(stage).layers().heads();
  if (stage.config().heads_per_key > 1) {
    draw_on_board(stage, shared_keys_of_run, t);
    return stage.set_caption();
  }
  const int heads = stage.config().heads;
  Rect area = stage.area;
  area.take_top(kStripHeight);
  const Rect margin = area.take_left(124, 8);
  const Run& run = stage.run();
  const float open_gap = std::min(26.0F, 0.25F * area.w / heads);
  const float gap = open_gap * ease(t, 0, 0.5F);
  const ShapeScale scale = ShapeScale::largest(run, [&](const ShapeScale& trial) {
    return trial.length(run.config().concat_width()) + open_gap * (heads - 1) <= area.w &&
           trial.length(std::max(run.length(), run.key_count())) <= area.row(0, 3, 14).h;
  });
  // The slices of one matrix lie in a row, which opens as they part.
  std::array<Rect, 3> rows;
  for (int i = 0; i < 3; ++i) {
    const TensorView whole = stage.view(kQueryKeyValue.at(i));
    const Rect cells = rows.at(i) =
        centred({scale.length(run.config().concat_width()) + gap * (heads - 1), scale.length(whole.grid.rows())},
                area.row(i, 3, 14));
    draw_slices(stage, whole, cells, gap, 1);
    const Index slices = whole.grid.cols() / run.config().d_k;
    draw_break_mark(stage, whole.id, cells.column(slices - 1, slices, gap), whole.grid.rows(), run.config().d_k);
    const Rect captions = margin.row(i, 3, 14);
    draw_row_captions(
        stage, whole.id, stage.view(kQueryKeyValue.at(i), 0),
        stage.say("step4.in_parts", {{"title", Markup(whole.title)}, {"parts", stage.count(slices, "part")}}),
        captions);
    draw_legend(stage, whole.id + "/legend", whole.scale, {captions.x, captions.mid_y() + 35}, Align::left, captions.w);
  }
  for (int head = 0; head < heads; ++head) draw_head_strip(stage, head, rows[0].column(head, heads, gap));
  const auto chosen = stage.canvas.faded(ease(t, 0.5F, 0.7F));
  const Rect all = Rect::between(rows[0].x, rows[0].y, rows[0].right(), rows[2].bottom());
  draw_outline(stage, "chosen-head", all.column(stage.run().head, heads, gap).inset(-3),
               stage.theme.head(stage.run().head), 2.5F);
  stage.set_caption();
}

/// The first numbers of one token's vector, large enough to read.
void draw_raw_numbers(Stage& stage, TensorView view, Index token, Rect row) {
  const std::string figure = view.id;
  view.id += "/numbers";
  const TextStyle style{13, title_color(stage, view), Align::right, true, 120};
  stage.canvas.text(
      view.id + "/token", row.take_left(120, 8).right_middle(),
      stage.say("step4.of_token", {{"title", Markup(view.title)},
                                   {"word", Markup(in_quotes(view.rows.is_tokens ? stage.run().tokens[token].label
                                                                                 : view.rows.labels[token]))}}),
      shortenable(style));
  const Index shown = std::min(view.grid.cols(), static_cast<Index>((row.w - 24) / 46));
  draw_cells(stage, view, row.take_left(46.0F * shown, 6),
             {.figure = figure, .framed = false, .marks_token = false, .window = {token, 0, 1, shown}});
  if (shown < view.grid.cols()) stage.canvas.label(view.id + "/more", row, "…", stage.note());
}

void dot_products(Stage& stage, float t) {
  Toolbar(stage).layers().heads();
  const Run& run = stage.run();
  Rect area = stage.area;
  const Rect numbers = area.take_bottom(52, 4);
  const bool rotates = stage.config().positions() == Positions::rotary;
  const TensorView q = stage.view(rotates ? Tensor::rot_q : Tensor::q, run.head);
  const TensorView k = stage.view(rotates ? Tensor::rot_k : Tensor::k, run.head);
  const auto places =
      draw_chain(stage, area, {{q}, {k, "•", 1, 1, {.marks_token = false}}, {stage.view(Tensor::dots, run.head), "→"}});

  // The query meets each key in turn, and comes to rest on the one that it likes best.
  const Index query = stage.pointed_token();
  const float key =
      mix(ramp(t, 0, 0.75F) * (run.key_count() - 1), strongest_key(run, run.head, query), ease(t, 0.75F, 1));
  const Index nearest = std::lround(key);
  draw_outline(stage, "meeting/key", places[1].row(key, run.key_count()), stage.theme.accent, 2);
  draw_outline(stage, "meeting/cell", places[2].row(query, run.length()).column(key, run.key_count()), stage.theme.ink,
               2.5F);
  draw_raw_numbers(stage, q, query, numbers.row(0, 2, 4));
  draw_raw_numbers(stage, k, nearest, numbers.row(1, 2, 4));
  stage.set_caption({{"token", run.tokens[query].label},
                     {"key", run.keys[nearest].label},
                     {"dot", number(run.dots(query, nearest))}});
}

void softmax(Stage& stage, float t) {
  Toolbar(stage).layers().heads().model_switch(&Switches::mask).model_switch(&Switches::scale);
  const Run& run = stage.run();
  Rect area = stage.area;
  const Rect below = area.take_bottom(area.h * 0.25F);
  const std::array grown = {1.0F, ease(t, 0.05F, 0.45F), ease(t, 0.55F, 0.95F)};
  std::vector<ChainItem> items = {{stage.view(Tensor::dots, run.head)},
                                  {stage.view(Tensor::scores, run.head), "→", grown[1]},
                                  {stage.view(Tensor::pattern, run.head), "→", grown[2]}};
  if (stage.layer_config().scale_by_d_k && stage.layer_config().score_cap == 0)
    items[1].view.scale = items[0].view.scale;  // so that the division shows
  const auto places = draw_chain(stage, area, items);
  for (std::size_t i = 0; i < items.size(); ++i) {
    Rect bars{places[i].x, below.y, places[i].w, below.h};
    const TensorView& view = items[i].view;
    stage.canvas.label(fmt::format("row{}/name", i), bars.take_top(20, 2),
                       stage.say(fmt::format("step4.softmax.row{}", i + 1)), {kNoteText, {}, Align::centre});
    draw_profile(stage, fmt::format("row{}", i), bars, view.grid.part({stage.pointed_token(), 0, 1, run.key_count()}),
                 view.scale, grown.at(i));
  }
  caption_strongest_key(stage);
}

void why_scale(Stage& stage, float t) {
  Toolbar(stage).layers().heads().model_switch(&Switches::scale);
  Rect area = stage.area;
  Rect side = area.take_right(area.w * 0.54F, 20);
  draw_chain(stage, area.at_most(area.w, area.w), {{stage.view(Tensor::pattern, stage.run().head)}});
  if (!stage.results[kScale]) {
    stage.caption = stage.say("common.measuring");
    return draw_waiting(stage, side);
  }
  const std::vector<ScalePoint>& points = *stage.results[kScale];
  const std::array colors = {stage.theme.muted, stage.theme.accent};
  const PlotKey key = {{stage.say("step4.with_d_k"), colors[1]}, {stage.say("step4.without_d_k"), colors[0]}};
  const PlotAxis widths{"~d~_{k}", 1, 256, true, {1, 4, 16, 64, 256}};
  const Plot variance(stage, "variance", side.row(0, 2, 10), widths,
                      {stage.say("step4.scale.variance"), 0.5F, 400, true, {1, 10, 100}}, key);
  const Plot gradient(stage, "gradient", side.row(1, 2, 10), widths,
                      {stage.say("step4.scale.gradient"), 0, 1, false, {0, 0.5F, 1}}, key);
  for (const auto& [plot, field] :
       {std::pair{&variance, &ScalePoint::variance}, std::pair{&gradient, &ScalePoint::gradient}}) {
    const auto drawn = stage.canvas.clipped(plot->inside().inset(0, -3).part({0, 0, ease(t, 0, 0.7F), 1}));
    for (std::size_t scaled = 0; scaled < 2; ++scaled) {
      std::vector<Vec2> line;
      line.reserve(points.size());
      for (const ScalePoint& point : points) line.push_back({static_cast<float>(point.d_k), (point.*field).at(scaled)});
      plot->line(std::to_string(scaled), line, colors.at(scaled), scaled == 1 ? 3.5F : 1.5F);
    }
  }
  const ScalePoint& widest = points.back();
  stage.set_caption({{"variance", number(widest.variance[0], 0)},
                     {"scaled_variance", number(widest.variance[1], 1)},
                     {"gradient", number(widest.gradient[0])},
                     {"scaled_gradient", number(widest.gradient[1])}});
}

void weighted_sum(Stage& stage, float t) {
  Toolbar(stage).layers().heads();
  const Run& run = stage.run();
  const Index query = stage.pointed_token();
  const TensorView values = stage.view(Tensor::v, run.head);
  const auto places = draw_chain(stage, stage.area,
                                 {{stage.view(Tensor::pattern, run.head), ""},
                                  {values, "×", 1, 1, {.marks_token = false}},
                                  {.view = stage.view(Tensor::z, run.head), .written = ease(t, 0.5F, 1), .fed = true}});
  // Each value flows into the query's row, as strongly as it is attended to.
  const auto weights = run.shown_layer().patterns[run.head].row(query);
  for (Index key = 0; key < run.key_count(); ++key) {
    if (weights[key] < 0.02F) continue;
    const Rect from = places[1].row(key, run.key_count());
    const Rect to = places[2].row(query, run.length());
    const Color color = stage.theme.head(run.head).faded(std::sqrt(weights[key]) * 0.8F);
    stage.canvas.ribbon(fmt::format("flow{}", key), from.at_most(from.w, std::max(2.0F, from.h * weights[key])), to,
                        color, true);
    const auto moving = stage.canvas.faded(std::sqrt(weights[key]) * ease(t, 0, 0.08F) * (1 - ease(t, 0.5F, 0.9F)));
    stage.canvas.add(fmt::format("flow{}/row", key), mix(from, to, ease(t, 0.05F, 0.45F)),
                     Heatmap{values.grid.part({key, 0, 1, values.grid.cols()}), values.scale, 1, {}, {}, values.id});
  }
  caption_strongest_key(stage);
}

/// It takes away what is special to the model: the mask, or else cross-attention, or else the scale.
Question make_question() {
  const auto change = [](const Answer&, const Config& config) {
    Interventions interventions;
    interventions.switches.mask = config.has_encoder() || !config.has_decoder();
    interventions.switches.scale = config.has_encoder() || config.has_decoder();
    for (const HeadId& head : config.grid().all()) {
      if (head.stack == Stack::cross) interventions.set_gain(head, 0);
    }
    return interventions;
  };
  return ask_about_change(change, [](const Run& run, Values& values, const Compute& compute) {
    return run.config().is_causal(0) ? probability_moved(run) > 1e-4F : keeps_top_word(run, values, compute);
  });
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "qkv", .draw = projections},
                    {.id = "split", .draw = reflowing<split>},
                    {.id = "match", .draw = reflowing<dot_products>},
                    {.id = "softmax", .draw = softmax},
                    {.id = "scale", .draw = why_scale, .needs = {&kScale}},
                    {.id = "gather", .draw = reflowing<weighted_sum>},
                    {.id = "views", .draw = three_views, .needs = {&kOverview}},
                    {.id = "layers", .draw = overview, .needs = {&kOverview}},
                    {.id = "all-heads", .draw = reflowing<all_heads>}},
          .question = make_question(),
          .side_beats = {{.id = "arrows", .draw = large<side_beats::query_arrows>, .beside = {"match"}},
                         {.id = "links", .draw = large<side_beats::links>, .needs = {&kLinks}, .beside = {"layers"}}},
          .worked = {{.id = "projections", .draw = on_board<worked_pictures::projections>, .beside = {"qkv"}},
                     {.id = "roles", .draw = on_board<worked_pictures::roles>, .beside = {"split"}},
                     {.id = "dots", .draw = on_board<worked_pictures::dot_products>, .beside = {"match"}},
                     {.id = "softmax", .draw = on_board<worked_pictures::softmax>, .beside = {"softmax", "scale"}},
                     {.id = "report", .draw = on_board<worked_pictures::report>, .beside = {"gather"}},
                     {.id = "heatmap", .draw = on_board<worked_pictures::heatmap>, .beside = {"views"}},
                     {.id = "two-heads",
                      .draw = on_board<worked_pictures::two_heads>,
                      .beside = {"layers", "all-heads", "heads"}}}};
}

}  // namespace llmx::step4
