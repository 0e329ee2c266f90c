#pragma once

#include <cstdint>
#include <functional>

namespace llmx {

struct AppState;  // a drawing only carries actions, and never looks inside

/// What a widget, a menu item or a key asks for.
struct Action {
  enum class History : std::uint8_t { none, undo, redo };

  std::function<void(AppState&)> edit;
  History history = History::none;

  Action() = default;
  Action(History direction) : history(direction) {}
  template <std::invocable<AppState&> Edit>
  Action(Edit function) : edit(std::move(function)) {}

  /// function(state, those arguments)
  template <class... Parameters>
  Action(void (*function)(AppState&, Parameters...), const std::decay_t<Parameters>&... arguments)
    requires(sizeof...(Parameters) > 0)
      : edit([=](AppState& state) { function(state, arguments...); }) {}

  explicit operator bool() const { return edit || history != History::none; }
};

}  // namespace llmx
