#include "app/formats/scene_link.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"
#include "core/base/error.hpp"

namespace llmx {
namespace {

/// Empty if there is none.
std::string problem_with(const std::string& site) {
  try {
    site_address(site);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

void draw_site_dialog(Canvas& canvas, const Context& context, const Rect& screen) {
  const auto on_top = canvas.modal();
  Rect area = draw_dialog(canvas, "site", screen, {560, 250}, "Where is the browser version?",
                          [](AppState& state) { state.window.files.shows_site = false; });
  const char* about =
      "A link opens this scene in a browser, on a site that you or your course has published. "
      "docs/browser.md says how to publish one.";
  area.take_top(canvas.paragraph("site/about", area, about, {14}), 10);

  const std::string& site = context.state.settings.site;
  const std::string problem = problem_with(site);
  const Action copy = problem.empty() ? [](AppState& state) { state.effects.emplace_back(CopyLink()); } : Action();
  draw_field(canvas, context.field_focus(), "site/address", area.take_top(28, 8),
             {.text = site,
              .hint = "Such as https://example.org/course/",
              .set = [](AppState& state, const std::string& typed) { state.settings.site = typed; },
              .on_enter = copy});
  draw_button(canvas, "site/copy", area.take_bottom(32).take_right(130),
              {.label = "Copy the link",
               .action = copy,
               .look = problem.empty() ? Button::Look::filled : Button::Look::outlined,
               .size = 14});
  if (!site.empty() && !problem.empty())
    canvas.paragraph("site/problem", area, literal(problem), {13, canvas.theme.warning});
}

}  // namespace llmx
