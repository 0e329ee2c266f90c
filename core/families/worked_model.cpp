#include "core/families/worked_model.hpp"

#include "core/base/error.hpp"
#include "core/base/json.hpp"

namespace llmx::worked {
namespace {

constexpr Index kKind = 0, kPlural = 1, kPast = 2, kPlace = 3;

Json describe_words() {
  Json ids = Json::object();
  for (std::size_t id = 0; id < kWords.size(); ++id) ids[std::string(kWords.at(id))] = id;
  return {{"normalizer", {{"type", "Lowercase"}}},
          {"pre_tokenizer", {{"type", "BertPreTokenizer"}}},
          {"decoder", {{"type", "WordPiece"}}},
          {"model", {{"type", "WordPiece"}, {"unk_token", kWords.at(kUnknown)}, {"vocab", ids}}}};
}

bool is_plural(TokenId noun) { return kWords.at(noun).ends_with('s'); }

void build_embeddings(Parameters& weights) {
  Matrix& table = weights.embedding;  // [column, token]
  for (const TokenId noun : kNouns) {
    table(kKind, noun) = 1;
    table(kPlural, noun) = is_plural(noun) ? 1 : -1;
  }
  for (const TokenId time : {kYesterday, kToday}) {
    table(kKind, time) = -1;
    table(kPast, time) = time == kYesterday ? 1 : -1;
  }
  for (Index place = 0; place < weights.positions.rows(); ++place) weights.positions(place, kPlace) = place;
}

void build_attention(AttentionOf<Matrix>& attention) {
  // Head 0: a noun asks for a noun that comes early, and fetches whether that is plural.
  attention.query.weight.row(kKind).head(2) << 4, 1;
  attention.key.weight(kKind, 0) = 2;
  attention.key.weight(kPlace, 1) = -2;
  attention.value.weight(kPlural, 0) = 1;
  attention.output.weight.row(0).tail(4) << -1, 1, -1, 1;

  // Head 1: a noun asks for a time word, and fetches whether that is past.
  const Index first = config().head_offset(1);
  attention.query.weight(kKind, first) = 4;
  attention.key.weight(kKind, first) = -2;
  attention.value.weight(kPast, first) = 1;
  attention.output.weight.row(first).tail(4) << -1, -1, 1, 1;
}

Parameters as_built() {
  Parameters weights = zero_parameters(config());
  build_embeddings(weights);
  BlockOf<Matrix>& block = weights.blocks[0];
  build_attention(block.attention);
  // Each vote gains 2 · ReLU(vote − 1), which takes both heads.
  block.widen.weight.bottomRows(4).setIdentity();
  block.widen.bias.setConstant(-1);
  block.narrow.weight.rightCols(4) = 2 * Matrix::Identity(4, 4);
  weights.unembedding.bottomRows(4).setIdentity();
  return weights;
}

}  // namespace

Config config() {
  const LayerConfig layer{
      .qkv_bias = false, .output_bias = false, .activation = Activation::relu, .norm = NormPlace::none};
  return {.layers = {layer},
          .d_model = kColumns.size(),
          .heads = 2,
          .d_k = 4,
          .d_ff = 4,
          .vocabulary = kWords.size(),
          .context = 10,
          .predicted_tokens = 4};
}

Parameters parameters(const WeightEdits& edits) {
  Parameters weights = as_built();
  std::map<std::string, Matrix*> tensors;
  for_each_tensor(config(), [&](const TensorSpec& spec, Matrix& tensor) { tensors[spec.name()] = &tensor; }, weights);
  for (const auto& [cell, value] : edits) {
    const auto found = tensors.find(cell.tensor);
    if (found == tensors.end() || cell.row < 0 || cell.col < 0 || cell.row >= found->second->rows() ||
        cell.col >= found->second->cols())
      throw Error("The worked model has no weight in row {}, column {} of {:.60}.", cell.row, cell.col, cell.tensor);
    if (std::isnan(value) || std::abs(value) > kLargestWeight)
      throw Error("A weight of the worked model goes from −{0} to {0}.", kLargestWeight);
    (*found->second)(cell.row, cell.col) = value;
  }
  return weights;
}

Model make_model(const WeightEdits& edits) {
  return {.name = kSource,
          .transformer = share(pack(config(), parameters(edits))),
          .vocabulary = Vocabulary{Tokenizer(describe_words(), "The worked model's tokenizer")},
          .worked = edits};
}

std::vector<Sentence> sentences() {
  std::vector<Sentence> all;
  for (const TokenId time : {kYesterday, kToday}) {
    for (const TokenId subject : std::span(kNouns).first(4)) {
      const TokenId answer = (time == kYesterday ? kWas : kIs) + (is_plural(subject) ? 1 : 0);
      for (const TokenId other : std::span(kNouns).first(4))
        all.push_back(
            {fmt::format("{} the {} near the {}", kWords.at(time), kWords.at(subject), kWords.at(other)), answer});
    }
  }
  return all;
}

}  // namespace llmx::worked
