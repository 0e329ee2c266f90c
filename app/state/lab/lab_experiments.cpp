// From the Lab's settings to an experiment, and from a run back to its settings.
#include "app/state/chat.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab_actions {
namespace {

/// Takes over the settings that the spec's kind uses.
void adopt_settings(LabView& view, const lab::ExperimentSpec& spec) {
  const lab::KindInfo info = spec.kind().info();
  lab::Setup& setup = view.setup;
  setup.seed = spec.seed;
  if (info.measures_metric) setup.metric = spec.metric;
  if (info.takes_background) setup.ablated = spec.ablated;
  if (!info.only_ablation && (info.measures_metric || !spec.ablated.empty()))
    std::tie(setup.ablation, setup.reference, setup.mean) = std::tie(spec.ablation, spec.reference, spec.mean);
  if (!spec.spans.empty()) setup.spans = spec.spans;
  if (!spec.knockout.empty()) setup.knockout = spec.knockout;
  if (spec.ablation >= lab::Ablation::restore)
    std::tie(setup.noise, setup.noise_level) = std::tie(spec.noise, spec.noise_level);
  const SweepMethod method = method_of(view.sweep());
  view.experiments[spec.name()] = spec.experiment;
  if (!can_estimate(spec)) set_method(view.sweep(), method);

  if (const auto* score = spec.as<lab::GroupScore>()) {
    view.group_test = score->keeps_group ? GroupTest::keep : GroupTest::ablate;
    if (spec.knockout.empty()) return;
    view.group_test = GroupTest::knockout;
    view.group() = lab::sites_of(score->heads);
    setup.position = spec.position;
  } else if (spec.as<lab::Dose>() != nullptr) {
    view.group() = lab::sites_of(spec.kind().heads);
    view.group_test = GroupTest::dose;
  } else if (info.takes_position) {
    setup.position = spec.position;
  }
}

/// Leaves out what the kind's page does not offer at present.
void keep_offered(const LabView& view, lab::ExperimentSpec& spec) {
  if (auto* sweep = std::get_if<lab::Sweep>(&spec.experiment)) {
    if (sweep->site != lab::SiteKind::neuron) sweep->neurons.clear();
    if (!sweep->takes_window()) sweep->window = 0;
    if (!sweep->can_start_paths() || sweep->window > 0) sweep->receivers.clear();
    if (!can_estimate(spec)) set_method(*sweep, SweepMethod::measure);
    return;
  }
  lab::kind_of(spec.experiment).heads = spec.as<lab::Dose>() != nullptr ? view.group_heads() : std::vector<HeadId>();
  if (auto* score = std::get_if<lab::GroupScore>(&spec.experiment)) {
    if (view.group_test == GroupTest::knockout) {
      score->heads = view.group_heads();
      score->group.clear();
    } else {
      spec.position = "all";
    }
    if (spec.goes_by_position()) spec.position = "subject.all";
    score->keeps_group = view.group_test == GroupTest::keep;
    if (score->keeps_group) score->group = lab::sites_of(view.group_heads());
  }
  if (auto* circuit = std::get_if<lab::Circuit>(&spec.experiment)) {
    const lab::ResultPtr shown = view.shown_run("circuit");
    *circuit = {};
    if (shown) circuit->edges = shown->spec.as<lab::Circuit>()->edges;
  }
  for (const HeadId& head : page_of(spec.name()) == "group" ? view.group_heads() : std::vector<HeadId>())
    spec.interventions.set_gain(head, 1);
}

/// The beat in which that activation arises.
const char* beat_of(Hook hook) {
  if (hook >= Hook::q && hook <= Hook::pattern) return "softmax";
  if (hook == Hook::mlp_post || hook == Hook::expert) return "neurons";
  if (hook == Hook::direction) return "directions";
  return hook == Hook::z ? "project" : "stream";
}

}  // namespace

lab::ExperimentSpec spec_of(const AppState& state, const Results& results, const std::string& kind) {
  const LabView& view = state.scene.lab;
  lab::ExperimentSpec spec{view.setup, view.experiments.at(kind)};
  spec.prompts = results.prompts;
  spec.bos = state.scene.inputs.input.bos;
  spec.interventions = state.scene.inputs.interventions;
  // An edit that was made for one text means nothing on the others.
  std::erase_if(spec.interventions.edits,
                [](const Edit& edit) { return !edit.suits_any_text() || edit.site.hook == Hook::resid_pre; });

  const lab::KindInfo info = spec.kind().info();
  if (!info.takes_position) spec.position = "all";
  if (!info.takes_background) spec.ablated.clear();
  if (!info.measures_metric) spec.metric = lab::Setup().metric;
  if (!info.measures_metric && spec.ablated.empty()) spec.ablation = lab::Ablation::zero;
  spec.ablation = info.only_ablation.value_or(spec.ablation);
  if (spec.ablation != lab::Ablation::mean) spec.mean = lab::Mean::automatic;
  if (!spec.takes_reference()) spec.reference = nullptr;
  keep_offered(view, spec);
  const auto* sweep = spec.as<lab::Sweep>();
  settle_places(spec, sweep != nullptr ? sweep->site == lab::SiteKind::edge
                                       : kind == "score" && view.group_test == GroupTest::knockout);
  return spec;
}

void settle_places(lab::ExperimentSpec& spec, bool blocks_attention) {
  if (!spec.goes_by_spans()) spec.spans.clear();
  if (spec.goes_by_spans() && spec.spans.empty()) spec.spans = lab::usual_spans();
  if (!blocks_attention) spec.knockout.clear();
  if (blocks_attention && spec.knockout.empty()) spec.knockout = "last";
  if (blocks_attention && spec.position == "all" && spec.prompts->table.has("subject")) spec.position = "subject.all";
  if (blocks_attention && spec.ablation > lab::Ablation::mean) spec.ablation = lab::Ablation::zero;
  const bool restores = spec.ablation == lab::Ablation::restore;
  if (!spec.takes_noise() && !(restores && spec.restores_from_noise())) {
    spec.noise.clear();
    spec.noise_level = lab::Setup().noise_level;
  } else if (spec.noise.empty()) {
    spec.noise = spec.usual_noise();
  }
}

void start(AppState& state, const lab::ExperimentSpec& spec) {
  state.work.experiment = share(lab::ExperimentResult{{}, spec});
  state.scene.lab.shown.erase(spec.name());
  state.window.notice.reset();
  read_a_prompt(state, *spec.prompts);
}

void show(AppState& state, const lab::ResultPtr& result) {
  const lab::ExperimentSpec& spec = result->spec;
  open_page(state, page_of(spec.name()));
  if (spec.as<lab::HeadProfiles>() != nullptr) {
    // That page always shows the model as it is on screen, so the run brings its own.
    open_model_of(state, result->identity);
    state.scene.inputs.interventions = spec.interventions;
    state.scene.inputs.input.bos = spec.bos;
  }
  state.scene.lab.shown[spec.name()] = result;
  state.scene.inputs.prompts = spec.prompts;
  adopt_settings(state.scene.lab, spec);
  if (result->identity.source == state.scene.inputs.model.source) read_a_prompt(state, *spec.prompts);
}

void follow_up(AppState& state, const lab::ExperimentSpec& spec) {
  LabView& view = state.scene.lab;
  if (const lab::ResultPtr shown = view.shown_run("sweep")) view.trail.push_back(shown);
  open_page(state, "sweep");
  adopt_settings(view, spec);
  start(state, spec);
}

void go_back(AppState& state) {
  std::vector<lab::ResultPtr>& trail = state.scene.lab.trail;
  if (trail.empty()) return;
  const lab::ResultPtr earlier = trail.back();
  trail.pop_back();
  state.work.experiment = nullptr;
  show(state, earlier);
}

Action change_circuit(const lab::ResultPtr& result, int edges, const std::vector<Site>& left_out) {
  lab::Circuit circuit;
  std::tie(circuit.edges, circuit.left_out) = std::tie(edges, left_out);
  if (circuit == *result->spec.as<lab::Circuit>()) return {};
  return [=](AppState& state) {
    state.work.experiment = nullptr;
    state.scene.lab.shown["circuit"] = share(circuit.applied_to(*result));
  };
}

Action watch(const lab::ResultPtr& result, const lab::ResultRow& row) {
  return [result, at = static_cast<std::size_t>(&row - result->rows.data())](AppState& state) {
    state.work.watching = {result, at, row_on_screen(state, *result->spec.prompts).value_or(0)};
  };
}

void open_edit(AppState& state, const WatchRequest& request, const lab::WatchedEdit& edit) {
  const lab::ExperimentSpec& spec = request.result->spec;
  chat::read_prompt(state, edit.text);
  state.scene.inputs.input.bos = spec.bos;
  state.scene.inputs.interventions = edit.interventions;
  const auto* sweep = spec.as<lab::Sweep>();
  if (sweep == nullptr) return actions::seek(state, state.lesson->end_of("project"));
  const lab::ResultRow& row = request.result->rows.at(request.row);
  // What a path changes is its receiver.
  const Site site = sweep->receivers.empty() ? row.site() : sweep->receivers.back();
  actions::select(state, site.head().value_or(site.layer));
  if (row.position && !spec.goes_by_spans()) state.scene.inputs.token = static_cast<int>(*row.position);
  actions::seek(state, state.lesson->end_of(beat_of(site.hook)));
}

bool is_about(const lab::ModelIdentity& identity, const Model& model) {
  const bool has_its_revision =
      identity.revision.empty() || model.revision.empty() || identity.revision == model.revision;
  return identity.source == model.name && has_its_revision && identity.grid == model.config().grid() &&
         (!model.sandbox || identity.recipe == model.sandbox->recipe);
}

std::string why_not_comparable(const lab::ExperimentResult& result, const lab::ExperimentResult& other) {
  if (result.spec.name() != other.spec.name()) return "experiments.unlike.kinds";
  if (result.spec.as<lab::Curve>() != nullptr)
    return result.spec.metric_used() == other.spec.metric_used() ? "" : "experiments.unlike.metrics";
  if (result.spec.as<lab::Share>() != nullptr) return "experiments.unlike.shares";
  if (hook_of(result) != hook_of(other) && !(is_split_by_head(hook_of(result)) && is_split_by_head(hook_of(other))))
    return "experiments.unlike.sites";
  if (is_of_heads(result) != is_of_heads(other)) return "experiments.unlike.sites";
  if (result.identity.grid != other.identity.grid)
    return result.spec.as<lab::Sweep>() != nullptr ? "" : "experiments.unlike.heads";
  return tokens_of(result).size() == tokens_of(other).size() ? "" : "experiments.unlike.positions";
}

std::string why_not_subtractable(const lab::ExperimentResult& result, const lab::ExperimentResult& other) {
  if (result.spec.as<lab::Sweep>() == nullptr) return "experiments.unlike.no_map";
  if (std::string obstacle = why_not_comparable(result, other); !obstacle.empty()) return obstacle;
  if (result.identity.grid != other.identity.grid) return "experiments.unlike.heads";
  return result.spec.metric_used() == other.spec.metric_used() ? "" : "experiments.unlike.metrics";
}

void open_model_of(AppState& state, const lab::ModelIdentity& identity) {
  const LabView view = state.scene.lab;
  const lab::PromptsPtr prompts = state.scene.inputs.prompts;
  actions::change_model(state, identity.source, identity.recipe.has_value());
  state.scene.inputs.model.revision = identity.revision;
  if (identity.recipe && state.scene.inputs.model.is_sandbox()) {
    actions::adopt_recipe(state, *identity.recipe);
    state.scene.inputs.model.training = Training::requested;
  }
  state.scene.lab = view;
  state.scene.inputs.prompts = prompts;
  if (prompts) read_a_prompt(state, *prompts);
}

}  // namespace llmx::lab_actions
