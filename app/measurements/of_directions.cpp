// The directions of W^O, in words.
#include "app/measurements/measurements.hpp"

namespace llmx {
namespace {

constexpr MeasurementRules kOfWeights{.kept = 16, .shows_own_error = true};

}  // namespace

const Measurement<std::vector<DirectionWords>> kOwnDirections{
    kOfWeights, [](const Situation& now) -> Request<std::vector<DirectionWords>> {
      if (now.results.model.training) return {};
      const auto read = [](const Model& model, const HeadId& head, const Compute& compute) {
        return read_directions(*model.transformer, {&head, 1}, model.config().directions(), compute);
      };
      return {read, now.model, now.run->head_id(now.run->head)};
    }};

const Measurement<std::vector<DirectionWords>> kClearestDirections{
    kOfWeights, [](const Situation& now) -> Request<std::vector<DirectionWords>> {
      if (now.results.model.training || now.state.presentation.is_on) return {};
      const auto read = [](const Model& model, const Compute& compute) {
        std::vector<DirectionWords> all =
            read_directions(*model.transformer, model.config().grid().all(), kDirectionsSearched, compute);
        sort_clearest_first(all);
        return all;
      };
      return {read, now.model};
    }};

const Measurement<std::vector<DirectionMatch>> kFoundDirections{
    kOfWeights, [](const Situation& now) -> Request<std::vector<DirectionMatch>> {
      if (now.scene.view.direction_search.empty() || !now.results[kClearestDirections]) return {};
      const auto find = [](const Model& model, const std::vector<DirectionWords>& all, const std::string& typed,
                           const Compute&) {
        constexpr std::size_t kMatches = 12;
        const std::size_t slash = std::min(typed.size(), typed.find('/'));
        return match_directions(*model.transformer, all, tokens_of_words(model, typed.substr(0, slash)),
                                tokens_of_words(model, typed.substr(std::min(typed.size(), slash + 1))), kMatches);
      };
      return {find, now.model, now.results[kClearestDirections].value, now.scene.view.direction_search};
    }};

const Measurement<Lookup> kLookup{kOfWeights, [](const Situation& now) -> Request<Lookup> {
                                    constexpr int kTokens = 10;
                                    if (now.scene.view.looked_up.empty() || now.results.model.training) return {};
                                    return {look_up, now.model, now.run->head_id(now.run->head),
                                            now.scene.view.looked_up, kTokens};
                                  }};

}  // namespace llmx
