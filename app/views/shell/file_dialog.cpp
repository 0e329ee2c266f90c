#include "app/state/file_dialog.hpp"
#include <fmt/format.h>
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

constexpr float kEntryHeight = 27;

void draw_entry(Canvas& canvas, const FileDialog& dialog, std::size_t i, const Rect& row) {
  const std::string& name = dialog.entries[i];
  const std::string id = fmt::format("chooser/entry{}", i);
  const bool is_folder = name.ends_with('/');
  if (name == dialog.name) canvas.box(id, row, {canvas.theme.accent_wash, {}, kCorner});
  canvas.label(id + "/text", row.inset(8, 0), literal(name),
               within(row.w - 16, {kBodyText, is_folder ? canvas.theme.accent : Color()}));
  add_click(canvas, id, row,
            [name, is_folder, folder = fs::path(dialog.folder), opens = dialog.request.opens()](AppState& state) {
              if (is_folder) return file_dialog::enter(state, folder / name);
              file_dialog::set_name(state, name);
              if (opens) file_dialog::accept(state);
            });
}

std::string heading_for(const Words& say, FileRequest::Kind kind) {
  switch (kind) {
    case FileRequest::Kind::open: return say("dialogs.open");
    case FileRequest::Kind::open_task: return say("dialogs.open_task");
    case FileRequest::Kind::open_reference: return say("dialogs.open_reference_prompts");
    case FileRequest::Kind::open_picture:
    case FileRequest::Kind::replace_picture: return say("dialogs.choose_a_picture");
    case FileRequest::Kind::save_scene: return say("dialogs.save_the_scene");
    case FileRequest::Kind::save_deck: return say("dialogs.save_the_deck");
    case FileRequest::Kind::save_for_students: return say("dialogs.save_copy_students");
    case FileRequest::Kind::export_file: return say("dialogs.export_title");
    default: return say("dialogs.save");
  }
}

}  // namespace

void draw_file_dialog(Canvas& canvas, const Context& context, const FileDialog& dialog, const Rect& screen) {
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.modal();

  const auto close = assign(&FileUiState::dialog, {});
  Rect area = draw_dialog(canvas, "chooser", screen, {640, 560}, heading_for(context, dialog.request.kind), close,
                          context.say("labels.close"));

  Rect place = area.take_top(30, 8);
  const fs::path folder = dialog.folder;
  take_button(canvas, "chooser/up", place, Align::left,
              button_for(context, "dialogs.up", Action(file_dialog::enter, folder.parent_path()), Icon::up));
  take_button(canvas, "chooser/home", place, Align::left,
              button_for(context, "dialogs.home", Action(file_dialog::enter, expand_home("~"))));
  place.take_left(6);
  canvas.best_fit("chooser/folder", place.left_middle(),
                  {literal(dialog.folder), "…/" + literal(folder.filename().string())},
                  within(place.w, {kBodyText, theme.muted}));

  Rect bottom = area.take_bottom(30, 2);
  const Rect error_text = area.take_bottom(26, 2);
  canvas.label("chooser/error", error_text, literal(dialog.error_text),
               within(error_text.w, {kNoteText, dialog.may_replace ? theme.warning : theme.error}));
  canvas.box("chooser/list", area, {{}, theme.border, kCorner});
  if (dialog.entries.empty())
    canvas.label("chooser/empty", area, context.say("dialogs.nothing_choose_folder"),
                 {kBodyText, theme.muted, Align::centre});
  const Rect list = Rect::between(area.x + 4, area.y + 4, area.right() - 14, area.bottom() - 4);
  const auto scroll = [](float to) -> Action {
    return [to](AppState& state) {
      if (state.window.files.dialog) state.window.files.dialog->scroll = to;
    };
  };
  draw_rows(canvas, "chooser/list", list, {dialog.scroll, scroll}, dialog.entries.size(), kEntryHeight,
            [&](Canvas& page, std::size_t at, const Rect& row) { draw_entry(page, dialog, at, row); });

  const Rect button = bottom.take_right(90, 8);
  draw_field(
      canvas, context.field_focus(), "chooser/name", bottom,
      {dialog.name, context.say("dialogs.name_path"), file_dialog::set_name, TextBox::Kind::line, file_dialog::accept});
  const std::string verb = context.say(dialog.request.opens() ? "dialogs.open" : "dialogs.save");
  draw_button(canvas, "chooser/accept", button,
              {dialog.may_replace ? context.say("dialogs.replace") : verb,
               Icon::none,
               file_dialog::accept,
               {},
               "",
               Button::Look::filled,
               14});
}

}  // namespace llmx
