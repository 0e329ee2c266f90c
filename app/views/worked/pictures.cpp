#include "app/views/worked/pictures.hpp"

namespace llmx::worked_pictures {

std::optional<Picture> for_beat(std::string_view beat) {
  const std::vector<std::pair<Picture, std::vector<std::string_view>>> table = {
      {{"puzzle", puzzle}, {"predict", "train", "loss"}},
      {{"tokens", tokens}, {"text", "pieces", "ids"}},
      {{"embedding", embedding}, {"look-up", "stack", "neighbours"}},
      {{"position", position}, {"places", "add", "swap"}},
      {{"projections", projections}, {"qkv"}},
      {{"roles", roles}, {"split"}},
      {{"dots", dot_products}, {"match"}},
      {{"softmax", softmax}, {"softmax", "scale"}},
      {{"report", report}, {"gather"}},
      {{"heatmap", heatmap}, {"views"}},
      {{"two-heads", two_heads}, {"layers", "all-heads", "heads"}},
      {{"concat", concat}, {"concat"}},
      {{"mixing", mixing}, {"project", "sum", "why-wo"}},
      {{"neurons", neurons}, {"widen", "bend", "neurons", "narrow"}},
      {{"stream", stream}, {"arrive", "stream", "norm", "cut", "blocks", "lens"}},
      {{"logits", logits}, {"logits"}}};
  for (const auto& [picture, beats] : table) {
    if (std::ranges::count(beats, beat) > 0) return picture;
  }
  return std::nullopt;
}

}  // namespace llmx::worked_pictures
