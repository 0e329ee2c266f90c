#include "app/views/lab/titles.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

struct Reading {
  std::string id, name;
  float value = 0;
  std::optional<float> before = {}, chance = {};
  bool strong = false;
};

/// As much of the end of the text as passes the test.
std::string text_end(const Run& run, const std::function<bool(const std::string&)>& fits) {
  constexpr std::size_t kLongest = 200;
  std::string text = run.input.ids ? run.model->vocabulary.decode(run.trace.prompt.text()) : run.input.text;
  if (run.written.size() > 1) text += " →" + run.model->vocabulary.decode(std::span(run.trace.prompt.ids).subspan(1));
  std::ranges::replace(text, '\n', ' ');
  std::string shown;
  for (std::size_t first = text.size() - std::min(text.size(), kLongest); first < text.size(); ++first) {
    // It starts at a word, unless the last word alone is too long.
    const bool starts_word = first == 0 || text[first - 1] == ' ' || text.find(' ', first) == std::string::npos;
    if (!starts_word || (text[first] & 0xC0) == 0x80) continue;
    shown = (first > 0 ? "… " : "") + literal(text.substr(first));
    if (fits(shown)) break;
  }
  return shown;
}

std::vector<Reading> predictions(const Context& context, std::size_t count) {
  const Run& run = context.run();
  const bool hidden = context.hides_results();
  std::vector<Reading> readings;
  for (const TokenId id : tokens_to_show(run, count)) {
    const std::string name = fmt::format("prediction{}", readings.size());
    readings.push_back(hidden ? Reading{name, "…", -1}
                              : Reading{name,
                                        literal(context.word(id)),
                                        run.prediction.probabilities(0, id),
                                        run.plain_prediction.probabilities(0, id),
                                        {},
                                        readings.empty()});
  }
  return readings;
}

std::vector<Reading> skills(const Context& context) {
  const Results& results = context.results;
  std::vector<Reading> readings;
  if (results[kSkills] && results[kPlainSkills]) {
    for (int skill = 0; skill < std::ssize(*results[kSkills]); ++skill) {
      const sandbox::SkillInfo info = context.skills().at(skill);
      readings.push_back({std::string("skill/") + info.name, skill_title(context, skill), results[kSkills]->at(skill),
                          results[kPlainSkills]->at(skill), info.chance});
      if (context.hides_results()) readings.back() = {readings.back().id, readings.back().name, -1, {}, info.chance};
    }
  }
  return readings;
}

/// What stands in place of the skills.
std::string model_state(const Context& context) {
  if (const auto& history = context.run().model->sandbox; history && !context.skills().empty()) {
    if (history->trained()) return context.say_waiting("common.measuring");
    return history->untrained() ? context.say("deck.untrained_weights_random")
                                : context.say("deck.training_step_of",
                                              {{"step", history->losses.size()}, {"steps", history->recipe.steps}});
  }
  const Gains& gains = context.run().interventions.gains();
  std::vector<std::string> names;
  for (const auto& [head, gain] : gains) {
    if (names.size() < 6)
      names.push_back(fmt::format("*{}{}*\u00A0×{:.1f}",
                                  context.config().depth() > 1 ? "" : context.say("labels.head_report") + "\u00A0",
                                  context.head_name(head), gain));
  }
  if (const std::vector<Edit>& edits = context.run().interventions.edits; !edits.empty())
    names.insert(names.begin(), edits_title(context, edits));
  const std::string name = model_name(context, context.run().model->name);
  if (!context.config().predicts()) return literal(context.run().model->missing_head());
  if (names.empty()) return context.say("deck.every_head_gain", {{"name", Markup(name)}});
  return context.say("deck.model_with", {{"name", Markup(name)},
                                         {"changes", Markup(joined(names, ", "))},
                                         {"more", Markup(gains.size() > 6 ? " " + context.say("deck.and_more") : "")}});
}

void draw_reading(Canvas& canvas, const Reading& reading, Rect place, float size, float thickness = 10) {
  const Theme& theme = canvas.theme;
  place = place.at_most(place.w, std::max(size, 15.0F) + 2 * thickness);
  Rect name = place.take_top(std::max(size, 15.0F) + 0.6F * thickness, 1);
  const Rect bar = place.take_top(thickness);
  canvas.take_label(reading.id + (reading.chance ? "/name" : "/token"), name, 4, reading.name,
                    within(name.w - 2.7F * size - 4, {size, {}, Align::left, reading.strong}));
  // Side by side, a value at the right would seem to be its neighbour's.
  canvas.label(reading.id + "/value", name, reading.value >= 0 ? percent(reading.value) : "?",
               bold(size, thickness < 10 ? Align::left : Align::right));
  canvas.box(reading.id + "/paper", bar, {theme.panel, {}, 2});
  const bool fell =
      reading.chance && reading.before && reading.value < reading.before.value_or(0) - sandbox::kBrokenDrop;
  draw_bar(canvas, reading.id, bar, reading.value, reading.before, fell ? theme.negative : theme.accent);
  if (reading.chance)
    canvas.box(reading.id + "/chance",
               Rect::around({bar.x + bar.w * *reading.chance, bar.mid_y()}, 4, 1.5F * thickness),
               {theme.ink, theme.panel});
}

void offer_controls(const Words& say, Canvas& canvas, const Rect& text) {
  add_click(canvas, "strip", text.inset(-3),
            canvas.is_narrow ? assign(&View::typing, true) : assign(&Presentation::shows_controls, true),
            say("deck.change_text_model"));
}

void draw_column(Canvas& canvas, const Context& context, Rect area) {
  const TextStyle heading{kNoteText, canvas.theme.muted, Align::left, true};
  const TextStyle prose{kBodyText};
  const Rect text = area.take_top(area.w > 300 ? 44 : 86, 10);
  canvas.paragraph(
      "strip/token", text,
      text_end(context.run(),
               [&](const std::string& words) { return canvas.paragraph_height(text.w, words, prose) <= text.h; }),
      prose);
  offer_controls(context, canvas, text);

  const std::vector<Reading> scores = skills(context);
  const bool has_skills = context.run().model->sandbox.has_value();
  Rect lower = area.take_bottom(has_skills ? 196 : 96, 10);
  canvas.text("prediction/title", area.take_top(18, 2).left_middle(), context.say("common.prediction.in_a_room"),
              heading);
  const std::size_t count = has_skills ? 3 : 5;
  const std::vector<Reading> words = predictions(context, count);
  for (std::size_t i = 0; i < words.size(); ++i) draw_reading(canvas, words[i], area.row(i, count), 20);

  canvas.box("strip/rule", lower.take_top(1, 8), {canvas.theme.border});
  if (scores.empty()) {
    canvas.paragraph("strip/state", lower, model_state(context), {kBodyText, canvas.theme.muted});
    return;
  }
  const Rect title = lower.take_top(18, 2);
  canvas.text("skills/title", title.left_middle(), context.say("deck.skills"), heading);
  const Rect key =
      canvas.label("skills/chance", title, context.say("deck.chance"), {kNoteText, canvas.theme.muted, Align::right});
  canvas.box("skills/chance-mark", Rect::around({key.x - 6, key.mid_y()}, 2, 13), {canvas.theme.ink});
  for (std::size_t i = 0; i < scores.size(); ++i) draw_reading(canvas, scores[i], lower.row(i, scores.size()), 16);
}

/// The text has the whole upper line, since a caption may speak of its first word.
void draw_row(Canvas& canvas, const Context& context, Rect area) {
  const Rect text = area.take_top(19);
  canvas.label(
      "strip/token", text,
      text_end(context.run(), [&](const std::string& words) { return canvas.width(words, {kBodyText}) <= text.w; }),
      within(text.w, {kBodyText}));
  offer_controls(context, canvas, text);
  const std::vector<Reading> scores = skills(context);
  const Rect left = area.take_left(scores.empty() ? 300 : 224, 20);
  const std::vector<Reading> words = predictions(context, 2);
  for (std::size_t i = 0; i < words.size(); ++i) draw_reading(canvas, words[i], left.column(i, 2, 20), 15, 5);

  if (scores.empty())
    canvas.label("strip/state", area, model_state(context), within(area.w, {kNoteText, canvas.theme.muted}));
  for (std::size_t i = 0; i < scores.size(); ++i)
    draw_reading(canvas, scores[i], area.column(i, scores.size(), 10), kSmallText, 5);
}

}  // namespace

void draw_strip(Canvas& canvas, const Context& context, Rect area) {
  const auto read_aloud = canvas.prose("prediction");
  canvas.box("strip/card", area, {{}, canvas.theme.frame, kCardCorner});
  if (area.h > area.w) {
    draw_column(canvas, context, area.inset(12, 9));
  } else {
    draw_row(canvas, context, area.inset(10, 3));
  }
}

}  // namespace llmx
