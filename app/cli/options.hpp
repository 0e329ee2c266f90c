#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "core/families/open_model.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/recipe.hpp"

namespace llmx::cli {

constexpr const char* kSandbox = "sandbox";

/// The command line as typed. Each command reads the part that it knows.
struct Options {
  std::string model = kSandbox, revision;
  std::optional<std::string> text, file, ids, pair, decoder_ids;
  std::string encoding;
  bool bos = false;
  std::vector<std::string> damp;
  Switches switches;
  std::string activation;
  Sampling sampling;
  int threads = 0;
  bool json = false;

  sandbox::Recipe recipe;
  std::optional<int> d_k;
  bool no_special = false;
  int top = 10;
  int generate = 0;
  int tokens = 16;
  std::vector<std::string> only;
  std::string out;

  std::optional<int> step, beat;
  std::optional<float> time;
  std::optional<HeadId> layer;  // as its first head
  std::optional<int> head;
  std::optional<std::string> size;
  std::string report, lesson, contest;
  bool reduced_motion = false, shows_code = false;
  std::optional<std::string> scene, monitor;
  std::optional<int> slide, frames_per_second;
  int clicks = 0;
  std::string theme, figure;
  std::optional<float> text_size;
  bool present = false, fetches = false, prints_progress = false, editable_text = false;

  std::string prompts, reference, repeat, per_prompt, head_list, way, run, lab_page;
  std::string ablation = "zero", position = "all", shard = "0/1", mean = "auto";
  std::string metric, join, columns;  // the set's own, if empty
  std::vector<std::string> shard_files;
  int lab_seed = 0;
  std::optional<int> count;
  float gain = 0.25F, penalty = 0.1F;
  std::optional<float> cap;

  /// The names of the options that were typed.
  std::set<std::string> given;
  /// Whether any of them says what to show, and which sandbox.
  bool names_a_place = false, names_a_recipe = false;
};

/// What every command gets.
struct Invocation {
  const Options& options;
  const Compute& compute;

  sandbox::Recipe recipe() const;
  Interventions interventions() const;
  /// From --text or --file, with any --pair after it.
  std::optional<std::string> text() const;
  /// As the text or --ids give them.
  Prompt tokens(const Vocabulary& vocabulary) const;
  std::vector<TokenId> decoder_ids() const;
  Prompt prompt(const Model& model) const { return model.prompt_for(tokens(model.vocabulary), decoder_ids()); }
  /// Trains, downloads or loads, showing progress on a terminal.
  Model open_model(Passes passes = Passes::many) const;
  Vocabulary open_vocabulary() const;
  /// Says how long `times` trainings of the recipe will take, unless they are quick.
  void announce_training(const sandbox::Recipe& recipe, int times = 1) const;
  /// Throws an Error unless every head that the options name exists, even one whose gain is left at 1.
  void check_heads(const Config& config) const;
};

}  // namespace llmx::cli
