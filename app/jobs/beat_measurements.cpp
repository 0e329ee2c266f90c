#include "app/jobs/beat_measurements.hpp"

#include "app/state/guide.hpp"
#include "core/model/pytorch_export.hpp"

namespace llmx {
namespace {

/// A beat is also on screen while the next one moves out of it.
bool is_needed(const AppState& state, Measurement measurement) {
  const Lesson& lesson = *state.lesson;
  const Moment& moment = state.scene.moment;
  if (const Stop* stop = guide::current_stop(state)) return std::ranges::count(stop->needs, measurement) > 0;
  if (!state.scene.shows_lesson()) return false;
  return lesson.needs(moment, measurement) || lesson.needs(lesson.previous_rest(moment).value_or(moment), measurement);
}

/// Keeps a measurement up with the run. A value for an earlier gain stays meanwhile; one for other tokens does not.
template <class Option, class Value, class Measure>
std::shared_ptr<const Value> follow(Computed<std::pair<std::shared_ptr<const Run>, Option>, Value>& slot, bool shown,
                                    const std::shared_ptr<const Run>& run, const Option& option, Measure measure) {
  const auto same_input = [&](const auto& key) {
    return key && key->first->model == run->model && key->first->trace.prompt == run->trace.prompt &&
           key->first->length() == run->length();
  };
  if (!shown) {
    slot.forget();
    return nullptr;
  }
  // A measurement that publishes as it goes is a long one, and does not hold up the next.
  constexpr bool kPublishes = !std::is_invocable_v<Measure, const Run&, const Option&, const Compute&>;
  const auto work = [=](const Compute& compute, [[maybe_unused]] const auto& publish) {
    if constexpr (kPublishes) {
      return measure(*run, option, compute, publish);
    } else {
      return measure(*run, option, compute);
    }
  };
  slot.want({run, option}, work, kPublishes || !same_input(slot.wanted()));
  const auto latest = slot.latest();
  return same_input(latest.key) ? latest.value : nullptr;
}

std::vector<float> measure_losses(const Run& run, int /*option*/, const Compute& compute) {
  constexpr Index kMostToMask = 48;  // each token costs a run of its own
  const Output output = run.config().output;
  if (output == Output::masked_token && run.length() <= kMostToMask) {
    std::vector<float> losses =
        masked_token_losses(*run.model->transformer, run.trace.prompt, run.interventions, compute);
    for (std::size_t at = 0; at < losses.size(); ++at) {
      if (run.text[at + 1].special) losses[at] = NAN;  // training never hides one
    }
    return losses;
  }
  if (output != Output::next_token || run.model->worked) return {};
  return next_token_losses(*run.model->transformer, run.trace.prompt.ids, *run.trace.outputs.back(), compute);
}

std::vector<LensReading> measure_lens(const Run& run, int top, const Compute& compute) {
  return logit_lens(*run.model->transformer, run.trace, top, compute);
}

Matrix measure_chances(const Run& run, const Sampling& sampling, const Compute& /*compute*/) {
  return sampling_chances(run.trace.logits, sampling);
}

std::vector<HeadLink> measure_links(const Run& run, std::pair<Index, Index> tokens, const Compute& compute) {
  return find_links(*run.model->transformer, run.trace, run.head_id(0).stack, tokens.first, tokens.second, compute);
}

}  // namespace

BeatMeasurements::BeatMeasurements(JobGroup& jobs, const Storage& storage)
    : code_data_(storage.code_data),
      trials_folder_(storage.sandboxes.folder()),
      losses_(jobs, Lane::interactive),
      neighbours_(jobs, Lane::interactive),
      swap_(jobs, Lane::interactive),
      overview_(jobs, Lane::interactive),
      lens_(jobs, Lane::interactive),
      chances_(jobs, Lane::interactive),
      plane_(jobs, Lane::interactive),
      links_(jobs, Lane::interactive),
      votes_(jobs, Lane::interactive),
      muting_costs_(jobs, Lane::background),
      writing_(jobs, Lane::background),
      head_effects_(jobs, Lane::background),
      sentences_(jobs, Lane::interactive),
      extremes_(jobs, Lane::background),
      code_(jobs, Lane::files),
      scale_(jobs, Lane::background),
      comparison_(jobs, Lane::background) {}

Events BeatMeasurements::update(const AppState& state, Results& results) {
  Events events;
  if (!results.run) return events;
  const RunPtr& run = results.run.value;
  const View& view = state.scene.view;
  const bool predicts = run->config().predicts();
  results.lesson.losses = follow(losses_, is_needed(state, Measurement::losses), run, 0, measure_losses);
  results.lesson.neighbours = follow(neighbours_, is_needed(state, Measurement::neighbours), run,
                                     run->followed(state.scene.inputs.token, /*as_word=*/true), measure_neighbours);
  results.lesson.swap = follow(swap_, predicts && is_needed(state, Measurement::swap), run,
                               tokens_to_swap(*run, view.swap), measure_swap);
  results.lesson.overview =
      follow(overview_, is_needed(state, Measurement::overview), run, view.patterns, measure_overview);
  results.lesson.lens = follow(lens_, predicts && is_needed(state, Measurement::lens), run, 4, measure_lens);
  results.lesson.chances =
      follow(chances_, predicts && is_needed(state, Measurement::chances), run, view.sampling, measure_chances);
  const bool shows_effects = state.scene.shows_map() && state.scene.map_view().shows_effects;
  results.lesson.head_effects = follow(head_effects_, predicts && shows_effects, run, 8, measure_head_effects);

  if (is_needed(state, Measurement::scale)) {
    scale_.want(0, [](const Compute& compute, const auto&) { return measure_scale(compute); });
  } else if (!scale_.current().value) {
    scale_.forget();
  }
  results.lesson.scale = scale_.current().value;

  if (view.code) {
    const auto write = [run, data = code_data_](const Compute&, const auto&) {
      make_folders(data.parent_path());
      write_pytorch_data(*run->model->transformer, run->trace, run->layer, data);
      return pytorch_program(run->config(), run->trace, run->layer, data);
    };
    code_.want(run, write, /*interrupt=*/false);
  } else {
    code_.forget();
  }
  const auto code = code_.latest();
  results.lesson.code = {.value = code.value, .error = code.error, .pending = code.key != code_.wanted()};
  update_side_beats(state, results);
  results.lesson.error = first_failure(losses_, neighbours_, swap_, overview_, lens_, chances_, plane_, links_, votes_,
                                       muting_costs_, writing_, head_effects_, sentences_, extremes_, scale_);
  update_comparison(state, results, events);
  return events;
}

void BeatMeasurements::update_side_beats(const AppState& state, Results& results) {
  constexpr int kWordsToWrite = 12;
  const RunPtr& run = results.run.value;
  const View& view = state.scene.view;
  LessonResults& lesson = results.lesson;
  const bool predicts = run->config().predicts();
  lesson.plane = follow(plane_, is_needed(state, Measurement::plane), run,
                        run->followed(state.scene.inputs.token, /*as_word=*/true), measure_plane);
  const Index from = run->followed(state.scene.inputs.token);
  lesson.links = follow(links_, is_needed(state, Measurement::links), run,
                        std::pair(from, linked_token(*run, from, view.linked)), measure_links);
  lesson.votes = follow(votes_, predicts && is_needed(state, Measurement::votes), run, view.versus, measure_votes);
  lesson.muting_costs = follow(muting_costs_, lesson.votes != nullptr, run,
                               lesson.votes ? MutingRequest::of(*lesson.votes) : MutingRequest(), measure_muting_costs);
  lesson.writing = follow(writing_, is_needed(state, Measurement::writing), run, kWordsToWrite, measure_writing);

  if (is_needed(state, Measurement::sentences) && run->model->worked) {
    sentences_.want(run, [run](const Compute& compute, const auto&) {
      return answer_worked_sentences(*run->model, run->interventions, compute);
    });
  } else {
    sentences_.forget();
  }
  lesson.sentences = sentences_.latest().value;

  // Finished trials are kept on disk, so little is lost when the learner goes on.
  const auto carried = state.work.bundle ? state.work.bundle->extremes : nullptr;
  if (is_needed(state, Measurement::extremes) && !carried) {
    extremes_.want(0, [folder = trials_folder_](const Compute& compute, const auto& publish) {
      return sandbox::extremes::compare({.cache = folder}, compute, publish);
    });
  } else {
    extremes_.forget();
  }
  lesson.extremes = carried ? carried : extremes_.current().value;
}

void BeatMeasurements::update_comparison(const AppState& state, Results& results, Events& events) {
  results.lesson.comparison = nullptr;
  if (!state.scene.compare()) {
    comparison_.forget();
    return;
  }
  const ContestKey key{state.scene.compare()->contest, sandbox::recipe_to_compare(state.scene.inputs.model.recipe)};
  if (state.work.bundle) results.lesson.comparison = state.work.bundle->comparison_for(key.first, key.second);
  if (!results.lesson.comparison) results.lesson.comparison = finished_.comparison_for(key.first, key.second);
  if (results.lesson.comparison) return comparison_.forget();
  comparison_.want(key, [key](const Compute& compute, const auto& publish) {
    return sandbox::compare(key.first, key.second, compute, publish);
  });
  const auto result = comparison_.current();
  results.lesson.comparison = result.value;
  if (result.value && result.value->finished()) finished_.comparisons.push_back(result.value);
  if (!result.error.empty()) events.emplace_back(ComparisonFailed{result.error});
}

}  // namespace llmx
