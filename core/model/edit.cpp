#include "core/model/edit.hpp"

#include <fmt/format.h>
#include <charconv>
#include "core/base/error.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

std::optional<Hook> hook_named(std::string_view word) {
  const auto found = std::ranges::find(kHooks, word, &HookNames::site);
  return found == kHooks.end() ? std::nullopt : std::optional(found->hook);
}

/// "d1"
std::optional<int> direction_named(std::string_view word) {
  if (!word.starts_with('d')) return std::nullopt;
  int number = 0;
  const char* end = word.data() + word.size();
  const auto read = std::from_chars(word.data() + 1, end, number);
  return read.ec == std::errc() && read.ptr == end && number >= 0 ? std::optional(number) : std::nullopt;
}

/// A decoder block's feed-forward part runs in its second layer, but is named after the block.
bool is_named_by_block(Hook hook) { return hook > Hook::resid_mid; }

}  // namespace

std::optional<HeadId> Site::head() const {
  return unit && is_split_by_head(hook) ? std::optional(layer.sibling(*unit)) : std::nullopt;
}

std::string Site::name() const {
  const std::string_view word = hook_names(hook).site;
  if (const auto own = head(); own && hook == Hook::direction) return fmt::format("{}.d{}", own->name(), direction);
  if (const auto own = head()) return hook == Hook::z ? own->name() : fmt::format("{}.{}", own->name(), word);
  HeadId named = layer;
  if (named.stack == Stack::cross && is_named_by_block(hook)) named.stack = Stack::decoder;
  return fmt::format("{}.{}", word, unit ? named.sibling(*unit).name() : named.layer_name());
}

Site::Columns Site::columns(const Config& config) const {
  if (is_split_in_feed_forward(hook)) {
    const Index each = hook == Hook::expert ? config.expert_width() : 1;
    return {unit.value_or(0) * each, unit ? each : units_in(config) * each};
  }
  if (!is_split_by_head(hook)) return {0, config.d_model};
  if (!unit) return {0, is_of_keys(hook) ? config.key_width() : config.concat_width()};
  if (hook == Hook::direction) return {config.head_offset(*unit) + direction, 1};
  return {is_of_keys(hook) ? config.key_offset(*unit) : config.head_offset(*unit), config.d_k};
}

int Site::units_in(const Config& config) const {
  if (is_split_by_head(hook)) return config.heads;
  if (is_split_by_neuron(hook)) return config.d_ff;
  return is_split_in_feed_forward(hook) ? config.experts() : 0;
}

bool Site::exists_in(const Config& config) const {
  if (!config.grid().has(layer) || !has_hook(config.layers[config.layer_of(layer)], hook)) return false;
  if (!unit) return true;
  if (direction < 0 || direction >= config.directions()) return false;
  return *unit >= 0 && *unit < units_in(config);
}

void Site::require(const Config& config) const {
  if (const auto own = head()) config.grid().require(*own);
  if (exists_in(config)) return;
  if (head() && hook == Hook::direction)
    throw Error("There is no {}: the directions of this model's heads go from d0 to d{}.", name(),
                config.directions() - 1);
  const bool is_of_experts = is_split_in_feed_forward(hook) && !is_split_by_neuron(hook);
  if (is_of_experts && config.experts() == 0)
    throw Error("There is no {}: this model is not a mixture of experts. Name a whole layer, as in mlp.0.", name());
  const int blocks = config.grid().blocks_in(layer.stack);
  if (blocks == 0) {
    throw Error("There is no {}: this model has {}.", name(),
                config.has_encoder() ? "an encoder and a decoder, so name layers as in mlp.enc.0 or attn.dec.0"
                                     : "a single stack, so name layers as in mlp.0");
  }
  throw Error(
      "There is no {}: this model's layers go from 0 to {}{}.", name(), blocks - 1,
      unit ? fmt::format(", and its {} from 0 to {}", is_of_experts ? "experts" : "neurons", units_in(config) - 1)
           : "");
}

std::optional<Site> parse_site(std::string_view text) {
  if (const auto head = parse_head(text)) return Site::of(*head);
  const std::size_t last_dot = text.rfind('.');
  if (last_dot == std::string_view::npos) return std::nullopt;
  if (const std::optional<int> direction = direction_named(text.substr(last_dot + 1))) {
    const auto head = parse_head(text.substr(0, last_dot));
    return head ? std::optional(Site::of_direction(*head, *direction)) : std::nullopt;
  }
  if (const auto hook = hook_named(text.substr(last_dot + 1));
      hook && is_split_by_head(*hook) && hook != Hook::direction) {
    const auto head = parse_head(text.substr(0, last_dot));
    return head ? std::optional(Site::of(*head, *hook)) : std::nullopt;
  }
  const auto hook = hook_named(text.substr(0, text.find('.')));
  if (!hook) return std::nullopt;
  const std::string rest(text.substr(text.find('.') + 1));
  const auto with_unit = is_split_in_feed_forward(*hook) ? parse_head(rest) : std::nullopt;
  std::optional<HeadId> place = with_unit ? with_unit : parse_head(rest + ".0");
  if (!place) return std::nullopt;
  if (place->stack == Stack::decoder && is_named_by_block(*hook)) place->stack = Stack::cross;
  return with_unit ? Site::of(*place, *hook) : Site{*place, *hook};
}

Cells Edit::cells_in(const Config& config, Index before, Index rows, Index cols) const {
  Site::Columns columns = site.columns(config);
  if (is_attention(site.hook))
    columns = {first_key, std::min({key_count, cols - first_key, values ? values->cols() : cols})};
  const Index start = std::max(first, before);
  return {start - before, columns.first, std::min(end(), before + rows) - start, columns.count};
}

void Edit::apply(Eigen::Block<Matrix> cells, Index position) const {
  for (Index at = 0; at < cells.rows(); ++at) {
    auto row = cells.row(at);
    if (kind == EditKind::block) {
      row.setConstant(-std::numeric_limits<float>::infinity());
    } else if (kind == EditKind::along) {
      row += (scale - 1) * row.dot(values->row(0)) * values->bottomRows<1>();
    } else {
      if (kind == EditKind::blend) row *= scale;
      const float share = kind == EditKind::add ? scale : 1 - scale;
      if (values) row += share * values->row(values->rows() == 1 ? 0 : position + at - first).head(row.size());
    }
  }
}

void Edit::apply_to_gradient(Eigen::Block<Matrix> cells) const {
  if (kind == EditKind::blend) cells *= scale;
  for (Index at = 0; kind == EditKind::along && at < cells.rows(); ++at)
    cells.row(at) += (scale - 1) * cells.row(at).dot(values->bottomRows<1>()) * values->row(0);
}

bool Edit::fits(const Config& config) const {
  if (!site.exists_in(config) || (kind != EditKind::blend && (kind == EditKind::block) == (values != nullptr)))
    return false;
  if (kind == EditKind::block) return site.hook == Hook::scores;
  if (is_attention(site.hook)) return kind != EditKind::along;
  return !values || values->cols() == site.columns(config).count;
}

bool Edit::operator==(const Edit& other) const {
  const bool has_same_values =
      values == other.values || (values && other.values && values->rows() == other.values->rows() &&
                                 values->cols() == other.values->cols() && *values == *other.values);
  const auto rest = [](const Edit& edit) {
    return std::tie(edit.site, edit.kind, edit.scale, edit.first, edit.count, edit.first_key, edit.key_count,
                    edit.sequence);
  };
  return has_same_values && rest(*this) == rest(other);
}

}  // namespace llmx
