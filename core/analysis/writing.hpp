#pragma once

#include "core/analysis/run.hpp"
#include "core/model/replies.hpp"

namespace llmx {

constexpr int kLongestReply = 200;

struct ReplyOptions {
  int length = 40;               // in tokens, at most
  std::optional<int> seed = {};  // greedy, if none
  Sampling sampling = {};
  bool operator==(const ReplyOptions&) const = default;
};

/// A token of one of the two replies.
struct ReplyWord {
  bool is_plain;
  std::size_t place;
  bool operator==(const ReplyWord&) const = default;
};

/// How the model goes on with a run's text: with the user's changes, and as trained.
struct Writing {
  ModelPtr model;
  ReplyRequest request;
  Reply now, plain;

  /// The first place at which they differ; none while they are the same.
  std::optional<std::size_t> parting() const;
  /// The changed reply's token there or, if that has ended, the other's.
  std::optional<ReplyWord> parting_word() const;
  bool has(const ReplyWord& word) const { return word.place < (word.is_plain ? plain : now).ids.size(); }
};

/// Publishes the replies as they grow. `earlier`, which may be null, only saves time: its replies are the drafts.
Writing measure_writing(const Run& run, const ReplyOptions& options, const Writing* earlier, const Compute& compute,
                        const std::function<void(Writing)>& publish);

/// What the changes cost: the mean loss of a token on a paragraph of ordinary English.
struct Cost {
  double now, plain;
};
/// None for a model that is not a plain decoder with a tokenizer.
std::optional<Cost> measure_cost(const Model& model, Interventions interventions, const Compute& compute);

/// Why the model wrote one token of a reply.
struct Choice {
  struct Word {
    TokenId id;
    float now, plain;  // its probability after the same text: with the changes, and as trained
  };
  /// The token, and its rival: the other reply's where they part, and otherwise the likeliest other.
  std::array<Word, 2> words;
  /// Those that push most for the token against its rival, the largest first.
  std::vector<std::pair<HeadId, float>> heads;
};

Choice explain_choice(const Run& run, const Writing& writing, const ReplyWord& chosen, const Compute& compute);

}  // namespace llmx
