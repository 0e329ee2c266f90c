#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_recipe.hpp"
#include "core/model/interventions.hpp"

namespace llmx::cli {

constexpr const char* kSandbox = "sandbox";

/// The options that commands share, as typed. Each command's own stand beside it.
struct Options {
  int threads = 0;
  bool json = false;

  std::string model = kSandbox, revision;
  sandbox::Recipe recipe;
  std::optional<int> d_k;
  std::string task;

  std::optional<std::string> text, file, ids, pair, decoder_ids;
  std::string encoding;
  bool bos = false, chat = false;
  std::optional<std::string> system;

  std::vector<std::string> damp;
  std::string edits;
  std::optional<float> strength;
  Switches switches;
  std::string activation;
  std::optional<HeadId> layer;  // as its first head

  /// The names of all the options that were typed, and whether any says which sandbox is meant.
  std::set<std::string> given;
  bool names_a_recipe = false;
};

/// Options that cannot go together.
struct WrongUsage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What every command gets.
struct Invocation {
  const Options& options;
  const Compute& compute;

  /// Prints one or the other, as --json asks.
  void print(const OrderedJson& json, std::string_view text) const;

  sandbox::Recipe recipe() const;
  Switches switches() const;
  /// Throws an Error for a part that the model lacks, even one whose gain is left at 1.
  Interventions interventions(const Config& config) const;
  /// Those of --edits alone, at their --strength.
  Interventions edits() const;
  /// With --chat, the turns before the user's.
  std::optional<Conversation> chat() const;
  /// From --text or --file, with any --pair after it.
  std::optional<std::string> text() const;
  /// As the text or --ids give them.
  Prompt tokens(const Vocabulary& vocabulary, bool add_special = true) const;
  std::vector<TokenId> decoder_ids() const;
  Prompt prompt(const Model& model) const { return model.prompt_for(tokens(model.vocabulary), decoder_ids()); }
  /// Trains, downloads or loads, showing progress on a terminal.
  Model open_model(Passes passes = Passes::many) const;
  Vocabulary open_vocabulary() const;
  /// Says how long `times` trainings of the recipe will take, unless they are quick.
  void announce_training(const sandbox::Recipe& recipe, int times = 1) const;
  /// Throws an Error unless every head that the options name exists.
  void check_heads(const Config& config, int chosen_head = 0) const;
};

}  // namespace llmx::cli
