#pragma once

#include "app/state/app_state.hpp"

namespace llmx::chat {

/// Makes the text the user's turn, after those. An example that is no question gives way to one.
void begin(AppState& state, const Conversation& before);
void end(AppState& state);
/// Whether the text is only an example, which the user's first message takes the place of.
bool shows_example(const Input& input);
/// The text and `reply` become earlier turns, and what is typed in the chat box the text.
void send(AppState& state, const std::string& reply);
/// Keeps only the system prompt.
void start_again(AppState& state);
/// An empty one leaves it to the template.
void set_system_prompt(AppState& state, const std::string& text);
/// Shows the template's tokens, or folds them away.
void toggle_template(AppState& state);
/// Puts a prompt of the Lab on screen, which may be a conversation.
void read_prompt(AppState& state, const std::string& cell);
bool is_on_screen(const Input& input, const std::string& cell);

}  // namespace llmx::chat
