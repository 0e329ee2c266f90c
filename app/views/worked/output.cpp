// Steps 6 to 8: from the heads' votes to the prediction, for one token.
#include "app/views/worked/pictures.hpp"
#include "app/views/worked/product.hpp"
#include "core/math/functions.hpp"

namespace llmx::worked_pictures {
namespace {

constexpr Index kVoteColumns = worked::kColumns.size() - worked::kFirstVoteColumn;

/// Rows of numbers under one another, each with a few words at its left or, with no room there, above it.
class Ledger {
 public:
  Ledger(Stage& stage, const Rect& area, std::vector<std::string> columns, bool names_above)
      : stage_(stage), area_(area), columns_(std::move(columns)), names_above_(names_above) {}

  static constexpr int kLines = 6;

  /// With `arrived` under 1, its numbers are on their way from the line above.
  void add(const std::string& entry, const MatrixView& values, const Color& color = {}, float arrived = 1) {
    Rect line = area_.row(std::ssize(lines_), kLines, names_above_ ? 3 : 8);
    const auto arriving = stage_.canvas.faded(ramp(arrived, 0, 0.3F));
    const Vec2 name_at = names_above_ ? line.take_top(18).left_middle() : line.left_middle() - Vec2{12, 0};
    stage_.canvas.text(entry + "/name", name_at, stage_.say(entry),
                       within(names_above_ ? area_.w : name_at.x,
                              {names_above_ ? kNoteText : kBodyText, {}, names_above_ ? Align::left : Align::right}));
    NumberTable table{.view = numbers_view(stage_, entry, values, {}, columns_),
                      .corner = {line.x, line.y},
                      .cell = {line.w / columns_.size(), line.h},
                      .names_rows = false,
                      .names_columns = false};
    table.view.color = color;
    if (arrived < 1) table.arrival = [&](Index, Index col) { return Arrival{lines_.back().at(0, col), arrived}; };
    draw_table(stage_, table);
    lines_.push_back(std::move(table));
  }

  void name_columns() const {
    for (std::size_t col = 0; col < columns_.size(); ++col)
      stage_.canvas.text(fmt::format("ledger/column{}", col),
                         {area_.column(col, columns_.size()).mid_x(), area_.y - 10}, columns_[col],
                         bold(kNoteText, Align::centre));
  }

  /// The lines so far fall into a new one, in turn. At the end it shows `total`.
  void add_up(const std::string& entry, const MatrixView& total, float t) {
    const std::size_t count = lines_.size();
    const auto fallen = [&](std::size_t line) { return ramp(t * count, line, line + 1); };
    Matrix so_far = Matrix::Zero(1, total.cols());
    for (std::size_t line = 0; line < count; ++line)
      so_far += (fallen(line) >= 0.9F ? 1 : 0) * lines_[line].view.grid.read();
    add(entry, t < 1 ? so_far : Matrix(total), stage_.theme.ink);
    for (std::size_t line = 0; line < count; ++line) {
      for (Index col = 0; col < total.cols(); ++col)
        draw_falling(stage_, fmt::format("ledger/term{}.{}", line, col), lines_[line].at(0, col),
                     lines_.back().at(0, col), lines_[line].view.grid.at(0, col), fallen(line));
    }
  }

 private:
  Stage& stage_;
  Rect area_;
  std::vector<std::string> columns_;
  bool names_above_;
  std::vector<NumberTable> lines_;
};

Matrix contribution_row(const Stage& stage, int head) {
  return stage.run().mixing.contributions.at(head).row(stage.token());
}

/// Between the sentence and the gains.
Rect ledger_place(const Stage& stage, float left, float right) {
  return Rect::between(left, is_slim(stage) ? 52 : 66, right, kBoardHeight - kTouchSize);
}

void draw_gains_below(Stage& stage, float width) {
  draw_head_gains(stage, Rect{0, kBoardHeight - kTouchSize + 4, width, kTouchSize - 4}.at_most(440, INFINITY));
}

void draw_feed_forward_weights(Stage& stage) {
  const Vec2 corner{stage.area.w - 150, 46};
  draw_table(stage, {.view = stage.view(Tensor::w_in), .corner = corner, .cell = {36, 22}, .title = "*~W~_{1}*"});
  const Matrix& bias = stage.run().model->transformer->weights.blocks[0].widen.bias;
  draw_table(stage, {.view = numbers_view(stage, "bias", bias, {stage.say("labels.bias_term")}, {}),
                     .corner = corner + Vec2{0, 184},
                     .cell = {36, 22},
                     .names_columns = false,
                     .weight = [](Index, Index col) { return WeightCell{"blocks.0.widen.bias", 0, col}; }});
  draw_table(
      stage,
      {.view = stage.view(Tensor::w_out), .corner = {corner.x - 128, 310}, .cell = {34, 22}, .title = "*~W~_{2}*"});
}

}  // namespace

void neurons(Stage& stage, float t) {
  const LayerTrace& layer = stage.run().shown_layer();
  const auto votes_of = [&](Hook hook) { return Matrix(layer[hook].row(stage.token()).tail(kVoteColumns)); };
  const bool shows_weights = !folds_weights(stage);
  if (shows_weights) draw_feed_forward_weights(stage);
  if (!shows_weights) draw_sentence(stage, {0, 0, stage.area.w, 32}, kLargeText);
  const float right = shows_weights ? 290 : std::min(stage.area.w - 2, stage.area.mid_x() + 270);
  const bool names_above = shows_weights || is_slim(stage);
  const std::vector<std::string> columns = stage.view(Tensor::mlp_pre).cols.labels;
  Ledger ledger(stage, ledger_place(stage, names_above ? 2 : right - 260, right), columns, names_above);
  ledger.name_columns();
  ledger.add("worked.neurons.head0", contribution_row(stage, 0).rightCols(kVoteColumns), stage.theme.head(0));
  ledger.add("worked.neurons.head1", contribution_row(stage, 1).rightCols(kVoteColumns), stage.theme.head(1));
  ledger.add_up("worked.neurons.sum", votes_of(Hook::mlp_in), ramp(t, 0, 0.4F));
  ledger.add("worked.neurons.input", layer[Hook::mlp_pre].row(stage.token()), {}, ease(t, 0.42F, 0.6F));
  ledger.add("worked.neurons.output", layer[Hook::mlp_post].row(stage.token()), stage.theme.accent,
             ease(t, 0.62F, 0.8F));
  ledger.add("worked.neurons.added", votes_of(Hook::mlp_out), {}, ease(t, 0.82F, 1));
  draw_gains_below(stage, shows_weights ? right : stage.area.w);

  Index strongest = 0;
  const bool fires = layer[Hook::mlp_post].row(stage.token()).maxCoeff(&strongest) > 0;
  const auto chance_at = [&](Hook hook) {
    const Matrix logits = layer[hook].row(stage.token()) * stage.view(Tensor::unembedding).grid.read();
    return percent(softmax_rows(logits)(0, strongest));
  };
  stage.caption = stage.say(
      fires ? "worked.neurons.caption" : "worked.neurons.caption.silent",
      {{"word", columns[strongest]}, {"before", chance_at(Hook::resid_mid)}, {"after", chance_at(Hook::resid_post)}});
}

void stream(Stage& stage, float t) {
  const Run& run = stage.run();
  if (stage.scene.stop()) draw_sentence(stage, {0, 0, stage.area.w, 32}, kLargeText);
  if (!stage.scene.stop()) Toolbar(stage).model_switch(&Switches::residual);
  const LayerTrace& layer = run.shown_layer();
  const Index token = stage.token();
  Ledger ledger(stage, ledger_place(stage, is_slim(stage) ? 2 : 226, stage.area.w - 2),
                stage.view(Tensor::resid_pre).cols.labels, is_slim(stage));
  ledger.name_columns();
  ledger.add("worked.stream.word", run.token_vectors.row(token));
  ledger.add("worked.stream.place", Matrix(layer[Hook::resid_pre].row(token) - run.token_vectors.row(token)));
  ledger.add("worked.stream.head0", contribution_row(stage, 0), stage.theme.head(0));
  ledger.add("worked.stream.head1", contribution_row(stage, 1), stage.theme.head(1));
  ledger.add("worked.stream.feed_forward", layer[Hook::mlp_out].row(token), stage.theme.accent);
  ledger.add_up("worked.stream.end", layer[Hook::resid_post].row(token), t);
  draw_gains_below(stage, stage.area.w);
  stage.caption = stage.say(run.switches().residual ? "worked.stream.caption" : "worked.stream.caption.cut");
}

void logits(Stage& stage, float t) {
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 0, stage.area.w - 28, 32}, kLargeText, t < 0.97F);
  const TensorView unembedding = stage.view(Tensor::unembedding);
  TensorView totals = numbers_view(stage, "worked.logits.logits", run.trace.logits, {}, {});
  Product product{stage.view(Tensor::final_vector), std::move(totals),
                  NumberTable{.view = unembedding,
                              .corner = {0, 82},
                              .cell = {64, 22},
                              .names_rows = false,
                              .title = stage.say("worked.logits.weights")},
                  [&](Index) { return chips[run.length() - 1]; }};
  NumberTable& weights = product.weights;
  if (folds_weights(stage)) weights.folds.rows = zero_rows(unembedding.grid);
  weights.cell.y =
      std::floor(148.0F / (unembedding.grid.rows() - std::ssize(weights.folds.rows))) + (folds_weights(stage) ? 0 : 4);
  weights.fit_width(stage.area.w - Product::kRowRoom - 2);
  weights.corner.x = (stage.area.w - weights.cells().w + Product::kRowRoom) / 2;
  draw_product(stage, product, ramp(t, 0, 0.6F));
  stage.canvas.text("last/title", {product.row_place().right(), weights.corner.y - 11}, stage.say("worked.logits.row"),
                    bold(kNoteText, Align::right));

  const Rect sums = product.result_place();
  const auto name = [&](const std::string& entry, const Rect& row) {
    stage.canvas.text(entry + "/name", row.left_middle() - Vec2{kGap, 0}, stage.say(entry),
                      {kBodyText, {}, Align::right});
  };
  const auto draw_line = [&](const std::string& entry, int line, const std::function<std::string(Index)>& text) {
    const float arrived = ease(t, 0.5F + 0.12F * line, 0.62F + 0.12F * line);
    const Canvas::Scope underway(stage.canvas, arrived, kEverywhere, arrived < 1 ? 1 : 0);
    const Rect row = sums.moved(0, 4 + 30 * (line - 1 + arrived));
    name(entry, row);
    for (Index word = 0; word < run.config().logits(); ++word)
      stage.canvas.label(fmt::format("{}/word{}", entry, word), row.column(word, run.config().logits()), text(word),
                         {kLargeText, {}, Align::centre});
  };
  name("worked.logits.totals", sums);
  draw_line("worked.logits.powers", 1, [&](Index word) {
    const double power = std::exp(static_cast<double>(run.trace.logits(0, word)));
    return power < 1e4 ? number(power, 2) : fmt::format("{:.0e}", power);
  });
  draw_line("worked.logits.shares", 2,
            [&](Index word) { return "*" + percent(run.prediction.probabilities(0, word)) + "*"; });
  const TokenId best = run.prediction.top[0].id;
  const float chosen = ease(t, 0.86F, 1);
  if (chosen > 0) {
    const std::string word = stage.word(best);
    const Vec2 blank = chips.back().left_middle() + Vec2{28, 0};
    draw_pill(stage, "logits/choice",
              mix(sums.moved(0, 64).column(best, run.config().logits()).centre(), blank, chosen), word,
              stage.theme.accent, kLargeText);
  }
  stage.caption = stage.say("worked.logits.caption", {{"word", stage.word(best)}});
}

}  // namespace llmx::worked_pictures
