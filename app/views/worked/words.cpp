// Steps 0 to 3: from the puzzle to a row of numbers for each word.
#include "app/state/guide.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::worked_pictures {
namespace {

void draw_puzzle_card(Stage& stage, TokenId word, const Rect& card, bool is_solved) {
  const std::string id = fmt::format("puzzle/word{}", word);
  const float chance = is_solved ? stage.run().prediction.probabilities(0, word) : 0;
  const bool is_chosen = !stage.is_lean() && guide::given_answer(stage.state) == word;
  stage.canvas.box(
      id + "/card", card,
      {stage.theme.wash(stage.theme.accent, 0.25F * chance),
       is_chosen || chance > 0.5F ? stage.theme.accent : stage.theme.frame, kCardCorner, is_chosen ? 2.5F : 1});
  stage.canvas.text(id, card.centre() - Vec2{0, is_solved ? 11.0F : 0.0F}, stage.word(word),
                    {.size = kDisplayText, .align = Align::centre, .bold = chance > 0.5F, .travels = true});
  if (is_solved)
    stage.canvas.text(id + "/chance", card.centre() + Vec2{0, 21}, percent(chance),
                      {.size = kLargeText, .align = Align::centre, .travels = true});
  if (!is_solved && stage.scene.stop())
    add_click(stage.canvas, id, card, Action(guide::answer, word)).highlight = kCardCorner;
}

/// The sentence's rows beside its words. They keep their ids from the embedding to the queries.
NumberTable rows_table(const Stage& stage, const WordColumn& words, Tensor tensor, const Grid& live) {
  return {.view = stage.view(tensor),
          .corner = {words.right() + 4, WordColumn::kTop},
          .cell = {48, words.pitch},
          .folds =
              Folds{{}, folds_weights(stage) ? zero_columns(live) : std::vector<Index>(), is_slim(stage) ? 0.0F : 7.0F},
          .names_rows = false,
          .own_id = "rows"};
}

}  // namespace

void puzzle(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 104, stage.area.w, 49}, kDisplayText);
  const bool is_solved = (!stage.scene.stop() || guide::is_revealed(stage.state)) && !stage.hides_results();
  if (is_solved) {
    for (const int head : {0, 1})
      draw_arc(stage, chips, head, head == 0 ? 52 : 94, stage.say(fmt::format("worked.puzzle.arc{}", head)),
               ease(t, 0.4F, 1));
    ring_keys(stage, chips, {0, 1});
  }

  // The four words, by number across and by tense down.
  const Rect grid = Rect::between(68, 226, stage.area.w - (is_slim(stage) ? 2 : 68), 392).at_most(340, 166);
  for (int side = 0; side < 2; ++side) {
    canvas.text(fmt::format("puzzle/number{}", side), {grid.column(side, 2, 10).mid_x(), grid.y - 16},
                stage.say(fmt::format("worked.puzzle.number{}", side)),
                bold(kLargeText, stage.theme.head_ink(0), Align::centre));
    canvas.text(fmt::format("puzzle/tense{}", side), {grid.x - kGap, grid.row(side, 2, 10).mid_y()},
                stage.say(fmt::format("worked.puzzle.tense{}", side)),
                bold(kLargeText, stage.theme.head_ink(1), Align::right));
  }
  for (TokenId word = 0; word < run.config().logits(); ++word) {
    const int tense = word / 2;
    const float dealt = in_turn(ramp(t, 0, 0.6F), word, run.config().logits(), 0.5F);
    const Canvas::Scope underway(canvas, ramp(dealt, 0, 0.3F), kEverywhere, dealt < 1 ? 1 : 0);
    draw_puzzle_card(stage, word, mix(chips.back(), grid.row(tense, 2, 10).column(word % 2, 2, 10), dealt), is_solved);
  }
  stage.caption = is_solved ? stage.say("worked.puzzle.caption") : "";
}

void tokens(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 30, stage.area.w, 49}, kDisplayText);
  constexpr int kColumns = 5, kLines = worked::kWords.size() / kColumns;
  const Rect list = Rect{0, 200, stage.area.w, 168}.at_most(480, 168);
  const auto entry = [&](TokenId id) {
    return list.row(std::div(id, kColumns).quot, kLines, 4).column(id % kColumns, kColumns, 4);
  };
  canvas.text("list/title", {list.mid_x(), list.bottom() + 18}, stage.say("worked.tokens.list"),
              picture_note(stage, Align::centre));
  for (TokenId id = 0; id < std::ssize(worked::kWords); ++id) {
    const std::string name = fmt::format("list/word{}", id);
    canvas.box(name + "/box", entry(id),
               {contains(run.tokens, id, &Token::id) ? stage.theme.accent_wash : Color(), stage.theme.border, kCorner});
    canvas.label(name + "/id", entry(id).inset(0, 3).row(0, 2), std::to_string(id),
                 bold(kLargeText, stage.theme.accent, Align::centre));
    canvas.label(name, entry(id).inset(0, 3).row(1, 2), literal(worked::kWords.at(id)), {kNoteText, {}, Align::centre});
  }
  for (Index at = 0; at < run.length(); ++at) {
    const float flown = in_turn(t, at, run.length(), 0.3F);
    const Vec2 from = entry(run.tokens[at].id).row(0, 2).centre();
    if (flown > 0 && (at + 1 == run.length() || chips[at] != chips[at + 1]))
      draw_pill(stage, fmt::format("id{}", at), mix(from, Vec2{chips[at].mid_x(), chips.back().bottom() + 22}, flown),
                std::to_string(run.tokens[at].id), stage.theme.accent, is_slim(stage) ? kNoteText : kLargeText);
  }
  stage.caption = stage.say("worked.tokens.caption", {{"id", run.tokens[stage.token()].id}});
}

void embedding(Stage& stage, float t) {
  const Run& run = stage.run();
  const WordColumn words(stage);
  const TensorView known = stage.view(Tensor::embedding_table);
  NumberTable rows = rows_table(stage, words, Tensor::token_vectors, known.grid);
  const float room = (stage.area.w - rows.corner.x - (is_slim(stage) ? 64 : 90)) / 2;
  rows.fit_width(room);
  NumberTable table{.view = known,
                    .corner = {0, 52},
                    .cell = {rows.cell.x, 23},
                    .folds = rows.folds,
                    .title = stage.say("worked.embedding.name")};
  table.corner.x = stage.area.w - table.cells().w - 3;
  if (!is_slim(stage) && folds_weights(stage)) {
    for (Index id = 0; id < known.grid.rows(); ++id)
      stage.canvas.text(fmt::format("table/id{}", id), table.row(id).left_middle() - Vec2{74, 0}, std::to_string(id),
                        bold(kNoteText, stage.theme.accent, Align::right));
    for (Index at = 0; at < run.length(); ++at)
      stage.canvas.text(fmt::format("rows/id{}", at), {rows.cells().right() + 30, words.middle(at)},
                        std::to_string(run.tokens[at].id), bold(kNoteText, stage.theme.accent, Align::right));
    stage.canvas.text("rows/ids", {rows.cells().right() + 30, WordColumn::kTop - 11}, stage.say("worked.embedding.id"),
                      picture_note(stage, Align::right));
  }
  draw_table(stage, table);

  const auto flown = [&](Index row) { return in_turn(t, row, run.length(), 0.3F); };
  for (Index row = 0; row < run.length(); ++row) {
    if (flown(row) > 0 && flown(row) < 1)
      stage.canvas.box(fmt::format("picked{}", row), table.row(run.tokens[row].id),
                       {{}, stage.theme.accent, kCorner, 2});
  }
  rows.arrival = [&](Index row, Index col) { return Arrival{table.at(run.tokens[row].id, col), flown(row)}; };
  draw_table(stage, rows);
  stage.caption = stage.say("worked.embedding.caption");
}

void position(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  const Run& run = stage.run();
  const WordColumn words(stage);
  const TensorView vectors = stage.view(Tensor::position_vectors);
  NumberTable sum = rows_table(stage, words, Tensor::resid_pre,
                               Grid(Matrix(run.token_vectors.cwiseAbs() + run.position_vectors.cwiseAbs())));
  NumberTable places = rows_table(stage, words, Tensor::position_vectors, vectors.grid);
  const float room = stage.area.w - sum.corner.x - 44;
  sum.fit_width(folds_weights(stage) ? 0.75F * room : room / 2);
  places.cell = sum.cell;
  places.fit_width(room - sum.cells().w);
  places.corner.x = std::min(stage.area.w - places.cells().w - 12, sum.cells().right() + 110);
  std::tie(places.own_id, places.title, sum.title) = std::tuple("", stage.say("worked.position.name"), "*~X~*");
  draw_table(stage, places);
  if (run.switches().position) {
    const float y = (WordColumn::kTop + words.bottom()) / 2;
    stage.canvas.arrow("position/added", {places.corner.x - 6, y}, {sum.cells().right() + 6, y}, stage.theme.muted);
    stage.canvas.text("plus", {(places.corner.x + sum.cells().right()) / 2, y - 16}, "+",
                      {kHeadingText, stage.theme.muted, Align::centre});
  } else {
    const Rect cells = places.cells();
    stage.canvas.path("position/struck", {{cells.x, cells.bottom()}, {cells.right(), cells.y}}, stage.theme.warning, 3);
  }
  Matrix so_far = sum.view.grid.read();
  const auto flown = [&](Index row) { return run.switches().position ? in_turn(t, row, run.length(), 0.4F) : 1; };
  for (Index row = 0; row < run.length(); ++row) {
    if (flown(row) < 0.9F) so_far.row(row) = run.token_vectors.row(row);
  }
  if (t < 1) sum.view.grid = Grid(so_far);
  draw_table(stage, sum);
  for (Index row = 0; row < run.length(); ++row) {
    for (Index col = 0; col < so_far.cols(); ++col)
      draw_falling(stage, fmt::format("position/term{}.{}", row, col), places.at(row, col), sum.at(row, col),
                   run.position_vectors(row, col), flown(row));
  }
  stage.conclude(t, stage.say(run.switches().position ? "worked.position.caption" : "worked.position.caption.off",
                              {{"place", stage.token()}}));
}

}  // namespace llmx::worked_pictures
