#pragma once

#include "app/jobs/computed.hpp"
#include "app/state/app_state.hpp"
#include "app/state/events.hpp"

namespace llmx {

/// Keeps the measurements that the screen needs up to date, each by its rules.
class Measurer {
 public:
  Measurer(JobGroup& jobs, const Storage& storage) : jobs_(jobs), storage_(storage) {}

  void update(const AppState& state, Results& results);

 private:
  struct Slot {
    Slot(JobGroup& jobs, Lane lane) : job(jobs, lane) {}
    void follow(const AnyRequest& request, const MeasurementRules& rules, bool has_same_text, Async<AnyValue>& shown);

    Computed<AnyRequest, AnyValue> job;
    std::vector<std::pair<AnyRequest, AnyValue>> finished;  // the newest last
  };

  JobGroup& jobs_;
  const Storage& storage_;
  std::shared_ptr<const Run> run_;  // of the last update
  std::map<const AnyMeasurement*, Slot> slots_;
};

/// A text and a head to open on, once the measurements have found them.
Events suggestions(const AppState& state, const Results& results);

}  // namespace llmx
