#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

/// As iconv names them, with what they are used for. Its own Shift JIS would turn a backslash into a yen sign.
constexpr std::array<std::pair<const char*, const char*>, 14> kUsualEncodings = {
    {{"", ""},
     {"utf-16", "“Unicode” on Windows"},
     {"windows-1252", "Western European"},
     {"windows-1250", "Central European"},
     {"windows-1251", "Cyrillic"},
     {"windows-1253", "Greek"},
     {"windows-1254", "Turkish"},
     {"windows-1255", "Hebrew"},
     {"windows-1256", "Arabic"},
     {"macintosh", "Western European, on a Mac"},
     {"cp932", "Japanese (Shift JIS)"},
     {"gb18030", "Simplified Chinese"},
     {"big5", "Traditional Chinese"},
     {"cp949", "Korean (EUC-KR)"}}};

void draw_preview(Canvas& canvas, const EncodingDialog& dialog, Rect area) {
  canvas.box("encoding/preview", area, {canvas.theme.backdrop, canvas.theme.border, 6});
  area = area.inset(10, 6);
  for (const auto& [number, text] : dialog.lines) {
    Rect row = area.take_top(24);
    canvas.text(fmt::format("encoding/number{}", number), row.take_left(44, 12).right_middle(), std::to_string(number),
                {kSmallText, canvas.theme.muted, Align::right});
    canvas.text(fmt::format("encoding/line{}", number), row.left_middle(), literal(text),
                shortenable({14, {}, Align::left, false, row.w}));
  }
}

}  // namespace

std::string encoding_title(const std::string& encoding) {
  return encoding.empty() ? "UTF-8" : literal(excerpt(encoding, 20));
}

Menu encoding_menu(const FileRequest& request) {
  const auto choose = [request](const std::string& name) -> Action {
    FileRequest preview = request;
    preview.encoding = trimmed(name);
    preview.previews = true;
    return [preview](AppState& state) { request_file(state, preview); };
  };
  Menu menu{{}, "Any other, then Enter", choose};
  for (const auto& [name, use] : kUsualEncodings)
    menu.items.push_back({encoding_title(name), use, choose(name), request.encoding == name});
  return menu;
}

void draw_encoding_dialog(Canvas& canvas, const EncodingDialog& dialog, const Rect& screen) {
  const auto on_top = canvas.modal();
  const FileRequest& request = dialog.request;
  Rect area = draw_dialog(
      canvas, "encoding", screen, {680, 452}, "Which encoding is this file in?",
      [](AppState& state) { state.window.files.encoding.reset(); }, "Cancel");
  const std::string about = fmt::format("Choose the one in which *{}* reads rightly. The file stays as it is.",
                                        literal(excerpt(fs::path(request.path).filename().string(), 60)));
  area.take_top(canvas.paragraph("encoding/about", area, about, {14}), 10);
  Rect choice = area.take_top(36, 10);
  draw_button(canvas, "encoding/menu", choice.take_left(170, 12).at_most(170, 30),
              {.label = encoding_title(request.encoding),
               .icon = Icon::down,
               .menu = [request] { return encoding_menu(request); },
               .size = 14,
               .may_be_shortened = true});
  const std::string error = literal(dialog.error_text);
  const TextStyle error_style{13, canvas.theme.error};
  if (!error.empty())
    canvas.paragraph("encoding/error", choice.at_most(choice.w, canvas.paragraph_height(choice.w, error, error_style)),
                     error, error_style);

  const auto open = [request](AppState& state) {
    state.window.files.encoding.reset();
    request_file(state, request);
  };
  draw_button(canvas, "encoding/open", area.take_bottom(32, 10).take_right(100),
              {.label = "Open",
               .action = error.empty() ? open : Action(),
               .look = error.empty() ? Button::Look::filled : Button::Look::outlined,
               .size = 14});
  draw_preview(canvas, dialog, area);
}

}  // namespace llmx
