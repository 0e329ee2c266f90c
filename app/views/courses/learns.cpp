// How it learns: one step on the blank W^O, and then many.
#include "app/state/guide.hpp"
#include "app/state/weight_edits.hpp"
#include "app/views/courses/courses.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/training.hpp"
#include "app/views/worked/number_table.hpp"

namespace llmx {

namespace learns {
namespace {

using Steps = std::vector<DescentStep>;

constexpr const char* kOwnSentence = "today the dog near the cats";
constexpr float kOwnRate = 2;
constexpr Dial kRate{"rate", 0, 3, 0.1F, 1}, kSeed{"seed", 0, 999, 1, 0};
/// The only rows of W^O whose reports are not 0, and the only columns that reach the logits.
constexpr std::array<Index, 2> kRows = {0, 4};

constexpr Measurement<Steps> kOneStep{
    kFollowsRun, [](const Situation& now) -> Request<Steps> {
      if (!now.model->worked) return {};
      return {descend, now.run, DescentRequest{.rate = kRate.of(now.scene.view), .keeps_sentence = true}};
    }};
constexpr Measurement<Steps> kManySteps{
    kFollowsRun, [](const Situation& now) -> Request<Steps> {
      if (!now.model->worked) return {};
      return {descend, now.run, DescentRequest{kRate.of(now.scene.view), 60, kSeed.whole(now.scene.view)}};
    }};
constexpr Measurement<LastStep> kRealStep{{.needs_output_head = true}, [](const Situation& now) -> Request<LastStep> {
                                            if (now.model->name != kGpt2Source) return {};
                                            return {step_last_projection, now.run, std::string(" cheese")};
                                          }};

Matrix votes_of(const Matrix& projection) { return projection(kRows, Eigen::seqN(worked::kFirstVoteColumn, 4)); }

Matrix wanted_of(const DescentStep& step) {
  Matrix wanted = Matrix::Zero(1, 4);
  wanted(0, step.answer) = 1;
  return wanted;
}

/// Tables with a column for each of the four words, one above another.
struct Sheet {
  Stage& stage;
  Vec2 cell{is_slim(stage) ? 54.0F : 76.0F, 32};
  float left = stage.area.mid_x() - 2 * cell.x + 62;

  NumberTable table(const std::string& id, const Matrix& values, float top, bool names_columns = false) const {
    return {.view = numbers_view(stage, id, values, {}, mapped(first_few(worked::kWords, 4), literal)),
            .corner = {left, top},
            .cell = cell,
            .names_rows = false,
            .names_columns = names_columns};
  }
  void name(const NumberTable& table, const std::string& entry) const {
    stage.canvas.text(table.id() + "/name", table.cells().left_middle() - Vec2{kGap, 0}, stage.say(entry),
                      {kBodyText, {}, Align::right});
  }
  /// Two rows that are W^O's, or its gradient's, under a title.
  NumberTable rows(const std::string& id, const Matrix& projection, float top, const std::string& title,
                   bool names_columns = false) const {
    NumberTable both = table(id, votes_of(projection), top, names_columns);
    both.view.rows.labels = {literal(worked::kValueColumns[kRows[0]]), literal(worked::kValueColumns[kRows[1]])};
    both.names_rows = true;
    both.title = stage.say(title);
    return both;
  }
  /// The reports stand left of the rows that they multiply or make, and come from the words that the heads look at.
  void reports(const DescentStep& step, NumberTable& beside, const std::vector<Rect>& chips, float t,
               const char* sign = "→") const {
    NumberTable column = beside;
    column.view = numbers_view(stage, "reports", step.reports(0, kRows).transpose(), beside.view.rows.labels,
                               {stage.say("learns.reports")});
    column.corner.x -= 74;
    column.cell.x = 56;
    column.title.clear();
    column.names_columns = true;
    column.arrival = [&](Index row, Index) {
      return Arrival{chips[strongest_key(stage.run(), static_cast<int>(row), stage.run().length() - 1)], ease(t)};
    };
    draw_table(stage, column);
    for (Index row = 0; row < 2; ++row)
      stage.canvas.text(fmt::format("reports/times{}", row), beside.at(row, 0).left_middle() - Vec2{9, 0}, sign,
                        {kBodyText, stage.theme.muted, Align::centre});
    beside.names_rows = false;
  }
  /// A bar under each column.
  void chances(const Matrix& now, const Matrix* before, TokenId answer, Rect area) const {
    stage.canvas.text("chances/name", {left - kGap, area.mid_y()}, stage.say("learns.chances"),
                      {kBodyText, {}, Align::right});
    for (TokenId word = 0; word < 4; ++word) {
      const std::string id = fmt::format("prediction{}", word);
      Rect slot{left + word * cell.x, area.y, cell.x, area.h};
      const Color hue = word == answer ? stage.theme.good : stage.theme.muted;
      stage.canvas.label(id + "/token", slot.take_bottom(20), literal(stage.word(word)),
                         {kBodyText, hue, Align::centre, word == answer});
      stage.canvas.label(id + "/value", slot.take_top(20), percent(now(0, word)),
                         {kBodyText, {}, Align::centre, word == answer});
      const auto bar = [&](float share) { return Rect(slot).take_bottom(share * slot.h).inset(kGap, 0); };
      stage.canvas.box(id + "/track", bar(1), {stage.theme.backdrop, {}, 3});
      stage.canvas.box(id + "/bar", bar(now(0, word)), {stage.theme.wash(hue, 0.7F), {}, 3});
      if (before != nullptr)
        stage.canvas.box(id + "/before", bar((*before)(0, word)), {{}, stage.theme.ink, 0, 1, true});
    }
  }
};

Rect slider_room(const Stage& stage) { return Rect{0, 42, stage.area.w, kDialHeight}.at_most(420, kDialHeight); }

void draw_sentence_stepper(Stage& stage) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (const char* text :
       {kOwnSentence, "today the dogs near the cat", "yesterday the cat near the dogs", worked::kSentence})
    texts.emplace_back(stage.say("learns.right_word", {{"word", worked::kWords.at(texts.size())}}), text);
  draw_text_stepper(stage, slider_room(stage), stage.say("learns.sentence"), texts);
}

void blank(Stage& stage, float t) {
  const std::vector<Rect> chips = draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  draw_sentence_stepper(stage);
  const Steps* steps = stage.results[kOneStep].get();
  if (steps == nullptr) return;
  const bool has_stepped = guide::is_revealed(stage.state);
  const DescentStep& now = has_stepped ? steps->back() : steps->front();
  const Sheet sheet{stage};
  NumberTable weights = sheet.rows("weights", now.weights, 150, has_stepped ? "learns.after" : "learns.weights", true);
  sheet.reports(now, weights, chips, ramp(t, 0, 0.5F), "×");
  draw_table(stage, weights);
  const auto once_there = stage.canvas.faded(ease(t, 0.5F, 0.8F));
  sheet.chances(now.chances, has_stepped ? &steps->front().chances : nullptr, now.answer, {0, 232, 0, 166});
  stage.caption = stage.say("learns.blank.caption");
}

void loss(Stage& stage, float t) {
  constexpr float kMostWeight = 1.5F, kMostLoss = 4;
  draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  const Steps* steps = stage.results[kOneStep].get();
  if (steps == nullptr) return;
  const DescentStep& now = steps->front();
  const Index column = worked::kFirstVoteColumn + now.answer;
  const float weight = now.weights(kRows[1], column);
  const auto set = [=](float to) -> Action {
    return [=](AppState& state) {
      set_weight(state, weight_at({{Tensor::w_o}, kRows[1], column}).value_or(WeightCell()),
                 std::clamp(std::round(20 * to) / 20, -kMostWeight, kMostWeight));
      guide::seek(state, 1);
    };
  };
  draw_named_slider(stage, "dial/weight", slider_room(stage),
                    {.name = stage.say("learns.loss.weight", {{"word", stage.word(now.answer)}}),
                     .value = signed_number(weight),
                     .position = ramp(weight, -kMostWeight, kMostWeight),
                     .on_move = [=](float at) { return set(mix(-kMostWeight, kMostWeight, at)); },
                     .on_nudge = [=](int direction) { return set(weight + 0.05F * direction); },
                     .ticks = {0.5F}});

  const Plot plot(
      stage, "loss", Rect::between(0, 104, stage.area.w, kBoardHeight).at_most(560, INFINITY),
      {stage.say("learns.loss.chance", {{"word", stage.word(now.answer)}}), 0, 100, false, {0, 25, 50, 75, 100}},
      {stage.say("labels.loss"), 0, kMostLoss, false, {0, 1, 2, 3, 4}});
  std::vector<Vec2> curve;
  for (int at = 0; at <= 40; ++at) curve.push_back({100 * std::exp(-kMostLoss * at / 40), kMostLoss * at / 40});
  plot.line("curve", curve, stage.theme.accent, 3);
  const float chance = now.chances(0, now.answer);
  const Vec2 foot = plot.at(100 * chance, 0), point = plot.at(100 * chance, now.loss), side = plot.at(0, now.loss);
  const Vec2 risen = mix(foot, point, ease(t, 0.1F, 0.5F));
  stage.canvas.path("loss/way", {foot, risen, mix(risen, side, ease(t, 0.55F, 0.95F))}, stage.theme.good, 2);
  stage.canvas.dot("loss/point", risen, 7, stage.theme.good);
  const std::string figures =
      t < 0.55F ? percent(chance)
                : stage.say("learns.loss.figures", {{"chance", percent(chance)}, {"loss", number(now.loss)}});
  draw_pill(stage, "loss/figures",
            {confine(risen.x + 84, 100.0F, plot.inside().right() - 84), std::max(plot.inside().y + 14, risen.y - 24)},
            figures, stage.theme.good);
  stage.caption = stage.say("learns.loss.caption");
}

/// The chances, less what is wanted, give the errors. Gives their table.
NumberTable draw_errors(const Sheet& sheet, const DescentStep& step, float top, float t) {
  const NumberTable given = sheet.table("given", step.chances, top, true),
                    wanted = sheet.table("wanted", wanted_of(step), top + 32);
  NumberTable errors = sheet.table("errors", step.chances - wanted_of(step), top + 72);
  errors.arrival = [given, t](Index, Index col) { return Arrival{given.at(0, col), in_turn(t, col, 4, 0.5F)}; };
  for (const auto& [table, entry] :
       {std::pair{&given, "learns.chances"}, {&wanted, "learns.wanted"}, {&errors, "learns.errors"}}) {
    draw_table(sheet.stage, *table);
    sheet.name(*table, entry);
  }
  sheet.stage.canvas.box("errors/rule", {sheet.left, top + 67, 4 * sheet.cell.x, 1.5F}, {sheet.stage.theme.ink});
  return errors;
}

void gradient(Stage& stage, float t) {
  const std::vector<Rect> chips = draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  draw_sentence_stepper(stage);
  const Steps* steps = stage.results[kOneStep].get();
  if (steps == nullptr) return;
  const DescentStep& now = steps->front();
  const Sheet sheet{stage};
  const NumberTable errors = draw_errors(sheet, now, 130, ramp(t, 0, 0.35F));
  NumberTable slopes = sheet.rows("gradient", now.gradient, 296, "learns.gradient.name");
  sheet.reports(now, slopes, chips, ramp(t, 0.3F, 0.55F));
  slopes.arrival = [&](Index row, Index col) {
    return Arrival{errors.at(0, col), in_turn(ramp(t, 0.55F, 1), 4 * row + col, 8, 0.4F)};
  };
  draw_table(stage, slopes);
  stage.conclude(
      t, stage.say("learns.gradient.caption", {{"word", stage.word(now.answer)},
                                               {"report", signed_number(now.reports(0, kRows[1]))},
                                               {"error", signed_number(now.chances(0, now.answer) - 1)},
                                               {"product", signed_number(votes_of(now.gradient)(1, now.answer))}}));
}

void step(Stage& stage, float t) {
  draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  draw_dial(stage, kRate, slider_room(stage), stage.say("learns.rate"), number(kRate.of(stage.scene.view), 1));
  const Steps* steps = stage.results[kOneStep].get();
  if (steps == nullptr) return;
  const Sheet sheet{stage, {is_slim(stage) ? 54.0F : 76.0F, 28}};
  const NumberTable slopes = sheet.rows("gradient", steps->front().gradient, 134, "learns.gradient.name", true);
  NumberTable weights = sheet.rows("weights", steps->back().weights, 220, "learns.after");
  weights.arrival = [&](Index row, Index col) {
    return Arrival{slopes.at(row, col), in_turn(ramp(t, 0, 0.6F), 4 * row + col, 8, 0.4F)};
  };
  draw_table(stage, slopes);
  draw_table(stage, weights);
  const Matrix& before = steps->front().chances;
  sheet.chances(before + ease(t, 0.6F, 1) * (steps->back().chances - before), &before, steps->front().answer,
                {0, 282, 0, 118});
  stage.conclude(t, stage.say("learns.step.caption",
                              {{"before", number(steps->front().loss)}, {"after", number(steps->back().loss)}}));
}

void own_step(Stage& stage, float t) {
  const std::vector<Rect> chips = draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  const Steps* steps = stage.results[kOneStep].get();
  if (steps == nullptr) return;
  const Sheet sheet{stage};
  draw_errors(sheet, steps->front(), 72, ramp(t, 0, 0.5F));
  NumberTable slopes = sheet.rows("gradient", steps->front().gradient, 220, "learns.gradient.name");
  NumberTable weights = sheet.rows("weights", steps->back().weights, 324, "learns.after");
  sheet.reports(steps->front(), slopes, chips, ramp(t, 0.5F, 1));
  for (NumberTable* table : {&slopes, &weights}) {
    stage.canvas.box(table->id() + "/outline", table->cells(), {{}, stage.theme.frame, kCorner});
    if (is_solved(stage)) {
      draw_table(stage, *table);
      continue;
    }
    stage.canvas.text(table->id() + "/title", {table->cells().mid_x(), table->corner.y - 13}, table->title,
                      {kBodyText, {}, Align::centre});
    stage.canvas.label(table->id() + "/open", table->at(1, worked::kIs), "?",
                       bold(kLeadText, stage.theme.accent, Align::centre));
  }
  stage.canvas.box("asked", weights.at(1, worked::kIs), {{}, stage.theme.accent, kCorner, 2});
  stage.caption = stage.say("learns.own-step.caption");
}

void many(Stage& stage, float t) {
  const Steps* steps = stage.results[kManySteps].get();
  if (steps == nullptr) return;
  const int count = static_cast<int>(steps->size()), frame = frame_at(stage, t, count);
  const DescentStep& now = (*steps)[frame];
  const WordRows words(stage.canvas, mapped(now.ids, [&](TokenId id) { return literal(stage.word(id)); }),
                       {0, 2, stage.area.w, 34}, kLeadText);
  for (std::size_t at = 0; at < now.ids.size(); ++at) words.draw(stage, "sentence", at);
  Rect row = Rect{0, 42, stage.area.w, kDialHeight}.at_most(620, kDialHeight);
  draw_button(stage.canvas, "afresh", row.take_right(is_slim(stage) ? 66 : 96, 4).at_most(INFINITY, kTouchSize),
              button_for(stage, "learns.many.afresh", [](AppState& state) {
                kSeed.set(static_cast<float>((kSeed.whole(state.scene.view) + 1) % 1000)).edit(state);
                guide::play_from(state, kGrowUntil);
              }));
  draw_frame_slider(stage, row.column(0, 2, 4), stage.say("learns.many.steps"), std::to_string(frame), frame, count);
  draw_dial(stage, kRate, row.column(1, 2, 4), stage.say("learns.rate.brief"), number(kRate.of(stage.scene.view), 1));

  Sheet sheet{stage};
  sheet.left -= 40;
  draw_table(stage, sheet.rows("weights", now.weights, 144, "learns.weights", true));
  const Plot plot(stage, "descent", Rect::between(0, 220, stage.area.w, kBoardHeight).at_most(520, INFINITY),
                  {stage.say("labels.step"), 0, count - 1.0F},
                  {stage.say("learns.many.loss"), 0, 1.5F, false, {0, 0.5F, 1, 1.5F}});
  std::vector<Vec2> curve;
  for (int at = 0; at <= frame; ++at) curve.push_back({static_cast<float>(at), (*steps)[at].mean_loss});
  if (frame > 0) plot.line("curve", curve, stage.theme.accent, 3);
  stage.canvas.dot("descent/now", plot.at(frame, now.mean_loss), 6, stage.theme.accent);
  stage.caption = stage.say("learns.many.caption", {{"chance", percent(now.least_chance)}});
}

void real_step(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  draw_sentence(stage, {0, 2, stage.area.w, 34}, kLeadText);
  const LastStep* step = stage.results[kRealStep].get();
  if (step == nullptr) return draw_waiting(stage, stage.area);
  const int count = static_cast<int>(step->rates.size()), frame = frame_at(stage, t, count);
  draw_frame_slider(stage, slider_room(stage), stage.say("learns.rate"), number(step->rates[frame]), frame, count);
  Rect area = Rect::between(0, 100, stage.area.w, kBoardHeight).at_most(640, INFINITY);
  Rect bars =
      is_slim(stage) ? area.take_bottom(104, 4) : area.take_right(0.45F * area.w, kMargin).at_most(INFINITY, 180);
  const Rect cells = area.inset(26, 22).moved(16, 18).at_most(area.h - 48, area.h - 48);
  const Rect errors{cells.x, cells.y - 18, cells.w, 14}, reports{cells.x - 18, cells.y, 14, cells.h};
  draw_colours(stage, "errors", errors, step->errors, Grid(step->errors).typical_limit());
  draw_colours(stage, "reports", reports, step->reports.transpose(), Grid(step->reports).typical_limit());
  const Grid slopes(stage.results[kRealStep].value, step->gradient);
  canvas.add("gradient", cells,
             Heatmap{slopes, signed_scale(stage.theme, 0.5F * largest_magnitude(step->reports) *
                                                           Grid(step->errors).typical_limit())});
  canvas.box("gradient/frame", cells, {{}, stage.theme.frame});
  canvas.text("errors/name", {cells.mid_x(), errors.y - 10}, stage.say("learns.learns-real.errors"),
              picture_note(stage, Align::centre));
  canvas.text("reports/name", {reports.x - 10, cells.mid_y()}, stage.say("learns.learns-real.reports"),
              {.size = kNoteText, .color = stage.theme.muted, .align = Align::centre, .vertical = true});
  for (std::size_t at = 0; at < step->words.size(); ++at) {
    const std::string id = fmt::format("prediction{}", at);
    Rect row = bars.row(at, step->words.size());
    const auto word = static_cast<Index>(at);
    canvas.label(id + "/token", row.take_left(76, kGap), literal(stage.word(step->words[at])),
                 within(76, {kLargeText, {}, Align::right, at == 0}));
    canvas.label(id + "/value", row.take_right(46, kGap), percent(step->chances(frame, word)),
                 {kLargeText, {}, Align::left, at == 0});
    draw_bar(canvas, id, row.at_most(INFINITY, 14), step->chances(frame, word), step->chances(0, word),
             at == 0 ? stage.theme.good : stage.theme.muted);
  }
  stage.caption = stage.say("learns.learns-real.caption", {{"count", grouped(step->gradient.size())}});
}

Inputs before_training(const char* text) {
  Inputs inputs = on_worked(text);
  inputs.model.edits = start_of_descent();
  return inputs;
}

Steps step_from_blank(const char* text, float rate, const Compute& compute) {
  const Run run = make_run({share(worked::make_model(start_of_descent())), on_worked(text).input}, compute, nullptr);
  return descend(run, {.rate = rate, .keeps_sentence = true}, compute);
}

/// The choices are: they stay at 0; they rise; they fall.
QuizResult settle_first_step(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& compute) {
  const DescentStep after = step_from_blank(worked::kSentence, kRate.usual, compute).back();
  const float change = votes_of(after.weights).col(after.answer).sum();
  return {change == 0 ? 0 : (change > 0 ? 1 : 2), {{"chance", percent(after.chances(0, after.answer))}}};
}

QuizResult settle_own_step(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& compute) {
  const Steps steps = step_from_blank(kOwnSentence, kOwnRate, compute);
  const float weight = votes_of(steps.back().weights)(1, worked::kIs);
  return {.values = {{"report", signed_number(steps.front().reports(0, kRows[1]))},
                     {"gradient", signed_number(votes_of(steps.front().gradient)(1, worked::kIs))},
                     {"weight", signed_number(weight)}},
          .number = weight,
          .slack = 0.03F};
}

}  // namespace
}  // namespace learns

std::vector<Page> learns_course() {
  using namespace learns;
  const auto on_blank = [](std::string_view id, DrawPicture draw, const Measurement<Steps>& steps,
                           std::optional<Question> question = {}) {
    return Page{.id = id,
                .draw = draw,
                .inputs = before_training(worked::kSentence),
                .prediction = Page::Prediction::in_picture,
                .needs = {&steps},
                .question = std::move(question),
                .step = kMixingStep};
  };
  Page exercise = on_blank("own-step", on_board<own_step>, kOneStep,
                           Question{.kind = Question::Kind::number, .show = as_written, .settle = settle_own_step});
  exercise.inputs = before_training(kOwnSentence);
  exercise.view.dials[kRate.name] = kOwnRate;
  return {on_blank("blank", on_board<blank>, kOneStep,
                   Question{.choices = 3, .show = as_written, .settle = settle_first_step}),
          on_blank("loss", on_board<loss>, kOneStep),
          on_blank("gradient", on_board<gradient>, kOneStep),
          on_blank("step", on_board<step>, kOneStep),
          exercise,
          on_blank("many-steps", on_board<many>, kManySteps),
          {.id = "sharpening",
           .draw = on_board<training_picture>,
           .inputs = on_sandbox(),
           .prediction = Page::Prediction::in_picture,
           .needs = {&kTrainingRecord},
           .way_out = [](AppState& state) { explore_at(state, "training"); }},
          {.id = "learns-real",
           .draw = on_board<real_step>,
           .inputs = on_real_model(kGpt2Source, "My parrot only eats"),
           .prediction = Page::Prediction::in_picture,
           .needs = {&kRealStep},
           .model = "gpt2",
           .step = kMixingStep}};
}

}  // namespace llmx
