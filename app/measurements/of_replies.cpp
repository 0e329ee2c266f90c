// What the model writes, and the changes that are found for it.
#include "app/measurements/measurements.hpp"

namespace llmx {
namespace {

Request<Writing> ask_to_write(const Situation& now, const Measurement<Writing>& own, const ReplyOptions& options) {
  const auto write = [earlier = now.results[own].value](const Run& run, const ReplyOptions& how, const Compute& compute,
                                                        const auto& publish) {
    return measure_writing(run, how, earlier.get(), compute, publish);
  };
  return {write, now.run, options};
}

/// A room sees a reply only in the pictures that are about it.
bool wants_reply(const Situation& now) {
  return (now.state.presentation.is_on ? now.scene.is_about_reply() : now.scene.shows_reply()) &&
         now.model->config().output == Output::next_token;
}

}  // namespace

std::optional<ReplyWord> explained_word(const View& view, const Writing& writing) {
  if (const auto& clicked = view.reply_word) {
    if (const ReplyWord word{clicked->first == 1, static_cast<std::size_t>(clicked->second)}; writing.has(word))
      return word;
  }
  return writing.parting_word();
}

const Measurement<Writing> kWriting{{.meanwhile = Meanwhile::last_of_this_text},
                                    [](const Situation& now) { return ask_to_write(now, kWriting, {.length = 12}); }};

const Measurement<Writing> kReply{kFollowsRun, [](const Situation& now) -> Request<Writing> {
                                    if (!wants_reply(now)) return {};
                                    const View& view = now.scene.view;
                                    return ask_to_write(now, kReply,
                                                        {view.reply_length, view.reply_seed, view.sampling});
                                  }};

const Measurement<Choice> kChoice{
    {.meanwhile = Meanwhile::last_of_this_text}, [](const Situation& now) -> Request<Choice> {
      const Async<Writing> writing = now.results[kReply];
      const std::optional<ReplyWord> word = writing ? explained_word(now.scene.view, *writing) : std::nullopt;
      if (!word) return {};
      if (!writing.is_current()) return now.results[kChoice].value;
      // The reply may still grow, and only what leads up to the word counts.
      const auto explain = [all = writing.value](const Run& run, const ReplyWord& chosen, const ReplyRequest&, bool,
                                                 const Compute& compute) {
        return explain_choice(run, *all, chosen, compute);
      };
      return {explain, now.run, *word, writing->request, writing->parting() == word->place};
    }};

// It waits for the reply, which a drag should move first.
const Measurement<std::optional<Cost>> kCost{
    {.meanwhile = Meanwhile::last}, [](const Situation& now) -> Request<std::optional<Cost>> {
      const Async<Writing> writing = now.results[kReply];
      if (!writing || now.model->sandbox || now.model->worked || now.run->interventions == Interventions()) return {};
      if (!writing.is_current() || !writing->now.is_done) return {};
      return {measure_cost, now.model, now.run->interventions};
    }};

const Measurement<lab::Steering> kSteering{
    {.shows_own_error = true}, [](const Situation& now) -> Request<lab::Steering> {
      if (!now.state.work.steering) return {};
      return {lab::find_steering, now.model, *now.state.work.steering, lab::kUsualSteeredHeads};
    }};

const Measurement<lab::Fit> kFit{{.shows_own_error = true}, [](const Situation& now) -> Request<lab::Fit> {
                                   if (!now.state.work.fitting) return {};
                                   return {lab::fit_gains, now.model, *now.state.work.fitting, lab::kUsualFittedHeads};
                                 }};

}  // namespace llmx
