// The page lays a text field of its own over the box, and so input methods, the clipboard and a tablet's keyboard work.
// app/page/site/text_field.js is the other half.
#include "app/ui/text_entry.hpp"

#include "core/base/utf8.hpp"
#include "core/base/web/page.hpp"

namespace llmx {
namespace {

class PageTextEntry : public TextEntry {
 public:
  PageTextEntry(Surface& surface, Session& session) : surface_(surface), session_(session) {}

  void handle(const std::optional<TextBox>& box, const Theme& theme) override {
    const bool starts = std::exchange(id_, box ? box->id : "") != id_;
    const bool starts_again = std::exchange(has_left_, false);
    if (!box && starts) ask_page("hideTextField");
    if (!box) return;
    const float scale = surface_.fonts().scale();
    const Rect& rect = box->rect;
    Json field = {{"starts", starts || starts_again},
                  {"kind", std::array{"line", "wrapped", "lines"}.at(static_cast<std::size_t>(box->kind))},
                  {"text", box->text},
                  {"before", box->text.substr(0, box->caret.value_or(box->text.size()))}};
    const Json now = edit(std::move(field), {rect.x * scale, rect.y * scale, rect.w * scale, rect.h * scale}, theme);
    if (now["text"] != box->text && now["is_edited"]) session_.dispatch(box->on_change(now["text"]));
    has_left_ = now["has_left"] || ImGui::IsKeyPressed(ImGuiKey_Escape, false);
    if (has_left_) session_.dispatch(box->on_leave);
    if (now["is_entered"]) session_.dispatch(box->on_enter);
  }

  bool is_typing() const override { return !id_.empty(); }
  std::string_view unshaped_text(const TextBox& /*box*/) const override { return {}; }
  bool lags_behind(const std::optional<TextBox>& box) const override {
    return has_left_ || id_ != (box ? box->id : "");
  }

 private:
  Json edit(Json field, const Rect& pixels, const Theme& theme) {
    // Letters that reached the canvas before the field had the keyboard.
    std::string early;
    for (const ImWchar letter : ImGui::GetIO().InputQueueCharacters) utf8::append(early, letter);
    field.update({{"rect", {pixels.x, pixels.y, pixels.w, pixels.h}},
                  {"scale", surface_.fonts().scale()},
                  {"early", early},
                  {"ink", to_hex(theme.ink)},
                  {"paper", to_hex(theme.backdrop)},
                  {"frame", to_hex(theme.accent)}});

    return ask_page("editText", field);
  }

  Surface& surface_;
  Session& session_;
  std::string id_;
  bool has_left_ = false;  // a box that stays after it was left starts afresh
};

}  // namespace

std::unique_ptr<TextEntry> make_text_entry(Surface& surface, Session& session) {
  return std::make_unique<PageTextEntry>(surface, session);
}

}  // namespace llmx
