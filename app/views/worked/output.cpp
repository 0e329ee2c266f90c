#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"
#include "core/math/functions.hpp"

// Steps 6 to 8: from the heads' votes to the prediction, for one token.
namespace llmx::worked_pictures {
namespace {

constexpr Index kVoteColumns = worked::kColumns.size() - worked::kFirstVoteColumn;

/// Rows of numbers under one another, each with a few words at its left or, with no room there, above it.
struct Ledger {
  void add(const std::string& entry, const MatrixView& values, const Color& color = {}, bool is_total = false) {
    corner.y += is_total ? 12 : 0;
    if (is_total)
      stage.canvas.box(entry + "/rule", {corner.x, corner.y - 9, cell.x * values.cols(), 2}, {stage.theme.ink});
    const auto arriving = stage.canvas.faded(in_turn(t, rows, 6));
    const bool is_named_above = corner.x < 200;
    corner.y += is_named_above ? 26 : 0;
    TensorView view = numbers_view(stage, entry, values, {}, columns);
    view.color = color;
    const NumberTable table{
        .view = view, .corner = corner, .cell = cell, .names_rows = false, .names_columns = rows++ == 0};
    draw_table(stage, table);
    const Vec2 above = corner - Vec2{0, table.names_columns ? 34.0F : 12.0F};
    stage.canvas.text(entry + "/name", is_named_above ? above : table.cells().left_middle() - Vec2{12, 0},
                      stage.say(entry), {15, {}, is_named_above ? Align::left : Align::right});
    corner.y += cell.y + 6;
  }

  Stage& stage;
  Vec2 corner, cell;
  std::vector<std::string> columns;
  float t = 1;
  int rows = 0;
};

Matrix contribution_row(const Stage& stage, int head) {
  return stage.run().mixing.contributions.at(head).row(stage.token());
}

void draw_head_gains(Stage& stage, const Rect& area) {
  for (int head = 0; head < stage.config().heads; ++head) {
    Rect row = area.row(head, stage.config().heads, 8);
    draw_head_name(stage, fmt::format("head{}/name", head), {0, head}, row.take_left(56).left_middle());
    stage.canvas.label(fmt::format("head{}/gain", head), row.take_left(30, 2), stage.say("labels.gain_word"),
                       picture_note(stage));
    draw_gain_row(stage, {0, head}, row);
  }
}

void draw_feed_forward_weights(Stage& stage) {
  const Vec2 corner{stage.area.w - 170, is_narrow(stage) ? 500.0F : 60.0F};
  draw_table(stage, {.view = stage.view(Tensor::w_in), .corner = corner, .cell = {40, 22}, .title = "*~W~_{1}*"});
  const Matrix& bias = stage.run().model->transformer->weights.blocks[0].widen.bias;
  draw_table(stage, {.view = numbers_view(stage, "bias", bias, {stage.say("labels.bias_term")}, {}),
                     .corner = corner + Vec2{0, 184},
                     .cell = {40, 22},
                     .names_columns = false,
                     .weight = [](Index, Index col) { return WeightCell{"blocks.0.widen.bias", 0, col}; }});
  draw_table(stage, {.view = stage.view(Tensor::w_out),
                     .corner = {corner.x - 160, stage.area.bottom() - 94},
                     .cell = {40, 22},
                     .title = "*~W~_{2}*"});
}

}  // namespace

void neurons(Stage& stage, float t) {
  const LayerTrace& layer = stage.run().shown_layer();
  const float column = is_narrow(stage) ? 48 : 56;
  const auto votes_of = [&](Hook hook) { return Matrix(layer[hook].row(stage.token()).tail(kVoteColumns)); };
  Ledger ledger{stage,
                {std::min(310.0F, stage.area.w - 4 * column - 2), 34},
                {column, 36},
                stage.view(Tensor::mlp_pre).cols.labels,
                t};
  ledger.add("worked.neurons.head0", contribution_row(stage, 0).rightCols(kVoteColumns), stage.theme.head(0));
  ledger.add("worked.neurons.head1", contribution_row(stage, 1).rightCols(kVoteColumns), stage.theme.head(1));
  ledger.add("worked.neurons.sum", votes_of(Hook::mlp_in), {}, true);
  ledger.add("worked.neurons.input", layer[Hook::mlp_pre].row(stage.token()));
  ledger.add("worked.neurons.output", layer[Hook::mlp_post].row(stage.token()), stage.theme.accent);
  ledger.add("worked.neurons.added", votes_of(Hook::mlp_out));
  draw_head_gains(stage, {40, 396, 280, 60});
  draw_feed_forward_weights(stage);

  Index strongest = 0;
  const bool fires = layer[Hook::mlp_post].row(stage.token()).maxCoeff(&strongest) > 0;
  const auto chance_at = [&](Hook hook) {
    const Matrix logits = layer[hook].row(stage.token()) * stage.view(Tensor::unembedding).grid.read();
    return percent(softmax_rows(logits)(0, strongest));
  };
  stage.caption = stage.say(fires ? "worked.neurons.caption" : "worked.neurons.caption.silent",
                            {{"word", ledger.columns[strongest]},
                             {"before", chance_at(Hook::resid_mid)},
                             {"after", chance_at(Hook::resid_post)}});
}

void stream(Stage& stage, float t) {
  const Run& run = stage.run();
  if (!stage.scene.stop()) Toolbar(stage).model_switch(&Switches::residual);
  const LayerTrace& layer = run.shown_layer();
  const Index token = stage.token();
  const float width = std::min(496.0F, stage.area.w - 28);
  Ledger ledger{stage,
                {stage.area.w - 14 - width, 62},
                {width / run.config().d_model, 44},
                stage.view(Tensor::resid_pre).cols.labels,
                t};
  ledger.add("worked.stream.word", run.token_vectors.row(token));
  ledger.add("worked.stream.place", Matrix(layer[Hook::resid_pre].row(token) - run.token_vectors.row(token)));
  ledger.add("worked.stream.head0", contribution_row(stage, 0), stage.theme.head(0));
  ledger.add("worked.stream.head1", contribution_row(stage, 1), stage.theme.head(1));
  ledger.add("worked.stream.feed_forward", layer[Hook::mlp_out].row(token), stage.theme.accent);
  ledger.add("worked.stream.end", layer[Hook::resid_post].row(token), {}, true);
  draw_head_gains(stage, {stage.area.w - 400, ledger.corner.y + 22, 280, 60});
  stage.caption = stage.say(run.switches().residual ? "worked.stream.caption" : "worked.stream.caption.cut");
}

void logits(Stage& stage, float t) {
  const Run& run = stage.run();
  const float left = std::min(410.0F, stage.area.w - 228), column = is_narrow(stage) ? 56 : 70;  // of the unembedding
  TensorView last = stage.view(Tensor::final_vector);
  last = numbers_view(stage, last.id, last.grid.read().transpose(), last.cols.labels, {});
  draw_table(stage, {.view = last, .corner = {left - 160, 50}, .cell = {64, 28}, .names_columns = false});
  stage.canvas.text("last/title", {left - 128, 28}, stage.say("worked.logits.last"), {15, {}, Align::centre});
  stage.canvas.text("times", {left - 48, 162}, "×", {22, stage.theme.muted, Align::centre});
  const NumberTable weights{.view = stage.view(Tensor::unembedding),
                            .corner = {left, 50},
                            .cell = {column, 28},
                            .names_rows = false,
                            .title = stage.say("worked.logits.weights")};
  draw_table(stage, weights);

  Ledger ledger{stage, {left, weights.cells().bottom() + 10}, {column, 38}, {}, t};
  ledger.add("worked.logits.logits", run.trace.logits, {}, true);
  const auto row_of_texts = [&](const std::string& entry, const std::function<std::string(Index)>& text) {
    const Rect row{left, ledger.corner.y, weights.cells().w, 38};
    stage.canvas.text(entry + "/name", {left - 12, row.mid_y()}, stage.say(entry), {15, {}, Align::right});
    for (Index word = 0; word < run.config().logits(); ++word)
      stage.canvas.label(fmt::format("{}/word{}", entry, word), row.column(word, run.config().logits()), text(word),
                         {17, {}, Align::centre});
    ledger.corner.y += 44;
  };
  row_of_texts("worked.logits.powers", [&](Index word) {
    const double power = std::exp(static_cast<double>(run.trace.logits(0, word)));
    return power < 1e4 ? number(power, 2) : fmt::format("{:.0e}", power);
  });
  row_of_texts("worked.logits.chances",
               [&](Index word) { return "*" + percent(run.prediction.probabilities(0, word)) + "*"; });
  stage.caption = stage.say("worked.logits.caption", {{"word", stage.word(run.prediction.top[0].id)}});
}

}  // namespace llmx::worked_pictures
