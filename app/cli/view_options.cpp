#include "app/cli/view_options.hpp"

#include <fmt/ranges.h>
#include "app/cli/scan.hpp"
#include "app/files/opening.hpp"
#include "app/formats/edits_file.hpp"
#include "app/formats/lesson_folder.hpp"
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "app/platform/desktop/process.hpp"
#include "app/state/chat.hpp"
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/views/lesson/chapters.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/sites.hpp"

namespace llmx::cli {
namespace {

void open_file(const std::string& name, const std::string& encoding, const ViewOptions& view, AppState& state) {
  const SceneFile file = read_scene_file(name, *state.lesson, encoding);
  const std::vector<Slide>& slides = file.deck.slides;
  const int slide = view.slide.value_or(1) - 1;
  if (view.slide && slide >= std::ssize(slides))
    throw Error("{} has {} scenes, so there is no scene {}.", name, slides.size(), slide + 1);
  if (view.clicks > 0 && (slides.empty() || view.clicks > std::ssize(slides[slide].script))) {
    throw Error("Scene {} of {} has fewer than {} clicks.", slide + 1, name, view.clicks);
  }
  adopt(state, file, slide, view.clicks);
  if (!file.is_draft && !file.deck.path.empty()) note_recent(state, file.deck.path);
}

bool holds_screen_report(const fs::path& path) {
  const std::string start = start_of(path);
  return start.starts_with('{') && start.find(R"("busy")") != std::string::npos &&
         start.find(R"("controls")") != std::string::npos;
}

void subtract(const ViewOptions& view, const std::string& encoding, const lab::ExperimentResult& result,
              AppState& state) {
  const lab::ResultPtr other = share(lab::read_result(view.subtracted_run, encoding));
  const std::string obstacle = lab_actions::why_not_subtractable(result, *other);
  if (!obstacle.empty())
    throw Error("{} cannot be subtracted from {}. {}.", view.subtracted_run, view.run, state.words().plain(obstacle));
  state.scene.lab.compared = other;
  state.scene.lab.shows_difference = true;
}

lab::ModelIdentity open_runs(const ViewOptions& view, const std::string& encoding, AppState& state) {
  const lab::ResultPtr result = share(lab::read_result(view.run, encoding));
  lab_actions::show(state, result);
  if (!view.subtracted_run.empty()) subtract(view, encoding, *result, state);
  if (view.other_run.empty()) return result->identity;
  state.scene.lab.compared = share(lab::read_result(view.other_run, encoding));
  if (const std::string obstacle = lab_actions::why_not_comparable(*result, *state.scene.lab.compared);
      !obstacle.empty())
    throw Error("{} cannot be set beside {}. {}.", view.other_run, view.run, state.words().plain(obstacle));
  return result->identity;
}

lab::ModelIdentity open_scans(const ViewOptions& view, const std::string& encoding, AppState& state) {
  if (!view.subtracted_run.empty())
    throw WrongUsage("--minus is for sweeps. Set a scan beside another with --next-to.");
  const lab::ScanPtr scan = share(lab::read_scan(view.run, encoding));
  lab_actions::show_scan(state, scan);
  if (view.other_run.empty()) return scan->identity;
  const lab::ScanPtr other = share(lab::read_scan(view.other_run, encoding));
  const lab::ModelIdentity& model = other->identity;
  const std::string name = short_model_name(model.source, model.source == scan->identity.source ? model.revision : "");
  state.scene.lab.pinned = share(HeadScores::of({name, model.grid, other}));
  lab_actions::open_page(state, "models");
  return scan->identity;
}

int parse_stop(const Lesson& lesson, const std::string& name) {
  const std::vector<Page>& stops = lesson.stops();
  for (int number = 0; number < std::ssize(stops); ++number) {
    if (name == stops[number].id || name == std::to_string(number)) return number;
  }
  throw Error("There is no stop \"{:.40}\". Give a number from 0 to {}, or one of these: {}.", name, stops.size() - 1,
              fmt::join(mapped(stops, &Page::id), ", "));
}

void choose_moment(const ViewOptions& view, AppState& state) {
  const Lesson& lesson = *state.lesson;
  const int step = view.step.value_or(state.scene.moment.step);
  if (view.beat) {
    const Moment end = parse_beat(lesson, lesson.find(*view.beat) ? view.step : step, *view.beat);
    actions::seek(state, lesson.within(end, std::max(0.001F, view.time.value_or(1))));
    return;
  }
  if (view.shows_map && !state.scene.shows_map()) map_actions::open(state);
  if (state.scene.stop() && !view.step) {
    state.guide.time = view.time.value_or(1);
  } else if (state.scene.shows_map() && !view.step) {
    if (view.time) map_actions::seek(state, *view.time);
  } else if (state.scene.compare() && !view.step) {
    state.scene.compare()->time = view.time.value_or(state.scene.compare()->time);
  } else if (view.time) {
    actions::seek(state, lesson.at(step, *view.time));
  } else if (view.step) {
    actions::seek(state, lesson.find(lesson.chapter(step).summary_beat).value_or(lesson.end_of(step, 0)));
  }
}

/// Among those that are named singly.
std::optional<HeadId> first_damped_head(const Options& options) {
  std::optional<HeadId> first;
  for (const std::string& text : options.damp) {
    const lab::Damping damping(text);
    if (const auto head = parse_head(damping.sites); head && damping.gain != 1 && (!first || *head < *first))
      first = head;
  }
  return first;
}

void aim_camera(const ViewOptions& view, AppState& state) {
  if (!state.scene.shows_map() || (view.map_part.empty() && view.zoom == 1 && !view.shows_other)) return;
  const std::string usual = view.shows_other ? "both" : "whole";
  const std::optional<Camera> camera = camera_named(view.map_part.empty() ? usual : view.map_part);
  if (!camera) {
    throw Error("The map has no part \"{}\". Choose {}; or a matrix: {}.", view.map_part,
                fmt::join(kMapPartNames, ", "), fmt::join(map_matrix_names(), ", "));
  }
  state.scene.map()->camera = {
      .part = camera->part, .head = state.scene.inputs.chosen(), .tensor = camera->tensor, .zoom = view.zoom};
  state.scene.map()->shows_other = view.shows_other || camera->part == MapPart::both;
}

}  // namespace

void add_view_options(CommandLine& line, CLI::App& command, ViewOptions& view) {
  const auto is_id_or_positive = [](std::string name) {
    return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? "" : CLI::PositiveNumber(name);
  };
  line.add_model_options(command);
  line.add_input_options(command, CommandLine::Need::optional);
  line.add_intervention_options(command);
  command.add_option("--step", view.step, "The step of the lesson; 0 is the prologue")->check(CLI::Range(0, 8));
  command.add_option("--compare", view.comparison, "Show a comparison in place of the lesson")
      ->check(one_of(sandbox::kComparisonNames));
  command.add_flag("--map", view.shows_map, "Show the whole model on one canvas")
      ->excludes("--step")
      ->excludes("--compare");
  command
      .add_option("--at", view.map_part, "The map's part to look at, such as block, head or w_o, in the chosen layer")
      ->needs("--map");
  command.add_option("--zoom", view.zoom, "How much nearer than all of that part")
      ->check(CLI::Range(0.01, 1e6))
      ->needs("--map");
  command.add_flag("--beside", view.shows_other, "On the map, set the sandbox beside GPT-2")->needs("--map");
  command.add_flag("--effects", view.shows_effects, "On the map, show which heads matter for the text")->needs("--map");
  command.add_flag("--reply", view.shows_reply, "Show what the model writes, in place of the next word");
  command.add_flag("--code", view.shows_code, "Show the PyTorch code beside the picture");
  command.add_option("--lesson", view.lesson_folder, "A folder of reworded or translated lesson files");
  command.add_option("--language", view.language, "The window's language (default: the system's)")
      ->check(one_of(kLanguages));
  command.add_flag("--reduced-motion", view.reduced_motion, "Show still pictures only");
  command.add_option("--scene", view.scene, "A scene or a deck: a file, attention-10 or transformer-45");
  command.add_option("--slide", view.slide, "The deck's scene, from 1")->check(CLI::PositiveNumber)->needs("--scene");
  command.add_option("--clicks", view.clicks, "How many of that scene's clicks are done")
      ->check(CLI::NonNegativeNumber)
      ->needs("--scene");
  command.add_option("--lab", view.lab_page, "Open the Lab, at that page")->check(one_of(lab_page_names()));
  command.add_option("--run", view.run, "Show the JSON file of a run or a scan in the Lab");
  command.add_option("--next-to", view.other_run, "Another such file, of any model, to set beside it")->needs("--run");
  command.add_option("--corpus", view.corpus, "A file of plain text, for the Lab to read")->excludes("--run");
  command.add_option("--show", view.measure, "The score that the Lab shows for all heads")
      ->check(one_of(kHeadMeasureNames));
  command.add_option("--minus", view.subtracted_run, "Another sweep's JSON file: the map shows the difference")
      ->needs("--run")
      ->excludes("--next-to");
  command.add_flag("--present", view.present, "As a room sees it");
  command.add_option("--theme", view.theme, "The colours")->check(one_of(kPaletteNames));
  command.add_option("--text-size", view.text_size, "0.85 to 1.5")->check(CLI::Range(0.5, 2.0));
  command.add_option("--beat", view.beat, "A beat, by its id or by its number in the step")
      ->check(is_id_or_positive)
      ->excludes("--map");
  command.add_option(
      "--stop", view.stop,
      "A stop of any course, by its id or its number; 0 is the first screen. It brings its own model and text");
  command.add_option("--time", view.time, "The moment in the step, the beat or the stop, 0 to 1")
      ->check(CLI::Range(0.0, 1.0));
  line.add_layer_option(command);
  command.add_option("--head", view.head, "The head to choose");
  command.add_option("--size", view.size, "In pixels, such as 1920x1080");
  line.guard(command.add_option("--report", view.report, "Keep a JSON description of the screen in this file"),
             holds_screen_report);
  for (const char* other :
       {"--step", "--beat", "--map", "--compare", "--lab", "--run", "--scene", "--code", "--model", "--text"})
    command.get_option("--stop")->excludes(other);
}

AppState state_for(const Invocation& invocation, const ViewOptions& view) {
  const Options& options = invocation.options;
  AppState state =
      first_state(view.lesson_folder.empty() ? Words() : read_lesson_folder(view.lesson_folder, options.encoding));
  // A lecturer's folder is not mixed with a language that nobody asked for.
  state.window.system_language =
      choose_language(view.lesson_folder.empty() ? platform::system_locales() : std::vector<std::string>());
  state.settings.language = view.language;
  if (view.stop) guide::go_to(state, parse_stop(*state.lesson, *view.stop));
  state.playback = {};
  state.guide.time = 1;
  if (view.scene) open_file(*view.scene, options.encoding, view, state);
  if (!view.run.empty()) {
    const bool is_scan = is_scan_file(view.run, options.encoding);
    const lab::ModelIdentity identity = (is_scan ? open_scans : open_runs)(view, options.encoding, state);
    if (!options.given.contains("--model")) lab_actions::open_model_of(state, identity);
  }
  // A run that was asked for stays on show, whichever model is chosen beside it.
  const LabView with_run = state.scene.lab;
  if (options.given.contains("--model")) actions::change_model(state, options.model, options.model == kSandbox);
  if (!options.revision.empty()) state.scene.inputs.model.revision = options.revision;
  if (options.names_a_recipe) actions::adopt_recipe(state, invocation.recipe());
  if (!view.run.empty()) state.scene.lab = with_run;
  state.window.notice.reset();

  if (invocation.switches() != Switches()) state.scene.inputs.interventions.switches = invocation.switches();
  add_edits(state.scene.inputs.interventions, invocation.edits());
  state.work.dampings = options.damp;
  if (const auto text = invocation.text())
    state.scene.inputs.input = {state.window.own_text = *text, std::nullopt, options.bos, TextOrigin::user};
  if (options.ids) state.scene.inputs.input = {"", invocation.tokens({}).ids, options.bos, TextOrigin::user};
  if (const auto turns = invocation.chat()) chat::begin(state, *turns);
  if (options.decoder_ids) state.scene.inputs.input.decoder_ids = invocation.decoder_ids();

  for (const char* option : {"--model", "--text", "--file", "--ids", "--chat", "--edits", "--damp", "--step", "--beat",
                             "--time", "--map", "--compare", "--lab", "--run", "--code"}) {
    if (options.given.contains(option) && state.scene.shows_slide()) close_screen(state);
  }
  choose_moment(view, state);
  if (!view.comparison.empty())
    navigate(state, Compare{named<sandbox::ComparisonKind>(view.comparison, sandbox::kComparisonNames), 0,
                            view.time.value_or(1)});
  if (!view.corpus.empty()) lab_actions::read_corpus(state, {view.corpus, options.encoding});
  if (!view.measure.empty()) state.scene.lab.measure = named<HeadMeasure>(view.measure, kHeadMeasureNames);
  if (!view.lab_page.empty()) lab_actions::open_page(state, view.lab_page);
  state.scene.view.code = state.scene.view.code || view.shows_code;
  state.scene.view.shows_reply = state.scene.view.shows_reply || view.shows_reply;
  if (const auto damped = first_damped_head(options)) actions::select(state, *damped);
  actions::select(
      state, options.layer.value_or(state.scene.inputs.chosen()).sibling(view.head.value_or(state.scene.inputs.head)));
  aim_camera(view, state);
  if (state.scene.shows_map() && view.shows_effects) state.scene.map()->shows_effects = true;
  // A measured example would come with a choice of head of its own.
  const bool chooses_head =
      options.layer || view.head || !options.damp.empty() || !options.edits.empty() || options.decoder_ids;
  if (chooses_head && state.scene.inputs.input.origin == TextOrigin::opening)
    state.scene.inputs.input.origin = TextOrigin::listed;
  return state;
}

void apply_settings(const ViewOptions& view, Settings& settings) {
  settings.reduced_motion = settings.reduced_motion || view.reduced_motion;
  if (!view.theme.empty()) settings.palette = named<Palette>(view.theme, kPaletteNames);
  if (!view.language.empty()) settings.language = view.language;
  settings.text_size = view.text_size.value_or(settings.text_size);
  settings.monitor = view.monitor.value_or(settings.monitor);
}

}  // namespace llmx::cli
