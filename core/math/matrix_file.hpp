#pragma once

#include <string>
#include <vector>
#include "core/base/table.hpp"
#include "core/math/matrix.hpp"

namespace llmx {

/// With a header row and a first column of labels. An axis without labels gets its indices.
void write_matrix_csv(const fs::path& path, const Matrix& values, const std::vector<std::string>& row_labels,
                      const std::vector<std::string>& column_labels);

/// NumPy's format, version 1.0, as float32.
void write_npy(const fs::path& path, const Matrix& values);

}  // namespace llmx
