#include "core/text/chat.hpp"

#include "core/base/error.hpp"

namespace llmx {

Conversation read_conversation(const Json& list) {
  const auto has_text = [](const Json& turn, const char* key) { return turn.contains(key) && turn[key].is_string(); };
  const auto is_turn = [&](const Json& turn) { return has_text(turn, "role") && has_text(turn, "content"); };
  if (!list.is_array() || !std::ranges::all_of(list, is_turn))
    throw Error(
        R"(A conversation is a list of turns, each with two texts, as in {{"role": "user", "content": "Hi"}}.)");
  Conversation conversation;
  for (const Json& turn : list) conversation.push_back({turn["role"], turn["content"]});
  return conversation;
}

OrderedJson describe_conversation(const Conversation& conversation) {
  OrderedJson list = OrderedJson::array();
  for (const auto& [role, content] : conversation) list.push_back({{"role", role}, {"content", content}});
  return list;
}

}  // namespace llmx
