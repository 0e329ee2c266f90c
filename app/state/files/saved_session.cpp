#include "app/state/files/saved_session.hpp"

#include "app/state/actions.hpp"
#include "app/state/beat_numbers.hpp"
#include "app/state/experiment.hpp"
#include "app/state/files/edits_json.hpp"
#include "app/state/files/map_json.hpp"
#include "app/state/guide.hpp"
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/families/descriptions.hpp"

namespace llmx {
namespace {

constexpr int kFormatVersion = 1;

OrderedJson describe(const AppState& state) {
  // What a stop or a question has set up is not kept.
  const Inputs inputs =
      state.scene.stop ? state.guide.own_inputs.value_or(state.scene.inputs) : without_experiment(state);
  const std::string& source = inputs.model.source;
  OrderedJson json = {{"format_version", kFormatVersion},
                      {"speed", state.settings.speed},
                      {"reduced_motion", state.settings.reduced_motion},
                      {"theme", kPaletteNames.at(static_cast<std::size_t>(state.settings.palette))},
                      {"text_size", json_number(state.settings.text_size)},
                      {"monitor", state.settings.monitor},
                      {"own_file_dialog", state.settings.own_file_dialog},
                      {"recent", state.window.files.recent},
                      {"invited", state.window.hint != FirstRunHint::drag},
                      {"step", state.scene.moment.step},
                      {"beat", number_of(state.scene.moment).value_or(1) - 1},
                      {"beat_id", state.scene.moment.beat},
                      {"model", !inputs.model.is_sandbox() && !inputs.model.is_worked() && is_folder(source)
                                    ? absolute_path(source).string()
                                    : source},
                      {"sandbox", describe_recipe(inputs.model.recipe)},
                      {"bos", inputs.input.bos},
                      {"layer", inputs.layer},
                      {"head", inputs.head},
                      {"damp", OrderedJson::array()},
                      {"switches", describe_switches(inputs.interventions.switches)}};
  if (inputs.input.origin != TextOrigin::opening && !inputs.input.ids) json["text"] = inputs.input.text;
  if (json.contains("text") && !inputs.input.decoder_ids.empty()) json["decoder_ids"] = inputs.input.decoder_ids;
  if (inputs.stack != Stack::main) json["chosen"] = inputs.chosen().name();
  if (state.scene.map)
    json["map"] = describe_map({.camera = state.scene.map->camera, .shows_other = state.scene.map->shows_other});
  if (!inputs.model.edits.empty()) json["weights"] = describe_edits(inputs.model.edits);
  if (const std::vector<Stop>& stops = state.lesson->stops(); state.scene.stop || state.guide.furthest > 0) {
    json["path"] = {{"stop", stops.at(state.guide.stop).id},
                    {"furthest", stops.at(state.guide.furthest).id},
                    {"open", state.scene.stop.has_value()}};
  }
  if (!state.settings.site.empty()) json["site"] = state.settings.site;
  json["own_text"] = state.window.own_text;
  for (const auto& [head, gain] : inputs.interventions.gains())
    json["damp"].push_back(fmt::format("{}={}", head.name(), gain));
  if (!inputs.interventions.edits.empty() && json.contains("text"))
    json["edits"] = describe_site_edits(inputs.interventions.edits);
  if (!state.deck.kept_in.empty())
    json["deck"] = {{"path", state.deck.kept_in}, {"scene", state.deck.slide + 1}, {"clicks", state.deck.cues}};
  return json;
}

void read_place(const Fields& fields, AppState& state) {
  const int step = fields.integer("step", kFirstStep, kLastStep);
  const std::vector<std::string_view> numbered = numbered_beats(step);
  const std::string_view by_number =
      numbered[std::min<Index>(fields.integer("beat", 0, kLargestInt), std::ssize(numbered) - 1)];
  state.scene.moment = state.lesson->find(fields.text("beat_id", "")).value_or(state.lesson->end_of(by_number));
  actions::adopt_recipe(state, read_recipe(fields.object("sandbox")));
  actions::change_model(state, fields.text("model"), fields.text("model") == kSandboxSource);

  if (state.scene.inputs.model.is_worked()) state.scene.inputs.model.edits = read_edits(fields, "weights");
  state.window.own_text = fields.text("own_text");
  state.scene.inputs.input.bos = fields.flag("bos");
  if (fields.has("text"))
    actions::set_text(state, fields.text("text"),
                      fields.text("text") == state.window.own_text ? TextOrigin::user : TextOrigin::listed);
  actions::select(state, {fields.integer("layer", 0, kLargestInt), fields.integer("head", 0, kLargestInt)});
  if (fields.has("chosen")) actions::select(state, read_head(fields, "chosen", fields.get("chosen")));
  if (fields.has("decoder_ids")) state.scene.inputs.input.decoder_ids = fields.integers("decoder_ids", 0, kLargestInt);
  for (const Json& item : fields.array("damp")) {
    const auto [head, gain] = parse_damping(item.is_string() ? item.get<std::string>() : item.dump());
    state.scene.inputs.interventions.set_gain(head, gain);
  }
  state.scene.inputs.interventions.edits = read_site_edits(fields, "edits");
  state.scene.inputs.interventions.switches = read_switches(fields.object("switches"));
  state.scene.map.reset();
  if (fields.has("map")) state.scene.map = read_map(fields.object("map"));
  if (fields.has("path") && fields.object("path").flag("open")) guide::resume(state);
  if (fields.has("deck")) {
    const Fields deck = fields.object("deck");
    request_file(state, {FileRequest::Kind::open, deck.text("path"), deck.integer("scene", 1, kLargestInt) - 1,
                         deck.integer("clicks", 0, kLargestInt)});
  }
}

void read_progress(const Fields& path, AppState& state) {
  const auto index_of = [&](const char* key) {
    return state.lesson->find_stop(path.text(key)).value_or(StopId()).index;
  };
  if (!state.scene.stop) state.guide.stop = index_of("stop");
  state.guide.furthest = std::max(state.guide.furthest, index_of("furthest"));
}

void read_settings(const Fields& fields, AppState& state) {
  Settings& settings = state.settings;
  settings.speed = static_cast<float>(fields.number("speed", 0.1, 10));
  settings.reduced_motion = fields.flag("reduced_motion");
  settings.palette = static_cast<Palette>(fields.choice("theme", kPaletteNames, 0));
  settings.text_size = static_cast<float>(fields.number("text_size", 0.5, 2, 1));
  settings.monitor = fields.text("monitor", "");
  settings.own_file_dialog = fields.flag("own_file_dialog", false);
  settings.site = fields.text("site", "");
  if (!fields.has("recent")) return;
  std::vector<std::string>& recent = state.window.files.recent;
  for (const Json& path : fields.array("recent")) {
    if (path.is_string() && recent.size() < kMostRecentFiles &&
        std::ranges::count(recent, path.get<std::string>()) == 0)
      recent.push_back(path);
  }
}

}  // namespace

void SavedSession::restore(AppState& state, bool place) {
  state.window.hint = FirstRunHint::drag;
  if (!is_file(path_)) return;
  try {
    const Json json = read_json_file(path_);
    const Fields fields(json, path_.string());
    if (fields.integer("format_version", 1, kLargestInt) > kFormatVersion) {
      writable_ = false;
      state.window.notice = {
          fmt::format("A newer LLM Explorer wrote {}. It is left as it is, so this one will not remember your place.",
                      path_.string())};
      return;
    }
    AppState restored = state;
    read_settings(fields, restored);
    if (fields.flag("invited")) restored.window.hint = FirstRunHint::none;
    if (fields.has("path")) read_progress(fields.object("path"), restored);
    if (place) read_place(fields, restored);
    state = std::move(restored);
  } catch (const Error& error) {
    std::error_code ignored;
    fs::rename(path_, path_.string() + ".damaged", ignored);
    state.window.notice = {fmt::format(
        "Your place could not be read, and its file was put aside as state.json.damaged. {}", error.what())};
  }
}

void SavedSession::keep(const AppState& state) {
  if (!writable_) return;
  const std::string text = readable_json(describe(state));
  if (std::exchange(kept_, text) == text) return;
  try {
    make_folders(path_.parent_path());
    write_atomically(path_, text, Durability::process);
  } catch (const Error&) {
    writable_ = false;
  }
}

}  // namespace llmx
