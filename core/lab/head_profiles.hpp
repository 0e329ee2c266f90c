#pragma once

#include "core/lab/exam.hpp"

namespace llmx::lab {

/// What single heads do, as opposed to what is lost without them.

/// [layer·h + head], for the model as trained.
std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute);

/// What a head adds to one token's stream, as the unembedding sees it: through the final norm, with that norm's scale
/// held at what the whole stream gave. `z` is that token's [1, h·d_k] in the head's layer, and `stream` its row after
/// the last block.
Matrix direct_write(const Transformer& model, const Interventions& interventions, const HeadId& head,
                    const MatrixView& z, const MatrixView& stream, ThreadPool& pool);

/// The tokens whose logits a direct write raises most, with how much more than the average token's.
std::vector<std::pair<TokenId, float>> promoted_tokens(const Transformer& model, const Matrix& write, int count,
                                                       ThreadPool& pool);

/// Each head's direct push on the answer, its behaviour, and the tokens that it promotes.
void run_profiles(const Exam& exam, Record& record, const Compute& compute, const std::function<void()>& report);

}  // namespace llmx::lab
