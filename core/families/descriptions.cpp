#include "core/families/descriptions.hpp"

#include "core/base/error.hpp"

namespace llmx {
namespace {

using sandbox::Recipe;

constexpr std::array<std::pair<const char*, int Recipe::*>, 7> kSizes = {{{"heads", &Recipe::heads},
                                                                          {"d_model", &Recipe::d_model},
                                                                          {"d_k", &Recipe::d_k},
                                                                          {"layers", &Recipe::layers},
                                                                          {"seed", &Recipe::seed},
                                                                          {"steps", &Recipe::steps},
                                                                          {"widening", &Recipe::widening}}};

}  // namespace

OrderedJson describe_recipe(const Recipe& recipe) {
  OrderedJson json;
  for (const auto& [name, field] : kSizes) json[name] = recipe.*field;
  json["output_projection"] = recipe.output_projection;
  return json;
}

Recipe read_recipe(const Fields& fields) {
  fields.allow_only({"heads", "d_model", "d_k", "layers", "seed", "steps", "widening", "output_projection"});
  Recipe recipe{.output_projection = fields.flag("output_projection", true)};
  for (const auto& [name, field] : kSizes) recipe.*field = fields.integer(name, 0, kLargestInt, recipe.*field);
  if (!fields.has("d_k")) recipe.d_k = sandbox::default_d_k(recipe.heads, recipe.d_model);
  try {
    recipe.check();
  } catch (const Error& error) {
    throw Error("{}: {}", fields.source(), error.what());
  }
  return recipe;
}

OrderedJson describe_switches(const Switches& switches) {
  OrderedJson json;
  for (const SwitchInfo& info : kSwitches) json[info.name] = switches.*info.field;
  if (switches.activation) json["activation"] = kActivationNames.at(static_cast<std::size_t>(*switches.activation));
  return json;
}

Switches read_switches(const Fields& fields) {
  fields.allow_only({"position", "scale", "mask", "wo", "residual", "norm", "activation"});
  Switches switches;
  for (const SwitchInfo& info : kSwitches) switches.*info.field = fields.flag(info.name, true);
  if (fields.has("activation"))
    switches.activation = static_cast<Activation>(fields.choice("activation", kActivationNames));
  return switches;
}

OrderedJson describe_gains(const Gains& gains) {
  OrderedJson json = OrderedJson::object();
  for (const auto& [head, gain] : gains) json[head.name()] = json_number(gain);
  return json;
}

Gains read_gains(const Fields& owner, const char* key) {
  const Fields fields = owner.object(key);
  Gains gains;
  for (const auto& item : owner.get(key).items()) {
    gains[read_head(owner, key, item.key())] = static_cast<float>(fields.number(item.key().c_str(), 0, kMaxGain));
  }
  return gains;
}

HeadId read_head(const Fields& owner, const char* key, const Json& name) {
  const auto head = name.is_string() ? parse_head(name.get<std::string>()) : std::nullopt;
  if (!head || head->block < 0 || head->index < 0)
    owner.reject(key, "about heads named as \"LAYER.HEAD\", such as \"0.2\"");
  return *head;
}

OrderedJson describe_heads(const std::vector<HeadId>& heads) {
  OrderedJson names = OrderedJson::array();
  for (const HeadId& head : heads) names.push_back(head.name());
  return names;
}

std::vector<HeadId> read_heads(const Fields& owner, const char* key) {
  std::vector<HeadId> heads;
  for (const Json& name : owner.array(key)) heads.push_back(read_head(owner, key, name));
  return heads;
}

void check_format(const Fields& file, std::string_view format, int newest) {
  if (!file.has("format") || file.get("format") != format) {
    throw Error("{} is not of the format \"{}\". Check that it is the right file.", file.source(), format);
  }
  if (const int version = file.integer("format_version", 1, kLargestInt); version > newest) {
    throw Error(
        "{} has format version {}, and this LLM Explorer reads up to {}. Update LLM Explorer; the file is unchanged.",
        file.source(), version, newest);
  }
}

}  // namespace llmx
