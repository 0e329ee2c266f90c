
#include "app/state/weight_edits.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"

// Step 5: the reports go side by side, and W^O turns them into votes.
namespace llmx::worked_pictures {
namespace {

/// Each head's rows in its own frame, and faded by its gain.
void draw_bands_table(Stage& stage, NumberTable table) {
  const TensorView whole = table.view;
  const auto on_click = table.on_click;
  stage.canvas.figure({"w_o", whole.title, table.cells(), share(whole)});
  for (int head = 0; head < stage.config().heads; ++head) {
    table.view = head_part(stage, whole, stage.run(), head, stage.theme);
    if (on_click) table.on_click = [&](Index row, Index col) { return on_click(row + table.view.first_row, col); };
    draw_table(stage, table);
    table.corner.y = table.cells().bottom();
    table.names_columns = false;
    table.title.clear();
  }
}

void draw_mixing_card(Stage& stage, int head, const Rect& card) {
  const Run& run = stage.run();
  const std::string id = fmt::format("head{}", head);
  stage.canvas.box(id + "/card", card, {{}, stage.theme.head(head), 8, 1.5F});
  Rect inner = card.inset(10, 6);
  draw_head_name(stage, id + "/name", {0, head}, inner.take_top(24).left_middle());
  stage.canvas.label(id + "/reports", inner.take_top(22), stage.say(fmt::format("worked.head{}.reports", head)), {14});
  const Index key = strongest_key(run, head, stage.token());
  stage.canvas.label(id + "/key", inner.take_top(22), stage.say("worked.mixing.from", {{"key", run.keys[key].label}}),
                     {14, stage.theme.muted});
  stage.canvas.label(id + "/gain", inner.take_left(30, 2), stage.say("labels.gain_word"), picture_note(stage));
  draw_gain_row(stage, {0, head}, inner.at_most(inner.w, 24));
}

/// Such as "0.86 × 1 + 0.95 × 1", from the pairs that add anything.
std::string spell_column(const Stage& stage, Index col) {
  const Matrix reports = stage.run().shown_layer()[Hook::z].row(stage.token());
  const Matrix weights = stage.view(Tensor::w_o).grid.read();
  std::vector<std::string> products;
  for (Index row = 0; row < weights.rows(); ++row) {
    const float weight = weights(row, col) * stage.run().gain(static_cast<int>(row / stage.config().d_k));
    if (reports(0, row) != 0 && weights(row, col) != 0)
      products.push_back(fmt::format(fmt::runtime(weight < 0 ? "{} × ({})" : "{} × {}"), brief_number(reports(0, row)),
                                     brief_number(weight)));
  }
  return products.empty() ? "0" : joined(products, " + ");
}

/// A line for each time word and subject, which stands for its four sentences.
void draw_sentence_marks(Stage& stage, const SentenceAnswers& answers, Rect area) {
  constexpr std::size_t kAlike = 4;
  Canvas& canvas = stage.canvas;
  const std::vector<worked::Sentence> sentences = worked::sentences();
  const Rect heading = area.take_top(kNamesRoom);
  const float wanted_x = area.x + 176;
  const float given_x = area.x + 246;
  canvas.text("marks/wanted", {wanted_x, heading.mid_y()}, stage.say("worked.fill.wanted"),
              picture_note(stage, Align::centre));
  canvas.text("marks/given", {given_x, heading.mid_y()}, stage.say("worked.fill.given"),
              picture_note(stage, Align::centre));
  for (std::size_t first = 0; first < sentences.size(); first += kAlike) {
    const std::string id = fmt::format("marks/line{}", first / kAlike);
    const Rect row = area.row(1.0F * first / kAlike, 1.0F * sentences.size() / kAlike, 3);
    const auto& [text, wanted] = sentences[first];
    const auto right = std::ranges::count(std::span(answers).subspan(first, kAlike), wanted);
    const Color ink = right == kAlike ? stage.theme.good : stage.theme.error;
    canvas.box(id + "/box", row, {stage.theme.wash(ink, 0.09F), {}, 5});
    canvas.text(id, {row.x + 8, row.mid_y()}, text.substr(0, text.find(" near")) + " …", {14});
    canvas.text(id + "/wanted", {wanted_x, row.mid_y()}, stage.word(wanted), {14, {}, Align::centre});
    const std::optional<TokenId> given = answers[first];
    canvas.text(id + "/given", {given_x, row.mid_y()}, given ? stage.word(*given) : stage.say("worked.fill.tie"),
                bold(14, ink, Align::centre));
    canvas.text(id + "/count", {row.right() - 6, row.mid_y()}, fmt::format("{}/{}", right, kAlike),
                {kPictureText, ink, Align::right});
  }
}

}  // namespace

void concat(Stage& stage, float t) {
  const Run& run = stage.run();
  const float middle = stage.area.mid_x() + 30;
  const Vec2 cell{std::min(56.0F, (stage.area.w - 170) / run.config().d_model), token_row_height(stage, 300, 44)};
  const float gap = (is_narrow(stage) ? 70.0F : 110.0F) * (1 - ease(t, 0.2F, 1));
  const float width = cell.x * run.config().d_k;
  for (int head = 0; head < run.config().heads; ++head) {
    const NumberTable table{.view = stage.view(Tensor::z, head),
                            .corner = {middle + (head == 0 ? -width - gap / 2 : gap / 2), 90},
                            .cell = cell,
                            .names_rows = head == 0,
                            .strong_row = stage.token()};
    draw_table(stage, table);
    stage.canvas.text(table.view.id + "/title", {table.cells().mid_x(), 52},
                      stage.say("worked.concat.report", {{"head", head}}),
                      bold(16, stage.theme.head_ink(head), Align::centre));
  }
  const float bottom = 90 + cell.y * run.length();
  stage.canvas.path("concat/brace",
                    {{middle - width, bottom + 8},
                     {middle - width, bottom + 16},
                     {middle + width, bottom + 16},
                     {middle + width, bottom + 8}},
                    stage.theme.ink, 1.5F);
  stage.canvas.text("concat/title", {middle, bottom + 36}, stage.say("worked.concat.whole"), {17, {}, Align::centre});
  stage.caption = stage.say("worked.concat.caption");
}

void mixing(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const Config& config = run.config();
  if (!stage.scene.stop() || !run.switches().output_projection)
    Toolbar(stage).model_switch(&Switches::output_projection);
  draw_head_arcs(stage, draw_sentence(stage, Rect::between(is_narrow(stage) ? 0 : 120, 68, stage.area.w, 102), 18), 62,
                 t);

  const Vec2 cell{std::min(50.0F, (stage.area.w - 176) / config.d_model), 30};
  const float left = stage.area.w - 16 - cell.x * config.d_model;  // of W^O
  const TensorView whole = stage.view(Tensor::w_o);
  const NumberTable weights{
      .view = whole,
      .corner = {left, 160},
      .cell = cell,
      .names_rows = false,
      .title = run.switches().output_projection ? "*~W~^{O}*" : stage.say("worked.mixing.identity")};
  draw_bands_table(stage, weights);
  for (int head = 0; head < config.heads; ++head) {
    const Rect band = weights.cells().row(head, config.heads);
    const Rect below = Rect{4, 480, stage.area.w - 8, band.h - 4}.column(head, config.heads, 8);
    draw_mixing_card(stage, head, is_narrow(stage) ? below : Rect{4, band.y + 2, 196, band.h - 4});
    const TensorView report = stage.view(Tensor::z, head);
    TensorView upright =
        numbers_view(stage, report.id, report.grid.part({stage.token(), 0, 1, config.d_k}).read().transpose(),
                     report.cols.labels, {});
    upright.color = report.color;
    upright.term = report.term;
    draw_table(stage, {.view = upright, .corner = {left - 110, band.y}, .cell = {62, cell.y}, .names_columns = false});
    canvas.text(fmt::format("times{}", head), {left - 24, band.y + cell.y / 2}, "×",
                {18, stage.theme.muted, Align::centre});
  }
  canvas.text("concat/title", {left - 79, 126}, stage.say("labels.concat_bold"), {15, {}, Align::centre});
  canvas.text("concat/row", {left - 79, 149}, stage.say("worked.mixing.row"), picture_note(stage, Align::centre));

  const NumberTable output{.view = row_of(stage.view(Tensor::attn_out), run, stage.token()),
                           .corner = {left, weights.cells().bottom() + 26},
                           .cell = {cell.x, 34},
                           .names_rows = false,
                           .names_columns = false};
  for (Index col = 0; col < config.d_model; ++col)
    canvas.text(fmt::format("down{}", col), {output.cells().column(col, config.d_model).mid_x(), output.corner.y - 13},
                "↓", picture_note(stage, Align::centre));
  draw_table(stage, output);
  canvas.text("output/name", {left - 10, output.cells().mid_y()}, stage.say("worked.mixing.output"),
              {15, {}, Align::right});

  const Index col = worked::kFirstVoteColumn + run.prediction.top[0].id;
  const Rect column = weights.cells().column(col, config.d_model);
  canvas.box("worked/column", Rect::between(column.x, column.y, column.right(), output.cells().bottom()),
             {{}, stage.theme.ink, 0, 2});
  stage.caption = stage.say("worked.mixing.caption", {{"word", stage.word(run.prediction.top[0].id)},
                                                      {"products", spell_column(stage, col)},
                                                      {"sum", brief_number(output.view.grid.at(0, col))}});
}

void mixing_exercise(Stage& stage, float /*t*/) {
  const TensorView whole = stage.view(Tensor::w_o);
  const auto cycle = [whole](Index row, Index col) -> Action {
    const float now = whole.grid.at(row, col);
    const float next = now == 0 ? 1.0F : (now > 0 ? -1.0F : 0.0F);
    return [weight = weight_at(whole.cell(row, col)).value_or(WeightCell()), next](AppState& state) {
      set_weight(state, weight, next);
    };
  };
  const NumberTable weights{
      .view = whole, .corner = {104, 90}, .cell = {44, 40}, .title = stage.say("worked.fill.title"), .on_click = cycle};
  draw_bands_table(stage, weights);
  for (int head = 0; head < stage.config().heads; ++head) {
    stage.canvas.text(
        fmt::format("band{}/name", head), {20, weights.cells().row(head, stage.config().heads).mid_y()},
        stage.say("worked.concat.report", {{"head", head}}),
        {.size = 14, .color = stage.theme.head_ink(head), .align = Align::centre, .bold = true, .vertical = true});
  }
  if (const auto answers = stage.results[kSentenceAnswers])
    draw_sentence_marks(stage, *answers,
                        Rect{482, 90 - kNamesRoom, 318, 320 + kNamesRoom}.moved(is_narrow(stage) ? -378 : 0,
                                                                                is_narrow(stage) ? 370 : 0));
  stage.caption = stage.say("worked.fill.caption");
}

}  // namespace llmx::worked_pictures
