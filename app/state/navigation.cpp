#include "app/state/navigation.hpp"

#include "app/state/tryout.hpp"

namespace llmx {
namespace {

/// A screen covers those that are lower, and takes the place of the others.
int height_of(const Screen& screen) {
  if (screen == Screen(Place::slide)) return 2;
  return screen == Screen(Place::lab) || std::holds_alternative<Compare>(screen) ? 1 : 0;
}

}  // namespace

void navigate(AppState& state, const Screen& to) {
  Scene& scene = state.scene;
  if (scene.stop() && !std::holds_alternative<StopId>(to)) {
    if (const auto own = std::exchange(state.guide.own_inputs, std::nullopt)) scene.inputs = *own;
    scene.view = {.code = scene.view.code};
    scene.screen = Place::steps;
  }
  state.window.covered.push_back(std::exchange(scene.screen, to));
  std::erase_if(state.window.covered, [&](const Screen& each) { return height_of(each) >= height_of(to); });
  if (!scene.shows_lesson()) end_tryout(state);
  state.playback = {.writing = state.playback.writing, .gain_transition = state.playback.gain_transition};
}

Screen screen_under(const AppState& state) {
  return state.window.covered.empty() ? Place::steps : state.window.covered.back();
}

const MapView* open_map(const AppState& state) {
  return std::get_if<MapView>(state.window.covered.empty() ? &state.scene.screen : state.window.covered.data());
}

}  // namespace llmx
