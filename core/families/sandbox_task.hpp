#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>
#include "core/math/matrix.hpp"
#include "core/text/token.hpp"

namespace llmx::sandbox {

/// What a sandbox learns.
struct Task {
  enum class Kind : std::uint8_t { language, extremes, copy, chat, text, prompts };

  Kind kind = Kind::language;
  // Only for the user's own text or prompts. Files hold the name and the digest, and never the contents.
  std::string name = {}, digest = {};
  std::shared_ptr<const std::string> contents = {};

  bool is_language() const { return kind == Kind::language; }
  bool is_own() const { return kind >= Kind::text; }
  bool operator==(const Task& other) const { return kind == other.kind && digest == other.digest; }
};
constexpr std::array<std::string_view, 6> kTaskNames = {"language", "extremes", "copy", "chat", "text", "prompts"};
constexpr std::size_t kBuiltInTasks = 4;

/// A position that predicts nothing.
constexpr TokenId kNoTarget = -1;

/// One sequence to learn from, with what each position should predict, or kNoTarget.
struct TrainingExample {
  std::vector<TokenId> ids, targets;
};

/// What was kept back from the user's text or prompts, to test the model on.
struct Exam {
  std::vector<TrainingExample> examples;
  float chance = 0;          // what always giving the commonest answer scores
  bool is_repeated = false;  // all of it also stands in the rest, so it is no test
};

/// A look at a model in training.
struct Snapshot {
  static constexpr int kMostHeads = 8;  // of each block
  static constexpr Index kMostTokens = 16;

  int step = 0;
  float seen_loss = 0, unseen_loss = 0;
  float accuracy = 0;            // the share of unseen targets that were its likeliest token
  std::string sample;            // how it goes on from the example's start
  std::vector<Matrix> patterns;  // on the example, block by block
};

/// A text that shows what a task is like.
struct TaskExample {
  std::vector<TokenId> ids;
  int start = 0;  // how many of them a sample goes on from
};

}  // namespace llmx::sandbox
