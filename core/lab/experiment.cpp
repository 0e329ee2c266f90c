#include "core/lab/experiment.hpp"

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/prompts/prompt_check.hpp"

namespace llmx::lab {
namespace {

/// For a stored run that has no hash of its tokens: whether its prompts still score as they did.
bool keeps_baseline(const TokenizedPrompts& tokenized, const ExperimentResult& result, const Compute& compute) {
  if (result.baseline.empty()) return true;
  if (result.spec.ablation == Ablation::mean) return false;  // which the baseline does not show
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    for (std::size_t row = chunk.first_prompt();
         const auto& score : tokenized.run(chunk, result.spec.interventions, compute)) {
      if (std::abs(score.value - result.baseline[row++]) > 1e-3F) return false;
    }
  }
  return true;
}

}  // namespace

void check_spec(const ExperimentSpec& spec, const Config& config) {
  for (const HeadId& head : spec.kind().heads) config.grid().require(head);
  spec.check(config);
  spec.kind().check(spec, config);
}

void run_experiment(const Model& model, ExperimentResult& result, const Compute& compute,
                    const ResultListener& on_progress) {
  run_experiment(model, ModelIdentity::of(model, compute), result, compute, {on_progress});
}

void run_experiment(const Model& model, const ModelIdentity& identity, ExperimentResult& result, const Compute& compute,
                    const Listeners& listeners) {
  if (!result.identity.fingerprint.empty() && !result.identity.has_weights_of(identity)) {
    throw Error(
        "This run was made on other weights than those that {} has now. Open its own model, {}, or start a new run.",
        model.name, result.identity.source);
  }
  check_spec(result.spec, model.config());
  TokenizedPrompts spaced(model, result.spec);
  const double seconds = result.spec.kind().seconds(Workload(spaced), result.shard.count, compute);
  if (listeners.on_duration) listeners.on_duration(seconds * (1 - result.progress));
  const TokenizedPrompts tokenized = settle_joins(std::move(spaced), compute);
  const std::string tokens_hash = tokenized.tokens_hash();
  // With another tokenizer or other rules, what was measured so far is about something else.
  if (result.tokens_hash.empty() ? !keeps_baseline(tokenized, result, compute) : result.tokens_hash != tokens_hash)
    result = {identity, result.spec, result.shard};
  result.tokens_hash = tokens_hash;
  result.identity = identity;
  result.version = app_version();
  result.begin_token = tokenized.setup().begin_token(model.vocabulary);
  result.joins.clear();
  std::ranges::transform(tokenized.rows(), std::back_inserter(result.joins), &TokenizedPrompts::Row::join);
  if (!tokenized.rows()[0].changed.empty())
    result.changed_tokens = mapped(tokenized.rows(), &TokenizedPrompts::Row::changed);
  result.warnings = warnings_for(tokenized, compute);
  if (const std::string doubt = result.spec.kind().doubt(result.spec); !doubt.empty()) result.warnings.push_back(doubt);
  if (listeners.on_warnings) listeners.on_warnings(result);

  const auto report = [&](double share) {
    result.progress = std::min(0.999F, static_cast<float>(share));
    if (listeners.on_progress) listeners.on_progress(result);
  };
  result.spec.kind().run({tokenized, result, compute, report});
  result.progress = 1;
}

WatchedEdit edit_to_watch(const Model& model, const ExperimentResult& result, const ResultRow& row, std::size_t prompt,
                          const Compute& compute) {
  const ExperimentSpec& spec = result.spec;
  const TokenizedPrompts tokenized(model, spec, result.closed_rows());
  const auto own = std::ranges::equal_range(tokenized.sequences(), prompt, {}, &TokenizedPrompts::Sequence::prompt);
  WatchedEdit watched{spec.ablation == Ablation::restore && spec.takes_corrupted()
                          ? spec.prompts->table.cell(prompt, "corrupted")
                          : spec.prompts->text_of(prompt),
                      spec.interventions};
  for (Edit edit : spec.kind().edits_of(result, row, tokenized, {own}, compute)) {
    if (edit.sequence != 0) continue;  // that of a further answer
    edit.sequence.reset();
    if (edit.values && edit.values->rows() == 1) edit.count = 1;  // or it would reach what a decoder writes later
    if (edit.is_gain() && edit.site.hook != Hook::resid_pre) {
      watched.interventions.set_site_gain(edit.site, edit.scale);
    } else {
      watched.interventions.edits.push_back(std::move(edit));
    }
  }
  return watched;
}

}  // namespace llmx::lab
