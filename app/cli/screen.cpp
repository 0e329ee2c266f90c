#include <charconv>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/render/offscreen.hpp"
#include "app/story/report.hpp"
#include "app/story/screen.hpp"
#include "app/ui/application.hpp"
#include "core/error.hpp"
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

  if (options.step < kFirstStep || options.step > kLastStep)
    throw Error("There is no step {} yet. Use step 5.", options.step);
  scene.moment = {options.step, options.time.value_or(0.5F)};
  if (!scene.interventions.gains().empty()) actions::select(scene, scene.interventions.gains().begin()->first);
  actions::select(scene, {options.layer.value_or(scene.layer), options.head.value_or(scene.head)});
  // A measured example would come with a choice of head of its own.
  const bool chooses_head = options.layer || options.head || !options.damp.empty();
  if (chooses_head && scene.input.origin == TextOrigin::opening) scene.input.origin = TextOrigin::listed;
  return scene;
}

Storage storage() { return {HubSettings::from_environment(), {}}; }

}  // namespace

void open_window(const Invocation& invocation) {
  const Options& options = invocation.options;
  const WindowOptions window{options.size ? std::optional(parse_size(*options.size)) : std::nullopt, options.report};
  run_application(scene_for(invocation), storage(), window, invocation.compute);
}

void render(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  if (utf8::to_lower(fs::path(options.out).extension().string()) != ".png") {
    throw Error("render writes PNG files. End the name {} in .png.", options.out);
  }
  const auto [width, height] = parse_size(options.size.value_or("1920x1080"));
  Session session(scene_for(invocation), storage(), compute.pool);
  session.settle(compute.stop);
  const Results& results = session.results();
  if (const auto& notice = session.scene().notice; notice && notice->is_error) throw Error("{}", notice->text);
  if (!results.run_error.empty()) throw Error("{}", results.run_error);
  invocation.check_heads(results.run->config());

  const Theme theme;
  const Lesson lesson;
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
