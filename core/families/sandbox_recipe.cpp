#include "core/families/sandbox_recipe.hpp"

#include "core/base/error.hpp"
#include "core/base/names.hpp"

namespace llmx::sandbox {

void Recipe::check() const {
  const auto check_range = [](const char* what, int value, int lowest, int highest) {
    if (value < lowest || value > highest) {
      throw Error("The sandbox's {} must be from {} to {}, not {}.", what, lowest, highest, value);
    }
  };
  check_range("number of heads", heads, 1, kMaxHeads);
  check_range("d_model", d_model, kMinWidth, kMaxWidth);
  check_range("d_k", d_k, 1, kMaxConcatWidth);
  check_range("number of layers", layers, 1, kMaxLayers);
  check_range("number of training steps", steps, 1, kMaxSteps);
  check_range("last step", until, 0, steps);
  check_range("widening", widening, 1, kMaxWidening);
  if (seed < 0) throw Error("The seed must be 0 or more, not {}.", seed);
  if (heads * d_k > kMaxConcatWidth) {
    throw Error("{} heads of width {} make {} columns, and the limit is {}. Use a d_k of at most {}.", heads, d_k,
                heads * d_k, kMaxConcatWidth, kMaxConcatWidth / heads);
  }
  if (!output_projection && heads * d_k != d_model) {
    throw Error("Without an output projection the heads must fill d_model exactly, but {} × {} is not {}.", heads, d_k,
                d_model);
  }
}

Config Recipe::config(int vocabulary) const {
  return {.layers = std::vector<LayerConfig>(layers),
          .d_model = d_model,
          .heads = heads,
          .d_k = d_k,
          .d_ff = widening * d_model,
          .vocabulary = vocabulary,
          .context = 512,
          .output_projection = output_projection};
}

std::string Recipe::key() const {
  std::string text = fmt::format("h{}-d{}-k{}-f{}-l{}-seed{}-steps{}{}", heads, d_model, d_k, widening, layers, seed,
                                 steps, output_projection ? "" : "-unmixed");
  if (!task.is_language()) text += fmt::format("-{}{}", name_of(task.kind, kTaskNames), task.digest);
  return until > 0 ? fmt::format("{}-until{}", text, until) : text;
}

}  // namespace llmx::sandbox
