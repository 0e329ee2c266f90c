#include "app/story/context.hpp"

namespace llmx {

Values common_values(const Config& config, Index tokens, const HeadId& head, const std::string& token) {
  using std::to_string;
  return {{"h", to_string(config.heads)},
          {"last_head", to_string(config.heads - 1)},
          {"d_model", to_string(config.d_model)},
          {"d_k", to_string(config.d_k)},
          {"d_ff", to_string(config.d_ff)},
          {"concat", to_string(config.concat_width())},
          {"layers", to_string(config.layers)},
          {"vocabulary", grouped(config.vocabulary)},
          {"context", grouped(config.context)},
          {"seq", to_string(tokens)},
          {"layer", to_string(head.layer)},
          {"head", to_string(head.index)},
          {"token", token}};
}

std::string Context::say(const std::string& key, Values values) const {
  values.merge(results.run ? common_values(config(), run().length(), head(), run().tokens[token()].label)
                           : common_values(scene.model.recipe.config(0), 0, {}, ""));
  return lesson.text(key, values);
}

}  // namespace llmx
