#include "core/lab/results/fields.hpp"

#include "core/families/descriptions.hpp"

namespace llmx::lab {

float read_number(const Fields& fields, const char* key) {
  return fields.has(key) ? fields.real(key, -3e38, 3e38) : NAN;
}

Estimate read_estimate(const Fields& fields, const char* mean, const char* low, const char* high) {
  return {read_number(fields, mean), read_number(fields, low), read_number(fields, high)};
}

OrderedJson describe_estimate(const Estimate& estimate, const char* mean, const char* low, const char* high) {
  return {{mean, number_or_null(estimate.mean)},
          {low, number_or_null(estimate.low)},
          {high, number_or_null(estimate.high)}};
}

OrderedJson describe_values(const std::vector<float>& values) { return mapped(values, number_or_null); }

std::vector<float> read_values(const Fields& fields, const char* key, std::size_t count) {
  std::vector<float> values;
  for (const Json& value : fields.array(key)) {
    if (!value.is_null() && (!value.is_number() || std::abs(value.get<double>()) > 3e38))
      fields.reject(key, "a list of numbers");
    values.push_back(value.is_null() ? NAN : value.get<float>());
  }
  if (values.size() != count) fields.reject(key, fmt::format("a list of {} numbers", count));
  return values;
}

Interventions read_interventions(const Fields& fields) {
  Interventions interventions;
  for (const auto& [head, gain] : read_gains(fields, "gains")) interventions.set_gain(head, gain);
  interventions.switches = read_switches(fields.object("switches"));
  interventions.edits = read_site_edits(fields, "edits");
  return interventions;
}

std::vector<HeadId> read_own_heads(const Fields& fields, const HeadGrid& grid) {
  std::vector<HeadId> heads = read_heads(fields, "heads");
  if (std::ranges::any_of(heads, [&](const HeadId& head) { return !grid.has(head); }))
    fields.reject("heads", "heads of the run's model");
  return heads;
}

std::vector<Site> read_own_sites(const Fields& fields, const char* key, const HeadGrid& grid) {
  std::vector<Site> sites = read_sites(fields, key);
  for (const Site& site : sites) {
    if (grid.layers > 0 && !grid.has(site.head().value_or(site.layer))) fields.reject(key, "parts of the run's model");
  }
  return sites;
}

std::string number_cell(float value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::array<std::string, 3> site_cells(const Site& site) {
  // As in its name, a feed-forward part belongs to its decoder block.
  const Stack stack =
      site.layer.stack == Stack::cross && site.hook > Hook::resid_mid ? Stack::decoder : site.layer.stack;
  return {std::array{"main", "enc", "dec", "cross"}.at(static_cast<std::size_t>(stack)),
          std::to_string(site.layer.block), site.head() ? std::to_string(site.unit.value_or(0)) : ""};
}

}  // namespace llmx::lab
