#include "core/lab/engine/noise.hpp"

#include "core/math/random.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {

float noise_deviation(const TokenizedPrompts& tokenized) {
  const Transformer& model = *tokenized.model().transformer;
  double sum = 0, squares = 0, count = 0;
  std::optional<std::size_t> prompt;
  for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences()) {
    if (std::exchange(prompt, sequence.prompt) == sequence.prompt) continue;
    const auto [first, length] = sequence.places.noised;
    Matrix vectors = token_vectors(model, std::span(sequence.tokens.text()).subspan(first, length));
    if (model.config.norms_embedding) vectors = normalize(model.config, model.weights.embedding_norm, vectors);
    sum += vectors.cast<double>().sum();
    squares += vectors.cast<double>().squaredNorm();
    count += static_cast<double>(vectors.size());
  }
  return tokenized.setup().noise_level * static_cast<float>(std::sqrt(squares / count - sum * sum / (count * count)));
}

std::vector<Edit> noise_edits(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, float deviation,
                              const Compute& compute) {
  const Transformer& model = *tokenized.model().transformer;
  const Batch batch = TokenizedPrompts::batch_of(chunk);
  Observer keep_nothing;
  const Pass pass{model, batch, tokenized.setup().interventions, keep_nothing, compute};
  const Matrix stream = embed(pass);
  std::vector<Edit> edits;
  for (Index at = 0; at < batch.sequences(); ++at) {
    const auto [first, count] = chunk.sequences[at].places.noised;
    Matrix values = stream.middleRows(pass.queries(0).start(at) + first, count);
    Random random(tokenized.setup().seed, chunk.sequences[at].prompt);
    for (float& value : values.reshaped<Eigen::RowMajor>()) value += deviation * random.normal();
    edits.push_back({.site = {model.config.head(0, 0), Hook::resid_pre},
                     .values = share(std::move(values)),
                     .first = first,
                     .count = count,
                     .sequence = at});
  }
  return edits;
}

}  // namespace llmx::lab
