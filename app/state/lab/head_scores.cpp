#include "app/state/lab/head_scores.hpp"

#include "core/base/checksum.hpp"
#include "core/base/platform.hpp"

namespace llmx {
namespace {

float weight_score(const lab::HeadWeights& own, HeadMeasure measure) {
  switch (measure) {
    case HeadMeasure::copy: return own.copy_score;
    case HeadMeasure::negative_copy: return own.negative_copy_score;
    case HeadMeasure::ov_rank: return static_cast<float>(own.ov.main_rank);
    case HeadMeasure::qk_rank: return static_cast<float>(own.qk.main_rank);
    default: break;
  }
  const auto& strongest =
      own.composition.at(static_cast<std::size_t>(measure) - static_cast<std::size_t>(HeadMeasure::q_composition));
  return strongest ? strongest->score : NAN;
}

}  // namespace

MeasuredOn source_of(HeadMeasure measure) {
  if (measure <= HeadMeasure::distance) return MeasuredOn::text;
  if (measure <= HeadMeasure::induction) return MeasuredOn::random_tokens;
  return measure <= HeadMeasure::effect ? MeasuredOn::prompts : MeasuredOn::weights;
}

HeadScores HeadScores::of(const HeadFindings& findings) {
  using enum HeadMeasure;
  const HeadGrid& grid = findings.grid;
  HeadScores scores{findings.model, findings.scan ? findings.scan->corpus.name : "",
                    findings.profiles ? findings.profiles->spec.prompts->name : "", grid,
                    Matrix::Constant(std::ssize(grid.all()), kHeadMeasureNames.size(), NAN)};
  const auto cell = [&](Index head, HeadMeasure measure) -> float& {
    return scores.values(head, static_cast<Index>(measure));
  };
  const auto set_behaviour = [&](Index head, const lab::Behaviour& own) {
    std::tie(cell(head, previous), cell(head, duplicate), cell(head, induction)) =
        std::tie(own.previous, own.duplicate, own.induction);
  };
  const std::vector<HeadMeasure> measures = all_head_measures();
  for (Index head = 0; head < scores.values.rows(); ++head) {
    if (findings.behaviours) set_behaviour(head, findings.behaviours->at(head));
    for (const HeadMeasure measure : measures) {
      if (findings.scan && source_of(measure) == MeasuredOn::text)
        cell(head, measure) = findings.scan->heads.at(head)[static_cast<lab::ScanScore>(measure)];
      if (findings.weights && source_of(measure) == MeasuredOn::weights)
        cell(head, measure) = weight_score(findings.weights->heads.at(head), measure);
    }
  }
  for (const lab::ResultRow& row :
       findings.profiles ? std::span(findings.profiles->rows) : std::span<const lab::ResultRow>()) {
    const Index head = grid.place_of(row.site().layer.sibling(row.site().unit.value_or(0)));
    const auto& profile = row.own.as<lab::HeadProfile>();
    set_behaviour(head, profile.behaviour);
    cell(head, push) = row.effect.mean;
    cell(head, duplicate_on_prompts) = profile.on_prompts.duplicate;
    cell(head, induction_on_prompts) = profile.on_prompts.induction;
  }
  for (const lab::ResultRow& row :
       findings.sweep ? std::span(findings.sweep->rows) : std::span<const lab::ResultRow>()) {
    const std::optional<HeadId> head = row.site().head();
    if (!head || std::isnan(row.effect.mean)) continue;
    if (float& largest = cell(grid.place_of(*head), effect); !(std::abs(largest) > std::abs(row.effect.mean)))
      largest = row.effect.mean;
  }
  if (!findings.scan) return scores;
  scores.losses = mapped(findings.scan->losses, &lab::Total::mean);
  if (const std::string changes = lab::describe_interventions(findings.scan->settings.interventions); !changes.empty())
    scores.model += ", " + changes;
  return scores;
}

float HeadScores::largest(HeadMeasure measure) const {
  const auto column = values.col(static_cast<Index>(measure)).array();
  return column.isNaN().select(0, column).abs().maxCoeff();
}

ScoreFilter parse_filter(std::string_view text) {
  const std::string typed(text);
  const auto skip = [&](const char* characters) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(characters)));
  };
  ScoreFilter filter;
  for (skip(" "); !text.empty(); skip(" ,")) {
    const char side = text.front();
    text.remove_prefix(1);
    skip(" =");
    float& bound = side == '>' ? filter.least : filter.most;
    const auto [end, error] = read_float(text, bound);
    if ((side != '>' && side != '<') || error != std::errc() || !std::isfinite(bound))
      throw Error("\"{:.40}\" is not a filter. Write such as > 0.3, or > 1 < 5.", typed);
    text.remove_prefix(end - std::to_address(text.begin()));
  }
  return filter;
}

std::vector<HeadId> sorted_heads(const HeadScores& scores, HeadMeasure measure, bool lowest_first,
                                 const ScoreFilters& filters) {
  std::vector<HeadId> heads = scores.grid.all();
  for (const auto& filter : filters) {
    if (!scores.has(filter.first)) continue;
    std::erase_if(heads, [&](const HeadId& head) {
      const float value = scores.at(head, filter.first);
      return std::isnan(value) || value < filter.second.least || value > filter.second.most;
    });
  }
  std::ranges::stable_sort(heads, {}, [&](const HeadId& head) {
    const float value = scores.at(head, measure);
    return std::isnan(value) ? INFINITY : (lowest_first ? value : -value);
  });
  return heads;
}

std::string short_model_name(const std::string& source, const std::string& revision) {
  const fs::path path(source);
  std::string name = (path.has_filename() ? path : path.parent_path()).filename().string();
  if (revision.empty() || revision == "main") return name;
  return name + "@" + (is_hex(revision, 40) ? revision.substr(0, 7) : revision);
}

}  // namespace llmx
