// From next word to assistant, on a sandbox that chats.
#include "app/state/guide.hpp"
#include "app/views/courses/courses.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/training.hpp"
#include "core/sandbox/chat_task.hpp"

namespace llmx {

namespace assistant {
namespace {

using sandbox::chatting::as_one_text, sandbox::chatting::kAnimals;

constexpr int kLongestAnswer = 16;
constexpr Dial kAnimal{"animal", 0, kAnimals.size() - 1, 1, 0};

std::string question_about(const char* animal, const char* verb = "say") {
  return fmt::format("what do {} {} ?", animal, verb);
}

Conversation following_up(const char* verb) {
  const sandbox::chatting::Animal& cows = kAnimals[0];
  return {{"user", question_about(cows.name, verb)},
          {"assistant", fmt::format("gladly ! {} {} {} .", cows.name, verb,
                                    std::string_view(verb) == "say" ? cows.says : cows.eats)},
          {"user", "and dogs ?"}};
}

/// A piece that goes on with a word shares that word's chip.
bool goes_on_with_word(const Vocabulary& vocabulary, std::span<const TokenId> ids, std::size_t at) {
  const auto is_letter = [](char each) { return std::isalpha(static_cast<unsigned char>(each)) != 0; };
  return at > 0 && at < ids.size() && is_letter((vocabulary.token_text(ids[at]) + ' ').front()) &&
         is_letter((' ' + vocabulary.token_text(ids[at - 1])).back());
}

struct Word {
  std::string markup;
  std::size_t first;  // of its tokens
};

std::vector<Word> words_of(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  std::vector<Word> words;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    std::string label = token_label(vocabulary, ids[at]);
    if (label.starts_with("·") && label != "·") label.erase(0, std::string_view("·").size());
    if (!goes_on_with_word(vocabulary, ids, at)) words.push_back({"", at});
    words.back().markup += literal(label);
  }
  return words;
}

/// What the model writes after more and more of a template.
struct TemplateStage {
  std::size_t first, end;  // of the run's tokens
  std::vector<TokenId> written;
};

/// The question alone; with all that stands before it; and then with one more token each time.
std::vector<TemplateStage> build_template(const Run& run, const Compute& compute) {
  const auto is_question = [](const Token& token) { return token.source == TokenSource::text && !token.special; };
  const auto first = std::ranges::find_if(run.text, is_question);
  const auto question_end =
      static_cast<std::size_t>(std::find_if_not(first, run.text.end(), is_question) - run.text.begin());
  if (first == run.text.end()) return {};
  std::vector<TemplateStage> stages = {{static_cast<std::size_t>(first - run.text.begin()), question_end}};
  for (std::size_t end = question_end; end <= std::min(run.text.size(), question_end + 8); ++end) {
    if (!goes_on_with_word(run.model->vocabulary, run.trace.prompt.ids, end)) stages.push_back({0, end});
  }
  for (TemplateStage& stage : stages) {
    const auto ids = std::span(run.trace.prompt.ids).subspan(stage.first, stage.end - stage.first);
    stage.written = generate_greedily(*run.model->transformer, std::vector(ids.begin(), ids.end()), run.interventions,
                                      kLongestAnswer, run.model->vocabulary.end_tokens, compute);
  }
  return stages;
}

constexpr Measurement<std::vector<TemplateStage>> kTemplate{
    {.meanwhile = Meanwhile::last_of_this_text}, [](const Situation& now) -> Request<std::vector<TemplateStage>> {
      if (now.model->name != now.scene.inputs.model.source) return {};
      return {build_template, now.run};
    }};

/// The head whose loss makes the reply longest, and that reply.
struct Muted {
  int head = 0;
  std::vector<TokenId> written;
  std::size_t parting = 0;
};

Muted mute_each_head(const Run& run, const Compute& compute) {
  const auto reply_with = [&](const Interventions& interventions) {
    return generate_greedily(*run.model->transformer, run.trace.prompt, interventions, kLongestAnswer,
                             run.model->vocabulary.end_tokens, compute);
  };
  Muted longest;
  for (int head = 0; head < run.config().heads; ++head) {
    Interventions without;
    without.set_gain({0, head}, 0);
    if (const std::vector<TokenId> written = reply_with(without); written.size() > longest.written.size())
      longest = {head, written};
  }
  longest.parting = std::ranges::mismatch(longest.written, reply_with({})).in1 - longest.written.begin();
  return longest;
}

constexpr Measurement<Muted> kMuted{{.meanwhile = Meanwhile::last_of_this_text},
                                    [](const Situation& now) -> Request<Muted> {
                                      if (!now.model->sandbox) return {};
                                      return {mute_each_head, now.run};
                                    }};

bool is_marker(const Token& token) { return token.special || token.source == TokenSource::chat_template; }

/// Those of the run's tokens, under a title. The template's are marked, and the last flies in. Gives its place.
Rect draw_read(Stage& stage, Rect area, std::size_t first, std::size_t end, float t = 1) {
  const Run& run = stage.run();
  stage.canvas.label("read/name", area.take_top(22, 2), stage.say("assistant.reads"), picture_note(stage));
  const std::vector<Word> words = words_of(run.model->vocabulary, run.trace.prompt.ids);
  const WordRows rows(stage.canvas, mapped(words, &Word::markup), area, kLeadText);
  Rect last;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at].first < first || words[at].first >= end) continue;
    const bool is_last = at + 1 == words.size() || words[at + 1].first >= end;
    last = rows.chips[at];
    rows.draw(stage, "read", at, is_marker(run.text[words[at].first]) ? stage.theme.warning : Color(),
              last.moved(0, -40), is_last ? t : 1);
  }
  return last;
}

struct Titled {
  std::string id = "written";
  std::optional<std::string> title = {};
};

/// Word by word, out of `from`. Those from `parting` on are marked as changed.
void draw_written(Stage& stage, Rect area, const std::vector<TokenId>& ids, const Rect& from, float t,
                  std::optional<std::size_t> parting = {}, const Titled& row = {}) {
  stage.canvas.label(row.id + "/name", area.take_top(22, 2), row.title.value_or(stage.say("assistant.writes")),
                     picture_note(stage));
  if (ids.empty())
    stage.canvas.label(row.id + "/nothing", area.take_top(32), stage.say("assistant.nothing"),
                       bold(kLargeText, stage.theme.accent, Align::centre));
  std::vector<Word> words = words_of(stage.run().model->vocabulary, ids);
  if (ids.size() >= kLongestAnswer) words.push_back({"…", ids.size()});
  const WordRows rows(stage.canvas, mapped(words, &Word::markup), area, kLeadText);
  for (std::size_t at = 0; at < words.size(); ++at)
    rows.draw(stage, row.id, at,
              words[at].first >= parting.value_or(SIZE_MAX) ? stage.theme.change : stage.theme.accent, from,
              ease(t * words.size(), at, at + 1));
}

void draw_reply(Stage& stage, const Rect& area, const Rect& from, float t) {
  if (const auto writing = stage.results[kWriting])
    draw_written(stage, area, writing->now.ids, from, t, writing->parting());
}

Rect board_of(const Stage& stage) { return stage.area.inset(2, 0).at_most(600, INFINITY); }

void draw_animal_stepper(Stage& stage, const Rect& area) {
  draw_text_stepper(stage, area.at_most(420, INFINITY), stage.say("assistant.animal"),
                    mapped(kAnimals, [](const auto& animal) {
                      return std::pair<std::string, std::string>(animal.name, question_about(animal.name));
                    }));
}

void goes_on(Stage& stage, float t) {
  Rect area = board_of(stage);
  stage.canvas.label("pages/name", area.take_top(22, 2), stage.say("assistant.pages"), picture_note(stage));
  const Rect pages = area.take_top(100, kGap);
  Random random(0);
  for (int side = 0; side < 2; ++side) {
    const std::string id = fmt::format("page{}", side);
    const Rect page = pages.column(side, 2, kGap).moved(0, 40 * (1 - ease(t, 0.15F * side, 0.15F * side + 0.3F)));
    std::string text = sandbox::chatting::plain_page(random, side == 1);
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
      if (text[at - 1] == '.' || text[at - 1] == '?') text[at] = '\n';
    }
    const auto coming = stage.canvas.faded(ease(t, 0.15F * side, 0.15F * side + 0.1F));
    stage.canvas.box(id + "/box", page, {stage.theme.backdrop, stage.theme.border, kCorner});
    Rect lines = page.inset(kGap, 6);
    for (std::size_t start = 0, line = 0; start < text.size(); ++line) {
      const std::size_t end = std::min(text.size(), text.find('\n', start));
      stage.canvas.label(fmt::format("{}/token{}", id, line), lines.take_top(22),
                         literal(text.substr(start, end - start)), {.size = kBodyText, .travels = true});
      start = end + 1;
    }
  }
  draw_animal_stepper(stage, area.take_bottom(kDialHeight));
  const auto once_there = stage.canvas.faded(ease(t, 0.4F, 0.5F));
  const Rect read = draw_read(stage, area.take_top(62, kGap), 0, stage.run().text.size());
  if (guide::is_revealed(stage.state)) draw_reply(stage, area, read, ramp(t, 0.5F, 1));
  stage.caption = stage.say("assistant.goes-on.caption");
}

void template_picture(Stage& stage, float t) {
  const sandbox::chatting::Animal& animal = kAnimals.at(kAnimal.whole(stage.scene.view));
  const Conversation turns = {{"system", "be kind"},
                              {"user", question_about(animal.name)},
                              {"assistant", fmt::format("gladly ! {} say {} .", animal.name, animal.says)}};
  Rect area = board_of(stage);
  draw_dial(stage, kAnimal, area.take_bottom(kDialHeight).at_most(420, INFINITY), stage.say("assistant.animal"),
            animal.name);
  std::array<Rect, 3> bubbles;
  for (std::size_t at = 0; at < turns.size(); ++at) {
    const std::string id = fmt::format("turn{}", at);
    Rect row = area.take_top(38, 6);
    stage.canvas.label(id + "/role", row.take_left(96, 4), stage.say("assistant.role." + turns[at].role),
                       picture_note(stage));
    const float width = stage.canvas.width(turns[at].content, {kLargeText}) + 2 * kMargin;
    bubbles.at(at) = at == 1 ? row.take_right(width) : row.take_left(width);
    stage.canvas.box(id + "/bubble", bubbles.at(at),
                     {at == 1 ? stage.theme.accent_wash : stage.theme.backdrop, {}, kCardCorner});
    stage.canvas.label(id + "/token", bubbles.at(at), turns[at].content, {kLargeText, {}, Align::centre});
  }
  area.take_top(kMargin);
  stage.canvas.label("read/name", area.take_top(22, 2), stage.say("assistant.reads"), picture_note(stage));
  const Vocabulary& vocabulary = stage.run().model->vocabulary;
  const std::vector<TokenId> ids = vocabulary.encode(as_one_text(turns), false);
  const WordRows words(stage.canvas,
                       mapped(ids, [&](TokenId id) { return literal(trimmed(vocabulary.token_text(id))); }), area,
                       kLeadText);
  for (std::size_t at = 0, turn = 0; at < ids.size(); ++at) {
    const bool is_added = vocabulary.token_text(ids[at]).starts_with('<');
    words.draw(stage, "read", at, is_added ? stage.theme.warning : Color(),
               is_added ? words.chips[at].moved(0, 30) : bubbles.at(turn), in_turn(t, at, ids.size(), 0.2F));
    if (contains(vocabulary.end_tokens, ids[at])) turn = std::min(turn + 1, turns.size() - 1);
  }
  stage.caption = stage.say("assistant.template.caption");
}

void tuned(Stage& stage, float t) {
  const sandbox::History* history = watched_training(stage);
  if (history == nullptr) return draw_waiting(stage, stage.area);
  Rect area = board_of(stage);
  const sandbox::Snapshot& now =
      *history->snapshots[draw_training_slider(stage, area.take_top(kDialHeight), *history, t)];
  const auto steps = static_cast<float>(history->recipe.steps);
  const Rect phases = area.take_top(20);
  const Plot plot(stage, "tuning", area.take_top(140, 4), {stage.say("labels.step"), 0, steps},
                  axis_over(stage.say("assistant.tuned.loss"), mapped(history->snapshots, [](const auto& each) {
                              return each->step == 0 ? 0 : each->unseen_loss;
                            })));
  for (int phase = 0; phase < 2; ++phase) {
    const std::string entry = phase == 0 ? "assistant.tuned.plain" : "assistant.tuned.chats";
    const bool is_now = (2 * now.step > history->recipe.steps) == (phase == 1);
    const Rect half = plot.inside().column(phase, 2);
    if (is_now) stage.canvas.box("tuning/phase", half, {stage.theme.accent.faded(0.08F)});
    stage.canvas.text(entry, {half.mid_x(), phases.mid_y()}, stage.say(entry),
                      {kBodyText, is_now ? stage.theme.accent : stage.theme.muted, Align::centre, is_now});
  }
  std::vector<Vec2> curve;
  for (const auto& each : history->snapshots) {
    if (each->step <= now.step) curve.push_back({static_cast<float>(each->step), each->unseen_loss});
  }
  stage.canvas.dot("tuning/now", plot.at(curve.back().x, curve.back().y), 5, stage.theme.accent);
  if (curve.size() > 1) plot.line("curve", curve, stage.theme.accent, 3);
  const Vocabulary& vocabulary = stage.run().model->vocabulary;
  stage.canvas.label("read/name", area.take_top(22), stage.say("assistant.reads"), picture_note(stage));
  const WordRows read(
      stage.canvas,
      mapped(history->example.ids, [&](TokenId id) { return literal(trimmed(vocabulary.token_text(id))); }),
      area.take_top(58, 2), kLargeText);
  for (std::size_t at = 0; at < read.words.size(); ++at)
    read.draw(stage, "read", at,
              vocabulary.token_text(history->example.ids[at]).starts_with('<') ? stage.theme.warning : Color());
  draw_written(stage, area, vocabulary.encode(now.sample, false), {}, 1);
  stage.caption = stage.say("assistant.tuned.caption");
}

void token_by_token(Stage& stage, float t) {
  const auto stages = stage.results[kTemplate];
  if (!stages || stages->empty()) return draw_waiting(stage, stage.area);
  Rect area = board_of(stage);
  const int count = static_cast<int>(stages->size()), frame = frame_at(stage, t, count);
  const TemplateStage& now = (*stages)[frame];
  draw_frame_slider(stage, area.take_top(kDialHeight, 4).at_most(420, INFINITY), stage.say("assistant.added"),
                    stage.say("training.step_of", {{"step", frame}, {"steps", count - 1}}), frame, count);
  const bool is_long = stage.run().text.size() > 12;
  const Rect read = draw_read(stage, area.take_top(is_long ? 216 : 130, kGap), now.first, now.end,
                              frame < 2 ? 1 : ease(t * (count - 1), frame - 0.5F, frame - 0.2F));
  draw_written(stage, area, now.written, read, ramp(t * (count - 1), frame - 0.4F, frame - 0.02F));
  stage.caption = stage.say("assistant.open-turn.caption");
}

void one_text(Stage& stage, float t) {
  Rect area = board_of(stage);
  draw_text_stepper(stage, area.take_top(kDialHeight, 4).at_most(420, INFINITY), stage.say("assistant.earlier"),
                    {{stage.say("assistant.earlier.none"), as_one_text({following_up("say").back()})},
                     {"say", as_one_text(following_up("say"))},
                     {"eat", as_one_text(following_up("eat"))}});
  const Rect read = draw_read(stage, area.take_top(200, kGap), 0, stage.run().text.size());
  draw_reply(stage, area, read, t);
  stage.caption = stage.say("assistant.one-text.caption");
}

void manner(Stage& stage, float t) {
  const Run& run = stage.run();
  Rect area = board_of(stage);
  const Rect read = draw_read(stage, area.take_top(96, 2), 0, run.text.size());
  const Rect heads = area.take_top(4 * kTouchSize, 2).inset(6, 0).at_most(460, INFINITY);
  for (int head = 0; head < run.config().heads; ++head)
    draw_named_gain_row(stage, head, heads.row(head, run.config().heads));
  draw_reply(stage, area.row(0, 2, 2), read, ramp(t, 0, 0.3F));
  if (const auto muted = stage.results[kMuted]) {
    const Rect from = heads.row(muted->head, run.config().heads);
    const auto coming = stage.canvas.faded(ease(t, 0.3F, 0.4F));
    stage.canvas.box("muted/head", from.inset(-6, 4), {{}, stage.theme.change, kCorner, 1.5F, true});
    draw_written(stage, area.row(1, 2, 2), muted->written, Rect(from).take_left(56), ramp(t, 0.4F, 1), muted->parting,
                 {"muted", stage.say("assistant.manner.without", {{"head", muted->head}})});
  }
  stage.caption = stage.say("assistant.manner.caption");
}

std::string first_word_after(const Model& model, const std::string& text, const Compute& compute) {
  return token_label(
      model.vocabulary,
      generate_greedily(*model.transformer, model.vocabulary.encode(text, false), {}, 1, {}, compute).at(0));
}

/// The choices are: the answer; another question; nothing.
QuizResult settle_bare_question(const Answer& /*answer*/, const ModelPtr& model, const Compute& compute) {
  const std::string word = first_word_after(*model, question_about(kAnimals[0].name), compute);
  return {word == "what" ? 1 : (word.starts_with('<') ? 2 : 0), {}};
}

/// The choices are: a word of the answer; the assistant's marker; nothing.
QuizResult settle_opening(const Answer& /*answer*/, const ModelPtr& model, const Compute& compute) {
  const std::string word =
      first_word_after(*model, fmt::format("<user> {} <end>", question_about(kAnimals[0].name)), compute);
  return {word == "<assistant>" ? 1 : (word.starts_with('<') ? 2 : 0), {{"word", word}}};
}

}  // namespace
}  // namespace assistant

std::vector<Page> assistant_course() {
  using namespace assistant;
  const sandbox::Recipe chats{.task = {sandbox::Task::Kind::chat}};
  const auto stop = [&](std::string_view id, DrawPicture draw, const std::string& text,
                        std::vector<const AnyMeasurement*> needs, std::optional<Question> question = {}) {
    return Page{.id = id,
                .draw = draw,
                .inputs = on_sandbox(text, chats),
                .prediction = Page::Prediction::in_picture,
                .needs = std::move(needs),
                .question = std::move(question),
                .model = "chat",
                .step = kPredictionStep};
  };
  const std::string question = question_about(kAnimals[0].name), asked = as_one_text({{"user", question}});
  Page base = stop("goes-on", on_board<goes_on>, question, {&kWriting},
                   Question{.choices = 3, .show = as_written, .settle = settle_bare_question});
  base.inputs.model.recipe.until = chats.steps / 2;
  base.model = "base";
  Page real = stop("assistant-real", on_board<token_by_token>, "", {&kTemplate});
  real.inputs = on_real_model(kChatModelSource, "What is the capital of France?");
  real.inputs.input.chat = Conversation{{"system", "You are helpful."}};
  real.model = "smollm2";
  real.way_out = [](AppState& state) { explore_at(state, "steering"); };
  return {
      base,
      stop("template", on_board<template_picture>, asked, {}),
      stop("tuned", on_board<tuned>, asked, {&kTrainingRecord}),
      stop("open-turn", on_board<token_by_token>, asked, {&kTemplate},
           Question{.kind = Question::Kind::search, .choices = 3, .settle = settle_opening}),
      stop("one-text", on_board<one_text>, as_one_text(following_up("eat")), {&kWriting}),
      stop("manner", on_board<manner>, as_one_text({{"system", "be brief"}, {"user", question}}), {&kWriting, &kMuted}),
      real};
}

}  // namespace llmx
