#include "app/state/model_bundle.hpp"
#include "core/base/system.hpp"

namespace llmx {

ModelChoice ModelChoice::typed(const std::string& text) {
  const std::size_t at = text.find('@');
  if (at == std::string::npos || is_folder(expand_home(text)) || !is_hub_id(text.substr(0, at))) return {text};
  return {text.substr(0, at), text.substr(at + 1)};
}

bool is_choice(const Model& model, const ModelChoice& choice) {
  if (model.name != choice.source) return false;
  if (choice.is_worked()) return model.worked == choice.edits;
  if (!choice.is_sandbox())
    return choice.revision.empty() || model.revision.empty() || choice.revision == model.revision ||
           choice.revision == model.reference;
  return model.sandbox && model.sandbox->recipe == choice.recipe && choice.training != Training::never;
}

bool has_stop_model(const AppState& state, const Results& results) {
  const ModelChoice& choice = state.scene.inputs.model;
  if (!results.run || results.run->model->name != choice.source) return false;
  const auto& history = results.run->model->sandbox;
  return !history || choice.training == Training::never || (history->recipe == choice.recipe && history->trained());
}

ModelBundle ModelBundle::followed_by(const ModelBundle* other) const {
  ModelBundle both = *this;
  if (other == nullptr) return both;
  if (!extremes) both.extremes = other->extremes;
  std::ranges::copy_if(other->models, std::back_inserter(both.models),
                       [&](const auto& model) { return !contains(models, model); });
  std::ranges::copy_if(other->comparisons, std::back_inserter(both.comparisons),
                       [&](const auto& kept) { return !contains(comparisons, kept); });
  return both;
}

ModelPtr ModelBundle::model_for(const ModelChoice& choice) const {
  const auto found = std::ranges::find_if(models, [&](const ModelPtr& model) { return is_choice(*model, choice); });
  return found == models.end() ? nullptr : *found;
}

std::shared_ptr<const sandbox::Comparison> ModelBundle::comparison_for(sandbox::ComparisonKind kind,
                                                                       const sandbox::Recipe& usual) const {
  const auto found = std::ranges::find_if(
      comparisons, [&](const auto& kept) { return kept->kind == kind && kept->sides[0].recipe == usual; });
  return found == comparisons.end() ? nullptr : *found;
}

void use_bundle(AppState& state, const std::shared_ptr<const ModelBundle>& bundle) {
  const std::shared_ptr<const ModelBundle>& shipped = state.work.shipped;
  state.work.bundle = bundle && shipped ? share(bundle->followed_by(shipped.get())) : (bundle ? bundle : shipped);
}

}  // namespace llmx
