#pragma once

#include "app/state/lab/lab_view.hpp"
#include "app/state/words.hpp"

/// Experiments and their settings in words, as markup.
namespace llmx {

/// Of a name in the code, such as a kind's.
std::string capitalized(std::string name);
// A few are named, and more are counted.
std::string sites_title(const Words& say, std::span<const Site> sites);
std::string layers_title(const Words& say, std::span<const HeadId> heads);
std::string receivers_title(const Words& say, std::span<const Site> receivers, const HeadGrid& grid);
std::string edits_title(const Words& say, std::span<const Edit> edits);
/// Empty if there are none. Many heads are counted, and not named.
std::string changes_title(const Words& say, const Interventions& interventions);
/// Such as "9.6", or a window of layers.
std::string site_title(const Words& say, const lab::ExperimentResult& result, const Site& site);
/// Plain: the token or the span that heads a column of a map by position.
std::string column_title(const Words& say, const lab::ExperimentResult& result, Index column);
/// A row of a sweep, such as "9.6", or "mlp.9 at “Mary”".
std::string row_title(const Words& say, const lab::ExperimentResult& result, const lab::ResultRow& row);

/// The one that is really used.
std::string metric_title(const Words& say, const lab::Setup& setup);
std::string prompts_title(const Words& say, const lab::PromptSet& prompts);
/// What was done, to which model with which heads muted, on which prompts.
std::string run_title(const Words& say, const lab::ExperimentResult& result);
std::string scan_title(const Words& say, const lab::Scan& scan);
std::string text_title(const Words& say, const std::string& name);
std::string measure_title(const Words& say, HeadMeasure measure);
/// With fewer decimals the larger it is; empty for NaN.
std::string score_text(float value, int decimals = 2);
/// The beginning token, any gains and switches, and an unusual join.
std::string run_conditions(const Words& say, const lab::ExperimentResult& result);
std::string interval_text(const Words& say, const lab::Estimate& estimate);

}  // namespace llmx
