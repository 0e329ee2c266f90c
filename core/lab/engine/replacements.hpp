#pragma once

#include <set>
#include "core/lab/prompts/tokenized_prompts.hpp"

/// What an ablation puts in place of an activation.
namespace llmx::lab {

/// Keeps some of each layer's activations.
class HookRecorder : public Observer {
 public:
  HookRecorder(const Config& config, const std::set<Hook>& hooks);
  void on_activation(int layer, Hook hook, const Matrix& values) override;
  void on_memory(const Matrix& encoded) override { memory = encoded; }
  bool wants_directions() const override { return kept_.contains(Hook::direction); }
  /// For each layer.
  const std::vector<Matrix>& operator[](Hook hook) const { return kept_.at(hook); }

  Matrix memory;
  std::vector<Matrix> keys;  // of each layer, as its queries meet them. They are kept if its values are.

 private:
  const Config& config_;
  std::map<Hook, std::vector<Matrix>> kept_;
};

/// An activation, averaged over the reference set.
struct MeanActivation {
  /// [positions, width], each over the prompts that reach it. It has just the first, unless more are wanted.
  Matrix by_position;
  Matrix later;  // [1, width], over every token but the first, whose activations may be 200 times as large
  std::vector<Matrix> named = {};  // likewise, over the tokens of each span that the setup names; empty if not wanted

  /// [count, columns], for a sequence in which the setup names those spans. Where they overlap, the first counts.
  Matrix rows(Index first, Index count, std::span<const TokenSpan> spans, Site::Columns columns) const;
};

/// Knows what goes in place of the activations of some hooks, and of the setup's background.
struct Ablator {
  /// For mean ablation it measures the means, with nothing ablated.
  Ablator(const TokenizedPrompts& prompts, const Compute& own_compute, std::set<Hook> own_hooks = {Hook::z});

  const TokenizedPrompts& tokenized;
  const Compute& compute;
  std::set<Hook> hooks;
  std::map<std::pair<int, Hook>, MeanActivation> means;
  float noise = 0;  // its standard deviation
};

/// A site, and the one token or span of it that a sweep by position changes. A site of scores is a knockout.
struct Target {
  Site site;
  std::optional<Index> position = {};
  int layers = 1;  // from the site's on, as far as its stack goes
};

/// Whether the site's rows are the tokens of the user's text, and not those that a decoder writes after an encoder.
bool has_tokens_of_text(const Config& config, const Site& site);

/// The edits of a setup's ablation, for one chunk of prompts.
class Replacements {
 public:
  /// It runs the chunk's donors, if it has any, and keeps of them what the ablator replaces and `more`.
  Replacements(const Ablator& ablator, const TokenizedPrompts::Chunk& own_chunk, std::set<Hook> more = {});

  /// One for each sequence, at the setup's position. A `gain` keeps that share of the difference from the replacement.
  std::vector<Edit> edits(const Target& target, float gain = 0) const;
  /// Those of the sites together, and then of the background.
  std::vector<Edit> with_background(std::span<const Site> sites, float gain = 0) const;
  /// What is in every run: the sites that the setup keeps ablated, and any noise that it restores from.
  const std::vector<Edit>& background() const { return background_; }
  /// The noise that makes the prompts their own donors, if the setup has any.
  const std::vector<Edit>& noise() const { return noise_; }

  /// The edit's positions in one sequence, with no values.
  Edit place(const Target& target, Index sequence) const;
  /// What goes at those positions: [count, the site's columns].
  Matrix values(const Site& site, Index sequence, Index first, Index count, bool is_background = false) const;

  /// The stream after the last block, for the chunk's sequences or their donors. `others` take the place of the setup's
  /// interventions.
  Matrix run(const Batch& batch, std::span<const Edit> edits, Observer* observer = nullptr,
             const Interventions* others = nullptr) const;
  Scores score(const Batch& batch, std::span<const Edit> edits, const Interventions* others = nullptr) const;

  /// Where the corrupted prompts run: the scores of the prompts themselves.
  Scores score_clean() const;

  /// Whether each sequence has a donor, whose activations are then those of `donors()`.
  bool has_donors() const { return !chunk.sequences.front().donor.ids.empty(); }
  const HookRecorder& donors() const { return donors_; }

  const TokenizedPrompts& tokenized;
  const Compute& compute;
  const TokenizedPrompts::Chunk chunk;
  const Batch whole;  // the chunk's sequences

 private:
  const Rows& rows_of(const Site& site) const;
  Edit filled(Edit edit, bool is_background = false) const;
  Edit knock_out(const Target& target, Index sequence) const;

  const Ablator& ablator_;
  HookRecorder donors_;
  std::vector<Edit> noise_, background_;
};

}  // namespace llmx::lab
