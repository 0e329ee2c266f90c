#include "app/story/context.hpp"

namespace llmx {

std::string activation_title(Activation activation) {
  return std::array{"GELU", "GELU", "ReLU", "SiLU"}.at(static_cast<std::size_t>(activation));
}

std::string Context::say(const std::string& key, Values values) const {
  values.merge(results.run ? common_values(config(), run().length(), head(), run().tokens[token()].label)
                           : common_values(scene.model.recipe.config(0), 0, {}, ""));
  return lesson.text(key, values);
}

}  // namespace llmx
