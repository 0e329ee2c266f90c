#pragma once

#include "core/base/json.hpp"
#include "core/lab/results/statistics.hpp"
#include "core/model/interventions.hpp"

/// The parts that the files of results share.
namespace llmx::lab {

/// NaN if it is absent.
float read_number(const Fields& fields, const char* key);
Estimate read_estimate(const Fields& fields, const char* mean, const char* low, const char* high);
OrderedJson describe_estimate(const Estimate& estimate, const char* mean, const char* low, const char* high);
OrderedJson describe_values(const std::vector<float>& values);
std::vector<float> read_values(const Fields& fields, const char* key, std::size_t count);
/// From the fields "gains", "switches" and "edits".
Interventions read_interventions(const Fields& fields);
// These refuse what the run's model does not have. A grid of no layers stands for any model.
std::vector<HeadId> read_own_heads(const Fields& fields, const HeadGrid& grid);
std::vector<Site> read_own_sites(const Fields& fields, const char* key, const HeadGrid& grid);

/// For CSV; empty for NaN.
std::string number_cell(float value);
/// Its stack, layer and head.
std::array<std::string, 3> site_cells(const Site& site);

}  // namespace llmx::lab
