#pragma once

#include "core/base/json.hpp"
#include "core/families/model.hpp"

namespace llmx {

OrderedJson describe_edits(const WeightEdits& edits);
/// From the list under `key`, if there is one. Throws an Error for a weight that the worked model does not have.
WeightEdits read_edits(const Fields& fields, const char* key);

}  // namespace llmx
