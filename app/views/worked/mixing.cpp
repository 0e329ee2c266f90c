// Step 5: the reports go side by side, and W^O turns them into votes.
#include "app/state/weight_edits.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/worked/pictures.hpp"
#include "app/views/worked/product.hpp"

namespace llmx::worked_pictures {
namespace {

/// The followed token's row of Concat times W^O, with its right edge there.
Product mixing_product(const Stage& stage, float top, float right, bool folds_facts) {
  const Run& run = stage.run();
  Product product{
      .row = row_of(stage.view(Tensor::z), run, stage.token()),
      .result = row_of(stage.view(Tensor::attn_out), run, stage.token()),
      .weights =
          NumberTable{.view = stage.view(Tensor::w_o), .corner = {0, top}, .cell = {50, 24}, .names_rows = false},
      .has_bands = true};
  NumberTable& weights = product.weights;
  if (folds_weights(stage)) {
    weights.folds.rows = zero_columns(stage.view(Tensor::z).grid);
    weights.cell.y = std::min(kTouchSize, std::floor(110.0F / (run.config().d_model - std::ssize(weights.folds.rows))));
    weights.cell.y = std::max(weights.cell.y, 16.0F);
  }
  for (Index col = 0; folds_facts && col < worked::kFirstVoteColumn; ++col) {
    if (product.result.grid.at(0, col) == 0) weights.folds.cols.push_back(col);
  }
  weights.fit_width(right - Product::kRowRoom);
  weights.corner.x = right - weights.cells().w;
  return product;
}

/// Such as "0.86 × 1 + 0.95 × 1", with the gains in the weights.
std::string spell_column(const Stage& stage, const Product& product, Index col) {
  Matrix reports = product.row.grid.read();
  Matrix weights = product.weights.view.grid.read().col(col).transpose();
  for (Index row = 0; row < weights.cols(); ++row) {
    if (weights(0, row) == 0) reports(0, row) = 0;
    weights(0, row) *= stage.run().gain(static_cast<int>(row / stage.config().d_k));
  }
  return spell_products(reports, weights);
}

void name_product(Stage& stage, const Product& product) {
  stage.canvas.text("concat/title", {product.row_place().mid_x(), product.weights.corner.y - 11},
                    stage.say("labels.concat_bold"), {kNoteText, {}, Align::centre});
  stage.canvas.text("output/name", product.result_place().left_middle() - Vec2{kGap, 0},
                    stage.say("worked.mixing.result"), bold(kBodyText, Align::right));
}

/// A line for each time word and subject, which stands for its four sentences.
void draw_sentence_marks(Stage& stage, const SentenceAnswers& answers, Rect area) {
  constexpr std::size_t kAlike = 4;
  Canvas& canvas = stage.canvas;
  const std::vector<worked::Sentence> sentences = worked::sentences();
  const Rect heading = area.take_top(18);
  const float wanted_x = area.right() - 116;
  const float given_x = area.right() - 62;
  canvas.text("marks/wanted", {wanted_x, heading.mid_y()}, stage.say("worked.fill.wanted"),
              picture_note(stage, Align::centre));
  canvas.text("marks/given", {given_x, heading.mid_y()}, stage.say("worked.fill.given"),
              picture_note(stage, Align::centre));
  for (std::size_t first = 0; first < sentences.size(); first += kAlike) {
    const std::string id = fmt::format("marks/line{}", first / kAlike);
    const Rect row = area.row(1.0F * first / kAlike, 1.0F * sentences.size() / kAlike, 2);
    const auto& [text, wanted] = sentences[first];
    const auto right = std::ranges::count(std::span(answers).subspan(first, kAlike), wanted);
    const Color ink = right == kAlike ? stage.theme.good : stage.theme.error;
    canvas.box(id + "/box", row, {stage.theme.wash(ink, 0.09F), {}, kCorner - 2});
    canvas.text(id, {row.x + 6, row.mid_y()}, text.substr(0, text.find(" near")) + " …", {kNoteText});
    canvas.text(id + "/wanted", {wanted_x, row.mid_y()}, stage.word(wanted), {kNoteText, {}, Align::centre});
    const std::optional<TokenId> given = answers[first];
    canvas.text(id + "/given", {given_x, row.mid_y()}, given ? stage.word(*given) : stage.say("worked.fill.tie"),
                bold(kNoteText, ink, Align::centre));
    canvas.text(id + "/count", {row.right() - 6, row.mid_y()}, fmt::format("{}/{}", right, kAlike),
                {kNoteText, ink, Align::right});
  }
}

}  // namespace

void concat(Stage& stage, float t) {
  const Run& run = stage.run();
  const WordColumn words(stage);
  const Rect room = Rect::between(words.right() + kGap, 0, stage.area.w - 2, 0);
  Rect both;
  for (int head = 0; head < run.config().heads; ++head) {
    const TensorView view = stage.view(Tensor::z, head);
    NumberTable table{.view = view,
                      .corner = {0, WordColumn::kTop},
                      .cell = {56, words.pitch},
                      .folds = Folds{{}, zero_columns(view.grid), is_slim(stage) ? 12.0F : 30.0F},
                      .names_rows = false,
                      .title = stage.say("labels.head_named", {{"name", head}})};
    table.fit_width(room.w / 2);
    const float width = table.cells().w;
    table.corner.x = head == 0 ? mix(room.x, room.mid_x() - width - 1, ease(t, 0.1F, 0.7F))
                               : mix(room.right() - width, room.mid_x() + 1, ease(t, 0.1F, 0.7F));
    draw_table(stage, table);
    both = head == 0 ? table.row(stage.token()) : Rect::between(both.x, both.y, table.cells().right(), both.bottom());
  }
  const auto joined_up = stage.canvas.faded(ease(t, 0.7F, 0.9F));
  const float bottom = words.bottom();
  stage.canvas.box("concat/row", both, {{}, stage.theme.ink, kCorner, 2});
  stage.canvas.path(
      "concat/brace",
      {{both.x, bottom + 6}, {both.x, bottom + 13}, {both.right(), bottom + 13}, {both.right(), bottom + 6}},
      stage.theme.ink, 1.5F);
  stage.canvas.text("concat/whole", {is_slim(stage) ? stage.area.mid_x() : both.mid_x(), bottom + 32},
                    stage.say("worked.concat.whole"), {is_slim(stage) ? kBodyText : kLargeText, {}, Align::centre});
  stage.caption = stage.say("worked.concat.caption");
}

void mixing(Stage& stage, float t) {
  const Run& run = stage.run();
  const bool slim = is_slim(stage);
  if (!stage.scene.stop()) Toolbar(stage).model_switch(&Switches::output_projection);
  const std::vector<Rect> chips = draw_sentence(stage, {0, 62, stage.area.w, 32}, kLeadText);
  const int farthest = strongest_key(run, 0, stage.token()) < strongest_key(run, 1, stage.token()) ? 0 : 1;
  for (const int head : {0, 1})
    draw_arc(stage, chips, head, head == farthest ? 56 : 30, stage.say("labels.head_named", {{"name", head}}), 1);
  ring_keys(stage, chips, {0, 1});

  Product product = mixing_product(stage, 146, slim ? stage.area.w - 2 : stage.area.w - 112, slim);
  if (!slim) product.weights.corner.x += 110;
  product.weights.title = run.switches().output_projection
                              ? "*~W~^{O}*"
                              : stage.say(slim ? "worked.mixing.none" : "worked.mixing.identity");
  product.source = [&](Index row) {
    return chips[strongest_key(run, static_cast<int>(row / run.config().d_k), stage.token())];
  };
  draw_product(stage, product, t);
  name_product(stage, product);
  if (slim) draw_head_gains(stage, {0, kBoardHeight - kTouchSize, stage.area.w, kTouchSize});
  for (int head = 0; head < run.config().heads && !slim; ++head) {
    const float right = product.weights.corner.x - Product::kRowRoom - 4;
    Rect card =
        Rect::between(std::max(0.0F, right - 150), product.weights.at(run.config().head_offset(head), 0).y, right, 0);
    card.h = 56;
    draw_head_name(stage, fmt::format("head{}/name", head), {0, head}, card.take_top(22).left_middle(), kBodyText);
    draw_gain_row(stage, {0, head}, card);
  }

  const Index col = worked::kFirstVoteColumn + run.prediction.top[0].id;
  const Rect column = product.weights.at(0, col);
  const auto once_there = stage.canvas.faded(ease(t, 0.95F, 1));
  stage.canvas.box("worked/column", Rect::between(column.x, column.y, column.right(), product.result_place().bottom()),
                   {{}, stage.theme.ink, kCorner, 2});
  stage.conclude(t, stage.say("worked.mixing.caption", {{"word", stage.word(run.prediction.top[0].id)},
                                                        {"products", spell_column(stage, product, col)},
                                                        {"sum", brief_number(product.result.grid.at(0, col))}}));
}

void no_projection(Stage& stage, float t) {
  const Run& run = stage.run();
  const bool is_out = !run.switches().output_projection;
  if (is_out) Toolbar(stage).model_switch(&Switches::output_projection);
  ring_keys(stage, draw_sentence(stage, {0, 34, stage.area.w, 32}, kLeadText), {0, 1});
  const Rect area = Rect{1, 0, stage.area.w - 2, 0}.at_most(520, 0);
  const auto line = [&](TensorView view, float y, const char* title) {
    return NumberTable{.view = std::move(view),
                       .corner = {area.x, y},
                       .cell = {area.w / run.config().d_model, 38},
                       .names_rows = false,
                       .title = stage.say(title)};
  };
  const TensorView output = row_of(stage.view(Tensor::attn_out), run, stage.token());
  const Matrix mixed = (*run.plain_trace.layers[run.layer])[Hook::attn_out].row(stage.token());
  NumberTable with = line(numbers_view(stage, "mixed", mixed, {}, output.cols.labels), 360, "path.identity.with");
  // Column by column, each head sends its vote.
  const auto sent = [&](int head, Index col) {
    const float start = 0.2F + 0.15F * (col - worked::kFirstVoteColumn) + 0.05F * head;
    return ramp(t, start, start + 0.25F);
  };
  with.arrival = [&](Index, Index col) { return Arrival{with.at(0, col), ramp(sent(1, col), 0.8F, 1)}; };
  stage.canvas.box("mixed/frame", with.cells(), {{}, stage.theme.frame, kCorner});
  draw_table(stage, with);

  // Until the question is answered, Concat hangs over the columns that it would fall into.
  const TensorView concat = row_of(stage.view(Tensor::z), run, stage.token());
  NumberTable copied = line(numbers_view(stage, "copied", is_out ? output.grid.read() : Matrix::Zero(1, mixed.cols()),
                                         {}, output.cols.labels),
                            262, "path.identity.without");
  copied.arrival = [&](Index, Index col) {
    return Arrival{copied.at(0, col).moved(0, -110), is_out ? ease(t, 0.6F, 1) : 0};
  };
  stage.canvas.box("copied/frame", copied.cells(), {{}, stage.theme.frame, kCorner});
  draw_table(stage, copied);
  if (!is_out)
    stage.canvas.label("copied/open", copied.cells(), "?", bold(kLargeText, stage.theme.muted, Align::centre));
  const float y = mix(112, 152, ease(t, 0, 0.2F));
  for (int head = 0; head < run.config().heads; ++head) {
    NumberTable report = line(head_part(stage, concat, run, head, stage.theme), y, "labels.concat_bold");
    report.corner.x += head * area.w / run.config().heads;
    report.view.cols.labels.resize(1);
    report.view.cols.labels.resize(run.config().d_k);
    report.title = stage.say("worked.concat.of_head", {{"name", head}});
    draw_table(stage, report);
    const float x = report.at(0, 0).mid_x();
    stage.canvas.arrow(fmt::format("drop{}", head), {x, y + 42}, {x, y + 68}, stage.theme.head(head), 2);
    for (Index col = worked::kFirstVoteColumn; col < mixed.cols() && !is_out; ++col)
      draw_falling(stage, fmt::format("sent{}/{}", head, col), report.at(0, 0), with.at(0, col),
                   run.mixing.contributions.at(head)(stage.token(), col), sent(head, col));
  }
  stage.caption = stage.say("path.identity.caption");
}

void mixing_exercise(Stage& stage, float t) {
  const bool slim = is_slim(stage);
  const std::vector<Rect> chips =
      slim ? std::vector<Rect>() : draw_sentence(stage, {0, 10, stage.area.w, 32}, kLeadText);
  Product product = mixing_product(stage, slim ? 42 : 130, slim ? stage.area.w - 2 : 340, true);
  product.weights.folds.sliver = 4;
  product.weights.title = stage.say("worked.fill.name");
  product.weights.on_click = [whole = product.weights.view](Index row, Index col) -> Action {
    const float now = whole.grid.at(row, col);
    const float next = now == 0 ? 1.0F : (now > 0 ? -1.0F : 0.0F);
    return [weight = weight_at(whole.cell(row, col)).value_or(WeightCell()), next](AppState& state) {
      set_weight(state, weight, next);
    };
  };
  product.source = [&](Index row) {
    return slim ? Rect() : chips[strongest_key(stage.run(), static_cast<int>(row / stage.config().d_k), stage.token())];
  };
  draw_product(stage, product, ramp(t, 0, 0.6F));
  name_product(stage, product);
  if (const auto answers = stage.results[kSentenceAnswers])
    draw_sentence_marks(stage, *answers,
                        slim ? Rect::between(0, 218, stage.area.w, kBoardHeight)
                             : Rect::between(std::max(346.0F, stage.area.w - 300), 84, stage.area.w, 370));
  stage.caption = stage.say("worked.fill.caption");
}

}  // namespace llmx::worked_pictures
