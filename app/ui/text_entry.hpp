#pragma once

#include "app/jobs/session.hpp"
#include "app/ui/surface.hpp"

namespace llmx {

/// Runs the platform's text editor in the drawing's text box. While there is a box it has the keyboard, and a box that
/// loses the keyboard is left, so the keys always belong to someone.
class TextEntry {
 public:
  virtual ~TextEntry() = default;

  virtual void handle(const std::optional<TextBox>& box, const Theme& theme) = 0;

  virtual bool is_typing() const = 0;
  /// If the editor does not shape its text: the line of the box that holds the cursor or, of a long one, a part.
  virtual std::string_view unshaped_text(const TextBox& box) const = 0;
  /// Whether this box does not take keys yet, or another one still does.
  virtual bool lags_behind(const std::optional<TextBox>& box) const = 0;
};

std::unique_ptr<TextEntry> make_text_entry(Surface& surface, Session& session);

}  // namespace llmx
