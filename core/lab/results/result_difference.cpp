#include "core/lab/results/result_file.hpp"

#include <fmt/ranges.h>
#include <ranges>

namespace llmx::lab {
namespace {

constexpr std::size_t kMostListed = 5;

/// False if either is not measured.
bool differs(float stored, float repeated) { return std::abs(stored - repeated) > 1e-3F * (1 + std::abs(stored)); }

}  // namespace

std::string describe_difference(const ExperimentResult& stored, const ExperimentResult& repeated) {
  std::vector<std::string> parts;
  std::vector<std::size_t> prompts;
  for (std::size_t prompt = 0; prompt < stored.baseline.size(); ++prompt) {
    if (differs(stored.baseline[prompt], repeated.baseline.at(prompt))) prompts.push_back(prompt + 1);
  }
  if (!prompts.empty()) {
    parts.push_back(
        fmt::format("the baseline of row{} {}{}", prompts.size() > 1 ? "s" : "",
                    fmt::join(prompts | std::views::take(kMostListed), ", "),
                    prompts.size() > kMostListed ? fmt::format(" and {} more", prompts.size() - kMostListed) : ""));
  }

  std::map<std::string, float> effects;
  for (const ResultRow& row : stored.rows) {
    if (row.done) effects[stored.spec.kind().name_of_row(stored, row)] = row.effect.mean;
  }
  std::multimap<float, std::string, std::greater<>> changes;  // the largest first
  for (const ResultRow& row : repeated.rows) {
    const auto before = effects.find(repeated.spec.kind().name_of_row(repeated, row));
    if (before == effects.end() || !differs(before->second, row.effect.mean)) continue;
    changes.emplace(std::abs(before->second - row.effect.mean),
                    fmt::format("{} is {:.3f} and was {:.3f}", before->first, row.effect.mean, before->second));
  }
  for (const std::string& change : changes | std::views::values | std::views::take(kMostListed))
    parts.push_back(change);
  if (changes.size() > kMostListed) parts.push_back(fmt::format("and {} more effects", changes.size() - kMostListed));
  return joined(parts, "; ");
}

}  // namespace llmx::lab
