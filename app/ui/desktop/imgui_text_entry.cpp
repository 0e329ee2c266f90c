#include "app/ui/text_entry.hpp"

#include <imgui_stdlib.h>

#include <imgui_internal.h>
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr int kMostFramesToFocus = 4;

bool enter_is_pressed() {
  return ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
}

class ImGuiTextEntry : public TextEntry {
 public:
  ImGuiTextEntry(Surface& surface, Session& session) : surface_(surface), session_(session) {}

  void handle(const std::optional<TextBox>& box, const Theme& theme) override;

  bool is_typing() const override { return !id_.empty(); }
  std::string_view unshaped_text(const TextBox& box) const override;
  bool lags_behind(const std::optional<TextBox>& box) const override {
    return deaf_frames_ > 0 || has_left_ || id_ != (box ? box->id : "");
  }

 private:
  void hold_early_letters();
  /// For Shift+Enter, which never ends the typing.
  void break_line(const TextBox& box);
  std::string with_early_letters(const TextBox& box) const;
  std::string edit(const TextBox& box);
  void leave(const TextBox& box);

  Surface& surface_;
  Session& session_;
  std::string id_;
  /// ImGui takes frames to focus a new box. What is typed meanwhile waits here.
  std::u32string early_letters_;
  int deaf_frames_ = 0;
  /// A box that stays after it was left starts afresh.
  bool has_left_ = false;
  bool selects_all_ = false;
  std::size_t cursor_ = 0;                  // in bytes
  std::optional<std::size_t> first_caret_;  // until ImGui has taken it
};

void ImGuiTextEntry::handle(const std::optional<TextBox>& box, const Theme& /*theme*/) {
  const std::string before = std::exchange(id_, box ? box->id : "");
  const bool starting = std::exchange(has_left_, false) || before != id_;
  if (starting) {
    if (!before.empty() && box) ImGui::ClearActiveID();  // the last box, which Tab has left
    deaf_frames_ = box ? kMostFramesToFocus : 0;
    early_letters_.clear();
    // Notes are added to; a name or a sentence is more often replaced.
    selects_all_ = box && box->kind != TextBox::Kind::lines;
    first_caret_ = box && !selects_all_ ? std::optional(box->caret.value_or(box->text.size())) : std::nullopt;
  }
  if (!box) return;
  hold_early_letters();
  if (ImGui::GetIO().KeyShift && enter_is_pressed()) break_line(*box);
  if (deaf_frames_ > 0 && ImGui::IsKeyPressed(ImGuiKey_Tab) && !early_letters_.empty()) {
    session_.dispatch(box->on_change(with_early_letters(*box)));
    early_letters_.clear();
  }
  const bool escaped = ImGui::IsKeyPressed(ImGuiKey_Escape, false);
  if (deaf_frames_ > 0 && (escaped || (enter_is_pressed() && box->kind != TextBox::Kind::lines))) {
    if (!early_letters_.empty()) session_.dispatch(box->on_change(with_early_letters(*box)));
    return leave(*box);
  }

  ImGui::SetCursorScreenPos({box->rect.x * surface_.fonts().scale(), box->rect.y * surface_.fonts().scale()});
  if (starting) ImGui::SetKeyboardFocusHere();
  // Esc would make ImGui put the old text back, and so lose what was typed.
  if (const std::string text = edit(*box); text != box->text && !escaped) session_.dispatch(box->on_change(text));
  if (starting) return;
  const bool has_keys = ImGui::IsItemActive();
  deaf_frames_ = has_keys ? 0 : std::max(0, deaf_frames_ - 1);
  if (!has_keys && deaf_frames_ == 0) leave(*box);
}

std::string_view ImGuiTextEntry::unshaped_text(const TextBox& box) const {
  constexpr std::size_t kBytesEachSide = 200;
  const std::string_view text = box.text;
  const auto is_inside_character = [&](std::size_t at) {
    return (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80;
  };
  const std::size_t cursor = std::min(cursor_, text.size());
  std::size_t first = cursor;
  while (first > 0 && text[first - 1] != '\n' && (cursor - first < kBytesEachSide || is_inside_character(first)))
    --first;
  std::size_t end = cursor;
  while (end < text.size() && text[end] != '\n' && (end - cursor < kBytesEachSide || is_inside_character(end))) ++end;
  return text.substr(first, end - first);
}

void ImGuiTextEntry::hold_early_letters() {
  ImVector<ImWchar>& typed = ImGui::GetIO().InputQueueCharacters;
  early_letters_.append(typed.begin(), typed.end());
  typed.clear();
  if (deaf_frames_ > 0) return;
  for (const char32_t letter : std::exchange(early_letters_, {})) typed.push_back(static_cast<ImWchar>(letter));
}

void ImGuiTextEntry::break_line(const TextBox& box) {
  // The editor gets a line end, where it can show one, in place of the key.
  for (const ImGuiKey key : {ImGuiKey_Enter, ImGuiKey_KeypadEnter}) ImGui::GetKeyData(key)->Down = false;
  if (box.kind == TextBox::Kind::line) return;
  ImGui::GetIO().InputQueueCharacters.push_back('\n');
  hold_early_letters();
}

std::string ImGuiTextEntry::with_early_letters(const TextBox& box) const {
  std::string text = box.kind == TextBox::Kind::lines ? box.text : "";
  for (const char32_t letter : early_letters_) utf8::append(text, letter);
  return text;
}

std::string ImGuiTextEntry::edit(const TextBox& box) {
  const float scale = surface_.fonts().scale();
  std::string text = box.text;
  surface_.editor_font().prepare(text);
  const auto on_frame = [](ImGuiInputTextCallbackData* data) {
    ImGuiTextEntry& entry = *static_cast<ImGuiTextEntry*>(data->UserData);
    if (std::exchange(entry.selects_all_, false)) data->SelectAll();
    if (const auto caret = std::exchange(entry.first_caret_, std::nullopt))
      data->CursorPos = data->SelectionStart = data->SelectionEnd =
          std::min(static_cast<int>(*caret), data->BufTextLen);
    entry.cursor_ = data->CursorPos;
    return 0;
  };
  const std::string label = "##" + box.id;
  if (box.kind == TextBox::Kind::line) {
    ImGui::SetNextItemWidth(box.rect.w * scale);
    ImGui::InputText(label.c_str(), &text, ImGuiInputTextFlags_CallbackAlways, on_frame, this);
  } else {
    const ImGuiInputTextFlags flags = ImGuiInputTextFlags_WordWrap | ImGuiInputTextFlags_CallbackAlways |
                                      (box.kind == TextBox::Kind::lines ? 0 : ImGuiInputTextFlags_CtrlEnterForNewLine);
    ImGui::InputTextMultiline(label.c_str(), &text, {box.rect.w * scale, box.rect.h * scale}, flags, on_frame, this);
  }
  return text;
}

void ImGuiTextEntry::leave(const TextBox& box) {
  ImGui::ClearActiveID();
  ImGui::NavMoveRequestCancel();  // a focus that is still on its way would land on the next box
  session_.dispatch(box.on_leave);
  if (ImGui::IsKeyDown(ImGuiKey_Enter) || ImGui::IsKeyDown(ImGuiKey_KeypadEnter)) session_.dispatch(box.on_enter);
  has_left_ = true;
  deaf_frames_ = 0;
}

}  // namespace

std::unique_ptr<TextEntry> make_text_entry(Surface& surface, Session& session) {
  return std::make_unique<ImGuiTextEntry>(surface, session);
}

}  // namespace llmx
