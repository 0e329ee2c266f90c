#include "core/math/matrix_file.hpp"

#include <fmt/format.h>

#include <utility>

namespace llmx {

void write_matrix_csv(const fs::path& path, const Matrix& values, const std::vector<std::string>& row_labels,
                      const std::vector<std::string>& column_labels) {
  const auto label = [](const std::vector<std::string>& labels, Index at) {
    return labels.empty() ? std::to_string(at) : csv_text(labels[at]);
  };
  AtomicFile file(path);
  std::uint64_t written = 0;
  std::string line = "\xEF\xBB\xBF";  // without the mark, Excel misreads tokens outside ASCII
  const auto end_line = [&] {
    line += '\n';
    file.write(written, std::as_bytes(std::span(line)));
    written += std::exchange(line, "").size();
  };
  for (Index col = 0; col < values.cols(); ++col) line += ',' + label(column_labels, col);
  end_line();
  for (Index row = 0; row < values.rows(); ++row) {
    line = label(row_labels, row);
    for (const float value : values.row(row)) fmt::format_to(std::back_inserter(line), ",{}", value);
    end_line();
  }
  file.commit();
}

void write_npy(const fs::path& path, const Matrix& values) {
  constexpr std::size_t kDataStart = 128;
  constexpr std::string_view kPreamble{"\x93NUMPY\x01\x00\x76\x00", 10};  // version 1.0, and 118 bytes of header
  std::string header = fmt::format("{}{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", kPreamble,
                                   values.rows(), values.cols());
  header.resize(kDataStart - 1, ' ');
  AtomicFile file(path);
  file.write(header + '\n');
  file.write(kDataStart, std::as_bytes(std::span(values.data(), values.size())));
  file.commit();
}

}  // namespace llmx
