#include "core/families/descriptions.hpp"

#include <cstring>
#include "core/base/base64.hpp"
#include "core/base/checksum.hpp"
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
  describe_task(recipe, json);
  return json;
}

void describe_task(const Recipe& recipe, OrderedJson& json) {
  const sandbox::Task& task = recipe.task;
  if (!task.is_language()) json["task"] = name_of(task.kind, sandbox::kTaskNames);
  if (task.is_own()) json.update({{"task_name", task.name}, {"task_digest", task.digest}});
  if (recipe.until > 0) json["until"] = recipe.until;
}

void read_task(const Fields& fields, Recipe& recipe) {
  sandbox::Task& task = recipe.task;
  fields.choose("task", sandbox::kTaskNames, task.kind);
  recipe.until = fields.integer("until", 0, kLargestInt, 0);
  if (!task.is_own()) return;
  task.name = fields.text("task_name", "");
  task.digest = fields.text("task_digest");
  if (!is_hex(task.digest, 32)) fields.reject("task_digest", "32 hexadecimal digits");
}

Recipe read_recipe(const Fields& fields) {
  fields.allow_only({"heads", "d_model", "d_k", "layers", "seed", "steps", "widening", "output_projection", "task",
                     "task_name", "task_digest", "until"});
  Recipe recipe{.output_projection = fields.flag("output_projection", true)};
  for (const auto& [name, field] : kSizes) recipe.*field = fields.integer(name, 0, kLargestInt, recipe.*field);
  if (!fields.has("d_k")) recipe.d_k = sandbox::default_d_k(recipe.heads, recipe.d_model);
  read_task(fields, recipe);
  naming_errors(fields.source(), [&] { recipe.check(); });
  return recipe;
}

OrderedJson describe_switches(const Switches& switches) {
  OrderedJson json;
  for (const SwitchInfo& info : kSwitches) json[info.name] = switches.*info.field;
  if (switches.activation) json["activation"] = name_of(*switches.activation, kActivationNames);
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
    gains[read_head(owner, key, item.key())] = fields.real(item.key().c_str(), kMinGain, kMaxGain);
  }
  return gains;
}

HeadId read_head(const Fields& owner, const char* key, const Json& name) {
  const auto head = name.is_string() ? parse_head(name.get<std::string>()) : std::nullopt;
  if (!head || head->block < 0 || head->index < 0)
    owner.reject(key, "about heads named as \"LAYER.HEAD\", such as \"0.2\"");
  return *head;
}

OrderedJson describe_heads(const std::vector<HeadId>& heads) { return mapped(heads, &HeadId::name); }

std::vector<HeadId> read_heads(const Fields& owner, const char* key) {
  return mapped(owner.array(key), [&](const Json& name) { return read_head(owner, key, name); });
}

Site read_site(const Fields& owner, const char* key, const Json& name) {
  const auto site = name.is_string() ? parse_site(name.get<std::string>()) : std::nullopt;
  if (!site || site->layer.block < 0 || site->unit.value_or(0) < 0)
    owner.reject(key, R"(about sites with names such as "9.6", "9.6.q" or "mlp.9")");
  return *site;
}

OrderedJson describe_sites(const std::vector<Site>& sites) { return mapped(sites, &Site::name); }

std::vector<Site> read_sites(const Fields& owner, const char* key) {
  std::vector<Site> sites;
  if (!owner.has(key)) return sites;
  for (const Json& name : owner.array(key)) sites.push_back(read_site(owner, key, name));
  return sites;
}

OrderedJson describe_site_edits(const std::vector<Edit>& edits) {
  OrderedJson list = OrderedJson::array();
  for (const Edit& edit : edits) {
    OrderedJson& json = list.emplace_back(OrderedJson{{"site", edit.site.name()}, {"scale", json_number(edit.scale)}});
    if (edit.kind != EditKind::blend) json["kind"] = name_of(edit.kind, kEditKindNames);
    if (edit.first != 0) json["first"] = edit.first;
    if (edit.count != Edit::kToTheEnd) json["count"] = edit.count;
    if (edit.first_key != 0) json["first_key"] = edit.first_key;
    if (edit.key_count != Edit::kToTheEnd) json["key_count"] = edit.key_count;
    if (!edit.values) continue;
    json["columns"] = edit.values->cols();
    json["values"] =
        to_base64({reinterpret_cast<const char*>(edit.values->data()), sizeof(float) * edit.values->size()});
  }
  return list;
}

std::vector<Edit> read_site_edits(const Fields& owner, const char* key) {
  constexpr std::size_t kMostEdits = 100'000;
  std::vector<Edit> edits;
  for (const Fields& fields : owner.any_objects(key, "edit", kMostEdits)) {
    fields.allow_only({"site", "kind", "scale", "first", "count", "first_key", "key_count", "columns", "values"});
    Edit& edit = edits.emplace_back(Edit{.site = read_site(fields, "site", fields.get("site")),
                                         .first = fields.integer("first", 0, kLargestInt, 0),
                                         .count = fields.integer("count", 1, kLargestInt, kLargestInt),
                                         .kind = static_cast<EditKind>(fields.choice("kind", kEditKindNames, 0)),
                                         .first_key = fields.integer("first_key", 0, kLargestInt, 0),
                                         .key_count = fields.integer("key_count", 1, kLargestInt, kLargestInt)});
    edit.scale = fields.real("scale", -edit.largest_scale(), edit.largest_scale());
    if (!fields.has("values")) continue;
    const std::string bytes = from_base64(fields.text("values")).value_or("");
    const std::size_t row_bytes = sizeof(float) * fields.integer("columns", 1, kLargestInt);
    if (bytes.empty() || bytes.size() % row_bytes != 0)
      fields.reject("values", "whole rows of float32 numbers, in base64");
    Matrix values(bytes.size() / row_bytes, row_bytes / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    if (!values.allFinite()) fields.reject("values", "finite numbers");
    edit.values = std::make_shared<const Matrix>(std::move(values));
  }
  return edits;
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
