#include "core/lab/sites.hpp"

#include <charconv>
#include <set>
#include "core/base/error.hpp"
#include "core/base/platform.hpp"

namespace llmx::lab {
namespace {

std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; (start = list.find_first_not_of(", ", start)) != std::string_view::npos;) {
    items.push_back(list.substr(start, list.find_first_of(", ", start) - start));
    start += items.back().size();
  }
  return items;
}

/// "3", "3-5" or "*", as the first and the last.
std::optional<std::pair<int, int>> parse_range(std::string_view text, int count) {
  if (text == "*") return std::pair(0, count - 1);
  std::pair<int, int> range;
  const char* end = text.data() + text.size();
  auto read = std::from_chars(std::to_address(text.begin()), end, range.first);
  range.second = range.first;
  if (read.ec == std::errc() && read.ptr != end && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, end, range.second);
  if (read.ec != std::errc() || read.ptr != end || range.first < 0 || range.first > range.second) return std::nullopt;
  return range;
}

/// Sites that differ only in their layer and in their head or neuron.
struct SitePattern {
  Site last;
  int first_block = 0, first_unit = 0, first_direction = 0;
};

/// A name in which each number may be a range. `sizes` say how far a "*" goes.
std::optional<SitePattern> parse_pattern(std::string_view item, const Config& sizes) {
  // With a 0 for each range, it is the name of one site.
  std::string name;
  std::vector<std::string_view> ranges;
  for (std::size_t start = 0; start <= item.size();) {
    const std::string_view part = item.substr(start, item.find('.', start) - start);
    const std::string_view number = part.substr(part.starts_with('d') ? 1 : 0);  // as in "d0-3"
    const bool is_range = parse_range(number, 1).has_value();
    if (is_range) ranges.push_back(number);
    name += fmt::format("{}{}", start == 0 ? "" : ".", !is_range ? part : (number == part ? "0" : "d0"));
    start += part.size() + 1;
  }
  const std::optional<Site> site = parse_site(name);
  const bool is_direction = site && site->unit && site->hook == Hook::direction;
  if (!site || ranges.size() != (is_direction ? 3U : (site->unit ? 2U : 1U))) return std::nullopt;
  const auto range = [&](std::size_t at, int count) {
    return parse_range(ranges[at], std::max(1, count)).value_or(std::pair(0, 0));
  };
  SitePattern pattern{*site};
  std::tie(pattern.first_block, pattern.last.layer.block) = range(0, sizes.grid().blocks_in(site->layer.stack));
  if (site->unit) std::tie(pattern.first_unit, pattern.last.unit) = range(1, site->units_in(sizes));
  if (is_direction) std::tie(pattern.first_direction, pattern.last.direction) = range(2, sizes.directions());
  return pattern;
}

void add_sites(std::set<Site>& sites, const SitePattern& pattern, const Config& config) {
  pattern.last.require(config);
  for (int block = pattern.first_block; block <= pattern.last.layer.block; ++block) {
    for (int unit = pattern.first_unit; unit <= pattern.last.unit.value_or(0); ++unit) {
      Site site = pattern.last;
      site.layer.block = block;
      if (site.unit) site.unit = unit;
      for (site.direction = pattern.first_direction; site.direction <= pattern.last.direction; ++site.direction)
        sites.insert(site);
    }
  }
}

/// The stream is left out, since it is no part of the model that could be damped or ablated for good.
std::optional<SitePattern> parse_parts(std::string_view item, const Config& sizes) {
  const std::optional<SitePattern> pattern = parse_pattern(item, sizes);
  if (!pattern) return std::nullopt;
  const Site& site = pattern->last;
  const bool is_of_units =
      site.unit && (site.hook == Hook::z || site.hook == Hook::direction || site.hook == Hook::mlp_post ||
                    site.hook == Hook::expert || (site.hook >= Hook::q && site.hook <= Hook::v));
  return is_of_units || site.hook == Hook::attn_out || site.hook == Hook::mlp_out ? pattern : std::nullopt;
}

}  // namespace

std::vector<Site> sites_of(std::span<const HeadId> heads) {
  return mapped(heads, [](const HeadId& head) { return Site::of(head); });
}

std::vector<HeadId> heads_of(std::span<const Site> sites) {
  std::vector<HeadId> heads;
  for (const Site& site : sites) {
    if (const std::optional<HeadId> head = site.head()) heads.push_back(*head);
  }
  return heads;
}

std::vector<HeadId> parse_heads(std::string_view list, const Config& config) {
  std::set<Site> sites;
  for (const std::string_view item : items_of(list)) {
    const std::optional<SitePattern> pattern = parse_pattern(item, config);
    if (!pattern || !pattern->last.head() || pattern->last.hook != Hook::z)
      throw Error("\"{:.40}\" does not name heads. Write LAYER.HEAD, as in 9.6,9.9 or 9.* or 7-9.0-3.", item);
    add_sites(sites, *pattern, config);
  }
  return heads_of(std::vector(sites.begin(), sites.end()));
}

std::vector<Site> parse_sites(std::string_view list, const Config& config) {
  std::set<Site> sites;
  for (const std::string_view item : items_of(list)) {
    const std::optional<SitePattern> pattern = parse_parts(item, config);
    if (!pattern)
      throw Error(
          "\"{:.40}\" names no part of a model. Write LAYER.HEAD, as in 9.6 or 7-9.*, or such as 9.6.q, 9.7.d1, "
          "attn.9, mlp.8-11, neuron.9.562 or expert.9.3.",
          item);
    add_sites(sites, *pattern, config);
  }
  return {sites.begin(), sites.end()};
}

std::vector<int> parse_neurons(std::string_view list, const Config& config) {
  std::set<int> neurons;
  for (const std::string_view item : items_of(list)) {
    const auto range = parse_range(item, config.d_ff);
    if (!range || range->second >= config.d_ff)
      throw Error("\"{:.40}\" does not name neurons: this model's go from 0 to {}. Write such as 0-9,12.", item,
                  config.d_ff - 1);
    for (int neuron = range->first; neuron <= range->second; ++neuron) neurons.insert(neuron);
  }
  return {neurons.begin(), neurons.end()};
}

Site logits_receiver(const HeadGrid& grid) { return {grid.head(grid.layers - 1, 0), Hook::resid_post}; }

std::vector<Site> parse_receivers(std::string_view list, const Config& config) {
  std::set<Site> sites;
  for (const std::string_view item : items_of(list)) {
    if (item == "logits") {
      sites.insert(logits_receiver(config.grid()));
      continue;
    }
    std::optional<SitePattern> pattern = parse_pattern(item, config);
    if (pattern && pattern->last.hook == Hook::mlp_out) {
      pattern->last.require(config);
      pattern->last.hook = Hook::mlp_in;
    } else if (!pattern || !pattern->last.unit || pattern->last.hook < Hook::q || pattern->last.hook > Hook::v) {
      throw Error(
          "\"{:.40}\" is nothing that a path can lead to. Write logits, a head's input as in 9.9.q, 9.9.k or 9.9.v, or "
          "mlp.9.",
          item);
    }
    add_sites(sites, *pattern, config);
  }
  return {sites.begin(), sites.end()};
}

std::string node_name(const Site& site, const HeadGrid& grid) {
  if (site == logits_receiver(grid)) return "logits";
  if (site == Site{grid.head(0, 0), Hook::resid_pre}) return "embedding";
  return site.hook == Hook::mlp_in ? Site{site.layer, Hook::mlp_out}.name() : site.name();
}

std::string names_of(std::span<const Site> sites) { return joined(mapped(sites, &Site::name), " "); }

std::string node_names(std::span<const Site> sites, const HeadGrid& grid) {
  return joined(mapped(sites, [&](const Site& site) { return node_name(site, grid); }), " ");
}

Damping::Damping(std::string_view text) : sites(text.substr(0, text.find('='))) {
  const std::string_view number = text.substr(std::min(text.size(), sites.size() + 1));
  const auto [end, error] = read_float(number, gain);
  const std::vector<std::string_view> items = items_of(sites);
  const auto names_parts = [](std::string_view item) { return parse_parts(item, Config()).has_value(); };
  if (error != std::errc() || end != std::to_address(number.end()) || items.empty() ||
      !std::ranges::all_of(items, names_parts))
    throw Error("\"{}\" is not a head and a gain. Write LAYER.HEAD=GAIN, such as 0.2=0.5, or such as 9.*=0 or mlp.9=0.",
                text);
}

void Damping::apply(Interventions& interventions, const Config& config) const {
  for (const Site& site : parse_sites(sites, config)) interventions.set_site_gain(site, gain);
}

}  // namespace llmx::lab
