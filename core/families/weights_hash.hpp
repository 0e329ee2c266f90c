#pragma once

#include "core/model/weights.hpp"

namespace llmx {

/// 32 hexadecimal digits that cover every weight, and every setting of the config that decides how they are used. They
/// are the same on any processor, and for the same values in any precision or files.
std::string weights_hash(const Transformer& model, const Compute& compute);

}  // namespace llmx
