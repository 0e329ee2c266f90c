#include "app/views/lesson/pictures.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::step2 {
namespace {

constexpr Measurement<std::vector<Neighbour>> kNeighbours{
    kFollowsRun, [](const Situation& now) -> Request<std::vector<Neighbour>> {
      return {measure_neighbours, now.run, now.run->followed(now.scene.inputs.token, /*as_word=*/true)};
    }};

void look_up(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  Rect area = stage.area;
  area.take_top(12);
  area.take_bottom(kCaptionRoom + 8);
  const float gutter = area.take_left(token_label_room(stage, 84)).w;
  const Rect id_room = area.take_left(48, area.w * 0.09F);
  const TensorView table = stage.view(Tensor::embedding_table);
  const TensorView vectors = stage.view(Tensor::token_vectors);
  const ShapeScale scale = ShapeScale::largest(run, table.grid, {area.column(0, 2, 56).w, area.h});
  const Rect table_cells = centred(scale.size(table.grid), area.column(0, 2, 56));
  const Rect stack = centred(scale.size(vectors.grid), area.column(1, 2, 56));
  const Rect ids = id_room.at_most(id_room.w, std::min(id_room.h, 24.0F * run.length()));
  const auto table_row = [&](Index at) { return table_cells.row(run.tokens[at].id, table.grid.rows()); };

  for (const Index at : draw_token_labels(stage, "", ids, {false, gutter})) {
    const bool followed = at == stage.pointed_token();
    const Rect row = ids.row(at, run.length());
    canvas.label(fmt::format("id{}", at), row, std::to_string(run.tokens[at].id),
                 {kSmallText, stage.theme.accent, Align::centre, true, INFINITY, false, true});
    canvas.ribbon(fmt::format("pull{}", at), row.at_most(row.w, 1.5F),
                  Rect::around(table_row(at).left_middle() - Vec2{kAxisRoom + 4, 0}, 0, 1.5F),
                  followed ? stage.theme.ink : stage.theme.frame.faded(0.6F), true);
  }
  draw_figure(stage, table, table_cells, {std::max(table_cells.w + 60, 200.0F)});
  draw_outline(stage, "table/followed", table_row(stage.pointed_token()), stage.theme.ink);
  {
    const auto complete = canvas.faded(ease(t, 0.88F, 0.94F));
    draw_cells(stage, vectors, stack, {.framed = false});
  }
  canvas.box(vectors.id + "/frame", stack, {{}, stage.theme.frame});
  draw_break_mark(stage, vectors.id, stack, vectors.grid.rows(), vectors.grid.cols());
  draw_captions(stage, vectors.id, vectors, stack, {std::max(stack.w, 200.0F)});

  // The rows fly over one at a time; those of a long text, in a few bundles.
  const Index flights = std::min<Index>(run.length(), 20);
  for (Index flight = 0; flight < flights; ++flight) {
    const Index first = flight * run.length() / flights;
    const Index rows = (flight + 1) * run.length() / flights - first;
    const float start = 0.6F * flight / flights;
    const auto flying = canvas.faded(ease(t, start, start + 0.05F) * (1 - ease(t, 0.94F, 1)));
    const Rect place = stack.part({0, 1.0F * first / run.length(), 1, 1.0F * rows / run.length()});
    canvas.add(fmt::format("flight{}", flight), mix(table_row(first), place, ease(t, start, start + 0.28F)),
               Heatmap{vectors.grid.part({first, 0, rows, vectors.grid.cols()}), vectors.scale, 1, {}, {}, vectors.id});
  }
  stage.set_caption({{"id", run.tokens[stage.token()].id}});
}

void stack(Stage& stage, float t) {
  Rect area = stage.area;
  Rect below = area.take_bottom(area.h * 0.24F);
  const TensorView vectors = stage.view(Tensor::token_vectors);
  const Rect cells = draw_chain(stage, area, {{vectors}})[0];
  below = {cells.x, below.y, cells.w, below.h};
  stage.canvas.label("vector/token", below.take_top(20),
                     stage.say("step2.stack.heading", {{"token", stage.run().tokens[stage.pointed_token()].label}}),
                     within(stage.area.right() - below.x, {kNoteText}));
  draw_profile(stage, "vector", below, vectors.grid.part({stage.pointed_token(), 0, 1, vectors.grid.cols()}),
               vectors.scale, ease(t, 0, 0.4F));
  stage.set_caption();
}

void neighbours(Stage& stage, float t) {
  Rect area = stage.area;
  const Rect side = area.take_right(area.w * 0.42F, 24);
  const auto follow = [](Index row, Index) { return assign(&Inputs::token, static_cast<int>(row)); };
  draw_chain(stage, area, {{.view = stage.view(Tensor::token_vectors), .cells = CellOptions{.on_click = follow}}});
  stage.set_caption();
  if (!stage.results[kNeighbours]) return draw_waiting(stage, side);
  std::vector<RankedBar> bars = mapped(*stage.results[kNeighbours], [&](const Neighbour& near) {
    return RankedBar{literal(token_label(stage.run().model->vocabulary, near.id)), number(near.similarity),
                     near.similarity};
  });
  draw_ranking(stage, "neighbour", side, stage.say("step2.neighbours.heading"), bars, ease(t, 0, 0.4F));
}

/// A word, and two that might lie near it. Each must be a single token to have a row.
std::array<std::string, 3> word_trio(const Model* model) {
  if (model != nullptr && model->sandbox && !model->speaks_language() && model->sandbox->example.ids.size() > 3) {
    const auto word = [&](std::size_t at) {
      return trimmed(model->vocabulary.token_text(model->sandbox->example.ids[at]));
    };
    return {word(1), word(2), word(3)};
  }
  if (model == nullptr || model->sandbox) return {"was", "were", "is"};
  const auto is_whole = [&](const std::string& word) {
    return !model->vocabulary.tokenizer ||
           model->vocabulary.encode(" " + word, /*bos=*/false, /*add_special=*/false).size() == 1;
  };
  const std::array<std::string, 3> royal = {"king", "queen", "kings"};
  return std::ranges::all_of(royal, is_whole) ? royal : std::array<std::string, 3>{"man", "woman", "men"};
}

/// Which of two words lies nearer to a third?
Question make_question() {
  const auto show = [](const Answer&, const Model* model, AppState& state) {
    append_word(state, word_trio(model)[0]);
    actions::seek(state, state.lesson->end_of("neighbours"));
  };
  const auto settle = [](const Answer&, const ModelPtr& model, const Compute&) {
    const auto words = word_trio(model.get());
    const auto cosine = [&](const std::string& other) {
      return embedding_similarity(*model->transformer, tokens_of_word(*model, words[0]).back(),
                                  tokens_of_word(*model, other).back());
    };
    const float first = cosine(words[1]);
    const float second = cosine(words[2]);
    return QuizResult{
        first >= second ? 0 : 1,
        {{"first_cosine", fmt::format("{:.2f}", first)}, {"second_cosine", fmt::format("{:.2f}", second)}}};
  };
  const auto values = [](const Run& run) {
    const auto words = word_trio(run.model.get());
    return Values{{"anchor", words[0]}, {"first", words[1]}, {"second", words[2]}};
  };
  return {.show = show, .settle = settle, .values = values};
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "look-up", .draw = look_up},
                    {.id = "stack", .draw = reflowing<stack>},
                    {.id = "neighbours", .draw = neighbours, .needs = {&kNeighbours}}},
          .question = make_question(),
          .side_beats = {{.id = "plane",
                          .draw = reflowing<large<side_beats::word_plane>>,
                          .needs = {&kPlane},
                          .beside = {"neighbours"}}},
          .worked = {{.id = "embedding",
                      .draw = on_board<worked_pictures::embedding>,
                      .beside = {"look-up", "stack", "neighbours"}}}};
}

}  // namespace llmx::step2
