#pragma once

#include "core/lab/corpus/corpus.hpp"
#include "core/lab/results/result.hpp"

/// What each head does across a corpus. The text is cut into windows, each of which the model reads alone. A scan of
/// one window is a Scan like any other, so reading on, resuming and merging shards are all add().
namespace llmx::lab {

/// Each is a mean over the tokens after a window's first.
enum class ScanScore : std::uint8_t {
  sink,       // attention on the window's first token
  previous,   // on the token before
  induction,  // on the tokens that followed earlier copies of this one; only tokens that have such a copy count
  entropy,    // of the attention, in nats
  distance    // to where it goes, in tokens
};
constexpr std::array<std::string_view, 5> kScanScoreNames = {"sink", "previous", "induction", "entropy", "distance"};

/// A sum in whole millionths, which is the same in any order of adding.
struct Total {
  static constexpr double kUnits = 1e6;
  std::int64_t sum = 0, count = 0;

  static Total of(double value, std::int64_t terms) { return {std::llround(value * kUnits), terms}; }
  float mean() const {
    return count == 0 ? NAN : static_cast<float>(static_cast<double>(sum) / kUnits / static_cast<double>(count));
  }
  Total& operator+=(const Total& other) { return *this = {sum + other.sum, count + other.count}; }
};

/// Some tokens with a number for each. Where several make one character, the first has all of its text.
struct Passage {
  std::int64_t token = 0;  // its place in the corpus, from 0
  float score = 0;
  std::vector<std::string> tokens = {};
  std::vector<float> values = {};
};

/// One token, which is its place, and where a head looks from it. The score is the most that goes to any one other
/// token of the text, apart from a window's first. What lies between the two may be left out for a "…".
struct Example : Passage {
  int query = 0;  // among the tokens
  /// What the head then writes, in words, as far as those are clear. Until the scan is finished, its z stands in.
  std::vector<std::string> promotes = {}, suppresses = {};
  std::vector<float> z = {};
};

struct HeadScan {
  std::array<Total, kScanScoreNames.size()> totals = {};
  std::vector<Example> examples = {};  // the strongest first

  float operator[](ScanScore score) const { return totals.at(static_cast<std::size_t>(score)).mean(); }
};

constexpr int kUsualWindow = 256;
constexpr int kPassageTokens = 32;
constexpr int kMostExamples = 100;

/// All that decides a scan's numbers, given its model and its text.
struct ScanSettings {
  int window = 0;  // tokens, with those that frame it; 0 for the usual, or for as many as the model reads
  bool bos = false;
  Interventions interventions = {};
  int examples = 5;     // of each head
  int passages = 4000;  // the worst-hit so many are kept

  bool operator==(const ScanSettings&) const = default;
};

struct Scan {
  ModelIdentity identity;
  CorpusIdentity corpus;
  ScanSettings settings;
  std::string tokens_hash = {};  // of the frame and the first few thousand tokens, which another tokenizer would change
  Shard shard = {};
  std::int64_t next_window = 0, tokens = 0;
  std::vector<HeadScan> heads = {};  // as HeadGrid::all() has them
  /// For a plain decoder: the loss of a window's second token, its third, and so on.
  std::vector<Total> losses = {};
  /// With changes: the same as trained, and each token's loss less that as trained, by the sum of those.
  std::vector<Total> plain_losses = {};
  std::vector<Passage> changes = {};
  float progress = 0;

  bool finished() const { return progress >= 1; }
  /// The other must be of other windows.
  void add(Scan other);
  /// What was done, in words.
  std::string method() const;
};
using ScanPtr = std::shared_ptr<const Scan>;

float mean_loss(std::span<const Total> losses);

/// With nothing read yet. Throws an Error for a text, a model or settings that cannot be used.
Scan begin_scan(const Model& model, const Corpus& corpus, ScanSettings settings, const Compute& compute);
/// Reads what is left, and gives the same numbers however often it was stopped. `on_progress` may save the scan.
void run_scan(const Model& model, const Corpus& corpus, Scan& scan, const Compute& compute,
              const std::function<void()>& on_progress = {});

/// Of one window: `text` has its tokens without the frame, and is the corpus's from token `offset` on.
Scan scan_window(const Model& model, const ScanSettings& settings, std::span<const TokenId> text, std::int64_t offset,
                 const Compute& compute);
/// The tokens that stand before and after the text in each window.
std::array<std::vector<TokenId>, 2> frame_of_window(const Vocabulary& vocabulary, bool bos);

}  // namespace llmx::lab
