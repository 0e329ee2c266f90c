#pragma once

#include "core/model/flow.hpp"

namespace llmx {

struct HeadLink {
  HeadId head;
  float attention = 0;
};

/// Every head of `stack`, by how much token `from` attends to token `to`, strongest first. Both must exist there.
std::vector<HeadLink> find_links(const Transformer& model, const Trace& trace, Stack stack, Index from, Index to,
                                 const Compute& compute);

}  // namespace llmx
