#include "app/views/context.hpp"
#include "core/base/error.hpp"

namespace llmx {

std::function<Action(const std::string&)> showing_errors(std::function<Action(const std::string&)> read) {
  return [read = std::move(read)](const std::string& typed) -> Action {
    try {
      return read(typed);
    } catch (const Error& error) {
      return [text = std::string(error.what())](AppState& state) { state.window.notice = {text, true}; };
    }
  };
}

Button button_for(const Words& say, const std::string& key, Action action, Icon icon) {
  const auto optional = [&](const std::string& entry) { return say.has(entry) ? say(entry) : ""; };
  return {optional(key), icon, std::move(action), {}, optional(key + ".about")};
}

std::string activation_title(Activation activation) {
  return std::array{"GELU", "GELU", "ReLU", "SiLU"}.at(static_cast<std::size_t>(activation));
}

std::string Context::say(const std::string& key, Values values) const {
  std::string entry = key;
  for (const std::string_view trait :
       results.run ? traits_of(config(), run().layer) : std::vector<std::string_view>()) {
    if (std::string variant = fmt::format("{}@{}", key, trait); words().has(variant)) {
      entry = std::move(variant);
      break;
    }
  }
  if (words().needs_more_than(entry, values)) {
    values.merge(results.run ? common_values(config(), run().length(), head(), run().tokens[token()].label)
                             : common_values(state.scene.inputs.model.recipe.config(0), 0, {}, ""));
    if (results.run) values["keys"] = std::to_string(run().key_count());
  }
  return words()(entry, values);
}

std::vector<std::string_view> traits_of(const Config& config, int layer) {
  const LayerConfig& own = config.layers[layer];
  const std::initializer_list<std::pair<std::string_view, bool>> all = {
      {"worked", !config.has_norms()},
      {"headless", !config.predicts()},
      {"classifier", config.output == Output::label},
      {"masked", config.output == Output::masked_token},
      {"cross", config.is_cross(layer)},
      {"decoder", config.has_encoder() && !config.in_encoder(layer)},
      {"two_stacks", config.has_encoder()},
      {"relative", config.positions() == Positions::relative},
      {"head_norms", own.head_norms},
      {"partly_rotary", own.rotation && own.rotation->unturned > 0},
      {"rotary", config.positions() == Positions::rotary},
      {"grouped", config.heads_per_key > 1},
      {"gated_with_bias", own.gated && own.feed_forward_bias},
      {"gated", own.gated},
      {"sentences", config.sentence_types > 0},
      {"parallel", own.parallel},
      {"norm_after", own.norm == NormPlace::sum},
      {"rms", config.rms_norm},
      {"unmasked", !config.is_causal(layer)},
      {"unbiased", !own.output_bias}};
  std::vector<std::string_view> traits;
  for (const auto& [name, holds] : all) {
    if (holds) traits.push_back(name);
  }
  return traits;
}

}  // namespace llmx
