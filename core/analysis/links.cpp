#include "core/analysis/links.hpp"

namespace llmx {

std::vector<HeadLink> find_links(const Transformer& model, const Trace& trace, Stack stack, Index from, Index to,
                                 const Compute& compute) {
  const Config& config = model.config;
  std::vector<HeadLink> links;
  for (int layer = 0; layer < config.depth(); ++layer) {
    if (config.head(layer, 0).stack != stack) continue;
    const LayerFlow flow = measure_layer(model, trace, layer, from, compute);
    for (int head = 0; head < config.heads; ++head)
      links.push_back({config.head(layer, head), flow.attention(head, to)});
  }
  std::ranges::stable_sort(links, std::greater(), &HeadLink::attention);
  return links;
}

}  // namespace llmx
