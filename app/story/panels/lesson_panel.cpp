

#include "app/story/panels/panels.hpp"
#include "app/story/parts/block_map.hpp"

namespace llmx {
namespace {

constexpr float kSectionHeight = 33;

/// The lesson file that the panel reads.
std::string chapter_of(const Scene& scene) {
  return scene.compare ? "compare" : fmt::format("step{}", scene.moment.step);
}

void draw_section_body(Canvas& canvas, const Context& context, const std::string& name, Rect& area) {
  const int step = context.scene.moment.step;
  if (name == "where") {
    draw_block_map(canvas, area.take_top(kBlockMapHeight, 10), step, context.config().layers);
  } else if (name == "pytorch") {
    area.take_top(
        draw_code(canvas, "lesson/code", area, pytorch_call(context.config(), context.run().length()), kSmallText), 8);
    draw_button(canvas, "lesson/whole-code", area.take_top(28, 8),
                {"The whole program, to copy", Icon::none, [](Scene& scene) { scene.view.code = true; }});
  }
  area.take_top(
      canvas.paragraph("lesson/" + name + "/text", area, context.say(chapter_of(context.scene) + "." + name), {13}),
      10);
}

/// Draws from the top of `area`, however far that goes. Gives the height.
float draw_contents(Canvas& canvas, const Context& context, Rect area, float bottom, const std::string& open) {
  const Theme& theme = canvas.theme;
  const Moment moment = context.scene.moment;
  const std::optional<Compare>& compare = context.scene.compare;
  const std::string step = chapter_of(context.scene);
  const std::string beat =
      compare ? fmt::format("compare.{}", lab::kContestNames.at(static_cast<std::size_t>(compare->contest)))
              : fmt::format("{}.beat{}", step, moment.beat() + 1);
  const float top = area.y;
  area.take_top(canvas.paragraph("lesson/title", area, context.say(beat + ".title"),
                                 {area.w > 250 ? 20.0F : 18.0F, {}, Align::left, true}),
                5);
  area.take_top(canvas.paragraph("lesson/narration", area, context.say(beat + ".text"), {area.w > 250 ? 15.0F : 14.0F}),
                12);
  if (context.lesson.has(step + ".question")) {
    area.take_top(draw_question(canvas, context, area.inset(-3, 0)), 10);
  } else {
    const auto go_on = [to = compare ? moment.step : 1](Scene& scene) { actions::open_step(scene, to); };
    draw_button(canvas, "lesson/leave", area.take_top(30, 10), {context.say(step + ".leave"), Icon::right, go_on});
  }

  std::vector<std::string> sections;
  for (const char* name : {"objectives", "where", "why", "takeaways", "pytorch", "elsewhere"}) {
    if (context.lesson.has(step + "." + name)) sections.emplace_back(name);
  }

  const float unscrolled = area.y - top;
  Canvas trial = canvas.blank();
  Rect body = area;
  if (std::ranges::count(sections, open) > 0) draw_section_body(trial, context, open, body);
  area.y = std::max(area.y, bottom - kSectionHeight * sections.size() - (body.y - area.y));

  for (std::size_t i = 0; i < sections.size(); ++i) {
    const std::string& name = sections[i];
    const bool is_open = name == open;
    Rect row = area.take_top(kSectionHeight);
    canvas.box("lesson/" + name + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    const auto toggle = [=](Scene& scene) {
      scene.view.open_section = is_open ? "none" : name;
      scene.view.lesson_scroll = is_open ? 0 : unscrolled + kSectionHeight * i;
    };
    add_click(canvas, "lesson/" + name, row.inset(-4, 2), toggle);
    draw_icon(canvas, "lesson/" + name + "/icon", is_open ? Icon::up : Icon::down, row.take_right(14).centre(),
              theme.muted);
    canvas.text("lesson/" + name + "/name", row.left_middle(), context.say("common." + name),
                {14, {}, Align::left, is_open});
    if (is_open) draw_section_body(canvas, context, name, area);
  }
  return area.y - top;
}

}  // namespace

void draw_lesson_panel(Canvas& canvas, const Context& context, Rect area) {
  const Theme& theme = canvas.theme;
  const Rect heading = area.take_top(22, 2);
  canvas.text("lesson/step", heading.left_middle(), context.say(chapter_of(context.scene) + ".title"),
              {kSmallText, theme.accent, Align::left, true, heading.w - 20});

  Canvas trial = canvas.blank();
  // Until the learner opens or closes a section, the first is open if there is room for it.
  std::string open = context.scene.view.open_section;
  if (open.empty() && draw_contents(trial, context, area, area.y, "objectives") <= area.h) open = "objectives";
  const float height = draw_contents(trial, context, area, area.y, open);
  const float most = std::max(0.0F, height - area.h);
  const float scroll = std::round(std::min(context.scene.view.lesson_scroll, most));
  const auto scroll_to = [most](float to) -> Action {
    return [=](Scene& scene) { scene.view.lesson_scroll = std::clamp(to, 0.0F, most); };
  };

  const std::size_t first_control = canvas.drawing.controls.size();
  canvas.control("lesson", area);
  {
    const auto inside = canvas.clipped(area.inset(-6, 0));
    draw_contents(canvas, context, area.moved(0, -scroll), area.bottom() - scroll, open);
  }
  if (most > 0) {
    const Rect track{area.right() + 6, area.y, 4, area.h};
    canvas.box("lesson/thumb", track.part({0, scroll / height, 1, area.h / height}), {theme.frame, {}, 2});
    canvas.control("lesson/scrollbar", track.inset(-3, 0)).on_drag = [=](const Pointer& pointer) {
      return scroll_to((pointer.at.y - track.y) / track.h * height - track.h / 2);
    };
  }
  for (Control& control : std::span(canvas.drawing.controls).subspan(first_control)) {
    control.on_wheel = [=](const Pointer& pointer) { return scroll_to(scroll - 48 * pointer.wheel); };
  }
}

}  // namespace llmx
