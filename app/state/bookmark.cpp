#include "app/state/bookmark.hpp"

#include <limits>

#include "app/state/actions.hpp"
#include "core/error.hpp"
#include "core/io/json.hpp"

namespace llmx {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kLargestInt = std::numeric_limits<int>::max();

constexpr std::array<std::pair<const char*, int sandbox::Recipe::*>, 7> kSizes = {
    {{"heads", &sandbox::Recipe::heads},
     {"d_model", &sandbox::Recipe::d_model},
     {"d_k", &sandbox::Recipe::d_k},
     {"layers", &sandbox::Recipe::layers},
     {"seed", &sandbox::Recipe::seed},
     {"steps", &sandbox::Recipe::steps},
     {"widening", &sandbox::Recipe::widening}}};

OrderedJson describe(const Scene& scene) {
  const Switches& switches = scene.interventions.switches;
  const std::string& source = scene.model.source;
  OrderedJson state = {
      {"format_version", kFormatVersion},
      {"speed", scene.settings.speed},
      {"reduced_motion", scene.settings.reduced_motion},
      {"invited", scene.invitation != Invitation::drag},
      {"step", scene.moment.step},
      {"beat", scene.moment.beat()},
      {"model", !scene.model.is_sandbox() && is_folder(source) ? fs::absolute(source).string() : source},
      {"sandbox", {{"output_projection", scene.model.recipe.output_projection}}},
      {"bos", scene.input.bos},
      {"layer", scene.layer},
      {"head", scene.head},
      {"damp", OrderedJson::array()},
      {"switches", OrderedJson::object()}};
  for (const auto& [name, field] : kSizes) state["sandbox"][name] = scene.model.recipe.*field;
  if (scene.input.origin != TextOrigin::opening && !scene.input.ids) state["text"] = scene.input.text;
  state["own_text"] = scene.own_text;
  for (const auto& [head, gain] : scene.interventions.gains())
    state["damp"].push_back(fmt::format("{}={}", head.name(), gain));
  for (const SwitchInfo& info : kSwitches) state["switches"][info.name] = switches.*info.field;
  if (switches.activation)
    state["switches"]["activation"] = kActivationNames.at(static_cast<std::size_t>(*switches.activation));
  return state;
}

void read_place(const Fields& state, Scene& scene) {
  const int step = state.integer("step", kFirstStep, kLastStep);
  scene.moment = Moment::end_of(step, std::min(state.integer("beat", 0, kLargestInt), beat_count(step) - 1));
  const Fields sizes = state.object("sandbox");
  sandbox::Recipe recipe{.output_projection = sizes.flag("output_projection")};
  for (const auto& [name, field] : kSizes) recipe.*field = sizes.integer(name, 0, kLargestInt);
  recipe.check();
  actions::adopt_recipe(scene, recipe);
  actions::change_model(scene, state.text("model"), state.text("model") == kSandboxSource);

  scene.own_text = state.text("own_text");
  scene.input.bos = state.flag("bos");
  if (state.has("text"))
    actions::set_text(scene, state.text("text"),
                      state.text("text") == scene.own_text ? TextOrigin::user : TextOrigin::listed);
  actions::select(scene, {state.integer("layer", 0, kLargestInt), state.integer("head", 0, kLargestInt)});
  for (const Json& item : state.array("damp")) {
    const auto [head, gain] = parse_damping(item.is_string() ? item.get<std::string>() : item.dump());
    scene.interventions.set_gain(head, gain);
  }
  const Fields switches = state.object("switches");
  for (const SwitchInfo& info : kSwitches) scene.interventions.switches.*info.field = switches.flag(info.name);
  scene.interventions.switches.activation = activation_named(switches.text("activation", ""));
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
    restored.settings = {static_cast<float>(state.number("speed", 0.1, 10)),
                         state.flag("reduced_motion") || scene.settings.reduced_motion};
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
  const std::string text = describe(scene).dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
  if (std::exchange(kept_, text) == text) return;
  try {
    make_folders(path_.parent_path());
    write_atomically(path_, text, Durability::process);
  } catch (const Error&) {
    writable_ = false;
  }
}

}  // namespace llmx
