
#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"

// Step 4: one head and one query, and then every query and both heads.
namespace llmx::worked_pictures {
namespace {

constexpr Vec2 kWideCell{50, 34};

/// The guided path keeps to one head until it has shown the second.
Toolbar head_toolbar(Stage& stage) {
  Toolbar toolbar(stage);
  if (!stage.scene.stop()) toolbar.heads();
  return toolbar;
}

TensorView query_row(const Stage& stage) {
  return row_of(stage.view(Tensor::q, stage.run().head), stage.run(), stage.token());
}

bool is_masked(const Stage& stage, Index key) { return stage.run().masks() && key > stage.token(); }

Values favourite_key(const Stage& stage) {
  const Run& run = stage.run();
  const Index key = strongest_key(run, run.head, stage.token());
  return {{"key", run.keys[key].label},
          {"dot", brief_number(run.dots(stage.token(), key))},
          {"share", percent(run.shown_layer().patterns[run.head](stage.token(), key))}};
}

/// The rows of a calculation, one for each token, with text in columns.
class Worksheet {
 public:
  Worksheet(Stage& stage, float top, float room)
      : stage_(stage), top_(top), pitch_(token_row_height(stage, room, 42)) {}

  float pitch() const { return pitch_; }
  float middle(Index row) const { return top_ + (row + 0.5F) * pitch_; }
  float bottom() const { return top_ + stage_.run().length() * pitch_; }

  float top() const { return top_; }
  float x(float on_one_sheet) const { return on_one_sheet + shift_; }

  /// For the columns of its right half: the same sheet or, where that is too narrow, a second one below.
  Worksheet continued(Index strong) const {
    Worksheet rest = *this;
    if (!is_narrow(stage_)) return rest;
    std::tie(rest.id_, rest.top_, rest.shift_) = std::tuple("sheet2", bottom() + 84, kTallRoom.x - kWideRoom.x);
    rest.draw_words(strong);
    return rest;
  }

  void draw_words(Index strong) const {
    stage_.canvas.box(id_ + "/strong", {0, middle(strong) - pitch_ / 2, stage_.area.w, pitch_},
                      {stage_.theme.wash(stage_.theme.head(stage_.run().head), 0.12F), {}, 5});
    for (Index row = 0; row < stage_.run().length(); ++row)
      stage_.canvas.text(fmt::format("{}/word{}", id_, row), {84, middle(row)}, stage_.token_text(row),
                         {16, {}, Align::right, row == strong});
  }

  /// `entry` has the heading, and `entry`.how the line under it. The texts end at `right`.
  void draw_column(const std::string& entry, float right, const std::function<std::string(Index)>& text,
                   const Values& values = {}) const {
    stage_.canvas.text(entry + "/title", {x(right), top_ - 34}, stage_.say(entry, values), bold(15, Align::right));
    stage_.canvas.text(entry + "/how", {x(right), top_ - 13}, stage_.say(entry + ".how", values),
                       picture_note(stage_, Align::right));
    for (Index row = 0; row < stage_.run().length(); ++row)
      stage_.canvas.text(fmt::format("{}/row{}", entry, row), {x(right), middle(row)}, text(row),
                         {17, {}, Align::right});
  }

 private:
  Stage& stage_;
  float top_, pitch_, shift_ = 0;
  std::string id_ = "sheet";
};

/// Such as "4 × 2 + 1 × (−4)". Pairs with a query number of 0 add nothing, and are left out.
std::string spell_products(const MatrixView& query, const MatrixView& key) {
  const auto factor = [](float value) { return value < 0 ? "(" + brief_number(value) + ")" : brief_number(value); };
  std::vector<std::string> products;
  for (Index at = 0; at < query.cols(); ++at) {
    if (query(0, at) != 0) products.push_back(fmt::format("{} × {}", factor(query(0, at)), factor(key(0, at))));
  }
  return products.empty() ? "0" : joined(products, "  +  ");
}

void draw_softmax_sheet(Stage& stage, float t, Index marked_key, bool shows_shares) {
  const Run& run = stage.run();
  const Index query = stage.token();
  const auto shares = run.shown_layer().patterns[run.head].row(query);
  const Eigen::ArrayXd powers = run.scores.row(query).cast<double>().array().exp();
  const auto power_text = [](double value) { return value < 1e4 ? number(value, 2) : fmt::format("{:.1e}", value); };

  const Worksheet sheet(stage, 96, 310);
  sheet.draw_words(marked_key);
  const Values divisor = {{"divisor", brief_number(1 / run.switches().score_scale(run.config(), 0))}};
  sheet.draw_column("worked.softmax.dot", 200, [&](Index key) { return brief_number(run.dots(query, key)); });
  sheet.draw_column(
      "worked.softmax.score", 320,
      [&](Index key) {
        return is_masked(stage, key) ? stage.say("worked.masked") : brief_number(run.scores(query, key));
      },
      divisor);
  sheet.draw_column("worked.softmax.power", 460, [&](Index key) { return power_text(powers[key]); });
  const Worksheet rest = sheet.continued(marked_key);
  rest.draw_column("worked.softmax.share", 610,
                   [&](Index key) { return shows_shares ? "*" + percent(shares[key]) + "*" : "?"; });
  for (Index key = 0; key < run.length() && shows_shares; ++key)
    draw_bar(stage.canvas, fmt::format("share{}", key), {rest.x(628), rest.middle(key) - 8, 164, 16},
             shares[key] * ease(t, 0, 0.7F), {}, stage.theme.head(run.head));

  const float y = sheet.bottom() + 24;
  stage.canvas.box("total/rule", {370, sheet.bottom() + 4, std::min(240.0F, stage.area.w - 370), 1.5F},
                   {stage.theme.ink});
  stage.canvas.text("total/name", {350, y}, stage.say("worked.total"), bold(16, Align::right));
  stage.canvas.text("total", {460, y}, shows_shares ? power_text(powers.sum()) : "?", bold(17, Align::right));
  stage.canvas.text("total/shares", {rest.x(610), rest.bottom() + 24}, percent(shares.sum()), bold(17, Align::right));
}

}  // namespace

void roles(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  WrappedRow row({0, 76, stage.area.w, 0});
  const NumberTable query{.view = query_row(stage),
                          .corner = row.take({332, 44}) + Vec2{110, 0},
                          .cell = kWideCell,
                          .title = stage.say("worked.roles.query"),
                          .strong_row = 0};
  draw_table(stage, query);
  stage.canvas.text("roles/asks", row.take({440, 44}) + Vec2{0, kWideCell.y / 2},
                    "“" + head_question(stage, run.head) + "”", bold(18, stage.theme.head_ink(run.head)));

  const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
  const Vec2 cell{kWideCell.x, token_row_height(stage, 270, 40)};
  const Index key = strongest_key(run, run.head, stage.token());
  draw_table(stage, {.view = stage.view(Tensor::k, run.head),
                     .corner = row.take({390, 326}) + Vec2{110, 70},
                     .cell = cell,
                     .title = stage.say("worked.roles.keys"),
                     .strong_row = key});
  draw_table(stage, {.view = stage.view(Tensor::v, run.head),
                     .corner = row.take({390, 0}) + Vec2{110, 70},
                     .cell = cell,
                     .title = stage.say("worked.roles.values"),
                     .strong_row = key});
  stage.caption = stage.say("worked.roles.caption", favourite_key(stage));
}

void projections(Stage& stage, float t) {
  const Run& run = stage.run();
  const std::array weights = {Tensor::w_q, Tensor::w_k, Tensor::w_v};
  const std::array results = {Tensor::q, Tensor::k, Tensor::v};
  const auto chosen =
      static_cast<std::size_t>(std::ranges::find(weights, stage.scene.view.projection) - weights.begin());
  const auto entry = [&](std::size_t role) {
    return fmt::format("worked.projections.{}", info_of(results.at(role)).name);
  };
  for (std::size_t role = 0; role < weights.size(); ++role) {
    const auto choose = [weight = weights.at(role)](AppState& state) { state.scene.view.projection = weight; };
    draw_button(stage.canvas, fmt::format("projection{}", role), Rect{72, 50, 320, 34}.column(role, 3, 8),
                {.label = stage.say(entry(role)), .action = choose, .look = chosen_if(role == chosen), .size = 15});
  }

  // The guided path has met only the first head by now, so it sees that head's columns.
  const int head = stage.scene.stop() ? run.head : kAllHeads;
  TensorView weight = stage.view(weights.at(chosen), head);
  const TensorView result = stage.view(results.at(chosen), head);
  const std::string name = title_of(stage, run.config(), weights.at(chosen));
  const Vec2 cell{40, token_row_height(stage, is_narrow(stage) ? 150 : 190, 30)};
  WrappedRow blocks({72, kTitleRoom, stage.area.w, 0});
  blocks.take({400, 200});  // the buttons, and the words under them
  draw_table(stage, {.view = weight,
                     .corner = blocks.take({400, 230}),
                     .cell = {40, 22},
                     .title = stage.say("worked.projections.weights") + " " + name});
  draw_table(stage, {.view = stage.view(Tensor::resid_pre),
                     .corner = blocks.take({400, 204}),
                     .cell = cell,
                     .title = stage.say("worked.projections.rows"),
                     .strong_row = stage.token()});
  {
    const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
    draw_table(stage, {.view = result,
                       .corner = blocks.take({400, 0}),
                       .cell = cell,
                       .names_rows = false,
                       .title = fmt::format("*{}* = ~X~ × {}", stage.say(entry(chosen)), name),
                       .strong_row = stage.token()});
  }
  stage.canvas.paragraph("projections/how", {72, 104, 320, 0}, stage.say("worked.projections.how"),
                         {15, stage.theme.muted});
  const Matrix row = stage.view(Tensor::resid_pre).grid.part({stage.token(), 0, 1, run.config().d_model}).read();
  const Matrix column = weight.grid.part({0, 0, run.config().d_model, 1}).read().transpose();
  stage.caption = stage.say("worked.projections.caption", {{"column", result.cols.labels.front()},
                                                           {"products", spell_products(row, column)},
                                                           {"sum", brief_number(result.grid.at(stage.token(), 0))}});
}

void dot_products(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  const Index query = stage.token();
  const TensorView keys = stage.view(Tensor::k, run.head);
  draw_table(stage, {.view = query_row(stage),
                     .corner = {96, 76},
                     .cell = kWideCell,
                     .title = stage.say("worked.roles.query"),
                     .strong_row = 0});
  const Worksheet sheet(stage, 180, 280);
  sheet.draw_words(strongest_key(run, run.head, query));
  draw_table(stage, {.view = keys,
                     .corner = {96, 180},
                     .cell = {kWideCell.x, sheet.pitch()},
                     .names_rows = false,
                     .title = stage.say("worked.dots.keys")});

  const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
  const Matrix asked = query_row(stage).grid.read();
  const Worksheet rest = sheet.continued(strongest_key(run, run.head, query));
  rest.draw_column("worked.dots.pairs", 660, [&](Index key) {
    return spell_products(asked, keys.grid.part({key, 0, 1, keys.grid.cols()}).read());
  });
  rest.draw_column("worked.dots.sum", 790,
                   [&](Index key) { return fmt::format("= *{}*", brief_number(run.dots(query, key))); });
  stage.caption = stage.say("worked.dots.caption", favourite_key(stage));
}

void softmax(Stage& stage, float t) {
  Toolbar toolbar = head_toolbar(stage);
  if (!stage.scene.stop()) toolbar.model_switch(&Switches::mask).model_switch(&Switches::scale);
  draw_softmax_sheet(stage, t, strongest_key(stage.run(), stage.run().head, stage.token()), true);
  stage.caption = stage.say("worked.softmax.caption", favourite_key(stage));
}

void softmax_exercise(Stage& stage, float t) {
  const QuizResult* quiz = stage.results[kQuiz].get();
  const bool is_solved =
      quiz != nullptr && stage.state.guide.answer && is_near_percent(*stage.state.guide.answer, quiz->right_choice);
  draw_softmax_sheet(stage, t, stage.token(), is_solved);
}

void report(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  const Matrix shares = run.shown_layer().patterns[run.head].row(stage.token());
  const TensorView values = stage.view(Tensor::v, run.head);
  const Worksheet sheet(stage, 90, 290);
  const Vec2 cell{is_narrow(stage) ? 52.0F : 54.0F, sheet.pitch()};
  sheet.draw_words(strongest_key(run, run.head, stage.token()));
  sheet.draw_column("worked.report.share", 210, [&](Index key) { return percent(shares(0, key)); });
  draw_table(stage, {.view = values,
                     .corner = {270, 90},
                     .cell = cell,
                     .names_rows = false,
                     .title = stage.say("worked.report.values")});
  const Worksheet rest = sheet.continued(strongest_key(run, run.head, stage.token()));
  for (Index key = 0; key < run.length(); ++key) {
    stage.canvas.text(fmt::format("times{}", key), {242, sheet.middle(key)}, "×",
                      {17, stage.theme.muted, Align::centre});
    stage.canvas.text(fmt::format("equals{}", key), {rest.x(528), rest.middle(key)}, "=",
                      {17, stage.theme.muted, Align::centre});
  }

  const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
  const Matrix pieces = values.grid.read().array().colwise() * shares.row(0).transpose().array();
  draw_table(stage, {.view = numbers_view(stage, "pieces", pieces, {}, values.cols.labels),
                     .corner = {rest.x(570), rest.top()},
                     .cell = cell,
                     .names_rows = false,
                     .title = stage.say("worked.report.pieces")});
  const NumberTable sum{.view = row_of(stage.view(Tensor::z, run.head), run, stage.token()),
                        .corner = {rest.x(570), rest.bottom() + 22},
                        .cell = {cell.x, 38},
                        .names_rows = false,
                        .names_columns = false};
  draw_table(stage, sum);
  stage.canvas.box("total/rule", {rest.x(570), rest.bottom() + 10, sum.cells().w, 2}, {stage.theme.ink});
  stage.canvas.text("total/name", {rest.x(556), sum.cells().mid_y()}, stage.say("worked.report.sum"),
                    {17, {}, Align::right});
  Values said = favourite_key(stage);
  said.insert({{"column", values.cols.labels.front()}, {"sum", signed_number(sum.view.grid.at(0, 0))}});
  stage.caption = stage.say("worked.report.caption", said);
}

void heatmap(Stage& stage, float t) {
  Toolbar toolbar = head_toolbar(stage);
  toolbar.model_switch(&Switches::mask);
  const Run& run = stage.run();
  const Vec2 cell{std::min(72.0F, std::floor((stage.area.w - 140) / run.length())), token_row_height(stage, 370, 60)};
  const float left = stage.area.mid_x() + 60 - cell.x * run.length() / 2;
  const NumberTable table{.view = stage.view(Tensor::pattern, run.head),
                          .corner = {left, 90},
                          .cell = cell,
                          .strong_row = stage.token(),
                          .is_attention = true};
  const auto arriving = stage.canvas.faded(mix(0.3F, 1, ease(t, 0, 0.6F)));
  draw_table(stage, table);
  stage.canvas.text("heatmap/keys", {table.cells().mid_x(), 50}, stage.say("worked.heatmap.keys"),
                    bold(15, Align::centre));
  stage.canvas.text("heatmap/queries", {left - 98, table.cells().mid_y()}, stage.say("worked.heatmap.queries"),
                    {.size = 15, .align = Align::centre, .bold = true, .vertical = true});
  stage.caption = stage.say(run.masks() ? "worked.heatmap.caption" : "worked.heatmap.caption.unmasked");
}

void two_heads(Stage& stage, float t) {
  const Run& run = stage.run();
  draw_head_arcs(stage, draw_sentence(stage, {0, 86, stage.area.w, 40}, 21), 78, t);
  const Rect cards{10, 150, stage.area.w - 20, 314};
  for (int head = 0; head < run.config().heads; ++head) {
    const std::string id = fmt::format("head{}", head);
    const Rect card = is_narrow(stage) ? cards.moved(0, 330.0F * head) : cards.column(head, 2, 16);
    stage.canvas.box(id + "/card", card, {{}, stage.theme.head(head), 8, 1.5F});
    draw_head_name(stage, id + "/name", {0, head}, {card.x + 16, card.y + 22}, 17);
    stage.canvas.text(id + "/asks", {card.x + 16, card.y + 48}, "“" + head_question(stage, head) + "”", {16});

    const Index key = strongest_key(run, head, stage.token());
    float y = card.y + 112;
    for (const auto& [tensor, row] :
         {std::pair{Tensor::q, stage.token()}, {Tensor::k, key}, {Tensor::z, stage.token()}}) {
      const TensorView view = row_of(stage.view(tensor, head), run, row);
      const NumberTable table{.view = view, .corner = {card.x + 160, y}, .cell = {52, 32}, .names_rows = false};
      draw_table(stage, table);
      stage.canvas.text(view.id + "/name", {card.x + 16, table.cells().mid_y()},
                        stage.say("worked.two-heads." + view.term, {{"word", run.tokens[row].label}}), {15});
      y += 72;
    }
  }
  stage.caption = stage.say("worked.two-heads.caption");
}

}  // namespace llmx::worked_pictures
