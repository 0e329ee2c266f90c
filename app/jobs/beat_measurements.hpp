#pragma once

#include "app/host/storage.hpp"
#include "app/jobs/computed.hpp"
#include "app/state/events.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {

/// The measurements that single steps, the code panel and the comparison show. Each runs only while it is on screen.
class BeatMeasurements {
 public:
  BeatMeasurements(JobGroup& jobs, const Storage& storage);

  Events update(const AppState& state, Results& results);

 private:
  using RunPtr = std::shared_ptr<const Run>;
  using ContestKey = std::pair<sandbox::ComparisonKind, sandbox::Recipe>;

  void update_side_beats(const AppState& state, Results& results);
  void update_comparison(const AppState& state, Results& results, Events& events);

  fs::path code_data_, trials_folder_;
  Computed<std::pair<RunPtr, int>, std::vector<float>> losses_;
  Computed<std::pair<RunPtr, Index>, std::vector<Neighbour>> neighbours_;
  Computed<std::pair<RunPtr, std::pair<Index, Index>>, SwapResult> swap_;
  Computed<std::pair<RunPtr, PatternOptions>, std::vector<Matrix>> overview_;
  Computed<std::pair<RunPtr, int>, std::vector<LensReading>> lens_;
  Computed<std::pair<RunPtr, Sampling>, Matrix> chances_;
  Computed<std::pair<RunPtr, Index>, WordPlane> plane_;
  Computed<std::pair<RunPtr, std::pair<Index, Index>>, std::vector<HeadLink>> links_;
  Computed<std::pair<RunPtr, std::optional<WordPair>>, VoteTable> votes_;
  Computed<std::pair<RunPtr, MutingRequest>, MutingCosts> muting_costs_;
  Computed<std::pair<RunPtr, int>, Writing> writing_;
  Computed<std::pair<RunPtr, int>, HeadEffects> head_effects_;
  Computed<RunPtr, SentenceAnswers> sentences_;
  Computed<int, sandbox::extremes::Comparison> extremes_;
  Computed<RunPtr, std::string> code_;
  Computed<int, std::vector<ScalePoint>> scale_;
  Computed<ContestKey, sandbox::Comparison> comparison_;
  /// Comparisons take half a minute, so going back to one is instant.
  ModelBundle finished_;
};

}  // namespace llmx
