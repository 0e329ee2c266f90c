#pragma once

#include "core/sandbox/curriculum.hpp"

namespace llmx::sandbox {

/// `first_batch` is the stream from which training drew its first examples, so that the loss is on some that it has
/// seen.
Snapshot look_at(const Transformer& model, const Curriculum& curriculum, int step, Random first_batch,
                 const Compute& compute);

}  // namespace llmx::sandbox
