#include "app/formats/scene_link.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"
#include "core/base/error.hpp"

namespace llmx {
void draw_site_dialog(Canvas& canvas, const Context& context, const Rect& screen) {
  const auto on_top = canvas.modal();
  Rect area = draw_dialog(canvas, "site", screen, {560, 250}, context.say("dialogs.where_browser_version"),
                          assign(&FileUiState::shows_site, false), context.say("labels.close"));
  const std::string about = context.say("dialogs.link_opens_scene");
  canvas.take_paragraph("site/about", area, 10, about, {kBodyText});

  const std::string& site = context.state.settings.site;
  const std::string problem = error_of([&] { site_address(site); });
  const Action copy = problem.empty() ? [](AppState& state) { state.effects.emplace_back(CopyLink()); } : Action();
  draw_field(canvas, context.field_focus(), "site/address", area.take_top(28, 8),
             {.text = site,
              .hint = context.say("dialogs.such_https_example"),
              .set = [](AppState& state, const std::string& typed) { state.settings.site = typed; },
              .on_enter = copy});
  draw_button(canvas, "site/copy", area.take_bottom(32).take_right(130),
              button_for(context, "dialogs.copy_the_link", copy).styled(filled_if(problem.empty()), 14));
  if (!site.empty() && !problem.empty())
    canvas.paragraph("site/problem", area, literal(problem), {kNoteText, canvas.theme.warning});
}

}  // namespace llmx
