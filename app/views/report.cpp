#include "app/views/report.hpp"

#include "app/drawing/markup.hpp"
#include "app/state/presenting.hpp"
#include "core/base/json.hpp"

namespace llmx {
namespace {

const char* view_name(const Scene& scene) {
  if (scene.shows_slide()) return "slide";
  if (scene.stop()) return "guide";
  if (scene.shows_lab()) return "lab";
  if (scene.compare()) return "compare";
  return scene.shows_map() ? "map" : "lesson";
}

}  // namespace

std::string describe_screen(const Drawing& drawing, float scale, const AppState& state, const Results& results,
                            bool busy, const std::string& focus, bool menu_is_open) {
  Json report = {{"format_version", 1},
                 {"busy", busy},
                 {"model", state.scene.inputs.model.source},
                 {"text", state.scene.inputs.input.text},
                 {"step", state.scene.moment.step},
                 {"time", state.lesson->time_of(state.scene.moment)},
                 {"beat", state.scene.moment.beat},
                 {"gains", Json::object()},
                 {"texts", Json::object()},
                 {"controls", Json::object()}};
  report["view"] = view_name(state.scene);
  if (state.scene.shows_map())
    report["map"] = {{"at", name_of(state.scene.map()->camera)},
                     {"zoom", state.scene.map()->camera.zoom},
                     {"time", state.scene.map()->time},
                     {"flying", state.playback.flight.has_value()}};
  if (state.scene.stop())
    report["stop"] = {
        {"id", state.scene.stop()->id}, {"number", state.scene.stop()->index}, {"arriving", state.playback.plays_stop}};
  if (state.scene.inputs.model.is_worked()) report["edits"] = state.scene.inputs.model.edits.size();
  if (!focus.empty()) report["focus"] = focus;
  report["menu"] = menu_is_open;
  report["presenting"] = state.presentation.is_on;
  if (state.deck.current) report["deck"] = {{"scene", state.deck.slide + 1}, {"clicks", state.deck.cues}};
  report["marks"] = state.presentation.strokes.size();
  for (const Figure& figure : drawing.figures) report["figures"][figure.id] = plain_text(figure.title);
  if (results.run) {
    // Those that the numbers on screen were computed with.
    for (const auto& [head, gain] : results.run->interventions.gains()) report["gains"][head.name()] = gain;
    for (const Candidate& candidate : results.run->prediction.top)
      report["prediction"].push_back({{"id", candidate.id}, {"probability", candidate.probability}});
    report["layer"] = results.run->layer;
    report["head"] = results.run->head;
  }
  for (const Element& element : drawing.elements) {
    const Text* text = std::get_if<Text>(&element.shape);
    if (text == nullptr || element.opacity <= 0) continue;
    Json& line = report["texts"][element.id.substr(0, element.id.find('#'))];
    line = (line.is_null() ? "" : line.get<std::string>()) + text->readable();
  }
  for (const Control& control : drawing.controls) {
    const Rect& rect = control.rect;
    if (!rect.empty())
      report["controls"][control.id] = {rect.x * scale, rect.y * scale, rect.w * scale, rect.h * scale};
  }
  return compact_json(report) + '\n';
}

}  // namespace llmx
