#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "core/base/json.hpp"

namespace llmx {

struct Turn {
  std::string role, content;
  bool operator==(const Turn&) const = default;
};
using Conversation = std::vector<Turn>;

/// From a list of objects with a `role` and a `content`. Throws an Error for anything else.
Conversation read_conversation(const Json& list);
OrderedJson describe_conversation(const Conversation& conversation);

/// The Jinja program with which a checkpoint turns a conversation into one text. Copies are cheap.
class ChatTemplate {
 public:
  /// `read` gives the program when it is first needed, so that a faulty one does not keep its model from opening.
  /// `tokens` are those that it may name, such as "bos_token". `source` names it in messages.
  ChatTemplate(std::function<std::string()> read, std::map<std::string, std::string> tokens, std::string source);

  /// With the assistant's reply opened. Throws an Error if the program fails, or passes a limit.
  std::string render(const Conversation& conversation) const;

 private:
  struct Program;
  std::shared_ptr<Program> program_;
};

}  // namespace llmx
