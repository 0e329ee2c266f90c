#include "core/sandbox/model_cache.hpp"

#include "core/error.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/system.hpp"

namespace llmx::sandbox {

ModelCache::ModelCache() : folder_(user_cache_folder() / "llm-explorer" / "sandbox") {}

bool ModelCache::has(const Recipe& recipe) const { return is_file(folder_ / recipe.key() / "model.safetensors"); }

std::optional<Model> ModelCache::load(const Recipe& recipe, const Compute& compute) const {
  if (!has(recipe)) return std::nullopt;
  try {
    Model model = open_model((folder_ / recipe.key()).string(), {}, compute);
    if (!model.sandbox || model.sandbox->recipe != recipe) return std::nullopt;
    model.name = "sandbox";
    return model;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Model ModelCache::load_or_train(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute,
                                const std::function<void(const Model&)>& on_step) const {
  if (auto cached = load(recipe, compute)) return *cached;
  Model model = train(recipe, vocabulary, compute, on_step);
  try {
    std::error_code ignored;
    fs::remove_all(folder_ / recipe.key(), ignored);
    save_model(model, describe_tokenizer(), folder_ / recipe.key());
  } catch (const Error&) {
    return model;  // as good as a saved one, until the program ends
  }
  return model;
}

}  // namespace llmx::sandbox
