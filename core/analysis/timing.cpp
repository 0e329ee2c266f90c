#include "core/analysis/timing.hpp"

#include <numeric>
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/model/replies.hpp"
#include "core/model/trace.hpp"

namespace llmx {
namespace {

class PatternKeeper : public Observer {
 public:
  explicit PatternKeeper(const Config& config) : heads_(config.heads), patterns_(1UL * config.depth() * config.heads) {}
  void on_pattern(int layer, int head, Index /*sequence*/, const Matrix& pattern) override {
    patterns_[layer * heads_ + head] = pattern;
  }

 private:
  int heads_;
  std::vector<Matrix> patterns_;
};

/// After one run to warm up: at least 5 runs, and up to 41 within two seconds.
double median_milliseconds(const std::function<void()>& work) {
  work();
  std::vector<double> times;
  while (times.size() < 5 || (times.size() < 41 && std::reduce(times.begin(), times.end()) < 2000)) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

PassTimes time_passes(const Model& model, int tokens, const Compute& compute) {
  const Transformer& transformer = *model.transformer;
  Random random(0);
  std::vector<TokenId> ids(tokens);
  for (TokenId& id : ids) id = random.below(model.config().vocabulary);

  const Prompt prompt = model.prompt_for(ids);
  const std::array last_row = {std::ssize(prompt.ids) - 1};
  const auto predict_last = [&](Observer&& observer) {
    const Matrix row =
        forward({transformer, Batch(prompt), Interventions(), observer, compute, nullptr, nullptr, last_row});
    if (model.config().predicts()) logits_of(transformer, row, compute.pool);
  };
  const double forward_ms = median_milliseconds([&] { predict_last(PatternKeeper(model.config())); });
  const double plain_ms = median_milliseconds([&] { predict_last(Observer()); });

  const Trace undamped = make_trace(transformer, {prompt}, compute);
  TraceRequest damped{prompt};
  damped.interventions.set_gain(model.config().head(0, 0), 0.5F);
  const double gain_ms = median_milliseconds([&] { make_trace(transformer, damped, compute, &undamped); });
  return {forward_ms, plain_ms, gain_ms};
}

std::optional<ReplyTimes> time_generation(const Model& model, bool compares, const Compute& compute) {
  if (model.config().output != Output::next_token) return std::nullopt;
  const Prompt prompt = model.prompt_for(std::vector<TokenId>{0});
  std::vector<Reply> written;
  const auto time = [&](int count, const std::vector<Reply>& replies) {
    count = std::min(count, model.config().context);
    return median_milliseconds(
               [&] { write_replies(*model.transformer, {prompt, count}, written = replies, compute); }) /
           count;
  };
  Reply damped;
  damped.interventions.set_gain(model.config().head(0, 0), 0.5F);
  ReplyTimes times{time(32, {Reply()}), 0, 0, 0};
  if (!compares) return times;
  times.both = time(32, {Reply(), damped});
  times.fresh = time(64, {damped});
  damped.draft = written[0].ids;
  times.drafted = time(64, {damped});
  return times;
}

}  // namespace llmx
