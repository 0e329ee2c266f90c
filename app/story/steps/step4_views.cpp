#include "app/story/parts/chain.hpp"
#include "app/story/parts/chips.hpp"
#include "app/story/parts/heads.hpp"
#include "app/story/parts/toolbar.hpp"
#include "app/story/steps/steps.hpp"

// Step 4, beats 7 to 9: ways to look at attention.
namespace llmx::step4 {
namespace {

void add_display_options(Stage& stage, Toolbar& toolbar) {
  const auto flip = [](bool PatternOptions::* option) -> Action {
    return [option](Scene& scene) { scene.view.patterns.*option = !(scene.view.patterns.*option); };
  };
  const PatternOptions& options = stage.scene.view.patterns;
  toolbar
      .toggle("hide-first", "hide first token", options.hides_first, flip(&PatternOptions::hides_first),
              stage.say("step4.hide_first"))
      .toggle("merge-words", "merge pieces", options.merges_words, flip(&PatternOptions::merges_words),
              stage.say("step4.merge_words"));
}

void draw_lines(Stage& stage, Rect area, const ShownTokens& shown, const Matrix& pattern, Index query, float grown) {
  constexpr Index kMostLines = 400;
  const float room = std::min(72.0F, area.w * 0.28F);
  const Rect middle = area.inset(room, 0);
  const Index count = pattern.rows();
  TokenLabels labels{false, room, query, 0, count, &shown.labels};
  draw_token_labels(stage, "lines/queries", middle, labels);
  Index favourite = 0;
  pattern.row(query).maxCoeff(&favourite);
  labels.favourite = favourite;
  labels.after = true;
  draw_token_labels(stage, "lines/keys", middle, labels);
  stage.canvas.text("lines/from", {middle.x, middle.bottom() + 12}, "query", stage.note(Align::centre));
  stage.canvas.text("lines/to", {middle.right(), middle.bottom() + 12}, "key", stage.note(Align::centre));

  stage.canvas.figure({"lines", "Attention as lines", {area.x, area.y, area.w, area.h + 22}});
  const Color hue = stage.theme.head(stage.run().head);
  Index drawn = 0;
  for (Index i = 0; i < count; ++i) {
    const Index from = (query + i) % count;  // the followed one first, in case there are too many
    for (Index key = 0; key < count && drawn < kMostLines; ++key) {
      const float weight = pattern(from, key);
      if (weight < (from == query ? 0.01F : 0.1F)) continue;
      ++drawn;
      const Vec2 start = middle.row(from, count).left_middle();
      stage.canvas.path(
          fmt::format("line{}.{}", from, key), {start, mix(start, middle.row(key, count).right_middle(), grown)},
          hue.faded(from == query ? 0.25F + 0.75F * weight : 0.22F * weight), from == query ? 1 + 5 * weight : 1.2F);
    }
  }
  stage.canvas.control("lines", area).token_at = [=, tokens = shown.last_tokens](Vec2 point) {
    return tokens[std::min<Index>(count - 1, static_cast<Index>(ramp(point.y, area.y, area.bottom()) * count))];
  };
}

}  // namespace

void three_views(Stage& stage, float t) {
  Toolbar toolbar(stage);
  add_display_options(stage, toolbar.layers().heads().model_switch(&Switches::mask));
  const Run& run = stage.run();
  const ShownTokens shown = ShownTokens::of(run, stage.scene.view.patterns);
  const Index query = shown.row_of(stage.pointed_token());
  const Matrix& whole = run.shown_layer().patterns[run.head];
  const Matrix altered = shown.alters() ? shown.display.apply(whole) : Matrix();
  const Matrix& pattern = shown.alters() ? altered : whole;
  TensorView view = stage.view(Tensor::pattern, run.head);
  if (shown.alters()) {
    view.grid = Grid(altered);
    view.ref.reset();
    view.rows.is_tokens = view.cols.is_tokens = false;
    view.rows.labels = view.cols.labels = shown.labels;
  }

  Rect area = stage.area;
  draw_tinted_words(stage, "tinted", area.take_bottom(26, 8), shown.labels, pattern.row(query), query, run.head,
                    shown.last_tokens, ease(t, 0.4F, 0.8F));
  const Rect heading = area.take_top(20, 6);
  const float room = token_label_room(stage, 72);
  area.take_bottom(room);
  const float side = std::min({area.h, area.w * 0.56F - room, 60.0F * pattern.rows()});
  const Rect cells{area.x + room, area.y, side, side};
  draw_heading(stage, view.id, view, heading, view.shape());
  draw_cells(stage, view, cells, {.marks_token = false});
  draw_outline(stage, view.id + "/token", cells.row(query, pattern.rows()), stage.theme.ink, 1);
  draw_token_labels(stage, "", cells, {false, room, query, 0, pattern.rows(), &shown.labels});
  draw_token_labels(stage, "keys", cells, {true, room, query, 0, pattern.rows(), &shown.labels});
  draw_lines(stage, Rect::between(cells.right() + 20, cells.y, area.right(), cells.bottom()), shown, pattern, query,
             ease(t, 0, 0.4F));

  const float ahead = pattern.row(query).tail(pattern.cols() - query - 1).sum();
  const char* variant = shown.alters() ? "altered" : "";
  stage.set_caption({{"token", shown.labels[query]}, {"ahead", percent(ahead)}}, view.causal ? variant : "unmasked");
}

void overview(Stage& stage, float t) {
  Toolbar toolbar(stage);
  add_display_options(stage, toolbar.layers().heads());
  const Config& config = stage.config();
  const bool altered = stage.scene.view.patterns != PatternOptions();
  stage.set_caption({{"count", std::to_string(config.layers * config.heads)}}, altered ? "altered" : "");
  if (config.layers == 1 && stage.run().model->sandbox) toolbar.button("deeper", deeper_preset_button());
  if (!stage.results.overview) return draw_waiting(stage, stage.area);

  Rect area = stage.area;
  TensorView view = stage.view(Tensor::pattern, stage.run().head);
  view.color = {};
  view.scale = attention_scale(stage.theme, kAllHeads);
  stage.canvas.figure({"overview", "Every head of every layer", area});
  draw_heading(stage, "patterns", view, area.take_top(20, 2),
               fmt::format("{} × {} × {}", config.layers, config.heads, view.shape()));
  // A layer with very many heads takes several lines.
  const int columns = std::min(config.heads, 32);
  const int lines = (config.heads + columns - 1) / columns;
  area = Rect::between(area.x + 56, area.y + 18, area.right(), area.bottom());
  const float width = std::min(area.w / columns, 220.0F);
  const float height = std::min(area.h / (config.layers * lines), width);
  const Rect grid = area.at_most(std::min(width, 1.6F * height) * columns, height * config.layers * lines);

  for (int layer = 0; layer < config.layers; ++layer) {
    const Rect band = grid.row(layer, config.layers);
    if (band.h >= 13 || layer == stage.run().layer) {
      stage.canvas.text(fmt::format("overview/layer{}", layer), {band.x - 6, band.mid_y()},
                        fmt::format("layer {}", layer), stage.note(Align::right));
    }

    const auto arriving = stage.canvas.faded(layer == stage.run().layer ? 1 : in_turn(t, layer, config.layers));
    for (int index = 0; index < config.heads; ++index) {
      const HeadId head{layer, index};
      const int line = index / columns;
      const Rect cell = band.row(line, lines).column(index % columns, columns).inset(height > 60 ? 5 : 1.5F);
      const std::string id = layer == stage.run().layer ? fmt::format("pattern{}", index) : "overview/" + head.name();
      const Grid thumbnail(stage.results.overview, (*stage.results.overview)[layer * config.heads + index]);
      stage.canvas
          .add(id, cell,
               Heatmap{thumbnail, attention_scale(stage.theme, index), 1,
                       view.causal ? std::optional<Index>(0) : std::nullopt, stage.theme.masked, "patterns"})
          .from = {fmt::format("pattern{}", stage.run().head)};
      stage.canvas.box(
          id + "/frame", cell,
          {{}, head == stage.head() ? stage.theme.ink : stage.theme.border, 0, head == stage.head() ? 2.5F : 1});
      add_click(
          stage.canvas, id, cell, [head](Scene& scene) { actions::select(scene, head); }, "Head " + head.name())
          .highlight = 0;
      if (layer == 0 && line == 0) {
        stage.canvas.best_fit(fmt::format("overview/head{}", index), {cell.mid_x(), grid.y - 9},
                              {fmt::format("head {}", index), std::to_string(index), ""},
                              stage.note(Align::centre, cell.w));
      }
    }
  }
}

void all_heads(Stage& stage, float t) {
  const Run& run = stage.run();
  const HeadsLayout layout = draw_heads(stage, stage.area.part({0, 0, 1, 0.7F}));
  Rect area = Rect::between(stage.area.x, layout.area.bottom() + 8, stage.area.right(), stage.area.bottom());
  const ShownTokens shown = ShownTokens::of(run, {});
  const int count = std::min(run.config().heads, 4);
  const int first = std::min(run.head / count * count, run.config().heads - count);
  area = area.at_most(area.w, 44.0F * count);
  for (int head = first; head < first + count; ++head) {
    Rect row = area.row(head - first, count).at_most(area.w, 26);
    const std::string id = fmt::format("tinted{}", head);
    stage.canvas.text(id + "/name", row.take_left(66).left_middle(), fmt::format("Head {}", head),
                      {13, stage.theme.head_ink(head), Align::left, true});
    draw_tinted_words(stage, id, row, shown.labels, run.shown_layer().patterns[head].row(stage.pointed_token()),
                      stage.pointed_token(), head, shown.last_tokens, ease(t, 0, 0.4F));
  }
  stage.set_caption({{"token", run.tokens[stage.pointed_token()].label}});
}

}  // namespace llmx::step4
