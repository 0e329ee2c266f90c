#include <charconv>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/render/offscreen.hpp"
#include "app/story/report.hpp"
#include "app/story/screen.hpp"
#include "app/ui/application.hpp"
#include "core/error.hpp"
#include "core/system.hpp"
#include "core/text/utf8.hpp"

// The two commands that show a scene: in the window, and in a file.
namespace llmx::cli {
namespace {

constexpr int kLargestSide = 16384;

platform::Window::Size parse_size(const std::string& text) {
  platform::Window::Size size;
  const char* end = text.data() + text.size();
  const char* cross = std::from_chars(text.data(), end, size.width).ptr;
  const bool well_formed =
      cross != end && (*cross == 'x' || *cross == 'X') && std::from_chars(cross + 1, end, size.height).ptr == end;
  if (!well_formed || size.width < 320 || size.height < 180 || std::max(size.width, size.height) > kLargestSide) {
    throw Error("\"{}\" is not a size. Write WIDTHxHEIGHT, from 320x180 to {}x{}.", text, kLargestSide, kLargestSide);
  }
  return size;
}

Scene scene_for(const Invocation& invocation) {
  const Options& options = invocation.options;
  Scene scene;
  scene.model.source = options.model;
  actions::adopt_recipe(scene, invocation.recipe());
  scene.interventions = invocation.interventions();
  scene.input.text = (scene.model.is_sandbox() ? kSandboxExamples : kPretrainedExamples)[0].text;
  if (const auto text = invocation.text())
    scene.input = {scene.own_text = *text, std::nullopt, options.bos, TextOrigin::user};
  if (options.ids) scene.input = {"", invocation.input_ids({}), options.bos, TextOrigin::user};

  // By default the end of a beat: step 5's third, which shows the whole layer, and any other step's first.
  scene.moment = {options.step, options.time.value_or(Moment::end_of(options.step, options.step == 5 ? 2 : 0).time)};
  if (!options.contest.empty()) scene.compare = {lab::contest_named(options.contest), 0, options.time.value_or(1)};
  scene.view.code = options.shows_code;
  scene.settings.reduced_motion = options.reduced_motion;
  if (!scene.interventions.gains().empty()) actions::select(scene, scene.interventions.gains().begin()->first);
  actions::select(scene, {options.layer.value_or(scene.layer), options.head.value_or(scene.head)});
  // A measured example would come with a choice of head of its own.
  const bool chooses_head = options.layer || options.head || !options.damp.empty();
  if (chooses_head && scene.input.origin == TextOrigin::opening) scene.input.origin = TextOrigin::listed;
  return scene;
}

Storage storage() {
  return {HubSettings::from_environment(), {}, user_cache_folder() / "llm-explorer" / "layer.safetensors"};
}

Lesson lesson_for(const Options& options) { return options.lesson.empty() ? Lesson() : Lesson(options.lesson); }

}  // namespace

void open_window(const Invocation& invocation) {
  const Options& options = invocation.options;
  const WindowOptions window{options.size ? std::optional(parse_size(*options.size)) : std::nullopt, options.report,
                             lesson_for(options), !options.names_a_place};
  run_application(scene_for(invocation), storage(), window, invocation.compute);
}

void render(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  if (utf8::to_lower(fs::path(options.out).extension().string()) != ".png") {
    throw Error("render writes PNG files. End the name {} in .png.", options.out);
  }
  const auto [width, height] = parse_size(options.size.value_or("1920x1080"));
  const Lesson lesson = lesson_for(options);
  Session session(scene_for(invocation), storage(), compute.pool);
  session.settle(compute.stop);
  const Results& results = session.results();
  if (const auto& notice = session.scene().notice; notice && notice->is_error) throw Error("{}", notice->text);
  if (!results.run_error.empty()) throw Error("{}", results.run_error);
  invocation.check_heads(results.run->config());

  const Theme theme;

  Offscreen offscreen(width, height, layout_scale({static_cast<float>(width), static_cast<float>(height)}));
  const Drawing drawing = draw_screen({session.scene(), results, lesson}, theme, offscreen.fonts(), offscreen.size());
  write_png(options.out, offscreen.render(drawing, theme.panel));
  if (!options.report.empty()) {
    write_atomically(options.report,
                     describe_screen(drawing, offscreen.fonts().scale(), session.scene(), results, false));
  }
  if (options.json) print_json({{"out", options.out}, {"width", width}, {"height", height}});
}

}  // namespace llmx::cli
