#pragma once

#include "core/analysis/run.hpp"

/// Training, slowed down to single steps.
namespace llmx {

/// The form of "to be" that the worked model should put after those words.
TokenId right_word(std::span<const TokenId> ids);

/// The worked model's W^O before a step, and what one sentence says about it.
struct DescentStep {
  std::vector<TokenId> ids;
  TokenId answer;
  Matrix weights, gradient;  // [h·d_k, d_model]
  Matrix reports;            // [1, h·d_k]: the last word's row of Concat, with the gains
  Matrix chances;            // [1, 4]
  float loss;
  float mean_loss, least_chance;  // of the right word, over all 32 sentences
};

struct DescentRequest {
  float rate = 1;
  int steps = 1, seed = 0;
  /// Otherwise only the first step learns from the run's sentence, and each later one from a random one.
  bool keeps_sentence = false;
  bool operator==(const DescentRequest&) const = default;
};

/// Plain gradient descent on the W^O of the run's worked model. There is one entry more than there are steps.
std::vector<DescentStep> descend(const Run& run, const DescentRequest& request, const Compute& compute);

/// The edits that set all of the worked model's W^O to 0.
WeightEdits blank_projection();
/// Those, and a feed-forward layer that adds nothing, so that the votes are the logits and each step checks on paper.
WeightEdits start_of_descent();

/// One step on the last block's W^O of any plain decoder, which is to say `answer` after the run's text.
struct LastStep {
  TokenId answer;
  Matrix reports, errors;  // [1, h·d_k] and [1, d_model]
  Matrix gradient;         // their product: [h·d_k, d_model]
  std::vector<float> rates;
  std::vector<TokenId> words;  // the answer, and then the likeliest others before the step
  Matrix chances;              // [rates, words], after it
};
LastStep step_last_projection(const Run& run, const std::string& answer, const Compute& compute);

}  // namespace llmx
