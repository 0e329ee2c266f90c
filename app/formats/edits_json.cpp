#include "app/formats/edits_json.hpp"

#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/families/worked_model.hpp"

namespace llmx {

OrderedJson describe_edits(const WeightEdits& edits) {
  OrderedJson json = OrderedJson::array();
  for (const auto& [cell, value] : edits)
    json.push_back({{"tensor", cell.tensor}, {"row", cell.row}, {"column", cell.col}, {"value", json_number(value)}});
  return json;
}

WeightEdits read_edits(const Fields& fields, const char* key) {
  if (!fields.has(key)) return {};
  WeightEdits edits;
  for (const Fields& edit : fields.objects(key, "weight", count_parameters(worked::config()))) {
    edit.allow_only({"tensor", "row", "column", "value"});
    edits[{edit.text("tensor"), edit.integer("row", 0, kLargestInt), edit.integer("column", 0, kLargestInt)}] =
        static_cast<float>(edit.number("value", -worked::kLargestWeight, worked::kLargestWeight));
  }
  try {
    worked::parameters(edits);
  } catch (const Error& error) {
    throw Error("{}: {}", fields.source(), error.what());
  }
  return edits;
}

}  // namespace llmx
