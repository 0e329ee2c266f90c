#pragma once

#include "app/jobs/session.hpp"
#include "app/ui/surface.hpp"

namespace llmx {

/// Runs ImGui's text editor in the drawing's text box. While there is a box it has the keyboard, and a box that loses
/// the keyboard is left, so the keys always belong to someone.
class TextEntry {
 public:
  TextEntry(Surface& surface, Session& session) : surface_(surface), session_(session) {}

  void handle(const std::optional<TextBox>& box);
  bool is_typing() const { return !id_.empty(); }
  /// The line of the box's text that holds the cursor; of a long line, the part around it.
  std::string_view text_at_cursor(const TextBox& box) const;
  /// Whether this box does not take keys yet, or another one still does.
  bool lags_behind(const std::optional<TextBox>& box) const {
    return deaf_frames_ > 0 || has_left_ || id_ != (box ? box->id : "");
  }

 private:
  void hold_early_letters();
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

}  // namespace llmx
