#include "app/state/chat.hpp"

#include "app/state/actions.hpp"
#include "core/lab/prompts/cells.hpp"

namespace llmx::chat {
namespace {

/// None for a plain text, and for a list that the Lab will refuse.
std::optional<Conversation> conversation_in(const std::string& cell) {
  std::optional<Conversation> turns;
  if (lab::holds_turns(cell)) error_of([&] { turns = lab::turns_of(cell); });
  return turns;
}

}  // namespace

void begin(AppState& state, const Conversation& before) {
  Input& input = state.scene.inputs.input;
  if (input.origin != TextOrigin::user || input.ids)
    actions::set_text(state, kChatExamples[0].text, TextOrigin::listed);
  input.chat = before;
  state.scene.inputs.token.reset();
  state.scene.view.shows_reply = state.work.wants_active_head = true;
}

void end(AppState& state) {
  Input& input = state.scene.inputs.input;
  input.chat.reset();
  actions::set_text(state, input.text, input.origin);
}

bool shows_example(const Input& input) {
  return input.origin != TextOrigin::user && !contains(input.chat.value_or(Conversation()), "user", &Turn::role);
}

void send(AppState& state, const std::string& reply) {
  Input& input = state.scene.inputs.input;
  if (trimmed(state.window.chat_draft).empty()) return;
  if (!shows_example(input) && !input.text.empty()) {
    input.chat = input.conversation();
    input.chat->push_back({"assistant", reply});
  }
  actions::set_text(state, std::exchange(state.window.chat_draft, ""), TextOrigin::user);
  state.window.reply_scroll = 1e9F;  // as far as it goes
}

void start_again(AppState& state) {
  if (auto& turns = state.scene.inputs.input.chat)
    std::erase_if(*turns, [](const Turn& turn) { return turn.role != "system"; });
  actions::set_text(state, kChatExamples[0].text, TextOrigin::listed);
}

void set_system_prompt(AppState& state, const std::string& text) {
  Input& input = state.scene.inputs.input;
  if (!input.chat) return;
  std::erase_if(*input.chat, [](const Turn& turn) { return turn.role == "system"; });
  if (!text.empty()) input.chat->insert(input.chat->begin(), {"system", text});
  actions::set_text(state, input.text, input.origin);
}

void toggle_template(AppState& state) {
  state.scene.view.patterns.shows_template = !state.scene.view.patterns.shows_template;
}

void read_prompt(AppState& state, const std::string& cell) {
  std::optional<Conversation> turns = conversation_in(cell);
  std::string text = turns ? "" : cell;
  if (turns && turns->back().role == "user") {
    text = turns->back().content;
    turns->pop_back();
  }
  actions::set_text(state, text, TextOrigin::listed);
  state.scene.inputs.input.chat = turns;
}

bool is_on_screen(const Input& input, const std::string& cell) {
  return input.chat ? conversation_in(cell) == input.conversation() : cell == input.text;
}

}  // namespace llmx::chat
