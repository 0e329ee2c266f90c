#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"

// Steps 0 to 3: from the puzzle to a row of numbers for each word.
namespace llmx::worked_pictures {

void puzzle(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 120, stage.area.w, 52}, 28);
  const bool is_solved =
      (!stage.scene.stop() || stage.state.guide.answer || (stage.is_lean() && stage.state.deck.current)) &&
      !stage.hides_results();
  for (int head = 0; head < run.config().heads && is_solved; ++head)
    draw_arc(stage, chips, head, head == 0 ? 58 : 104, stage.say(fmt::format("worked.puzzle.arc{}", head)), t);

  // The four words, by number across and by tense down.
  const Rect grid = Rect{90, 260, stage.area.w - 120, 170}.at_most(360, 170);
  for (int side = 0; side < 2; ++side) {
    canvas.text(fmt::format("puzzle/number{}", side), {grid.column(side, 2, 10).mid_x(), grid.y - 16},
                stage.say(fmt::format("worked.puzzle.number{}", side)),
                bold(16, stage.theme.head_ink(0), Align::centre));
    canvas.text(fmt::format("puzzle/tense{}", side), {grid.x - 14, grid.row(side, 2, 10).mid_y()},
                stage.say(fmt::format("worked.puzzle.tense{}", side)), bold(16, stage.theme.head_ink(1), Align::right));
  }
  for (TokenId word = 0; word < run.config().logits(); ++word) {
    const std::string id = fmt::format("puzzle/word{}", word);
    const int tense = word / 2;
    const Rect cell = grid.row(tense, 2, 10).column(word % 2, 2, 10);
    const float chance = is_solved ? run.prediction.probabilities(0, word) : 0;
    canvas.box(id + "/card", cell,
               {stage.theme.wash(stage.theme.accent, 0.3F * chance),
                chance > 0.5F ? stage.theme.accent : stage.theme.frame, 8});
    canvas.text(id, cell.centre() - Vec2{0, is_solved ? 11.0F : 0.0F}, stage.word(word),
                {26, {}, Align::centre, chance > 0.5F});
    if (is_solved)
      canvas.text(id + "/chance", cell.centre() + Vec2{0, 21}, percent(chance), {15, stage.theme.muted, Align::centre});
  }
  stage.caption = is_solved ? stage.say("worked.puzzle.caption") : "";
}

void tokens(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 70, stage.area.w, 52}, 28);
  const int lines = is_narrow(stage) ? 2 : 1, columns = worked::kUnknown / lines;
  const Rect list{10, 340, stage.area.w - 20, 64.0F * lines};
  const auto entry = [&](TokenId id) {
    return list.row(std::div(id, columns).quot, lines, 3).column(id % columns, columns, 3);
  };
  canvas.text("list/title", {list.mid_x(), list.bottom() + 22}, stage.say("worked.tokens.list"),
              {15, stage.theme.muted, Align::centre});
  for (TokenId id = 0; id < worked::kUnknown; ++id) {
    const std::string name = fmt::format("list/word{}", id);
    const bool is_used = contains(run.tokens, id, &Token::id);
    canvas.box(name + "/box", entry(id), {is_used ? stage.theme.accent_wash : Color(), stage.theme.border, 6});
    canvas.label(name + "/id", entry(id).row(0, 2), std::to_string(id), bold(16, stage.theme.accent, Align::centre));
    canvas.label(name, entry(id).row(1, 2), stage.word(id), {kPictureText, {}, Align::centre});
  }
  for (Index at = 0; at < run.length(); ++at) {
    const TokenId id = run.tokens[at].id;
    const auto arriving = canvas.faded(in_turn(t, at, run.length()));
    const Rect number = canvas.text(fmt::format("id{}", at), {chips[at].mid_x(), chips[at].bottom() + 24},
                                    std::to_string(id), bold(24, stage.theme.accent, Align::centre));
    if (id != worked::kUnknown)
      canvas.ribbon(fmt::format("pull{}", at), Rect::around(number.centre(), 2, number.h + 12),
                    entry(id).at_most(2, INFINITY), stage.theme.accent.faded(0.45F));
  }
  stage.caption = stage.say("worked.tokens.caption", {{"id", run.tokens[stage.token()].id}});
}

void embedding(Stage& stage, float t) {
  const Run& run = stage.run();
  TensorView words = stage.view(Tensor::embedding_table);
  words.grid = words.grid.part({0, 0, worked::kUnknown, run.config().d_model});
  WrappedRow row(stage.area);
  const TokenId followed = run.tokens[stage.token()].id;
  draw_table(stage, {.view = words,
                     .corner = row.take({414, 450}) + Vec2{72, 70},
                     .cell = {39, 31},
                     .title = stage.say("worked.embedding.table"),
                     .strong_row = followed == worked::kUnknown ? std::nullopt : std::optional<Index>(followed)});
  const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
  draw_table(stage, {.view = stage.view(Tensor::token_vectors),
                     .corner = row.take({386, 0}) + Vec2{72, 70},
                     .cell = {39, 31},
                     .title = stage.say("worked.embedding.rows"),
                     .strong_row = stage.token()});
  stage.caption = stage.say("worked.embedding.caption");
}

void position(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  const Vec2 cell{40, token_row_height(stage, 168, 28)};
  WrappedRow row({72, 76, stage.area.w, 0});
  const Vec2 block{400, cell.y * stage.run().length() + kTitleRoom + 10};
  draw_table(stage, {.view = stage.view(Tensor::token_vectors),
                     .corner = row.take(block),
                     .cell = cell,
                     .title = stage.say("worked.position.words"),
                     .strong_row = stage.token()});
  const NumberTable places{.view = stage.view(Tensor::position_vectors),
                           .corner = row.take(block),
                           .cell = cell,
                           .names_rows = false,
                           .title = stage.say("worked.position.places"),
                           .strong_row = stage.token()};
  stage.canvas.text("plus", places.cells().left_middle() - Vec2{40, 0}, "+", {24, stage.theme.muted, Align::centre});
  draw_table(stage, places);
  const auto arriving = stage.canvas.faded(ease(t, 0, 0.6F));
  const NumberTable sum{.view = stage.view(Tensor::resid_pre),
                        .corner = {stage.area.mid_x() - 128, places.corner.y + block.y},
                        .cell = cell,
                        .title = stage.say("worked.position.sum"),
                        .strong_row = stage.token()};
  draw_table(stage, sum);
  stage.canvas.text("equals", sum.cells().left_middle() - Vec2{102, 0}, "=", {24, stage.theme.muted, Align::centre});
  stage.caption = stage.say(stage.run().switches().position ? "worked.position.caption" : "worked.position.caption.off",
                            {{"place", stage.token()}});
}

}  // namespace llmx::worked_pictures
