#include "core/model/edit.hpp"

#include <fmt/format.h>
#include "core/base/error.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

/// A head's stand after its name, and the others before their layer's.
constexpr std::array<std::string_view, kHookCount> kSiteWords = {
    "resid",  "attn_in", "q",        "k",         "v",      "rot_q",      "rot_k",
    "z",      "attn",    "attn_sum", "resid_mid", "mlp_in", "neuron_pre", "neuron_linear",
    "neuron", "mlp",     "mlp_sum",  "resid_post"};

std::optional<Hook> hook_named(std::string_view word) {
  const auto found = std::ranges::find(kSiteWords, word);
  return found == kSiteWords.end() ? std::nullopt : std::optional(static_cast<Hook>(found - kSiteWords.begin()));
}

/// A decoder block's feed-forward part runs in its second layer, but is named after the block.
bool is_named_by_block(Hook hook) { return hook > Hook::resid_mid; }

}  // namespace

std::optional<HeadId> Site::head() const {
  return unit && is_split_by_head(hook) ? std::optional(layer.sibling(*unit)) : std::nullopt;
}

std::string Site::name() const {
  const std::string_view word = kSiteWords.at(static_cast<std::size_t>(hook));
  if (const auto own = head()) return hook == Hook::z ? own->name() : fmt::format("{}.{}", own->name(), word);
  HeadId named = layer;
  if (named.stack == Stack::cross && is_named_by_block(hook)) named.stack = Stack::decoder;
  return fmt::format("{}.{}", word, unit ? named.sibling(*unit).name() : named.layer_name());
}

Site::Columns Site::columns(const Config& config) const {
  if (is_split_by_neuron(hook)) return unit ? Columns{*unit, 1} : Columns{0, config.d_ff};
  if (!is_split_by_head(hook)) return {0, config.d_model};
  if (!unit) return {0, is_of_keys(hook) ? config.key_width() : config.concat_width()};
  return {is_of_keys(hook) ? config.key_offset(*unit) : config.head_offset(*unit), config.d_k};
}

bool Site::exists_in(const Config& config) const {
  if (!config.grid().has(layer) || !has_hook(config, config.layer_of(layer), hook)) return false;
  if (!unit) return true;
  return *unit >= 0 &&
         ((is_split_by_head(hook) && *unit < config.heads) || (is_split_by_neuron(hook) && *unit < config.d_ff));
}

void Site::require(const Config& config) const {
  if (const auto own = head()) config.grid().require(*own);
  if (exists_in(config)) return;
  const int blocks = config.grid().blocks_in(layer.stack);
  if (blocks == 0) {
    throw Error("There is no {}: this model has {}.", name(),
                config.has_encoder() ? "an encoder and a decoder, so name layers as in mlp.enc.0 or attn.dec.0"
                                     : "a single stack, so name layers as in mlp.0");
  }
  throw Error("There is no {}: this model's layers go from 0 to {}{}.", name(), blocks - 1,
              unit ? fmt::format(", and its neurons from 0 to {}", config.d_ff - 1) : "");
}

std::optional<Site> parse_site(std::string_view text) {
  if (const auto head = parse_head(text)) return Site::of(*head);
  const std::size_t last_dot = text.rfind('.');
  if (last_dot == std::string_view::npos) return std::nullopt;
  if (const auto hook = hook_named(text.substr(last_dot + 1)); hook && is_split_by_head(*hook)) {
    const auto head = parse_head(text.substr(0, last_dot));
    return head ? std::optional(Site::of(*head, *hook)) : std::nullopt;
  }
  const auto hook = hook_named(text.substr(0, text.find('.')));
  if (!hook) return std::nullopt;
  const std::string rest(text.substr(text.find('.') + 1));
  const auto with_unit = is_split_by_neuron(*hook) ? parse_head(rest) : std::nullopt;
  std::optional<HeadId> place = with_unit ? with_unit : parse_head(rest + ".0");
  if (!place) return std::nullopt;
  if (place->stack == Stack::decoder && is_named_by_block(*hook)) place->stack = Stack::cross;
  return with_unit ? Site::of(*place, *hook) : Site{*place, *hook};
}

bool Edit::operator==(const Edit& other) const {
  const bool has_same_values =
      values == other.values || (values && other.values && values->rows() == other.values->rows() &&
                                 values->cols() == other.values->cols() && *values == *other.values);
  return has_same_values && std::tie(site, scale, first, count, sequence) ==
                                std::tie(other.site, other.scale, other.first, other.count, other.sequence);
}

}  // namespace llmx
