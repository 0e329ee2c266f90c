#include "core/analysis/direction_words.hpp"

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/base/table.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

constexpr Index kEndTokens = 10;

/// What each row does to the unembedding's input, as a stream of the usual size. The difference takes out every shift.
Matrix probes_of(const Transformer& model, Matrix rows, ThreadPool& pool) {
  for (auto row : rows.rowwise()) row *= std::sqrt(static_cast<float>(row.size())) / std::max(row.norm(), 1e-20F);
  return read_out(model, rows, pool) - read_out(model, -rows, pool);
}

/// The tokens with the highest of sign · score, the highest first.
std::vector<TokenId> furthest_tokens(std::span<const float> scores, float sign, Index count) {
  const auto is_further = [&](TokenId a, TokenId b) { return sign * scores[a] > sign * scores[b]; };
  std::vector<TokenId> best;
  float least = -INFINITY;
  for (TokenId id = 0; id < std::ssize(scores); ++id) {
    if (!(sign * scores[id] > least)) continue;
    best.insert(std::ranges::upper_bound(best, id, is_further), id);
    if (std::ssize(best) > count) best.pop_back();
    if (std::ssize(best) == count) least = sign * scores[best.back()];
  }
  return best;
}

/// Fills in all but the site, the strength and whether it is clear.
void read_ends(DirectionWords& direction, const MatrixView& probe, std::span<const float> scores) {
  const Eigen::Map<const Eigen::ArrayXf> all(scores.data(), std::ssize(scores));
  const float mean = all.mean();
  const float deviation = std::sqrt((all - mean).square().mean());
  if (!(deviation > 1e-12F)) return;
  direction.probe = probe / deviation;
  direction.mean = mean / deviation;
  const Index count = std::clamp<Index>(all.size() / 2, 1, kEndTokens);
  for (const auto& [end, sign] : {std::pair{&direction.words, 1.0F}, {&direction.opposite, -1.0F}}) {
    end->tokens = furthest_tokens(scores, sign, count);
    // A small vocabulary has only a few words for any one thing.
    const std::span counted = first_few(end->tokens, std::max<Index>(1, all.size() / 100));
    for (const TokenId id : counted)
      end->clarity += std::abs(scores[id] - mean) / deviation / static_cast<float>(counted.size());
  }
  if (direction.opposite.clarity > direction.words.clarity) direction.swap_ends();
}

/// `vectors` has a row of the stream for each of them.
void read_all_ends(const Transformer& model, std::span<DirectionWords> directions, const Matrix& vectors,
                   const Compute& compute) {
  constexpr Index kRowsAtOnce = 96;  // their scores take 19 MB in GPT-2
  for (Index first = 0; first < vectors.rows(); first += kRowsAtOnce) {
    throw_if_cancelled(compute.stop);
    const Matrix probes =
        probes_of(model, vectors.middleRows(first, std::min(kRowsAtOnce, vectors.rows() - first)), compute.pool);
    const Matrix scores = model.unembedding().multiply(probes, Matrix(), compute.pool);
    compute.pool.for_each(
        scores.rows(), [&](Index row) { read_ends(directions[first + row], probes.row(row), row_span(scores, row)); });
  }
}

/// A quarter above the clearest of some random directions. A few outputs, such as labels, can all be read off.
float least_clarity(const Transformer& model, const Compute& compute) {
  constexpr Index kTrials = 48;
  if (model.config.logits() <= 2 * kEndTokens) return 0;
  Random random(0);
  Matrix vectors(kTrials, model.config.d_model);
  for (float& value : std::span(vectors.data(), vectors.size())) value = random.symmetric();
  std::vector<DirectionWords> trials(kTrials);
  read_all_ends(model, trials, vectors, compute);
  return 1.25F * std::ranges::max(trials, {}, &DirectionWords::clarity).clarity();
}

void read_and_judge(const Transformer& model, std::span<DirectionWords> directions, const Matrix& vectors,
                    const Compute& compute) {
  read_all_ends(model, directions, vectors, compute);
  const float least = least_clarity(model, compute);
  for (DirectionWords& direction : directions) {
    for (DirectionWords::End* end : {&direction.words, &direction.opposite}) end->is_clear = end->clarity > least;
  }
}

Eigen::RowVectorXf mean_column(const Transformer& model, std::span<const TokenId> ids) {
  Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(model.config.d_model);
  for (const TokenId id : ids) sum += model.unembedding().read_block({0, id, sum.size(), 1}).transpose();
  return sum / std::max<float>(1, ids.size());
}

std::vector<TokenId> pieces_of_word(const Model& model, const std::string& word) {
  if (!model.vocabulary.tokenizer) throw Error("This model has no tokenizer, so it knows no words.");
  const std::vector<TokenId> spaced = model.vocabulary.encode(" " + trimmed(word), false, false);
  const std::vector<TokenId> bare = model.vocabulary.encode(trimmed(word), false, false);
  return spaced.size() > 1 && bare.size() == 1 ? bare : spaced;
}

TokenId only_piece(const Model& model, const std::string& word) {
  const std::vector<TokenId> ids = pieces_of_word(model, word);
  if (ids.size() != 1 || trimmed(word).empty())
    throw Error("\"{:.40}\" is not one token of this model. Choose a commoner word.", word);
  return ids[0];
}

}  // namespace

void DirectionWords::swap_ends() {
  std::swap(words, opposite);
  sign = -sign;
  probe = -probe;
  mean = -mean;
}

std::vector<DirectionWords> read_directions(const Transformer& model, std::span<const HeadId> heads, int count,
                                            const Compute& compute) {
  const Config& config = model.config;
  count = std::min(count, config.directions());
  require_memory(8.0 * std::ssize(heads) * count * config.d_model, "Reading so many directions");
  std::vector<DirectionWords> directions(heads.size() * count);
  Matrix vectors = Matrix::Zero(std::ssize(directions), config.d_model);
  compute.pool.for_each(std::ssize(heads), [&](Index at) {
    throw_if_cancelled(compute.stop);
    const HeadDirections& own = directions_of(model, heads[at]);
    for (int number = 0; number < count; ++number)
      directions[at * count + number] = {Site::of_direction(heads[at], number), own.strengths[number]};
    // What an encoder writes reaches the logits only through its decoder's attention.
    if (heads[at].stack != Stack::encoder)
      vectors.middleRows(at * count, count) =
          product(own.writes.topRows(count), band_into_stream(model, heads[at]), compute.pool);
  });
  if (!config.predicts()) return directions;
  read_and_judge(model, directions, vectors, compute);
  return directions;
}

std::vector<DirectionWords> read_writes(const Transformer& model, const Matrix& writes, const Compute& compute) {
  std::vector<DirectionWords> all(writes.rows());
  read_and_judge(model, all, writes, compute);
  for (DirectionWords& each : all) {
    if (each.sign < 0) each.swap_ends();
  }
  return all;
}

void sort_clearest_first(std::vector<DirectionWords>& directions) {
  std::ranges::stable_sort(directions, std::greater(), &DirectionWords::clarity);
}

TokenId token_of_word(const Model& model, const std::string& word) {
  const std::vector<std::string>& labels = model.vocabulary.labels;
  if (const auto label = std::ranges::find(labels, word); label != labels.end())
    return static_cast<TokenId>(label - labels.begin());
  if (!labels.empty())
    throw Error("\"{:.40}\" is no label of this model. Choose among {:.200}.", word, joined(labels, ", "));
  const TokenId id = only_piece(model, word);
  if (id >= model.config().logits())
    throw Error("This model never predicts \"{:.40}\". Choose a word that it can.", word);
  return id;
}

std::vector<TokenId> tokens_of_words(const Model& model, std::string_view list) {
  std::vector<TokenId> ids;
  for (std::size_t start = 0; (start = list.find_first_not_of(", ", start)) != std::string_view::npos;) {
    const std::string word(list.substr(start, list.find_first_of(", ", start) - start));
    ids.push_back(token_of_word(model, word));
    start += word.size();
  }
  return ids;
}

std::vector<DirectionMatch> match_directions(const Transformer& model, std::span<const DirectionWords> directions,
                                             std::span<const TokenId> about, std::span<const TokenId> against,
                                             std::size_t count) {
  if (about.empty()) throw Error("Name at least one word to look for.");
  const Eigen::RowVectorXf difference = mean_column(model, about) - mean_column(model, against);
  const std::vector<float> separations = mapped(directions, [&](const DirectionWords& each) {
    return each.words.tokens.empty() ? 0 : each.probe.dot(difference) - (against.empty() ? each.mean : 0);
  });
  const std::vector<std::size_t> order =
      ranked(directions.size(), [&](std::size_t at) { return std::abs(separations[at]); });
  return mapped(first_few(order, count), [&](std::size_t at) {
    DirectionMatch match{directions[at], std::abs(separations[at])};
    if (separations[at] < 0) match.direction.swap_ends();
    return match;
  });
}

LoneTokens::LoneTokens(const Model& model, std::span<const TokenId> ids, const Compute& compute)
    : model_(*model.transformer) {
  Batch batch;
  std::vector<Index> rows;
  const bool begins = model_.config.context > 1 && model.vocabulary.begin_token;
  for (const TokenId id : ids) {
    batch.add(begins ? Prompt{model.vocabulary.begin_token.value_or(0), id} : Prompt{id});
    rows.push_back(batch.rows(false).size() - 1);
  }
  Observer keep_nothing;
  const Interventions none;
  const Pass pass{model_, batch, none, keep_nothing, compute};
  embedded_ = embed(pass)(rows, Eigen::placeholders::all);
  after_first_block_ = run_block(pass, 0, embed(pass))(rows, Eigen::placeholders::all);
}

Matrix LoneTokens::written_by(const HeadId& head, ThreadPool& pool) const {
  const Config& config = model_.config;
  const BlockWeights& block = model_.weights.blocks[head.block];
  const Matrix& stream = head.block == 0 ? embedded_ : after_first_block_;
  const Index first = config.key_offset(head.index);
  Matrix values =
      product(attention_wiring(config.layers[head.block]).norms_input ? normalize(config, block.attention_norm, stream)
                                                                      : stream,
              block.attention.value.weight.read_block({0, first, config.d_model, config.d_k}), pool);
  if (config.layers[head.block].qkv_bias)
    values.rowwise() += block.attention.value.bias.row(0).segment(first, config.d_k);
  return product(values, band_into_stream(model_, head), pool);
}

Lookup look_up(const Model& model, const HeadId& head, const std::string& word, int count, const Compute& compute) {
  const Config& config = model.config();
  config.grid().require(head);
  if (!config.predicts()) throw Error("{} So its heads promote no words.", model.missing_head());
  if (config.has_encoder())
    throw Error("A word can be looked up only in a model with a single stack. Its directions can still be read.");
  const LoneTokens lone(model, std::array{only_piece(model, word)}, compute);
  const Matrix probe = probes_of(*model.transformer, lone.written_by(head, compute.pool), compute.pool);
  const Matrix scores = model.transformer->unembedding().multiply(probe, Matrix(), compute.pool);
  const Index each = std::clamp<Index>(scores.cols() / 2, 1, count);
  return {furthest_tokens(row_span(scores, 0), 1, each), furthest_tokens(row_span(scores, 0), -1, each)};
}

}  // namespace llmx
