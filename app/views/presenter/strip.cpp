#include <fmt/ranges.h>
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
  const bool hidden = context.state.presentation.hides_results();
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
  if (results.analyses.skills && results.analyses.plain_skills) {
    for (int skill = 0; skill < sandbox::kSkillCount; ++skill) {
      const sandbox::SkillInfo& info = sandbox::kSkills.at(skill);
      readings.push_back({std::string("skill/") + info.name, info.name, results.analyses.skills->at(skill),
                          results.analyses.plain_skills->at(skill), info.chance});
      if (context.state.presentation.hides_results())
        readings.back() = {readings.back().id, info.name, -1, {}, info.chance};
    }
  }
  return readings;
}

/// What stands in place of the skills.
std::string model_state(const Context& context) {
  if (const auto& history = context.run().model->sandbox) {
    if (history->trained()) return context.say("common.measuring");
    return history->untrained() ? "Untrained: its weights are random."
                                : fmt::format("Training: step {} of {}", history->losses.size(), history->recipe.steps);
  }
  const Gains& gains = context.run().interventions.gains();
  std::vector<std::string> names;
  for (const auto& [head, gain] : gains) {
    if (names.size() < 6) names.push_back(fmt::format("*{}*\u00A0×{:.1f}", head.name(), gain));
  }
  if (const std::vector<Edit>& edits = context.run().interventions.edits; !edits.empty())
    names.insert(names.begin(), edits_title(edits));
  const std::string name = model_name(context.run().model->name);
  if (!context.config().predicts()) return literal(context.run().model->missing_head());
  if (names.empty()) return name + ", with every head at gain 1";
  return fmt::format("{}, with {}{}", name, fmt::join(names, ", "), gains.size() > 6 ? " and more" : "");
}

/// The bar goes under the words in a tall place, and between them in a flat one.
void draw_reading(Canvas& canvas, const Reading& reading, Rect place, float size) {
  const Theme& theme = canvas.theme;
  const bool tall = place.h > 30;
  place = place.at_most(place.w, size + 20);
  Rect words = tall ? place.take_top(size + 6, 1) : place;
  const Rect value = words.take_right(2.7F * size, 4);
  const Rect name =
      tall ? words
           : words.take_left(
                 reading.chance
                     ? 5 * size
                     : std::min(words.w - 16,
                                std::max(2.6F * size, canvas.width(reading.name, {.size = size, .bold = true}) + 1)),
                 4);
  const Rect bar = tall ? place.take_top(10) : words.at_most(words.w, 10);
  canvas.text(reading.id + (reading.chance ? "/name" : "/token"), name.left_middle(), reading.name,
              shortenable({size, {}, Align::left, reading.strong, name.w}));
  canvas.text(reading.id + "/value", value.right_middle(), reading.value >= 0 ? percent(reading.value) : "?",
              {size, {}, Align::right, true});
  canvas.box(reading.id + "/paper", bar, {theme.panel, {}, 2});
  const bool fell = reading.chance && reading.before && reading.value < reading.before.value_or(0) - lab::kBrokenDrop;
  draw_bar(canvas, reading.id, bar, reading.value, reading.before, fell ? theme.negative : theme.accent);
  if (reading.chance)
    canvas.box(reading.id + "/chance", Rect::around({bar.x + bar.w * *reading.chance, bar.mid_y()}, 4, 15),
               {theme.ink, theme.panel});
}

void offer_controls(Canvas& canvas, const Rect& text) {
  add_click(
      canvas, "strip", text.inset(-3), [](AppState& state) { state.presentation.shows_controls = true; },
      "Change the text or the model's sizes");
}

void draw_column(Canvas& canvas, const Context& context, Rect area) {
  const TextStyle heading{13, canvas.theme.muted, Align::left, true};
  const TextStyle prose{15};
  const Rect text = area.take_top(86, 10);
  canvas.paragraph(
      "strip/token", text,
      text_end(context.run(),
               [&](const std::string& words) { return canvas.paragraph_height(text.w, words, prose) <= text.h; }),
      prose);
  offer_controls(canvas, text);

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
    canvas.paragraph("strip/state", lower, model_state(context), {14, canvas.theme.muted});
    return;
  }
  const Rect title = lower.take_top(18, 2);
  canvas.text("skills/title", title.left_middle(), "SKILLS", heading);
  const Rect key = canvas.text("skills/chance", title.right_middle(), "chance", {13, canvas.theme.muted, Align::right});
  canvas.box("skills/chance-mark", Rect::around({key.x - 6, key.mid_y()}, 2, 13), {canvas.theme.ink});
  for (std::size_t i = 0; i < scores.size(); ++i) draw_reading(canvas, scores[i], lower.row(i, scores.size()), 16);
}

void draw_row(Canvas& canvas, const Context& context, Rect area) {
  const Rect right = area.take_right(area.w * 0.5F, 18);
  const Rect text = area.row(0, 2);
  canvas.text("strip/token", text.left_middle(),
              text_end(context.run(), [&](const std::string& words) { return canvas.width(words, {14}) <= text.w; }),
              shortenable({14, {}, Align::left, false, text.w}));
  offer_controls(canvas, text);
  const std::vector<Reading> words = predictions(context, 2);
  for (std::size_t i = 0; i < words.size(); ++i) draw_reading(canvas, words[i], area.row(1, 2).column(i, 2, 14), 17);

  const std::vector<Reading> scores = skills(context);
  if (scores.empty()) canvas.paragraph("strip/state", right, model_state(context), {13, canvas.theme.muted});
  for (std::size_t i = 0; i < scores.size(); ++i)
    draw_reading(canvas, scores[i], right.row(i % 2, 2).column(i < 2 ? 0 : 1, 2, 14), 13);
}

}  // namespace

void draw_strip(Canvas& canvas, const Context& context, Rect area) {
  canvas.box("strip/card", area, {{}, canvas.theme.frame, 9});
  if (area.h > area.w) {
    draw_column(canvas, context, area.inset(12, 9));
  } else {
    draw_row(canvas, context, area.inset(10, 3));
  }
}

}  // namespace llmx
