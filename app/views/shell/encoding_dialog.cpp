#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

/// As iconv names them. Its own Shift JIS would turn a backslash into a yen sign.
constexpr std::array kUsualEncodings = {"",
                                        "utf-16",
                                        "windows-1252",
                                        "windows-1250",
                                        "windows-1251",
                                        "windows-1253",
                                        "windows-1254",
                                        "windows-1255",
                                        "windows-1256",
                                        "macintosh",
                                        "cp932",
                                        "gb18030",
                                        "big5",
                                        "cp949"};

void draw_preview(Canvas& canvas, const EncodingDialog& dialog, Rect area) {
  canvas.box("encoding/preview", area, {canvas.theme.backdrop, canvas.theme.border, kCorner});
  area = area.inset(10, 6);
  for (const auto& [number, text] : dialog.lines) {
    Rect row = area.take_top(24);
    canvas.label(fmt::format("encoding/number{}", number), row.take_left(44, 12), std::to_string(number),
                 canvas.note(Align::right));
    canvas.label(fmt::format("encoding/line{}", number), row, literal(text), within(row.w, {kBodyText}));
  }
}

}  // namespace

std::string encoding_title(const std::string& encoding) {
  return encoding.empty() ? "UTF-8" : literal(excerpt(encoding, 20));
}

Menu encoding_menu(const Words& say, const FileRequest& request) {
  const auto choose = [request](const std::string& name) -> Action {
    FileRequest preview = request;
    preview.encoding = trimmed(name);
    preview.previews = true;
    return Action(request_file, preview);
  };
  Menu menu{{}, say("dialogs.any_other_then"), choose};
  for (const std::string name : kUsualEncodings)
    menu.add({encoding_title(name), name.empty() ? "" : say("dialogs.encoding." + name), choose(name),
              request.encoding == name});
  return menu;
}

void draw_encoding_dialog(const Words& say, Canvas& canvas, const EncodingDialog& dialog, const Rect& screen) {
  const auto on_top = canvas.modal();
  const FileRequest& request = dialog.request;
  Rect area = draw_dialog(canvas, "encoding", screen, {680, 452}, say("dialogs.which_encoding_file"),
                          assign(&FileUiState::encoding, {}), say("dialogs.cancel"));
  const std::string about =
      say("dialogs.choose_one_which", {{"file", excerpt(fs::path(request.path).filename().string(), 60)}});
  canvas.take_paragraph("encoding/about", area, 10, about, {kBodyText});
  Rect choice = area.take_top(36, 10);
  draw_button(canvas, "encoding/menu", choice.take_left(170, 12).at_most(170, 30),
              dropdown(encoding_title(request.encoding), [request, &say] { return encoding_menu(say, request); }, 14));
  const std::string error = literal(dialog.error_text);
  const TextStyle error_style{kNoteText, canvas.theme.error};
  if (!error.empty())
    canvas.paragraph("encoding/error", choice.at_most(choice.w, canvas.paragraph_height(choice.w, error, error_style)),
                     error, error_style);

  const auto open = [request](AppState& state) {
    state.window.files.encoding.reset();
    request_file(state, request);
  };
  draw_button(canvas, "encoding/open", area.take_bottom(32, 10).take_right(100),
              button_for(say, "dialogs.open", error.empty() ? open : Action()).styled(filled_if(error.empty()), 14));
  draw_preview(canvas, dialog, area);
}

}  // namespace llmx
