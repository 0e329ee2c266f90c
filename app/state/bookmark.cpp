#include "app/state/bookmark.hpp"

#include "app/state/actions.hpp"
#include "core/error.hpp"
#include "core/io/descriptions.hpp"
#include "core/io/json.hpp"

namespace llmx {
namespace {

constexpr int kFormatVersion = 1;

OrderedJson describe(const Scene& scene) {
  const std::string& source = scene.model.source;
  OrderedJson state = {
      {"format_version", kFormatVersion},
      {"speed", scene.settings.speed},
      {"reduced_motion", scene.settings.reduced_motion},
      {"theme", kPaletteNames.at(static_cast<std::size_t>(scene.settings.palette))},
      {"text_size", json_number(scene.settings.text_size)},
      {"monitor", scene.settings.monitor},
      {"own_file_dialog", scene.settings.own_file_dialog},
      {"recent", scene.paperwork.recent},
      {"invited", scene.invitation != Invitation::drag},
      {"step", scene.moment.step},
      {"beat", scene.moment.beat()},
      {"model", !scene.model.is_sandbox() && is_folder(source) ? fs::absolute(source).string() : source},
      {"sandbox", describe_recipe(scene.model.recipe)},
      {"bos", scene.input.bos},
      {"layer", scene.layer},
      {"head", scene.head},
      {"damp", OrderedJson::array()},
      {"switches", describe_switches(scene.interventions.switches)}};
  if (scene.input.origin != TextOrigin::opening && !scene.input.ids) state["text"] = scene.input.text;
  if (state.contains("text") && !scene.input.decoder_ids.empty()) state["decoder_ids"] = scene.input.decoder_ids;
  if (scene.stack != Stack::main) state["chosen"] = scene.chosen().name();
  state["own_text"] = scene.own_text;
  for (const auto& [head, gain] : scene.interventions.gains())
    state["damp"].push_back(fmt::format("{}={}", head.name(), gain));
  if (!scene.lecture.kept_in.empty())
    state["deck"] = {
        {"path", scene.lecture.kept_in}, {"scene", scene.lecture.slide + 1}, {"clicks", scene.lecture.cues}};
  return state;
}

void read_place(const Fields& state, Scene& scene) {
  const int step = state.integer("step", kFirstStep, kLastStep);
  scene.moment = Moment::end_of(step, std::min(state.integer("beat", 0, kLargestInt), beat_count(step) - 1));
  actions::adopt_recipe(scene, read_recipe(state.object("sandbox")));
  actions::change_model(scene, state.text("model"), state.text("model") == kSandboxSource);

  scene.own_text = state.text("own_text");
  scene.input.bos = state.flag("bos");
  if (state.has("text"))
    actions::set_text(scene, state.text("text"),
                      state.text("text") == scene.own_text ? TextOrigin::user : TextOrigin::listed);
  actions::select(scene, {state.integer("layer", 0, kLargestInt), state.integer("head", 0, kLargestInt)});
  if (state.has("chosen")) actions::select(scene, read_head(state, "chosen", state.get("chosen")));
  if (state.has("decoder_ids")) scene.input.decoder_ids = state.integers("decoder_ids", 0, kLargestInt);
  for (const Json& item : state.array("damp")) {
    const auto [head, gain] = parse_damping(item.is_string() ? item.get<std::string>() : item.dump());
    scene.interventions.set_gain(head, gain);
  }
  scene.interventions.switches = read_switches(state.object("switches"));
  if (state.has("deck")) {
    const Fields deck = state.object("deck");
    scene.paperwork.errand = {Errand::Kind::open, deck.text("path"), deck.integer("scene", 1, kLargestInt) - 1,
                              deck.integer("clicks", 0, kLargestInt)};
  }
}

void read_settings(const Fields& state, Scene& scene) {
  Settings& settings = scene.settings;
  settings.speed = static_cast<float>(state.number("speed", 0.1, 10));
  settings.reduced_motion = state.flag("reduced_motion");
  settings.palette = static_cast<Palette>(state.choice("theme", kPaletteNames, 0));
  settings.text_size = static_cast<float>(state.number("text_size", 0.5, 2, 1));
  settings.monitor = state.text("monitor", "");
  settings.own_file_dialog = state.flag("own_file_dialog", false);
  if (!state.has("recent")) return;
  std::vector<std::string>& recent = scene.paperwork.recent;
  for (const Json& path : state.array("recent")) {
    if (path.is_string() && recent.size() < kMostRecentFiles &&
        std::ranges::count(recent, path.get<std::string>()) == 0)
      recent.push_back(path);
  }
}

}  // namespace

void Bookmark::restore(Scene& scene, bool place) {
  scene.invitation = Invitation::drag;
  if (!is_file(path_)) return;
  try {
    const Json json = read_json_file(path_);
    const Fields state(json, path_.string());
    if (state.integer("format_version", 1, kLargestInt) > kFormatVersion) {
      writable_ = false;
      scene.notice = {
          fmt::format("A newer LLM Explorer wrote {}. It is left as it is, so this one will not remember your place.",
                      path_.string())};
      return;
    }
    Scene restored = scene;
    read_settings(state, restored);
    if (state.flag("invited")) restored.invitation = Invitation::none;
    if (place) read_place(state, restored);
    scene = std::move(restored);
  } catch (const Error& error) {
    std::error_code ignored;
    fs::rename(path_, path_.string() + ".damaged", ignored);
    scene.notice = {fmt::format("Your place could not be read, and its file was put aside as state.json.damaged. {}",
                                error.what())};
  }
}

void Bookmark::keep(const Scene& scene) {
  if (!writable_) return;
  const std::string text = readable_json(describe(scene));
  if (std::exchange(kept_, text) == text) return;
  try {
    make_folders(path_.parent_path());
    write_atomically(path_, text, Durability::process);
  } catch (const Error&) {
    writable_ = false;
  }
}

}  // namespace llmx
