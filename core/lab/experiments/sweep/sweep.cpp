#include "core/lab/experiments/sweep/sweep.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/continuation.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/results/result.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

std::vector<Site> swept_sites(const Sweep& sweep, const Config& config) {
  const Hook hook = sweep.hook();
  const std::vector<HeadId> heads =
      sweep.site == SiteKind::edge ? sweep.heads_to_block(config.grid()) : sweep.heads_or_all(config.grid());
  std::vector<Site> sites;
  if (sweep.is_of_heads()) {
    const int each = hook == Hook::direction ? std::min(sweep.directions, config.directions()) : 1;
    for (const HeadId& head : heads) {
      for (int direction = 0; direction < each; ++direction)
        sites.push_back({head.sibling(0), hook, head.index, direction});
    }
    return sites;
  }
  std::set<int> layers;
  for (const HeadId& head : heads) {
    // Either attention of a decoder block stands for its feed-forward part.
    const int layer = config.layer_of(head);
    layers.insert(has_hook(config.layers[layer], hook) ? layer : layer + 1);
  }
  for (const int layer : layers) {
    const Site whole{config.head(layer, 0), hook};
    if (!is_split_in_feed_forward(hook)) {
      sites.push_back(whole);
      continue;
    }
    for (const int neuron : sweep.neurons) sites.push_back({whole.layer, hook, neuron});
    for (int unit = 0; sweep.neurons.empty() && unit < whole.units_in(config); ++unit)
      sites.push_back({whole.layer, hook, unit});
  }
  return sites;
}

const char* describe_site(SiteKind kind) {
  switch (kind) {
    case SiteKind::q: return "head's query, before any rotation,";
    case SiteKind::k: return "head's key, before any rotation,";
    case SiteKind::v: return "head's value";
    case SiteKind::attn: return "layer's attention output, with its bias,";
    case SiteKind::mlp: return "feed-forward layer's output, with its bias,";
    case SiteKind::resid: return "layer's input from the stream";
    case SiteKind::neuron: return "neuron's activation";
    case SiteKind::expert: return "expert's neurons, times its share from the router,";
    case SiteKind::direction: return "direction's part of its head's write";
    default: return "head's output z, before its gain and the output projection,";
  }
}

std::string describe_paths(std::span<const Site> receivers) {
  std::string names;
  for (const Site& site : receivers) {
    std::string name = site.name();
    if (site.hook == Hook::mlp_in) name = "the input of " + Site{site.layer, Hook::mlp_out}.name();
    names += (names.empty() ? "" : ", ") + (site.hook == Hook::resid_post ? "the logits" : name);
  }
  return fmt::format(
      " Every other head is held at its own value, and feed-forward layers and norms are recomputed. What then reaches "
      "{} is put into an ordinary run.",
      names);
}

}  // namespace

KindInfo Sweep::info() const {
  return {.name = "sweep",
          .summary = "Measure the effect of each head, layer or neuron on a prompt set",
          .heads_help = "Only these, or their layers, as in 9.6,9.9 or 7-9.*",
          .takes_position = true,
          .shards = KindInfo::Shards::as_json_or_csv};
}

Hook Sweep::hook() const {
  using enum Hook;
  return std::array{z, q, k, v, attn_out, mlp_out, resid_pre, mlp_post, direction, scores, expert}.at(
      static_cast<std::size_t>(site));
}

Target Sweep::target_of(const ResultRow& row) const { return {row.site(), row.position, std::max(1, window)}; }

std::vector<Target> Sweep::targets(const TokenizedPrompts& tokenized) const {
  constexpr std::size_t kMostValues = 8'000'000;
  constexpr std::size_t kMostRows = 250'000;
  const Setup& setup = tokenized.setup();
  const Config& config = tokenized.model().config();
  std::vector<Site> sites = swept_sites(*this, config);
  if (estimates) std::ranges::sort(sites);
  Index positions = setup.goes_by_position() ? tokenized.sequences().front().prompt_length : 1;
  if (setup.goes_by_spans()) positions = std::ssize(tokenized.span_names());
  const std::size_t rows = sites.size() * positions;
  const std::string what = fmt::format("{} {}{}", sites.size(), site == SiteKind::head ? "heads" : "sites",
                                       positions > 1 ? fmt::format(" at {} positions", positions) : "");
  if (rows * tokenized.prompts() > kMostValues) {
    throw Error(
        "{} on {} prompts make more than the limit of {} results. Sweep fewer heads, neurons or prompts at a time.",
        what, tokenized.prompts(), kMostValues);
  }
  if (rows > kMostRows && (site != SiteKind::head || positions > 1))
    throw Error("{} make more than the limit of {} effects. Sweep fewer layers or neurons at a time.", what, kMostRows);

  std::vector<Target> all;
  for (const Site& each : sites) {
    if (!setup.goes_by_position()) {
      all.push_back({each});
      continue;
    }
    const bool has_columns = site == SiteKind::edge || has_tokens_of_text(config, each);
    for (Index position = 0; position < (has_columns ? positions : 1); ++position) all.push_back({each, position});
  }
  return all;
}

std::vector<Setting> Sweep::settings() {
  return {choice_setting("site", "What is replaced", site, kSiteKindNames),
          list_setting("neurons", "Only these of each layer, as in 0-99,562", neurons, parse_neurons, ""),
          count_setting("directions", "The strongest so many of each head", directions),
          count_setting("window", "Change so many whole layers together, from each one on", window),
          knockout_heads_setting(),
          list_setting("to", "Only along the paths to these: logits, or such as 9.9.q,9.6.q or mlp.9", receivers,
                       parse_receivers, ""),
          {"estimate", "All effects at once, by gradient", "",
           [this](const std::string&, const Config&) { estimates = true; }, Setting::Type::flag},
          count_setting("confirm", "Measure at least so many of the largest, and more while they disagree; 0 for none",
                        confirm)};
}

std::string Sweep::misuse(const TypedSettings& typed) const {
  if (typed.contains("confirm") && !typed.contains("estimate")) return "--confirm requires --estimate";
  if (typed.contains("directions") && (!typed.contains("site") || typed.at("site") != "direction"))
    return "--directions needs --site direction.";
  const bool is_of_neurons = typed.contains("site") && typed.at("site") == "neuron";
  return typed.contains("neurons") && !is_of_neurons ? "--neurons needs --site neuron." : "";
}

void Sweep::check(const Setup& setup, const Config& config) const {
  for (const Site& receiver : receivers) receiver.require(config);
  for (const int neuron : neurons) Site{config.head(config.depth() - 1, 0), Hook::mlp_post, neuron}.require(config);
  if (site == SiteKind::expert && config.experts() == 0)
    throw Error("This model is not a mixture of experts. Sweep its feed-forward layers or its neurons.");
  if ((site == SiteKind::edge) == setup.knockout.empty())
    throw Error("A sweep of edges blocks attention. Give --site edge and --knockout FROM:TO together, or neither.");
  if (window > 0 && !takes_window())
    throw Error("A window is of whole layers. Sweep attn, mlp or edge, or leave out --window.");
  if ((window > 0 || site == SiteKind::edge) && (estimates || !receivers.empty()))
    throw Error(
        "A knockout or a window of layers is always measured, along every path. Leave out --estimate and --to.");
  if (directions < 1) throw Error("A sweep needs at least one direction of each head. Give --directions 1 or more.");
  if (!receivers.empty() && site == SiteKind::direction)
    throw Error("A path cannot start at a single direction. Sweep heads, or leave out --to.");
  if (!receivers.empty() && !can_start_paths())
    throw Error(
        "A path starts at what a part writes, and queries, keys and values are what a head reads. Sweep heads, layers "
        "or neurons.");
  if (estimates) setup.require_gradient("An estimate");
}

std::string Sweep::doubt(const Setup& setup) const {
  if (!estimates || confirm > 0) return "";
  if (setup.ablation == Ablation::zero)
    return "The estimate is poor for zero ablation, which is a large change. Measure the largest effects, or patch.";
  if (site == SiteKind::attn || site == SiteKind::mlp || site == SiteKind::resid)
    return "The estimate is poor for a whole layer or the stream, above all in the first layers. Measure the largest "
           "effects.";
  return "";
}

double Sweep::seconds(const Workload& workload, int shards, const Compute& compute) const {
  constexpr double kDay = 24 * 3600;
  const TokenizedPrompts& tokenized = workload.tokenized;
  const Config& config = tokenized.model().config();
  const std::vector<Target> all = targets(tokenized);
  const bool reads_only = config.is_causal(0) && contains(receivers, logits_receiver(config.grid()));
  std::map<std::optional<Index>, double> changed_tokens;  // by the position that is changed
  double work = 0;
  for (const Target& target : all) {
    const auto& [changed, position, layers] = target;
    if (!receivers.empty() && receivers.back() < changed) continue;
    if (changed_tokens.emplace(position, workload.tokens).second) {
      for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences())
        changed_tokens[position] -=
            static_cast<double>(unchanged_tokens(tokenized, sequence, first_changed(tokenized, sequence, target)));
    }
    work += (reads_only ? workload.rows_read : changed_tokens[position]) *
                (config.depth() - config.layer_of(changed.layer)) +
            workload.logits;
  }
  if (estimates) work *= std::min(1.0, 1.0 * confirm / static_cast<double>(all.size()));
  const double total = workload.seconds_for(3 * workload.pass() + work / shards, compute);
  // Scripts that sweep heads may rightly run for longer, and are only told.
  if (total > kDay && (site != SiteKind::head || tokenized.setup().goes_by_position())) {
    throw Error(
        "This would take about {:.0f} hours here, and the limit is a day. Estimate it by gradient, sweep fewer layers "
        "or prompts, or split it into shards.",
        total / 3600);
  }
  return total;
}

std::string Sweep::describe(const Setup& setup, std::optional<MeanOver> over) const {
  const std::string layers = fmt::format("{} layers at a time, from each one on", window);
  if (site == SiteKind::edge)
    return describe_knockout(setup, window > 0 ? "all heads of " + layers : "one head at a time");
  std::string text = fmt::format("{}One {} is replaced {} with {}.", describe_what_runs(setup), describe_site(site),
                                 describe_position(setup), describe_replacement(setup, over));
  if (window > 1) text += " That is done in " + layers + ".";
  if (!receivers.empty()) text += describe_paths(receivers);
  if (estimates) text += " Effects are estimated to first order, as (new − own) · ∂metric/∂own";
  if (estimates && confirm > 0) text += ", and then measured from the largest down";
  if (estimates) text += confirm > 0 && confirm != kConfirmAll ? ", for as long as the two disagree." : ".";
  return text;
}

}  // namespace llmx::lab
