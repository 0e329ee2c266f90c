// Position by turning, and attention across two texts.
#include "app/views/parts/turning.hpp"
#include <numbers>
#include "app/state/guide.hpp"
#include "app/views/courses/courses.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "core/families/translator.hpp"

namespace llmx {

namespace turning {
namespace {

constexpr float kDegree = std::numbers::pi_v<float> / 180;
constexpr float kSpeed = 30 * kDegree, kShift = 3, kOwnQuery = 9, kOwnKey = 5;
constexpr Vec2 kArrow{2, 0};
constexpr Dial kDistance{"distance", 0, 24, 1, 12}, kSentence{"sentence", 0, 3, 1, 0}, kCrossHead{"head", 0, 7, 1, 1},
    kSoFar{"so_far", 1, 3, 1, 2};
constexpr std::array<std::array<TokenId, 4>, 4> kSources = {{{1, 4, 2, 7}, {1, 5, 3, 7}, {1, 6, 2, 8}, {1, 4, 3, 8}}};

Places usual_places() { return {4, 2, 11}; }

Turning pair_at(float query, float key) { return {kArrow, kArrow, kSpeed, query, key}; }

void draw_pair(Stage& stage, int sliders, bool shows_dot, float t) {
  const Places places = usual_places();
  const Turning pair = pair_at(places.query.of(stage.scene.view), places.key.of(stage.scene.view));
  const TurningLayout layout(stage);
  draw_turned_arrows(stage, "turning", layout.arrows, pair, ease(t), sliders != 1);
  if (sliders > 0)
    places.draw(stage, std::string(worked::kWords[worked::kDog]), std::string(worked::kWords[worked::kCats]),
                layout.sliders, sliders);
  if (sliders != 1) return draw_turning_figures(stage, layout.figures, pair, shows_dot);
  const Vec2 now = Turning{kArrow, kArrow, ease(t) * kSpeed, pair.query_place, 0}.turned_query();
  stage.canvas.paragraph(
      "turning/numbers", layout.figures.at_most(INFINITY, 120),
      stage.say("turning.turn.numbers", {{"angle", number(ease(t) * kSpeed / kDegree * pair.query_place, 0)},
                                         {"x", brief_number(now.x)},
                                         {"y", brief_number(now.y)}}),
      {kLargeText});
}

void turn(Stage& stage, float t) {
  draw_pair(stage, 1, false, t);
  stage.caption = stage.say("turning.turn.caption");
}

void distance(Stage& stage, float t) {
  draw_pair(stage, guide::is_revealed(stage.state) ? 3 : 2, true, t);
  stage.caption = stage.say("turning.distance.caption");
}

void own_angle(Stage& stage, float t) {
  draw_pair(stage, 0, is_solved(stage), t);
  stage.caption = stage.say("turning.own-angle.caption");
}

void speeds(Stage& stage, float t) {
  constexpr std::array kSpeeds = {30, 10, 3};
  Rect area = stage.area.at_most(620, INFINITY);
  const float apart = kDistance.of(stage.scene.view);
  draw_dial(stage, kDistance, area.take_top(kDialHeight, kMargin).at_most(420, INFINITY), stage.say("turning.apart"),
            number(apart, 0));
  float sum = 0;
  const Rect total = area.take_bottom(44);
  for (int at = 0; at < 3; ++at) {
    const std::string id = fmt::format("pair{}", at);
    Rect room = area.column(at, 3, 4);
    room = room.at_most(INFINITY, room.w + 84);
    const Turning pair{kArrow, kArrow, ease(t) * kSpeeds.at(at) * kDegree, apart, 0};
    stage.canvas.label(id + "/name", room.take_top(22), stage.say("turning.pair", {{"number", at}}),
                       bold(kBodyText, Align::centre));
    stage.canvas.label(id + "/speed", room.take_top(22, 4),
                       stage.say("turning.speed", {{"angle", fmt::format("{}°", kSpeeds.at(at))}}),
                       picture_note(stage, Align::centre));
    stage.canvas.label(id + "/dot", room.take_bottom(28), brief_number(pair.dot()),
                       bold(kLeadText, stage.theme.accent, Align::centre));
    draw_turned_arrows(stage, id, room, pair, 1);
    sum += pair.dot();
  }
  stage.canvas.label("total", total, stage.say("turning.speeds.total", {{"sum", brief_number(sum)}}),
                     {kLeadText, {}, Align::centre});
  stage.caption = stage.say("turning.speeds.caption");
}

/// A text, what was written for it, and where one head looked as each word was chosen.
struct Translation {
  std::vector<std::string> source, written;
  std::vector<Matrix> patterns;  // for each head: [written, source]
};

Translation translate_on_paper(int sentence, const Compute& compute) {
  const Transformer model = translator::make_transformer();
  Prompt prompt{0};
  prompt.source = {kSources.at(sentence).begin(), kSources.at(sentence).end()};
  const std::vector<TokenId> written =
      generate_greedily(model, prompt, {}, static_cast<int>(prompt.source.size()), {}, compute);
  append(prompt.ids, first_few(written, written.size() - 1));
  return {mapped(prompt.source, [](TokenId id) { return literal(translator::kWords.at(id).english); }),
          mapped(written, [](TokenId id) { return literal(translator::kWords.at(id).french); }),
          make_trace(model, {prompt}, compute).layers[translator::kCrossLayer]->patterns};
}

/// The request before the colon is left out of the picture.
Translation translate(const Run& run, const Compute& compute) {
  constexpr int kLongest = 14;
  const Model& model = *run.model;
  Prompt prompt = model.prompt_for(run.trace.prompt.source);
  const std::vector<TokenId> written =
      generate_greedily(*model.transformer, prompt, run.interventions, kLongest, model.vocabulary.end_tokens, compute);
  append(prompt.ids, written);
  const auto colon = std::ranges::find(run.text, ":", &Token::label);
  const auto shown = std::span(colon == run.text.end() ? run.text.begin() : colon + 1, run.text.end() - 1);
  const int layer = model.config().layer_of({3, 0, Stack::cross});
  const Trace trace = make_trace(*model.transformer, {prompt, run.interventions, layer}, compute);
  return {mapped(shown, [](const Token& token) { return literal(token.label); }),
          mapped(written, [&](TokenId id) { return literal(token_label(model.vocabulary, id)); }),
          mapped(trace.layers[layer]->patterns, [&](const Matrix& all) {
            return Matrix(
                all.block(0, shown.begin() - std::span(run.text).begin(), std::ssize(written), std::ssize(shown)));
          })};
}

constexpr Measurement<Translation> kOnPaper{
    {Lane::interactive, Meanwhile::last},
    [](const Situation& now) -> Request<Translation> { return {translate_on_paper, kSentence.whole(now.scene.view)}; }};
constexpr Measurement<Translation> kByT5{{.meanwhile = Meanwhile::last_of_this_text},
                                         [](const Situation& now) -> Request<Translation> {
                                           if (!now.model->config().has_encoder()) return {};
                                           return {translate, now.run};
                                         }};

/// Draws the source at the top, and gives the places of both texts' words.
std::pair<WordRows, WordRows> draw_two_texts(Stage& stage, const Translation& translation, const std::string& below) {
  Canvas& canvas = stage.canvas;
  const WordRows source(canvas, translation.source, {0, 96, stage.area.w, 50}, 22);
  canvas.text("source/name", {stage.area.mid_x(), 78}, stage.say("turning.source"), {kBodyText, {}, Align::centre});
  canvas.text("written/name", {stage.area.mid_x(), 372}, stage.say(below), {kBodyText, {}, Align::centre});
  for (std::size_t at = 0; at < source.words.size(); ++at) source.draw(stage, "source", at);
  return {source, WordRows(canvas, translation.written, {0, 300, stage.area.w, 50}, 22)};
}

/// The last French word's query passes the English keys, and the value that it finds becomes the next word.
void one_word(Stage& stage, float t) {
  const auto translation = stage.results[kOnPaper];
  if (!translation) return;
  const bool is_shown = guide::is_revealed(stage.state);
  const int next = kSoFar.whole(stage.scene.view);
  if (is_shown)
    draw_dial(stage, kSoFar, Rect(stage.area).take_top(kDialHeight).at_most(420, INFINITY),
              stage.say("turning.two-texts.so_far"), std::to_string(next));
  const auto [source, written] = draw_two_texts(stage, *translation, "turning.written");
  for (int at = 0; at < next; ++at) written.draw(stage, "written", at, at + 1 == next ? stage.theme.head(0) : Color());
  stage.canvas.box("written/blank", written.chips[next], {{}, stage.theme.muted, 0, 1, true});
  const auto shares = translation->patterns[0].row(next);
  const Vec2 asker = written.chips[next - 1].centre(), query = mix(asker, {stage.area.mid_x(), 250}, ease(t, 0, 0.25F));
  stage.canvas.path("query/way", {Vec2{asker.x, written.chips[next - 1].y}, query}, stage.theme.head(0), 2);
  for (Index key = 0; key < shares.size(); ++key) {
    const Rect& chip = source.chips[key];
    const float met = in_turn(ramp(t, 0.25F, 0.7F), key, shares.size(), 0.5F);
    Bend{query, {chip.mid_x(), chip.bottom() + 26}}.draw(stage.canvas, fmt::format("look{}", key),
                                                         stage.theme.head(0).faded(0.6F),
                                                         is_shown ? 1.5F + 8 * shares[key] : 1.5F, met);
    if (met >= 1)
      stage.canvas.text(fmt::format("share{}", key), {chip.mid_x(), chip.bottom() + 13},
                        is_shown ? percent(shares[key]) : "?", {kBodyText, {}, Align::centre});
  }
  if (t > 0) draw_pill(stage, "query", query, stage.say("turning.two-texts.query"), stage.theme.head_ink(0));
  Index found = 0;
  shares.maxCoeff(&found);
  if (is_shown) written.draw(stage, "written", next, stage.theme.accent, source.chips[found], ease(t, 0.7F, 1));
  stage.caption = stage.say("turning.two-texts.caption");
}

/// Each word is written in turn, out of those that its query found.
void draw_translation(Stage& stage, const Translation& translation, int head, float t) {
  constexpr float kLeastShare = 0.05F;
  Canvas& canvas = stage.canvas;
  const Matrix& shares = translation.patterns.at(head);
  const auto [source, written] = draw_two_texts(stage, translation, "turning.chosen");

  for (Index word = 0; word < shares.rows() && shares.cols() > 0; ++word) {
    const float own = ramp(t * shares.rows(), word, word + 1);
    const Rect& place = written.chips[word];
    for (Index key = 0; key < shares.cols() && !place.empty(); ++key) {
      if (shares(word, key) < kLeastShare || source.chips[key].empty()) continue;
      Bend{{place.mid_x(), place.y}, {source.chips[key].mid_x(), source.chips[key].bottom()}}.draw(
          canvas, fmt::format("look{}.{}", word, key), stage.theme.head(head).faded(0.6F), 9 * shares(word, key),
          ease(own, 0, 0.5F));
    }
    Index found = 0;
    shares.row(word).maxCoeff(&found);
    written.draw(stage, "written", word, stage.theme.accent, source.chips[found], ease(own, 0.5F, 1));
  }
}

void across(Stage& stage, float t) {
  draw_dial(stage, kSentence, Rect(stage.area).take_top(kDialHeight).at_most(420, INFINITY),
            stage.say("learns.sentence"), std::to_string(kSentence.whole(stage.scene.view) + 1));
  if (const auto translation = stage.results[kOnPaper]) draw_translation(stage, *translation, 0, t);
  stage.caption = stage.say("turning.across.caption");
}

void real_translation(Stage& stage, float t) {
  const int head = kCrossHead.whole(stage.scene.view);
  draw_dial(stage, kCrossHead, Rect(stage.area).take_top(kDialHeight).at_most(420, INFINITY),
            stage.say("turning.turning-real.head"), std::to_string(head), stage.theme.head(head));
  const auto translation = stage.results[kByT5];
  if (!translation) return draw_waiting(stage, stage.area);
  draw_translation(stage, *translation, head, t);
  stage.caption = stage.say("turning.turning-real.caption");
}

/// The choices are: it grows; it stays; it shrinks.
Question ask_about_moving_both() {
  const auto show = [](const Answer&, const Model*, AppState& state) {
    for (const Dial& dial : {usual_places().query, usual_places().key}) dial.set(dial.usual + kShift).edit(state);
  };
  const auto settle = [](const Answer&, const ModelPtr&, const Compute&) {
    const Places places = usual_places();
    const float before = pair_at(places.query.usual, places.key.usual).dot(),
                after = pair_at(places.query.usual + kShift, places.key.usual + kShift).dot();
    return QuizResult{std::abs(after - before) < 1e-4F ? 1 : (after > before ? 0 : 2), {{"dot", brief_number(after)}}};
  };
  return {.choices = 3, .show = show, .settle = settle};
}

/// The choices are the English words.
QuizResult settle_found_word(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& compute) {
  const Translation translation = translate_on_paper(0, compute);
  const auto next = static_cast<int>(kSoFar.usual);
  int found = 0;
  const float share = translation.patterns[0].row(next).maxCoeff(&found);
  return {found,
          {{"found", Markup(translation.source[found])},
           {"share", percent(share)},
           {"word", Markup(translation.written[next])}}};
}

QuizResult settle_angle(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& /*compute*/) {
  const float dot = pair_at(kOwnQuery, kOwnKey).dot();
  return {.values = {{"dot", brief_number(dot)}}, .number = dot, .slack = 0.05F};
}

}  // namespace
}  // namespace turning

std::vector<Page> turning_course() {
  using namespace turning;
  using enum Page::Prediction;
  const auto with_arrows = [](std::string_view id, DrawPicture draw, std::optional<Question> question = {},
                              const View& view = {}) {
    return Page{.id = id,
                .draw = draw,
                .view = view,
                .prediction = of_other_models,
                .question = std::move(question),
                .model = "arrows",
                .step = kPositionStep};
  };
  return {
      with_arrows("turn", on_board<turn>),
      with_arrows("distance", on_board<distance>, ask_about_moving_both()),
      with_arrows("own-angle", on_board<own_angle>, Question{.kind = Question::Kind::number, .settle = settle_angle},
                  {.dials = {{usual_places().query.name, kOwnQuery}, {usual_places().key.name, kOwnKey}}}),
      with_arrows("speeds", on_board<speeds>),
      {.id = "two-texts",
       .draw = on_board<one_word>,
       .prediction = of_other_models,
       .needs = {&kOnPaper},
       .question = Question{.choices = 4, .show = as_written, .settle = settle_found_word},
       .model = "translator",
       .step = kAttentionStep},
      {.id = "across",
       .draw = on_board<across>,
       .prediction = of_other_models,
       .needs = {&kOnPaper},
       .model = "translator",
       .step = kAttentionStep},
      {.id = "turning-real",
       .draw = on_board<real_translation>,
       .inputs = on_real_model("google-t5/t5-small", "translate English to French: The white dog sees the cat"),
       .prediction = in_picture,
       .needs = {&kByT5},
       .model = "t5",
       .step = kAttentionStep}};
}

}  // namespace llmx
