#pragma once

#include <any>
#include "app/host/pacing.hpp"
#include "app/host/storage.hpp"
#include "core/analysis/run.hpp"

namespace llmx {

struct AppState;
struct Results;
struct Scene;

/// A value that a job computes, and may fail to.
template <class Value>
struct Async {
  std::shared_ptr<const Value> value;  // may be for an earlier request, meanwhile
  std::string error = {};
  bool pending = false;

  bool is_current() const { return value && !pending && error.empty(); }
  explicit operator bool() const { return value != nullptr; }
  const Value* get() const { return value.get(); }
  const Value* operator->() const { return value.get(); }
  const Value& operator*() const { return *value; }
};

using AnyValue = std::shared_ptr<const void>;

/// A computation. Two are the same if their arguments are.
struct AnyRequest {
  bool operator==(const AnyRequest& other) const {
    return arguments.type() == other.arguments.type() && are_equal(arguments, other.arguments);
  }

  std::any arguments;
  bool (*are_equal)(const std::any&, const std::any&) = nullptr;
  std::function<AnyValue(const Compute&, const std::function<void(AnyValue)>&)> work;
  bool publishes = false;
  AnyValue at_hand;  // in place of all that
};

template <class Value>
struct Request : AnyRequest {
  using Publish = std::function<void(Value)>;

  /// Nothing is to be measured now.
  Request() = default;
  Request(const std::shared_ptr<const Value>& ready) { at_hand = ready; }
  /// `measure` gets the arguments, with what a shared pointer points to in its place, then a Compute and, if it takes
  /// one, a Publish for partial values.
  template <class Measure, class... Arguments>
  Request(Measure measure, const Arguments&... given)
    requires(sizeof...(given) > 0)
  {
    using Key = std::tuple<Arguments...>;
    constexpr bool kPublishes = std::invocable<Measure, decltype(plain(given))..., const Compute&, const Publish&>;
    arguments = Key(given...);
    are_equal = [](const std::any& a, const std::any& b) {
      return std::any_cast<const Key&>(a) == std::any_cast<const Key&>(b);
    };
    publishes = kPublishes;
    work = [given..., measure = std::move(measure)](const Compute& compute,
                                                    [[maybe_unused]] const auto& publish) -> AnyValue {
      if constexpr (kPublishes) {
        return share<Value>(
            measure(plain(given)..., compute, Publish([&](Value part) { publish(share<Value>(std::move(part))); })));
      } else {
        return share<Value>(measure(plain(given)..., compute));
      }
    };
  }

 private:
  template <class Argument>
  static const Argument& plain(const Argument& argument) {
    return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): the request holds it
  }
  template <class Argument>
  static const Argument& plain(const std::shared_ptr<const Argument>& argument) {
    return *argument;
  }
};

/// What a measurement decides its request by.
struct Situation {
  const AppState& state;
  const Scene& scene;
  const Results& results;
  const Storage& storage;
  std::shared_ptr<const Run> run;
  ModelPtr model;
};

/// What is shown while the value for a new request is on its way.
enum class Meanwhile : std::uint8_t {
  nothing,
  last_of_this_text,  // so that a picture follows a drag
  last
};

struct MeasurementRules {
  Lane lane = Lane::background;
  Meanwhile meanwhile = Meanwhile::nothing;
  /// How many finished values are kept for the way back. Unfinished work stops once it is not asked for.
  std::size_t kept = 0;
  bool needs_output_head = false;
  bool outlives_model = false;
  /// Otherwise its error is shown above the stage.
  bool shows_own_error = false;
};

constexpr MeasurementRules kFollowsRun{Lane::interactive, Meanwhile::last_of_this_text};
constexpr MeasurementRules kFollowsPrediction{Lane::interactive, Meanwhile::last_of_this_text, 0, true};

struct AnyMeasurement {
  MeasurementRules rules;
  AnyRequest (*request)(const Situation&);
};

/// Something that is computed beside the run. A page lists it among its needs, and reads it as `results[measurement]`.
template <class Value>
struct Measurement : AnyMeasurement {
  /// `Ask` is a lambda that gives the Request for a Situation.
  template <class Ask>
  constexpr Measurement(MeasurementRules own, Ask /*ask*/)
      : AnyMeasurement{own, [](const Situation& now) -> AnyRequest { return Request<Value>(Ask()(now)); }} {}
};

}  // namespace llmx
