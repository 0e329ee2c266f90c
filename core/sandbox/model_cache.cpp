#include "core/sandbox/model_cache.hpp"

#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/base/text_file.hpp"
#include "core/families/model.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/own_task.hpp"
#include "core/sandbox/training.hpp"

namespace llmx::sandbox {
namespace {

constexpr const char* kChecksumFile = "weights_hash";

/// Training leaves next to no weight at exactly 0, and a crash or a failing disk leaves runs of them.
bool has_zeroed_weights(const Transformer& model) {
  bool found = false;
  const auto examine = [&](const TensorSpec& spec, const Matrix& values) {
    found = found || (spec.role != TensorRole::bias && (values.array() == 0).count() > 3 + values.size() / 100'000);
  };
  const Parameters parameters = unpack(model);
  for_each_tensor(model.config, examine, parameters);
  return found;
}

/// An entry from version 0.1 has no checksum, and may have taken hours to train.
bool is_intact(const Transformer& model, const fs::path& folder, const Compute& compute) {
  if (!is_file(folder / kChecksumFile)) return !has_zeroed_weights(model);
  return read_text(folder / kChecksumFile) == weights_hash(model, compute);
}

}  // namespace

ModelCache::ModelCache() : folder_(user_cache_folder() / "llm-explorer" / "sandbox") {}

bool ModelCache::has(const Recipe& recipe) const { return is_file(folder_ / recipe.key() / "model.safetensors"); }

std::optional<Model> ModelCache::load(const Recipe& recipe, const Compute& compute) const {
  if (!has(recipe)) return std::nullopt;
  try {
    Model model = open_model((folder_ / recipe.key()).string(), {}, compute);
    if (!model.sandbox || model.sandbox->recipe != recipe) return std::nullopt;
    if (!is_intact(*model.transformer, folder_ / recipe.key(), compute)) return std::nullopt;
    model.name = "sandbox";
    model.sandbox->recipe.task = with_contents(recipe.task);
    return model;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void ModelCache::keep(const Model& model, const Compute& compute) const {
  const fs::path entry = folder_ / model.sandbox.value_or(History()).recipe.key();
  // If this fails, the model is as good as a saved one until the program ends.
  error_of([&] {
    std::error_code ignored;
    fs::remove_all(entry, ignored);
    make_folders(entry);
    write_atomically(entry / kChecksumFile, weights_hash(*model.transformer, compute));
    save_model(model, entry);
  });
}

Model ModelCache::load_or_train(const Recipe& recipe, const Compute& compute,
                                const std::function<void(const Model&)>& on_step) const {
  if (auto cached = load(recipe, compute)) return *cached;
  Recipe whole = recipe;
  whole.task = with_contents(recipe.task);
  Model model = train(whole, make_curriculum(whole.task, compute), compute, on_step);
  keep(model, compute);
  return model;
}

Task ModelCache::with_contents(Task task) const {
  if (!task.is_own()) return task;
  const fs::path path = folder_ / "tasks" / task.digest;
  std::string kept;
  error_of([&] { kept = File(path, File::Mode::read).read_all(kLongestText); });
  if (quick_hash(kept) == task.digest) {
    task.contents = share(std::move(kept));
  } else if (task.contents) {
    error_of([&] {
      make_folders(path.parent_path());
      write_atomically(path, *task.contents);
    });
  }
  return task;
}

}  // namespace llmx::sandbox
