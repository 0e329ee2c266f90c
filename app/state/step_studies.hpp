#pragma once

#include "app/state/computed.hpp"
#include "app/state/luggage.hpp"
#include "app/state/results.hpp"

namespace llmx {

/// The measurements that single steps, the code panel and the comparison show. Each runs only while it is on screen.
class StepStudies {
 public:
  StepStudies(Background& background, fs::path code_data);

  void update(Scene& scene, Results& results);

 private:
  using RunPtr = std::shared_ptr<const Run>;
  using ContestKey = std::pair<lab::Contest, sandbox::Recipe>;

  void update_comparison(Scene& scene, Results& results);

  fs::path code_data_;
  Computed<std::pair<RunPtr, int>, std::vector<float>> losses_;
  Computed<std::pair<RunPtr, Index>, std::vector<lab::Neighbour>> neighbours_;
  Computed<std::pair<RunPtr, std::pair<Index, Index>>, SwapResult> swap_;
  Computed<std::pair<RunPtr, PatternOptions>, std::vector<Matrix>> overview_;
  Computed<std::pair<RunPtr, int>, std::vector<lab::LensReading>> lens_;
  Computed<std::pair<RunPtr, Sampling>, Matrix> chances_;
  Computed<RunPtr, std::string> code_;
  Computed<int, std::vector<lab::ScalePoint>> scale_;
  Computed<ContestKey, lab::Comparison> comparison_;
  /// Comparisons take half a minute, so going back to one is instant.
  Luggage finished_;
};

}  // namespace llmx
