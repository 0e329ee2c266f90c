// The commands that show a scene: in the window, and in a file.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/desk/desk.hpp"
#include "app/export/export.hpp"
#include "app/export/studio.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"
#include "app/ui/application.hpp"
#include "core/lab/record_file.hpp"
#include "core/system.hpp"

namespace llmx::cli {
namespace {

void open_file(const std::string& name, const Options& options, Scene& scene) {
  const SceneFile file = read_scene_file(name);
  if (!file.note.empty()) print_note(file.note);
  const std::vector<Slide>& slides = file.deck.slides;
  const int slide = options.slide.value_or(1) - 1;
  if (options.slide && slide >= std::ssize(slides))
    throw Error("{} has {} scenes, so there is no scene {}.", name, slides.size(), slide + 1);
  if (options.clicks > 0 && (slides.empty() || options.clicks > std::ssize(slides[slide].script))) {
    throw Error("Scene {} of {} has fewer than {} clicks.", slide + 1, name, options.clicks);
  }
  adopt(scene, file, slide, options.clicks);
  if (!file.is_draft && !file.deck.path.empty()) note_recent(scene, file.deck.path);
}

void choose_moment(const Options& options, Scene& scene) {
  const int step = options.step.value_or(scene.moment.step);
  if (options.beat > beat_count(step))
    throw Error("Step {} has {} beats, so there is no beat {}.", step, beat_count(step), options.beat.value_or(0));
  if (options.beat)
    return actions::seek(scene, Moment::within(step, *options.beat - 1, std::max(0.001F, options.time.value_or(1))));
  if (scene.compare && !options.step) {
    scene.compare->time = options.time.value_or(scene.compare->time);
  } else if (options.step || options.time) {
    // By default the end of a beat: step 5's third, which shows the whole layer, and any other step's first.
    actions::seek(scene, {step, options.time.value_or(Moment::end_of(step, step == 5 ? 2 : 0).time)});
  }
}

/// A file, if there is one, and then whatever the options change.
Scene scene_for(const Invocation& invocation) {
  const Options& options = invocation.options;
  Scene scene;
  scene.input.text = kSandboxExamples[0].text;
  if (options.scene) open_file(*options.scene, options, scene);
  if (!options.run.empty()) {
    const auto record = std::make_shared<const lab::Record>(lab::read_record(fs::path(options.run)));
    lab_actions::show(scene, record);
    if (!options.given.contains("--model")) lab_actions::open_model_of(scene, record->subject);
  }
  if (options.given.contains("--model")) actions::change_model(scene, options.model, options.model == kSandbox);
  if (!options.revision.empty()) scene.model.revision = options.revision;
  if (options.names_a_recipe) actions::adopt_recipe(scene, invocation.recipe());
  scene.notice.reset();

  const Interventions named = invocation.interventions();
  if (named.switches != Switches()) scene.interventions.switches = named.switches;
  for (const std::string& damping : options.damp)
    scene.interventions.set_gain(parse_damping(damping).first, parse_damping(damping).second);
  if (const auto text = invocation.text())
    scene.input = {scene.own_text = *text, std::nullopt, options.bos, TextOrigin::user};
  if (options.ids) scene.input = {"", invocation.tokens({}).ids, options.bos, TextOrigin::user};
  if (options.decoder_ids) scene.input.decoder_ids = invocation.decoder_ids();

  choose_moment(options, scene);
  if (!options.contest.empty()) scene.compare = {lab::contest_named(options.contest), 0, options.time.value_or(1)};
  if (!options.lab_page.empty())
    lab_actions::open_page(
        scene, static_cast<LabPage>(std::ranges::find(kLabPageNames, options.lab_page) - kLabPageNames.begin()));
  scene.view.code = scene.view.code || options.shows_code;
  if (!named.gains().empty()) actions::select(scene, named.gains().begin()->first);
  actions::select(scene, options.layer.value_or(scene.chosen()).sibling(options.head.value_or(scene.head)));
  // A measured example would come with a choice of head of its own.
  const bool chooses_head = options.layer || options.head || !options.damp.empty() || options.decoder_ids;
  if (chooses_head && scene.input.origin == TextOrigin::opening) scene.input.origin = TextOrigin::listed;
  return scene;
}

void apply_settings(const Options& options, Settings& settings) {
  settings.reduced_motion = settings.reduced_motion || options.reduced_motion;
  if (!options.theme.empty())
    settings.palette = static_cast<Palette>(std::ranges::find(kPaletteNames, options.theme) - kPaletteNames.begin());
  settings.text_size = options.text_size.value_or(settings.text_size);
  settings.monitor = options.monitor.value_or(settings.monitor);
}

Lesson lesson_for(const Options& options) {
  Lesson lesson = options.lesson.empty() ? Lesson() : Lesson(options.lesson);
  std::ranges::for_each(lesson.notes(), print_note);
  return lesson;
}

std::string subject_for(const Options& options, const Scene& scene) {
  if (!options.figure.empty()) return options.figure;
  if (scene.lecture.deck && !options.slide && extension_of(options.out) == "pdf") return kHandout;
  return options.present || scene.lecture.deck ? kAsPresented : kWholeScreen;
}

}  // namespace

void open_window(const Invocation& invocation) {
  const Options& options = invocation.options;
  WindowOptions window{std::nullopt, options.report, lesson_for(options), options.lesson, !options.names_a_place};
  if (options.size) window.size = {parse_size(*options.size).width, parse_size(*options.size).height};
  window.on_start = [&options](Scene& scene) {
    apply_settings(options, scene.settings);
    if (options.scene || scene.lab.open) scene.invitation = Invitation::none;
    if (options.present) lectures::start(scene);
  };
  run_application(scene_for(invocation), Storage::of_user(), window, invocation.compute);
}

void render(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  Scene scene = scene_for(invocation);
  scene.lecture.shows_panel = false;
  apply_settings(options, scene.settings);
  const ExportRequest request{options.out,
                              subject_for(options, scene),
                              options.size ? std::optional(parse_size(*options.size)) : std::nullopt,
                              options.beat.has_value(),
                              options.frames_per_second,
                              options.report,
                              options.editable_text};
  check_export(request);
  const Lesson lesson = lesson_for(options);

  Session session(std::move(scene), Storage::of_user(), compute.pool);
  settle_on(session, {}, compute.stop);
  std::ranges::for_each(session.results().run->model->notes, print_note);
  invocation.check_heads(session.results().run->config());
  if (options.pair) invocation.tokens(session.results().run->model->vocabulary);  // refuses a model that takes no pairs
  ProgressBar bar;
  const PixelSize size = export_file(session, lesson, request, compute.stop, [&](const Progress& progress) {
    bar.show(progress);
    if (!options.prints_progress) return;
    fmt::print("{:.3f}\n", progress.done / progress.total);
    std::fflush(stdout);
  });
  if (options.json) print_json({{"out", options.out}, {"width", size.width}, {"height", size.height}});
}

}  // namespace llmx::cli
