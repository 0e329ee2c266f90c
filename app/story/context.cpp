#include "app/story/context.hpp"
#include "app/story/traits.hpp"

namespace llmx {

std::string activation_title(Activation activation) {
  return std::array{"GELU", "GELU", "ReLU", "SiLU"}.at(static_cast<std::size_t>(activation));
}

std::string Context::say(const std::string& key, Values values) const {
  values.merge(results.run ? common_values(config(), run().length(), head(), run().tokens[token()].label)
                           : common_values(scene.model.recipe.config(0), 0, {}, ""));
  if (results.run) values["keys"] = std::to_string(run().key_count());
  for (const std::string_view trait :
       results.run ? traits_of(config(), run().layer) : std::vector<std::string_view>()) {
    if (const std::string variant = fmt::format("{}@{}", key, trait); lesson.has(variant))
      return lesson.text(variant, values);
  }
  return lesson.text(key, values);
}

}  // namespace llmx
