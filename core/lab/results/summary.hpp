#pragma once

#include "core/lab/results/result.hpp"

namespace llmx::lab {

/// A table of estimates, as a terminal shows it.
class Summary {
 public:
  static constexpr std::size_t kMostLines = 12;

  Summary(std::string_view name, std::string_view number, int width = 11);
  void add(std::string_view name, const Estimate& estimate, std::string_view remark = "");
  /// With the row's accuracy, or the word that it is estimated.
  void add(std::string_view name, const Estimate& estimate, const ResultRow& row);

  std::string text;

 private:
  int width_;
};

/// At most `count`, from the largest effect down.
std::vector<const ResultRow*> largest_rows(const ExperimentResult& result, std::size_t count = Summary::kMostLines);

}  // namespace llmx::lab
