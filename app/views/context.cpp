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
  // The first variant takes the entry's place, and every addition follows it.
  std::vector<std::string> entries = {key};
  for (const std::string_view trait :
       results.run ? traits_of(config(), run().layer) : std::vector<std::string_view>()) {
    if (std::string variant = fmt::format("{}@{}", key, trait); entries[0] == key && words().has(variant))
      entries[0] = std::move(variant);
    if (std::string addition = fmt::format("{}+{}", key, trait); words().has(addition))
      entries.push_back(std::move(addition));
  }
  if (std::ranges::any_of(entries, [&](const std::string& entry) { return words().needs_more_than(entry, values); })) {
    values.merge(results.run ? common_values(config(), run().length(), head(), run().tokens[token()].label)
                             : common_values(state.scene.inputs.model.recipe.config(0), 0, {}, ""));
    if (results.run) values["keys"] = std::to_string(run().key_count());
  }
  return joined(mapped(entries, [&](const std::string& entry) { return words()(entry, values); }), "\n");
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
      {"experts", own.routing.experts > 0},
      {"capped", own.score_cap > 0},
      {"own_scale", own.scale_width > 0},
      {"raw_input", config.has_norms() && own.norm != NormPlace::sum && !attention_wiring(own).norms_input},
      {"output_norm_only", own.norms_output && own.norm == NormPlace::none},
      {"output_norm", own.norms_output},
      {"joint_norms", own.joint_head_norms},
      {"head_norms", own.head_norms},
      {"rotary_unmasked", own.rotation && !own.causal},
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
      {"unbiased", !own.output_bias},
      {"unshifted", !config.rms_norm && !config.norm_shift},
      {"window", own.window > 0},
      {"stretched", own.rotation && own.rotation->stretch != 1},
      {"scaled_embedding", config.embedding_scale != 1},
      {"normed_tokens", config.norms_embedding && own.rotation},
      {"norm_before_dense", config.norms_before_dense()},
      {"capped_logits", config.logit_cap > 0}};
  std::vector<std::string_view> traits;
  for (const auto& [name, holds] : all) {
    if (holds) traits.push_back(name);
  }
  return traits;
}

}  // namespace llmx
