#pragma once

#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/lab/results/identity.hpp"

/// What a head does, from the weights alone, as published: no norm is folded in. OV = W^V · its band of W^O says what
/// it writes for a token that it looks at, and QK = W^Q · W^Kᵀ where it looks. After Elhage et al., A Mathematical
/// Framework for Transformer Circuits.
namespace llmx::lab {

struct Spectrum {
  std::vector<float> singular_values;  // largest first
  int rank = 0;                        // of those above float32's rounding
  int main_rank = 0;                   // the fewest that hold 90% of the sum of squares
};

/// The earlier head whose output this input reads most: ‖OV · X‖ / (‖OV‖ ‖X‖), where X is the later head's QK, QKᵀ or
/// OV.
struct Composition {
  HeadId head;
  float score;
};

struct HeadWeights {
  HeadId head;
  Spectrum ov = {}, qk = {};
  /// The share of test words that are among the five highest logits, or the five lowest, when the head writes what it
  /// makes of them. NaN where a model predicts no words from this head's stream.
  float copy_score = NAN, negative_copy_score = NAN;
  std::array<std::optional<Composition>, 3> composition = {};  // of its queries, keys and values
};

struct WeightsReport {
  ModelIdentity identity;
  std::vector<std::string> words;  // of the copy score
  float chance_composition = 0;    // about that of random matrices
  std::vector<HeadWeights> heads;
};

/// For those heads, or all if there are none.
WeightsReport analyse_weights(const Model& model, std::vector<HeadId> heads, const Compute& compute,
                              const ProgressListener& on_progress = {});

OrderedJson describe_weights(const WeightsReport& report);
std::string weights_csv(const WeightsReport& report);
/// As JSON if the name ends in .json, and otherwise as CSV.
void write_weights_report(const fs::path& path, const WeightsReport& report);

}  // namespace llmx::lab
