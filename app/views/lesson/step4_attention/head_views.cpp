#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chips.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"

// Step 4, beats 7 to 9: ways to look at attention.
namespace llmx::step4 {
namespace {

void add_display_options(Stage& stage, Toolbar& toolbar) {
  const auto flip = [](bool PatternOptions::* option) -> Action {
    return [option](AppState& state) { state.scene.view.patterns.*option = !(state.scene.view.patterns.*option); };
  };
  const PatternOptions& options = stage.scene.view.patterns;
  toolbar
      .toggle("hide-first", stage.say("step4.hide_first_token"), options.hides_first,
              flip(&PatternOptions::hides_first), stage.say("step4.hide_first"))
      .toggle("merge-words", stage.say("step4.merge_pieces"), options.merges_words, flip(&PatternOptions::merges_words),
              stage.say("step4.merge_words"));
}

void draw_lines(Stage& stage, Rect area, const ShownTokens& shown, const ShownTokens& keys, const Matrix& pattern,
                Index query, float grown) {
  constexpr Index kMostLines = 400;
  const float room = std::min(72.0F, area.w * 0.28F);
  const Rect middle = area.inset(room, 0);
  const Index count = pattern.rows();
  draw_token_labels(stage, "lines/queries", middle, {false, room, query, 0, count, &shown.labels});
  const std::vector<Index> attended = attended_keys(pattern.row(query));
  draw_token_labels(stage, "lines/keys", middle,
                    {false, room, attended.front(), 0, pattern.cols(), &keys.labels, true, attended});
  stage.canvas.text("lines/from", {middle.x, middle.bottom() + 12}, stage.say("step4.query"),
                    stage.note(Align::centre));
  stage.canvas.text("lines/to", {middle.right(), middle.bottom() + 12}, stage.say("step4.key"),
                    stage.note(Align::centre));

  stage.canvas.figure({"lines", stage.say("step4.attention_as_lines"), {area.x, area.y, area.w, area.h + 22}});
  const Color hue = stage.theme.head(stage.run().head);
  Index drawn = 0;
  for (Index i = 0; i < count; ++i) {
    const Index from = (query + i) % count;  // the followed one first, in case there are too many
    for (Index key = 0; key < pattern.cols() && drawn < kMostLines; ++key) {
      const float weight = pattern(from, key);
      if (weight < (from == query ? 0.01F : 0.1F)) continue;
      ++drawn;
      const Vec2 start = middle.row(from, count).left_middle();
      stage.canvas.path(fmt::format("line{}.{}", from, key),
                        {start, mix(start, middle.row(key, pattern.cols()).right_middle(), grown)},
                        hue.faded(from == query ? 0.25F + 0.75F * weight : 0.22F * weight),
                        from == query ? 1 + 5 * weight : 1.2F);
    }
  }
  stage.canvas.control("lines", area).token_at = [=, tokens = shown.last_tokens](Vec2 point) {
    return tokens[area.row_at(point, count)];
  };
}

void draw_thumbnail(Stage& stage, int layer, int index, const Rect& cell) {
  const Config& config = stage.config();
  const HeadId head = config.head(layer, index);
  const bool chosen = head == stage.head();
  const std::string id = layer == stage.run().layer ? fmt::format("pattern{}", index) : "overview/" + head.name();
  const Grid thumbnail(stage.results[kOverview].value, (*stage.results[kOverview])[layer * config.heads + index]);
  const Diagonals mask = open_cells(stage.run(), layer, thumbnail.rows());
  stage.canvas
      .add(id, cell, Heatmap{thumbnail, attention_scale(stage.theme, index), 1, mask, stage.theme.masked, "patterns"})
      .from = {fmt::format("pattern{}", stage.run().head)};
  stage.canvas.box(id + "/frame", cell, {{}, chosen ? stage.theme.ink : stage.theme.border, 0, chosen ? 2.5F : 1});
  add_click(stage.canvas, id, cell, Action(actions::select, head),
            stage.say("labels.head_named", {{"name", head.name()}}))
      .highlight = 0;
}

/// The patterns of the layers from `first` to `end`, in a grid that has room for `rows` layers.
void draw_layers(Stage& stage, Rect area, int first, int end, int rows, float t) {
  const Config& config = stage.config();
  // A layer with very many heads takes several lines.
  const int columns = std::min(config.heads, 32);
  const int lines = (config.heads + columns - 1) / columns;
  area = Rect::between(area.x + 56, area.y + 18, area.right(), area.bottom());
  const float width = std::min(area.w / columns, 220.0F);
  const float height = std::min(area.h / (rows * lines), width);
  const Rect grid = area.at_most(std::min(width, 1.6F * height) * columns, height * rows * lines);
  const auto stride = static_cast<int>(std::ceil(kSmallText * rows / grid.h));
  for (int layer = first; layer < end; ++layer) {
    const Rect band = grid.row(layer - first, rows);
    if ((layer - stage.run().layer) % stride == 0) {
      stage.canvas.text(
          fmt::format("overview/layer{}", layer), {band.x - 6, band.mid_y()},
          (config.has_encoder() ? "" : stage.say("step4.layer") + " ") + config.head(layer, 0).layer_name(),
          stage.note(Align::right));
    }
    const auto arriving = stage.canvas.faded(layer == stage.run().layer ? 1 : in_turn(t, layer, config.depth()));
    for (int index = 0; index < config.heads; ++index) {
      const int line = index / columns;
      const Rect cell =
          band.row(line, lines).column(index % columns, columns).at_most(height, height).inset(height > 60 ? 5 : 1.5F);
      draw_thumbnail(stage, layer, index, cell);
      if (layer != first || line > 0) continue;
      stage.canvas.best_fit(fmt::format("overview/head{}.{}", first, index), {cell.mid_x(), grid.y - 9},
                            {stage.say("step4.head_index", {{"index", index}}), std::to_string(index), ""},
                            stage.note(Align::centre, cell.w));
    }
  }
}

/// A row of weights as a tint on its keys, which in cross-attention are not tokens to follow.
void tint_keys(Stage& stage, const std::string& id, const Rect& row, const ShownTokens& keys, const MatrixView& weights,
               Index query, int head, float strength) {
  const bool cross = stage.run().is_cross();
  if (cross) weights.row(0).maxCoeff(&query);
  draw_tinted_words(stage, id, row, keys.labels, weights, query, head, cross ? std::vector<Index>() : keys.last_tokens,
                    strength);
}

}  // namespace

void three_views(Stage& stage, float t) {
  Toolbar toolbar(stage);
  add_display_options(stage, toolbar.layers().heads().model_switch(&Switches::mask));
  const Run& run = stage.run();
  const ShownTokens shown = ShownTokens::of(*run.model, run.tokens, stage.scene.view.patterns);
  const ShownTokens keys = ShownTokens::of(*run.model, run.keys, stage.scene.view.patterns);
  const bool alters = shown.alters() || keys.alters();
  const Index query = shown.row_of(stage.pointed_token());
  const Matrix& whole = run.shown_layer().patterns[run.head];
  const Matrix altered = alters ? shown.display.apply(whole, keys.display) : Matrix();
  const Matrix& pattern = alters ? altered : whole;
  TensorView view = stage.view(Tensor::pattern, run.head);
  if (alters) {
    view.grid = Grid(altered);
    view.open = open_cells(run, run.layer, altered.rows());
    view.ref.reset();
    view.rows.is_tokens = view.cols.is_tokens = false;
    view.rows.labels = shown.labels;
    view.cols.labels = keys.labels;
  }

  Rect area = stage.area;
  tint_keys(stage, "tinted", area.take_bottom(26, 8), keys, pattern.row(query), query, run.head, ease(t, 0.4F, 0.8F));
  const Rect heading = area.take_top(20, 6);
  const float room = token_label_room(stage, 72);
  area.take_bottom(room);
  const float side = std::min({area.h, area.w * 0.56F - room, 60.0F * std::max(pattern.rows(), pattern.cols())});
  const Rect cells = pattern_place(run, {area.x + room, area.y, side, side});
  draw_heading(stage, view.id, view, heading, view.shape());
  draw_cells(stage, view, cells, {.marks_token = false});
  draw_outline(stage, view.id + "/token", cells.row(query, pattern.rows()), stage.theme.ink, 1);
  draw_token_labels(stage, "", cells, {false, room, query, 0, pattern.rows(), &shown.labels});
  const std::vector<Index> attended = attended_keys(pattern.row(query));
  draw_token_labels(stage, "keys", cells,
                    {true, room, attended.front(), 0, pattern.cols(), &keys.labels, false, attended});
  draw_lines(stage, Rect::between(cells.right() + 20, cells.y, area.right(), cells.y + side), shown, keys, pattern,
             query, ease(t, 0, 0.4F));

  const float ahead = pattern.row(query).tail(std::max<Index>(0, pattern.cols() - query - 1)).sum();
  const bool shows_window = view.open.hides(pattern.rows() - 1, 0);
  const char* variant = alters ? "altered" : (shows_window ? "window" : "");
  stage.set_caption({{"token", shown.labels[query]}, {"ahead", percent(ahead)}},
                    run.masks() || shows_window ? variant : "unmasked");
}

void overview(Stage& stage, float t) {
  Toolbar toolbar(stage);
  add_display_options(stage, toolbar.layers().heads());
  const Config& config = stage.config();
  const bool altered = stage.scene.view.patterns != PatternOptions();
  stage.set_caption({{"count", config.depth() * config.heads}}, altered ? "altered" : "");
  if (config.depth() == 1 && stage.run().model->sandbox) toolbar.button("deeper", deeper_preset_button(stage));
  if (!stage.results[kOverview]) return draw_waiting(stage, stage.area);

  Rect area = stage.area;
  TensorView view = stage.view(Tensor::pattern, stage.run().head);
  view.color = {};
  view.scale = attention_scale(stage.theme, kAllHeads);
  stage.canvas.figure({"overview", stage.say("step4.every_head_every"), area});
  draw_heading(stage, "patterns", view, area.take_top(20, 2),
               fmt::format("{} × {}{}", config.depth(), config.heads,
                           config.has_encoder() ? " " + stage.say("step4.patterns") : " × " + view.shape()));
  // A deep model goes in two halves, side by side: the encoder and the decoder, if it has them.
  constexpr int kDeepest = 16;
  const int split = config.has_encoder() ? config.encoder_layers
                                         : (config.depth() > kDeepest ? (config.depth() + 1) / 2 : config.depth());
  const int rows = std::max(split, config.depth() - split);
  const int halves = split < config.depth() ? 2 : 1;
  draw_layers(stage, area.column(0, halves, 12), 0, split, rows, t);
  if (halves == 2) draw_layers(stage, area.column(1, halves, 12), split, config.depth(), rows, t);
}

void all_heads(Stage& stage, float t) {
  const Run& run = stage.run();
  const HeadsLayout layout = draw_heads(stage, stage.area.part({0, 0, 1, 0.7F}));
  Rect area = Rect::between(stage.area.x, layout.area.bottom() + 8, stage.area.right(), stage.area.bottom());
  const ShownTokens keys = ShownTokens::of(*run.model, run.keys, {.shows_template = true});
  const int count = std::min(run.config().heads, 4);
  const int first = std::min(run.head / count * count, run.config().heads - count);
  area = area.at_most(area.w, 44.0F * count);
  for (int head = first; head < first + count; ++head) {
    Rect row = area.row(head - first, count).at_most(area.w, 26);
    const std::string id = fmt::format("tinted{}", head);
    stage.canvas.label(id + "/name", row.take_left(66), stage.say("labels.head_named", {{"name", head}}),
                       bold(kNoteText, stage.theme.head_ink(head)));
    tint_keys(stage, id, row, keys, run.shown_layer().patterns[head].row(stage.pointed_token()), stage.pointed_token(),
              head, ease(t, 0, 0.4F));
  }
  stage.set_caption({{"token", run.tokens[stage.pointed_token()].label}});
}

}  // namespace llmx::step4
