#include "core/lab/weights/head_weights.hpp"

#include <Eigen/Eigenvalues>
#include "core/analysis/direction_words.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/language.hpp"

namespace llmx::lab {
namespace {

/// One head's matrices, each [d_model, d_k]: W^O's band is turned.
struct HeadMatrices {
  HeadMatrices(const Transformer& model, const HeadId& head) {
    const Config& config = model.config;
    const AttentionWeights& weights = model.weights.blocks[config.layer_of(head)].attention;
    q = weights.query.weight.read_block({0, config.head_offset(head.index), config.d_model, config.d_k});
    k = weights.key.weight.read_block({0, config.key_offset(head.index), config.d_model, config.d_k});
    v = weights.value.weight.read_block({0, config.key_offset(head.index), config.d_model, config.d_k});
    o = band_of(model, head).transpose();
  }

  Matrix q, k, v, o;
};

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

/// a · bᵀ is d_model square, but of rank d_k. This [d_model, d_k] matrix has its singular values and its left vectors.
Eigen::MatrixXd narrowed(const Matrix& a, const Matrix& b) {
  const Eigen::MatrixXd right = b.cast<double>();
  const Solver solver(right.transpose() * right);
  const Eigen::MatrixXd root = solver.eigenvectors() * solver.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
  return Eigen::MatrixXd(a.cast<double>()) * root;
}

Spectrum spectrum_of(const Eigen::MatrixXd& narrow) {
  const Eigen::VectorXd squares =
      Solver(narrow.transpose() * narrow, Eigen::EigenvaluesOnly).eigenvalues().reverse().cwiseMax(0);
  const double rounding =
      std::sqrt(squares[0]) * static_cast<double>(narrow.rows()) * std::numeric_limits<float>::epsilon();
  Spectrum spectrum;
  double held = 0;
  for (const double square : squares.head(std::min(narrow.rows(), narrow.cols()))) {
    spectrum.singular_values.push_back(static_cast<float>(std::sqrt(square)));
    if (std::sqrt(square) > rounding) ++spectrum.rank;
    if (held < 0.9 * squares.sum()) ++spectrum.main_rank;
    held += square;
  }
  return spectrum;
}

/// As rows of length 1 in all: [d_k, d_model].
Matrix unit_rows(const Eigen::MatrixXd& narrow) {
  return (narrow.transpose() / std::max(narrow.norm(), 1e-30)).cast<float>();
}

/// A head's queries read its own stream. So do its keys and values, except in cross-attention.
bool reads_stream_of(const Config& config, int layer, Index input, int earlier) {
  const bool reads_encoder = config.in_encoder(layer) || (config.is_cross(layer) && input > 0);
  return earlier < layer && reads_encoder == config.in_encoder(earlier);
}

/// `writes` has each earlier layer's heads side by side, [d_model, h·d_k]; `reads` is the head's three inputs, [3·d_k,
/// d_model].
void find_composition(const Config& config, const std::vector<PackedMatrix>& writes, const Matrix& reads,
                      HeadWeights& result, ThreadPool& pool) {
  const int layer = config.layer_of(result.head);
  for (int earlier = 0; earlier < layer; ++earlier) {
    const Matrix overlap = writes[earlier].multiply(reads, Matrix(), pool);  // [3·d_k, h·d_k]
    for (Index input = 0; input < 3; ++input) {
      std::optional<Composition>& strongest = result.composition.at(input);
      for (int head = 0; head < config.heads && reads_stream_of(config, layer, input, earlier); ++head) {
        const float score = overlap.block(input * config.d_k, config.head_offset(head), config.d_k, config.d_k).norm();
        if (!strongest || score > strongest->score) strongest = {config.head(earlier, head), score};
      }
    }
  }
}

/// Common first names in the United States. Twenty would leave a score uncertain by ten points.
constexpr std::array kCommonNames = {
    "Aaron",    "Adam",     "Alexander", "Alicia",    "Allison",     "Amanda",  "Amber",    "Amy",       "Andrea",
    "Andrew",   "Angela",   "Anthony",   "Ashley",    "Benjamin",    "Bradley", "Brandon",  "Brian",     "Brittany",
    "Bryan",    "Charles",  "Christina", "Christine", "Christopher", "Cody",    "Courtney", "Crystal",   "Daniel",
    "Danielle", "David",    "Dustin",    "Elizabeth", "Emily",       "Eric",    "Erica",    "Erin",      "Gregory",
    "Heather",  "Jacob",    "James",     "Jamie",     "Jason",       "Jeffrey", "Jennifer", "Jeremy",    "Jesse",
    "Jessica",  "John",     "Jonathan",  "Jose",      "Joseph",      "Joshua",  "Justin",   "Katherine", "Katie",
    "Kelly",    "Kenneth",  "Kevin",     "Kimberly",  "Kristen",     "Kyle",    "Laura",    "Lauren",    "Lindsay",
    "Lindsey",  "Lisa",     "Mark",      "Mary",      "Matthew",     "Megan",   "Melissa",  "Michael",   "Michelle",
    "Nathan",   "Nicholas", "Nicole",    "Patrick",   "Paul",        "Rachel",  "Rebecca",  "Richard",   "Robert",
    "Ryan",     "Samantha", "Samuel",    "Sara",      "Sarah",       "Scott",   "Sean",     "Shannon",   "Stephanie",
    "Stephen",  "Steven",   "Thomas",    "Tiffany",   "Timothy",     "Travis",  "Tyler",    "Vanessa",   "William"};

/// After Wang et al.
class CopyTest {
 public:
  CopyTest(const Model& model, const Compute& compute) : model_(*model.transformer) {
    const Config& config = model_.config;
    if (config.output == Output::label || !config.predicts() || config.has_encoder()) return;
    choose_words(model);
    lone_.emplace(model, ids_, compute);
  }

  void score(HeadWeights& result, ThreadPool& pool) const {
    constexpr Index kTop = 5;
    if (!lone_) return;
    const Matrix write = lone_->written_by(result.head, pool);
    const auto share_in_top = [&](const Matrix& logits) {
      float count = 0;
      for (Index word = 0; word < logits.rows(); ++word)
        count += (logits.row(word).array() > logits(word, ids_[word])).count() < kTop ? 1 : 0;
      return count / static_cast<float>(logits.rows());
    };
    result.copy_score = share_in_top(logits_of(model_, write, pool));
    result.negative_copy_score = share_in_top(logits_of(model_, -write, pool));
  }

  std::vector<std::string> words;

 private:
  /// First names that are one token, or where there are too few of those, tokens from all over the vocabulary.
  void choose_words(const Model& model) {
    constexpr int kWords = 20;
    std::vector<std::string> names(kCommonNames.begin(), kCommonNames.end());
    if (model.speaks_language()) {
      const auto classes = sandbox::word_classes();
      const auto& own = std::ranges::find(classes, "names", &sandbox::WordClass::name)->words;
      names.assign(own.begin(), own.end());
    }
    for (const std::string& name : model.vocabulary.tokenizer ? names : std::vector<std::string>()) {
      const std::vector<TokenId> ids = model.vocabulary.encode(" " + name, false, false);
      if (ids.size() == 1 && ids[0] < model_.config.logits() && !contains(ids_, ids[0])) ids_.push_back(ids[0]);
    }
    if (ids_.size() < kWords / 4) {
      const int count = std::min(kWords, model_.config.logits());
      ids_.clear();
      for (int at = 0; at < count; ++at) ids_.push_back(at * (model_.config.logits() / count));
    }
    for (const TokenId id : ids_) words.push_back(model.vocabulary.output_text(id));
  }

  const Transformer& model_;
  std::vector<TokenId> ids_;
  std::optional<LoneTokens> lone_;
};

}  // namespace

WeightsReport analyse_weights(const Model& model, std::vector<HeadId> heads, const Compute& compute,
                              const ProgressListener& on_progress) {
  const Transformer& transformer = *model.transformer;
  const Config& config = model.config();
  if (heads.empty()) heads = config.grid().all();
  for (const HeadId& head : heads) config.grid().require(head);
  require_memory(4.0 * config.depth() * config.concat_width() * config.d_model, "Comparing the heads' weights");
  const CopyTest copy_test(model, compute);
  WeightsReport report{
      ModelIdentity::of(model, compute), copy_test.words, 1 / std::sqrt(static_cast<float>(config.d_model)), {}};

  std::vector<PackedMatrix> writes;  // for each layer so far
  for (int layer = 0; layer < config.depth() && report.heads.size() < heads.size(); ++layer) {
    if (on_progress)
      on_progress({"Reading the weights", static_cast<double>(report.heads.size()), static_cast<double>(heads.size())});
    Matrix own_writes(config.concat_width(), config.d_model);
    std::vector<std::optional<HeadWeights>> results(config.heads);
    compute.pool.for_each(config.heads, [&](Index index) {
      throw_if_cancelled(compute.stop);
      const HeadId head = config.head(layer, static_cast<int>(index));
      const HeadMatrices matrices(transformer, head);
      const Eigen::MatrixXd write = narrowed(matrices.o, matrices.v);
      own_writes.middleRows(config.head_offset(index), config.d_k) = unit_rows(write);
      if (!contains(heads, head)) return;
      const Eigen::MatrixXd query = narrowed(matrices.q, matrices.k);
      HeadWeights& result = results[index].emplace(HeadWeights{head, spectrum_of(write), spectrum_of(query)});
      Matrix reads(3 * config.d_k, config.d_model);
      reads << unit_rows(query), unit_rows(narrowed(matrices.k, matrices.q)),
          unit_rows(narrowed(matrices.v, matrices.o));
      find_composition(config, writes, reads, result, compute.pool);
      copy_test.score(result, compute.pool);
    });
    writes.push_back(PackedMatrix::transpose_of(own_writes));
    for (std::optional<HeadWeights>& result : results) {
      if (result) report.heads.push_back(std::move(*result));
    }
  }
  return report;
}

}  // namespace llmx::lab
