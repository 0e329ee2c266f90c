#pragma once

#include "core/model/prediction.hpp"

namespace llmx {

/// One way of going on with a prompt.
struct Reply {
  Interventions interventions = {};
  /// A guess at what will be written, such as an earlier reply. One pass checks many of its tokens, so a good guess
  /// saves time, and none changes the result. What is still unchecked stays here.
  std::vector<TokenId> draft = {};
  std::vector<TokenId> ids = {};
  bool is_done = false;
};

struct ReplyRequest {
  Prompt prompt;
  int count = 0;                   // of tokens, at most
  std::vector<TokenId> ends = {};  // which are not written
  /// Greedy without it. With it, every reply gets the same random numbers at the same place, so that they part only
  /// where their chances differ.
  std::optional<Sampling> sampling = {};
  int seed = 0;
  bool operator==(const ReplyRequest&) const = default;
};

/// Writes those of the replies that are not done, from their start. Where it can, one pass serves them all, so that the
/// weights are read once. `on_pass` is called whenever they have grown. Throws an Error if `count` tokens do not fit
/// the model's context.
void write_replies(const Transformer& model, const ReplyRequest& request, std::span<Reply> replies,
                   const Compute& compute, const std::function<void()>& on_pass = {});

}  // namespace llmx
