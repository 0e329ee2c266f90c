#include "app/state/map/map_actions.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

using sandbox::Recipe;

struct Size {
  const char* id;
  std::string label, explanation;
  int Recipe::* field;
  int lowest, highest;
};

/// Every number up to 16, then eight stops in each doubling, so that round sizes are easy to hit.
int nearest_stop(float value) {
  const float spacing = std::max(1.0F, std::exp2(std::floor(std::log2(value)) - (value < 16 ? 3.0F : 2.0F)));
  return static_cast<int>(std::round(value / spacing) * spacing);
}

void draw_size(Canvas& canvas, const Context& context, const Size& size, int value, bool enabled, Rect area) {
  const std::string id = std::string("size/") + size.id;
  Rect top = area.take_top(canvas.is_narrow ? area.h - kTouchSize : area.h / 2).inset(6, 0);
  const auto set = [size](int to, Training training) -> Action {
    return [=](AppState& state) {
      Recipe recipe = state.scene.inputs.model.recipe;
      if (std::exchange(recipe.*size.field, std::clamp(to, size.lowest, size.highest)) == recipe.*size.field) return;
      state.scene.inputs.model.training = training;
      if (size.field == &Recipe::d_k) state.scene.inputs.model.d_k_follows = false;
      actions::resize(state, recipe);
    };
  };
  const Rect shown = canvas.label(id + "/value", top, std::to_string(value), bold(kBodyText, Align::right));
  const Rect label = canvas.label(id + "/label", top, size.label, {kBodyText, canvas.theme.muted});
  set_tooltip(canvas.control(id + "/label", label), size.explanation);

  const bool is_sandbox = context.scene.inputs.model.is_sandbox();
  if (is_sandbox) {
    Control& exact = add_click(canvas, id + "/exact", shown.inset(-4), {}, context.say("window.type_exact_number"));
    exact.highlight = 4;
    exact.name = fmt::format("{} {}", size.label, value);
    exact.menu = [=, &say = context.words()] {
      const auto submit = [=](const std::string& typed) {
        const long number = std::strtol(typed.c_str(), nullptr, 10);
        if (number >= size.lowest && number <= size.highest) return set(static_cast<int>(number), Training::automatic);
        return Action([=](AppState& state) {
          state.complain("window.size_goes_from", {{"lowest", size.lowest}, {"highest", size.highest}});
        });
      };
      return Menu{{}, say("window.to_then_enter", {{"lowest", size.lowest}, {"highest", size.highest}}), submit};
    };
  }
  if (is_sandbox && size.field == &Recipe::d_k) {
    const auto toggle = [](AppState& state) {
      state.scene.inputs.model.d_k_follows = !state.scene.inputs.model.d_k_follows;
      actions::resize(state, state.scene.inputs.model.recipe);
    };
    draw_button(canvas, id + "/lock", Rect::around({label.right() + 14, top.mid_y()}, 22, 22),
                {"",
                 enabled ? Icon::unlocked : Icon::locked,
                 toggle,
                 {},
                 context.say(enabled ? "window.lock_d_model" : "window.follows_d_model"),
                 Button::Look::plain});
  }

  const float low = std::log2(static_cast<float>(size.lowest));
  const float high = std::log2(static_cast<float>(size.highest));
  Slider slider{size.label, std::to_string(value), ramp(std::log2(static_cast<float>(value)), low, high)};
  if (enabled) {
    slider.on_move = [=](float at) { return set(nearest_stop(std::exp2(mix(low, high, at))), Training::previewing); };
    slider.on_nudge = [=](int direction) { return set(value + direction, Training::automatic); };
    slider.on_release = [](AppState& state) {
      if (state.scene.inputs.model.training != Training::previewing) return;
      state.scene.inputs.model.training = Training::automatic;
      if (state.scene.shows_map() && state.scene.map()->camera.part == MapPart::whole) map_actions::fly_to(state, {});
    };
  } else {
    slider.tooltip = context.say(is_sandbox ? "window.open_lock_set" : "window.model_sizes_fixed");
  }
  draw_slider(canvas, id, area, slider);
}

std::string training_state(const Context& context) {
  const ModelStatus& status = context.results.model;
  if (!status.model || !status.model->sandbox || status.model->sandbox->recipe != context.scene.inputs.model.recipe)
    return "untrained";
  if (status.training) return "training";
  if (!status.model->sandbox->trained()) return "untrained";
  return status.model->sandbox->recipe.until > 0 ? "stopped" : "trained";
}

}  // namespace

void draw_size_controls(Canvas& canvas, const Context& context, Rect area) {
  const AppState& state = context.state;
  const bool is_sandbox = state.scene.inputs.model.is_sandbox();
  const ModelPtr& model = context.results.model.model;
  // The sandbox's sizes come from the scene, so they follow a drag at once.
  const Config config = is_sandbox || !model
                            ? state.scene.inputs.model.recipe.config(model ? model->config().vocabulary : 0)
                            : model->config();

  const Rect summary = canvas.is_narrow ? area.take_bottom(kTouchSize) : area.take_right(156, 8);
  const std::array<Size, 3> sizes = {
      {{"heads", context.say("window.heads_h"), context.say("window.about_h"), &Recipe::heads, 1, sandbox::kMaxHeads},
       {"d_model", "~d~_{model}", context.say("window.about_d_model"), &Recipe::d_model, sandbox::kMinWidth,
        sandbox::kMaxWidth},
       {"d_k", "~d~_{k}", context.say("window.about_d_k"), &Recipe::d_k, 1, sandbox::kMaxConcatWidth}}};
  const std::array values = {config.heads, config.d_model, config.d_k};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    draw_size(canvas, context, sizes.at(i), values.at(i),
              is_sandbox && (i < 2 || !state.scene.inputs.model.d_k_follows), area.column(i, 3, 6));
  }

  Rect buttons = canvas.is_narrow ? summary.column(1, 2) : summary.row(0, 2, 3);
  if (is_sandbox) {
    const std::string status = training_state(context);
    draw_button(canvas, "presets", buttons.take_right(80),
                button_for(context, "window.presets", {}, Icon::down)
                    .opening([state] { return preset_menu(state); })
                    .styled(Button::Look::outlined, kSmallText));
    canvas.label("size/state", buttons, context.say("window.size." + status),
                 bold(kNoteText, status == "trained" ? canvas.theme.good : canvas.theme.warning));
  } else {
    draw_button(canvas, "to-sandbox", buttons,
                button_for(context, "window.back_sandbox", Action(actions::open_source, kSandboxSource))
                    .styled(Button::Look::outlined, kSmallText));
  }
  if (model)
    canvas.label("size/parameters", canvas.is_narrow ? summary : summary.row(1, 2, 3),
                 context.say("window.parameters", {{"count", grouped(count_parameters(config))}}), canvas.note());
}

}  // namespace llmx
