#include "app/views/context.hpp"
#include "app/views/traits.hpp"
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

}  // namespace llmx
