#include "app/state/chooser.hpp"
#include <fmt/format.h>
#include "app/story/panels/panels.hpp"
#include "app/story/parts/forms.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

constexpr float kRowHeight = 27;

float draw_entries(Canvas& canvas, const Chooser& dialog, const Rect& area, const Rect& window) {
  for (std::size_t i = 0; i < dialog.entries.size(); ++i) {
    const Rect row{area.x, area.y + kRowHeight * i, area.w, kRowHeight};
    if (row.intersect(window).empty()) continue;
    const std::string& name = dialog.entries[i];
    const std::string id = fmt::format("chooser/entry{}", i);
    const bool is_folder = name.ends_with('/');
    if (name == dialog.name) canvas.box(id, row, {canvas.theme.accent_wash, {}, 5});
    canvas.text(id + "/token", row.inset(8, 0).left_middle(), literal(name),
                {14, is_folder ? canvas.theme.accent : Color(), Align::left, false, row.w - 16});
    add_click(canvas, id, row,
              [name, is_folder, folder = fs::path(dialog.folder), opens = dialog.errand.opens()](Scene& scene) {
                if (is_folder) return chooser::enter(scene, folder / name);
                chooser::set_name(scene, name);
                if (opens) chooser::accept(scene);
              });
  }
  return kRowHeight * dialog.entries.size();
}

}  // namespace

void draw_chooser(Canvas& canvas, const Context& context, const Chooser& dialog, const Rect& screen) {
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.overlay();
  const auto kind = static_cast<std::size_t>(dialog.errand.kind);
  const auto close = [](Scene& scene) { scene.paperwork.chooser.reset(); };
  Rect area = draw_dialog(
      canvas, "chooser", screen, {640, 560},
      std::array{"Open", "Open the reference prompts", "Save the scene", "Save the deck", "Export", "Save"}.at(kind),
      close);

  Rect place = area.take_top(30, 8);
  const fs::path folder = dialog.folder;
  take_button(canvas, "chooser/up", place, Align::left,
              {"Up", Icon::up, [folder](Scene& scene) { chooser::enter(scene, folder.parent_path()); }});
  take_button(canvas, "chooser/home", place, Align::left,
              {"Home", Icon::none, [](Scene& scene) { chooser::enter(scene, expand_home("~")); }});
  place.take_left(6);
  canvas.best_fit("chooser/token-folder", place.left_middle(),
                  {literal(dialog.folder), "…/" + literal(folder.filename().string())},
                  {14, theme.muted, Align::left, false, place.w});

  Rect bottom = area.take_bottom(30, 2);
  const Rect complaint = area.take_bottom(26, 2);
  canvas.text("chooser/token-complaint", complaint.left_middle(), literal(dialog.complaint),
              {13, dialog.may_replace ? theme.warning : theme.error, Align::left, false, complaint.w});
  canvas.box("chooser/list", area, {{}, theme.border, 6});
  if (dialog.entries.empty())
    canvas.text("chooser/empty", area.centre(), "Nothing to choose in this folder", {14, theme.muted, Align::centre});
  const Rect list = Rect::between(area.x + 4, area.y + 4, area.right() - 14, area.bottom() - 4);
  const auto scroll = [](Scene& scene, float to) {
    if (scene.paperwork.chooser) scene.paperwork.chooser->scroll = to;
  };
  draw_scrolled(canvas, "chooser/list", list, dialog.scroll, scroll,
                [&](Canvas& page, const Rect& room) { return draw_entries(page, dialog, room, list); });

  const Rect button = bottom.take_right(90, 8);
  draw_field(canvas, context.scene, "chooser/name", bottom,
             {dialog.name, "A name or a path", chooser::set_name, TextBox::Kind::line, chooser::accept});
  const char* verb = dialog.errand.opens() ? "Open" : "Save";
  draw_button(canvas, "chooser/accept", button,
              {dialog.may_replace ? "Replace" : verb, Icon::none, chooser::accept, {}, "", Button::Look::filled, 14});
}

}  // namespace llmx
