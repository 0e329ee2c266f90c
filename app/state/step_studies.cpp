#include "app/state/step_studies.hpp"

#include "core/io/pytorch_export.hpp"

namespace llmx {
namespace {

/// A beat is also on screen while the next one moves out of it.
bool is_shown(const Scene& scene, int step, int first_beat = 0, int last_beat = 99) {
  const auto within = [&](Moment moment) {
    return moment.step == step && moment.beat() >= first_beat && moment.beat() <= last_beat;
  };
  return !scene.compare && !scene.lab.open &&
         (within(scene.moment) || within(scene.moment.previous_rest().value_or(scene.moment)));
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
  slot.want(
      {run, option}, [=](const Compute& compute, const auto&) { return measure(*run, option, compute); },
      !same_input(slot.wanted()));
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
  if (output != Output::next_token) return {};
  return next_token_losses(*run.model->transformer, run.trace.prompt.ids, *run.trace.outputs.back(), compute);
}

std::vector<lab::LensReading> measure_lens(const Run& run, int top, const Compute& compute) {
  return lab::logit_lens(*run.model->transformer, run.trace, top, compute);
}

Matrix measure_chances(const Run& run, const Sampling& sampling, const Compute& /*compute*/) {
  return sampling_chances(run.trace.logits, sampling);
}

}  // namespace

StepStudies::StepStudies(Background& background, fs::path code_data)
    : code_data_(std::move(code_data)),
      losses_(background),
      neighbours_(background),
      swap_(background),
      overview_(background),
      lens_(background),
      chances_(background),
      code_(background),
      scale_(background),
      comparison_(background) {}

void StepStudies::update(Scene& scene, Results& results) {
  if (!results.run) return;
  const RunPtr& run = results.run;
  const View& view = scene.view;
  const bool predicts = run->config().predicts();
  results.losses = follow(losses_, is_shown(scene, 0), run, 0, measure_losses);
  results.neighbours =
      follow(neighbours_, is_shown(scene, 2, 2), run, run->followed(scene.token, 2), measure_neighbours);
  results.swap = follow(swap_, predicts && is_shown(scene, 3, 2), run, tokens_to_swap(*run, view.swap), measure_swap);
  results.overview = follow(overview_, is_shown(scene, 4, 6, 7), run, view.patterns, measure_overview);
  results.lens = follow(lens_, predicts && is_shown(scene, 8), run, 4, measure_lens);
  results.chances = follow(chances_, predicts && is_shown(scene, 8), run, view.sampling, measure_chances);

  if (is_shown(scene, 4))
    scale_.want(0, [](const Compute& compute, const auto&) { return lab::measure_scale(compute); });
  results.scale = scale_.current().value;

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
  results.code = code_.latest().value;
  results.code_error = code_.latest().error;
  update_comparison(scene, results);
}

void StepStudies::update_comparison(Scene& scene, Results& results) {
  results.comparison = nullptr;
  if (!scene.compare) {
    comparison_.forget();
    return;
  }
  const ContestKey key{scene.compare->contest, lab::contest_recipe(scene.model.recipe)};
  if (scene.luggage) results.comparison = scene.luggage->comparison_for(key.first, key.second);
  if (!results.comparison) results.comparison = finished_.comparison_for(key.first, key.second);
  if (results.comparison) return comparison_.forget();
  comparison_.want(key, [key](const Compute& compute, const auto& publish) {
    return lab::compare(key.first, key.second, compute, publish);
  });
  const auto result = comparison_.current();
  results.comparison = result.value;
  if (result.value && result.value->finished()) finished_.comparisons.push_back(result.value);
  if (!result.error.empty()) {
    scene.notice = {result.error, true};
    scene.compare.reset();
  }
}

}  // namespace llmx
