#include "core/lab/experiment.hpp"

#include <fmt/format.h>
#include <charconv>
#include <set>
#include "core/error.hpp"
#include "core/io/checksum.hpp"
#include "core/lab/groups.hpp"
#include "core/lab/head_profiles.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/sweep.hpp"
#include "core/system.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kFewUnits = 20;

Matrix first_row(const Matrix& tensor) { return tensor.topRows(1); }
Matrix first_row(const PackedMatrix& tensor) { return tensor.read_block({0, 0, 1, tensor.cols()}); }

/// "3", "3-5" or "*", as the first and the last.
std::optional<std::pair<int, int>> parse_range(std::string_view text, int count) {
  if (text == "*") return std::pair(0, count - 1);
  std::pair<int, int> range;
  auto read = std::from_chars(text.begin(), text.end(), range.first);
  range.second = range.first;
  if (read.ec == std::errc() && read.ptr != text.end() && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, text.end(), range.second);
  if (read.ec != std::errc() || read.ptr != text.end() || range.first < 0 || range.first > range.second)
    return std::nullopt;
  return range;
}

void add_warnings(const Exam& exam, Record& record) {
  record.warnings = exam.warnings();
  std::set<int> units;
  for (std::size_t prompt = 0; prompt < record.baseline.size(); ++prompt) {
    if (!std::isnan(record.baseline[prompt])) units.insert(exam.groups()[prompt]);
  }
  if (units.size() >= kFewUnits) return;
  record.warnings.push_back(fmt::format("The intervals rest on only {} {}, and are likely too narrow. Use at least {}.",
                                        units.size(), record.plan.prompts->table.has("group") ? "groups" : "prompts",
                                        kFewUnits));
}

}  // namespace

Subject Subject::of(const Model& model) {
  // A row of every tensor, and of every head's band.
  std::string sample;
  const auto add = [&](const Matrix& row) {
    sample.append(reinterpret_cast<const char*>(row.data()), sizeof(float) * row.size());
  };
  const auto& [config, weights] = *model.transformer;
  for_each_tensor(config, [&](const TensorSpec&, const auto& tensor) { add(first_row(tensor)); }, weights);
  for (const HeadId& head : config.output_projection ? config.grid().all() : std::vector<HeadId>()) {
    add(weights.blocks[config.layer_of(head)].attention.output.weight.read_block(
        {config.head_offset(head.index), 0, 1, config.d_model}));
  }
  return {model.name, model.revision, model.sandbox ? std::optional(model.sandbox->recipe) : std::nullopt,
          sha256(sample).substr(0, 16), config.grid()};
}

float Record::mean_baseline() const { return mean_of(baseline); }

void run_experiment(const Model& model, Record& record, const Compute& compute, const RecordListener& on_progress) {
  const Subject subject = Subject::of(model);
  if (!record.subject.fingerprint.empty() && record.subject.fingerprint != subject.fingerprint) {
    throw Error("This run was made on other weights than those of {}. Open its own model, {}, or start a new run.",
                model.name, record.subject.source);
  }
  Interventions named = record.plan.interventions;
  for (const HeadId& head : record.plan.heads) named.set_gain(head, 0);
  named.check(model.config());
  record.subject = subject;
  record.version = app_version();

  const Exam exam(model, record.plan);
  const auto report = [&] {
    if (on_progress) on_progress(record);
  };
  std::array{run_sweep, run_dose, run_pruning, run_profiles}.at(static_cast<std::size_t>(record.plan.kind))(
      exam, record, compute, report);
  record.progress = 1;
  add_warnings(exam, record);
}

std::vector<HeadId> parse_heads(std::string_view list, const Config& config) {
  std::set<HeadId> heads;
  for (std::size_t start = 0; (start = list.find_first_not_of(", ", start)) != std::string_view::npos;) {
    const std::string_view item = list.substr(start, list.find_first_of(", ", start) - start);
    start += item.size();
    std::string_view numbers = item;
    const Stack stack = take_stack(numbers);
    const std::size_t dot = std::min(numbers.size(), numbers.find('.'));
    const auto layers = parse_range(numbers.substr(0, dot), std::max(1, config.grid().blocks_in(stack)));
    const auto indices = parse_range(numbers.substr(std::min(numbers.size(), dot + 1)), config.heads);
    if (!layers || !indices)
      throw Error("\"{:.40}\" does not name heads. Write LAYER.HEAD, as in 9.6,9.9 or 9.* or 7-9.0-3.", item);
    config.grid().require({layers->second, indices->second, stack});
    for (int block = layers->first; block <= layers->second; ++block) {
      for (int index = indices->first; index <= indices->second; ++index) heads.insert({block, index, stack});
    }
  }
  return {heads.begin(), heads.end()};
}

}  // namespace llmx::lab
