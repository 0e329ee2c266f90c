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
  Rect area = draw_dialog(
      canvas, "site", screen, {560, 250}, context.say("dialogs.where_browser_version"),
      [](AppState& state) { state.window.files.shows_site = false; }, context.say("labels.close"));
  const std::string about = context.say("dialogs.link_opens_scene");
  area.take_top(canvas.paragraph("site/about", area, about, {14}), 10);

  const std::string& site = context.state.settings.site;
  const std::string problem = problem_with(site);
  const Action copy = problem.empty() ? [](AppState& state) { state.effects.emplace_back(CopyLink()); } : Action();
  draw_field(canvas, context.field_focus(), "site/address", area.take_top(28, 8),
             {.text = site,
              .hint = context.say("dialogs.such_https_example"),
              .set = [](AppState& state, const std::string& typed) { state.settings.site = typed; },
              .on_enter = copy});
  draw_button(canvas, "site/copy", area.take_bottom(32).take_right(130),
              button_for(context, "dialogs.copy_the_link", copy)
                  .styled(problem.empty() ? Button::Look::filled : Button::Look::outlined, 14));
  if (!site.empty() && !problem.empty())
    canvas.paragraph("site/problem", area, literal(problem), {13, canvas.theme.warning});
}

}  // namespace llmx
