// The left panel of the pages that run an experiment.
#include "app/views/lab/form.hpp"
#include "app/views/parts/heads.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

/// Wang et al., Interpretability in the Wild.
constexpr const char* kIndirectObjectHeads =
    "9.9,9.6,10.0,10.7,11.10,7.3,7.9,8.6,8.10,5.5,5.8,5.9,6.9,0.1,0.10,3.0,2.2,4.11,9.0,9.7,10.1,10.2,10.6,10.10,11.2,"
    "11.9";

Action sweep_only(const std::vector<HeadId>& heads) {
  return assign<lab::Sweep, std::vector<HeadId>>(&lab::Sweep::heads, heads);
}

void add_reference_menu(Form& form) {
  form.menu(
      "From",
      form.view.setup.reference ? prompts_title(form.context, *form.view.setup.reference)
                                : form.say("experiments.the_same_prompts"),
      [now = form.view.setup.reference, reader = lab::reader_of(*form.context.run().model),
       &say = form.context.words()] {
        Menu menu{{{say("experiments.the_same_prompts"), "", assign(&lab::Setup::reference, lab::PromptsPtr()), !now}}};
        if (const lab::ShippedSet* set = lab::find_shipped_set("ioi-abc"); set->reader == reader)
          menu.add({say("experiments.set.ioi-abc"), say("experiments.for_indirect_objects"),
                    assign(&lab::Setup::reference, lab::generate_prompts(*set, set->rows)),
                    now && now->name == set->name});
        menu.add({say("experiments.another_file"), "", Action(request_file, {FileRequest::Kind::open_reference}),
                  now && lab::find_shipped_set(now->name) == nullptr});
        return menu;
      });
}

void add_ablation_menus(Form& form) {
  form.choice("How", [](auto& view) -> auto& { return view.setup.ablation; }, lab::kAblationNames);
  if (form.view.setup.takes_reference()) add_reference_menu(form);
  if (form.view.setup.ablation == lab::Ablation::mean)
    form.choice("Mean", [](auto& view) -> auto& { return view.setup.mean; }, lab::kMeanNames);
}

void add_site_menu(Form& form) {
  const auto choose = [](LabView& view, std::size_t at) {
    lab::Sweep& sweep = view.sweep();
    sweep.site = static_cast<lab::SiteKind>(at);
    // Measuring every neuron takes hours.
    if (sweep.site == lab::SiteKind::neuron && method_of(sweep) == SweepMethod::estimate_then_all)
      set_method(sweep, SweepMethod::estimate_then_largest);
  };
  // Experts come last.
  const std::span kinds =
      first_few(lab::kSiteKindNames,
                lab::kSiteKindNames.size() -
                    (form.context.config().experts() > 0 || form.view.sweep().site == lab::SiteKind::expert ? 0 : 1));
  form.choice("What", kinds, static_cast<std::size_t>(form.view.sweep().site), choose);
}

void add_subset_menus(Form& form) {
  const lab::Sweep& sweep = form.view.sweep();
  const std::vector<HeadId> group = form.view.group_heads();
  const bool is_of_heads = is_split_by_head(sweep.hook());
  const auto layer =
      mapped(numbers_from(0, form.context.config().heads), [&](int head) { return form.context.head().sibling(head); });
  std::vector<MenuItem> items = {{form.say("experiments.all"), "", sweep_only({}), sweep.heads.empty()},
                                 {form.say("experiments.layer_named", {{"name", form.context.head().layer_name()}}),
                                  form.say("experiments.chosen_head"), sweep_only(layer), sweep.heads == layer}};
  if (!group.empty())
    items.push_back({form.say("experiments.use_group"), form.context.count(std::ssize(group), "head"),
                     sweep_only(group), sweep.heads == group});
  std::string title =
      is_of_heads ? sites_title(form.context, lab::sites_of(sweep.heads)) : layers_title(form.context, sweep.heads);
  form.list("Only", sweep.heads.empty() ? form.say("experiments.all") : title, items,
            form.say("experiments.heads_hint"),
            [](const std::string& typed, const Config& config) { return sweep_only(lab::parse_heads(typed, config)); });
  if (sweep.takes_window())
    form.amount("Layers",
                sweep.window == 0
                    ? form.say("experiments.no_window")
                    : form.say("experiments.at_a_time", {{"layers", form.context.count(sweep.window, "layer")}}),
                {0, 1, 3, 5, 9}, 1000,
                [](AppState& state, float to) { state.scene.lab.sweep().window = static_cast<int>(to); });
  if (sweep.site != lab::SiteKind::neuron) return;
  form.list(
      "Neurons",
      sweep.neurons.empty() ? form.say("experiments.all") : form.context.count(std::ssize(sweep.neurons), "neuron"),
      {{form.say("experiments.all"), "", assign(&lab::Sweep::neurons, {}), sweep.neurons.empty()}},
      form.say("experiments.neurons_hint"), [](const std::string& typed, const Config& config) {
        return assign(&lab::Sweep::neurons, lab::parse_neurons(typed, config));
      });
}

void add_receiver_menu(Form& form) {
  const HeadGrid grid = form.context.config().grid();
  const std::vector<Site>& now = form.view.sweep().receivers;
  const auto item = [&](const std::string& label, const std::string& detail, const std::vector<Site>& sites) {
    return MenuItem{label, detail, assign(&lab::Sweep::receivers, sites), now == sites};
  };
  const std::vector<Site> query = {Site::of(form.context.head(), Hook::q)};
  form.list(
      "To", now.empty() ? form.say("experiments.by_every_path") : receivers_title(form.context, now, grid),
      {item(form.say("experiments.by_every_path"), form.say("experiments.the_whole_effect"), {}),
       item(form.say("experiments.the_logits"), form.say("experiments.through_no_other"), {lab::logits_receiver(grid)}),
       item(query[0].name(), form.say("experiments.chosen_head_queries"), query)},
      form.say("experiments.receivers_hint"), [](const std::string& typed, const Config& config) {
        return assign(&lab::Sweep::receivers, lab::parse_receivers(typed, config));
      });
}

void add_background_menu(Form& form) {
  const LabView& view = form.view;
  std::vector<MenuItem> items = {
      {form.say("experiments.ablated_throughout_baseline")},
      {form.say("experiments.nothing"), "", assign(&lab::Setup::ablated, {}), view.setup.ablated.empty()}};
  const std::vector<Site> group = lab::sites_of(view.group_heads());
  if (!group.empty())
    items.push_back({form.say("experiments.use_group"), sites_title(form.context, group),
                     assign(&lab::Setup::ablated, group), view.setup.ablated == group});
  form.list(
      "Without",
      view.setup.ablated.empty() ? form.say("experiments.nothing") : sites_title(form.context, view.setup.ablated),
      items, form.say("experiments.sites_hint"), [](const std::string& typed, const Config& config) {
        return assign(&lab::Setup::ablated, lab::parse_sites(typed, config));
      });
}

Action replace_group(const std::vector<Site>& sites) {
  return [sites](AppState& state) {
    for (const HeadId& head : state.scene.lab.group_heads()) actions::set_gain(state, head, 1);
    state.scene.lab.group() = sites;
  };
}

void add_group_menu(Form& form) {
  const Context& context = form.context;
  const std::vector<HeadId> heads = form.view.group_heads();
  const std::vector<Site> members =
      form.view.group_test == GroupTest::ablate ? form.view.group() : lab::sites_of(heads);
  std::vector<MenuItem> items = {{form.say("experiments.no_heads"), "", replace_group({}), members.empty()}};
  if (fs::path(context.run().model->name).filename() == "gpt2" && context.config().grid() == HeadGrid{12, 12})
    items.push_back({form.say("experiments.circuit_indirect_objects"), form.say("experiments.26_heads_from"),
                     replace_group(lab::parse_sites(kIndirectObjectHeads, context.config()))});
  form.list("Group", members.empty() ? form.say("experiments.no_heads") : sites_title(form.context, members), items,
            form.say("experiments.group_hint"), [](const std::string& typed, const Config& config) {
              return replace_group(lab::parse_sites(typed, config));
            });
  if (heads.empty()) return;
  Rect row = form.take_row();
  form.canvas.label(
      "lab/group/value", row.take_left(62),
      form.say("experiments.group_gain", {{"gain", number(context.scene.inputs.interventions.gain(heads.front()))}}),
      {kNoteText});
  draw_gain_slider(form.canvas, "lab/group/gain", row, heads, context.state);
}

void add_run_button(Form& form, const lab::ExperimentSpec& spec) {
  const Results& results = form.context.results;
  const auto findings = results[kFindings];
  std::string obstacle = literal(excerpt(findings.error, 200));
  if (findings && !findings->problems.empty()) {
    const lab::Problem& first = findings->problems.front();
    obstacle = form.say("experiments.row", {{"row", first.row + 1}, {"text", excerpt(first.text, 200)}});
  }
  const auto* score = spec.as<lab::GroupScore>();
  const bool lacks_group = score != nullptr ? score->group.empty() && spec.knockout.empty()
                                            : spec.as<lab::Dose>() != nullptr && spec.kind().heads.empty();
  const bool is_ready = obstacle.empty() && !results.model.training && !lacks_group;
  const auto start = [spec](AppState& state) {
    state.scene.lab.trail.clear();
    lab_actions::start(state, spec);
  };
  draw_button(form.canvas, "lab/run", form.area.take_bottom(34, 8),
              {.label = findings && findings->seconds >= 10
                            ? form.say("experiments.run_for", {{"time", duration(findings->seconds)}})
                            : form.say("experiments.run"),
               .icon = Icon::play,
               .action = is_ready ? start : Action(),
               .look = filled_if(is_ready),
               .size = kBodyText});
  const bool has_warning = findings && !findings->warnings.empty();
  if (obstacle.empty() && !has_warning) return;
  const std::string text = obstacle.empty() ? literal(excerpt(findings->warnings.front(), 150)) : obstacle;
  const TextStyle style{13, obstacle.empty() ? form.canvas.theme.warning : form.canvas.theme.error};
  const Rect note = form.area.take_bottom(form.canvas.paragraph_height(form.area.w, text, style), 6);
  form.canvas.paragraph("lab/obstacle", note, text, style);
  add_click(form.canvas, "lab/obstacle", note, Action(lab_actions::open_page, "prompts"),
            form.say("experiments.show_the_prompts"));
}

void add_menus(Form& form, lab::ExperimentSpec spec) {
  const lab::KindInfo info = spec.kind().info();
  const auto* sweep = spec.as<lab::Sweep>();
  add_prompt_menu(form);
  if (form.view.page == "group") {
    form.choice("Test", &LabView::group_test, kGroupTestNames);
    add_group_menu(form);
    if (!spec.knockout.empty()) add_place_menus(form, spec);
  } else if (sweep != nullptr) {
    add_question_menu(form);
  } else if (form.view.page != "circuit") {  // whose settings are on its graph
    for (const lab::Setting& setting : lab::kind_of(spec.experiment).settings()) form.setting(info.name, setting);
  }
  const bool is_open = form.context.state.window.shows_lab_settings;
  form.button("lab/settings",
              button_for(form.context, "experiments.settings", assign(&WindowState::shows_lab_settings, !is_open),
                         is_open ? Icon::up : Icon::down)
                  .styled(Button::Look::plain));
  if (!is_open) return;
  if (sweep != nullptr) {
    add_site_menu(form);
    add_subset_menus(form);
  }
  if (!info.only_ablation && spec.knockout.empty()) add_ablation_menus(form);
  if (sweep != nullptr || spec.knockout.empty()) add_place_menus(form, spec);
  if (sweep != nullptr && sweep->can_start_paths() && sweep->window == 0) add_receiver_menu(form);
  if (info.takes_background) add_background_menu(form);
  if (info.measures_metric) add_metric_menu(form);
  if (sweep != nullptr && can_estimate(spec)) {
    form.choice("Method", kSweepMethodNames, static_cast<std::size_t>(method_of(*sweep)),
                [](LabView& view, std::size_t at) { set_method(view.sweep(), static_cast<SweepMethod>(at)); });
  }
  add_begin_menu(form);
  form.amount("Seed", std::to_string(form.view.setup.seed), {0, 1, 2, 3, 4}, 1e6F,
              [](AppState& state, float to) { state.scene.lab.setup.seed = static_cast<int>(to); });
}

}  // namespace

void add_metric_menu(Form& form) {
  const auto used = [prompts = form.context.results.prompts](lab::Metric metric) {
    return lab::Setup{.prompts = prompts, .metric = metric}.metric_used();
  };
  form.menu("Metric",
            form.context.words().choice("experiments.form.metric", used(form.view.setup.metric), lab::kMetricNames),
            [used, now = form.view.setup.metric, &say = form.context.words()] {
              Menu menu;
              for (std::size_t at = 0; at < lab::kMetricNames.size(); ++at) {
                const auto metric = static_cast<lab::Metric>(at);
                const bool is_possible = used(metric) == metric;
                menu.add({say.choice("experiments.form.metric", metric, lab::kMetricNames),
                          is_possible ? "" : say("experiments.needs_wrong_answers"),
                          is_possible ? assign(&lab::Setup::metric, metric) : Action(), metric == used(now)});
              }
              return menu;
            });
}

void fill_for_experiment(Form& form) {
  const Context& context = form.context;
  const lab::ExperimentSpec spec = lab_actions::spec_of(context.state, context.results, form.view.kind_on_page());
  add_run_button(form, spec);

  // The menus move closer together where they would not all fit.
  Canvas unseen = form.canvas.blank();
  Form trial{unseen, context, form.area};
  add_menus(trial, spec);
  form.pitch = std::floor(std::clamp(form.pitch * form.area.h / (trial.area.y - form.area.y), 20.0F, form.pitch));
  add_menus(form, spec);

  const std::string about = context.say_or(
      fmt::format("lab.{}.about",
                  spec.name() != "score" ? form.view.page : (spec.knockout.empty() ? "score" : "knockout")),
      spec.kind().info().summary);
  const auto* sweep = spec.as<lab::Sweep>();
  form.explain(sweep != nullptr ? literal(sweep->describe(spec)) + "\n" + about : about);
}

void add_background_menus(Form& form) {
  add_background_menu(form);
  if (!form.view.setup.ablated.empty()) add_ablation_menus(form);
}

}  // namespace llmx
