#pragma once

#include "app/host/host.hpp"
#include "app/state/measurement.hpp"
#include "app/state/run_request.hpp"
#include "core/families/hub.hpp"

namespace llmx {

/// A command says how long its training will take, unless that is less than this many seconds.
constexpr double kQuickTraining = 10;

struct ModelStatus {
  ModelPtr model;  // null until there is one
  std::optional<Progress> progress;
  bool training = false;
  /// For a sandbox model that is not trained yet: how long the rest of its training should take.
  std::optional<double> seconds_to_train;
  /// Bytes that opening it would download, if the user has to be asked first.
  std::uint64_t download = 0;
  /// It is not downloaded, and the user has to be asked before the hub is.
  bool is_absent = false;
  /// For a model in a folder: when that had last changed.
  fs::file_time_type changed = {};
  /// For a sandbox model that is not trained yet: it is small enough to train unasked.
  bool is_quick = false;
};

/// For the model menu and the banner.
struct LoadingResults {
  std::optional<Progress> progress;  // of a model that is being opened
  std::uint64_t download = 0;        // bytes that wait for the user's agreement
  bool is_absent = false;            // even its size waits for that
  std::vector<CachedModel> downloaded;
};

/// All that the jobs have found out. Anything may be missing for a while.
struct Results {
  Abilities host;
  ModelStatus model;
  Async<Run> run;  // its value is the last that succeeded
  LoadingResults loading;
  std::map<const AnyMeasurement*, Async<AnyValue>> measured;
  /// Of a measurement that the screen waits for, and that has no place of its own to say so.
  std::string measurement_error;
  lab::PromptsPtr prompts;    // the Lab's
  std::string circuit_error;  // from measuring it again, with other edges
  bool can_undo = false, can_redo = false;

  template <class Value>
  Async<Value> operator[](const Measurement<Value>& measurement) const {
    const auto found = measured.find(&measurement);
    if (found == measured.end()) return {};
    const auto& [value, error, pending] = found->second;
    return {value ? std::static_pointer_cast<const Value>(*value) : nullptr, error, pending};
  }
};

}  // namespace llmx
