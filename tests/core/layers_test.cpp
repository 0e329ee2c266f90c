// What a layer can have that no shipped family uses, and the edits that add, act along a direction, or block.
#include <doctest/doctest.h>
#include "core/families/descriptions.hpp"
#include "core/families/model.hpp"
#include "core/families/open_model.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"
#include "core/model/prediction.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("layers");

namespace {

struct UnusualModel : Machine {
  Config config{.layers = {{.window = 3, .score_cap = 0.4F, .norms_output = true},
                           {.norm = NormPlace::none, .norms_output = true}},
                .d_model = 10,
                .heads = 2,
                .d_k = 4,
                .d_ff = 7,
                .vocabulary = 29,
                .context = 12};
  Transformer model = pack(config, random_parameters(config, 2));
  std::vector<TokenId> ids = {3, 28, 0, 7, 7, 12};
  Random random{1};

  LayerTrace layer_under(const std::vector<Edit>& edits, int layer = 1) const {
    TraceRequest request{ids};
    request.interventions.edits = edits;
    return *make_trace(model, request, compute).layers[layer];
  }
  std::shared_ptr<const Matrix> some_values(Index rows, Index cols) {
    return std::make_shared<const Matrix>(random_matrix(random, rows, cols));
  }
};

}  // namespace

TEST_CASE_FIXTURE(UnusualModel, "a window and a cap give the formula's pattern, with a mask and without one") {
  for (const bool causal : {true, false}) {
    model.config.layers[0].causal = causal;
    const LayerTrace kept = layer_under({}, 0);
    const Matrix dots = kept[Hook::q].rightCols(4) * kept[Hook::k].rightCols(4).transpose();
    Matrix expected = Matrix::Zero(6, 6);
    for (Index query = 0; query < 6; ++query) {
      for (Index key = std::max<Index>(0, query - 2); key <= std::min<Index>(5, causal ? query : query + 2); ++key)
        expected(query, key) = std::exp(0.4F * std::tanh(dots(query, key) / 2 / 0.4F));
      expected.row(query) /= expected.row(query).sum();
    }
    CHECK(largest_difference(kept.patterns[1], expected) < 1e-6);
  }
}

TEST_CASE_FIXTURE(UnusualModel, "a sub-layer may have a norm before it, after it, or both") {
  for (const int layer : {0, 1}) {
    const LayerTrace kept = layer_under({}, layer);
    const BlockWeights& block = model.weights.blocks[layer];
    const Matrix& stream = kept[Hook::resid_pre];
    CHECK(kept[Hook::attn_in] == (layer == 0 ? normalize(config, block.attention_norm, stream) : stream));
    CHECK(kept[Hook::resid_mid] == stream + normalize(config, block.attention_output_norm, kept[Hook::attn_result]));
    CHECK(kept[Hook::mlp_out] == normalize(config, block.feed_forward_output_norm, kept[Hook::mlp_result]));
  }
}

TEST_CASE_FIXTURE(UnusualModel, "a window and a blocked link hold for tokens that are generated from the cache") {
  Interventions blocked;
  blocked.edits = {
      {.site = Site::of({1, 0}, Hook::scores), .first = 7, .kind = EditKind::block, .first_key = 1, .key_count = 5}};
  for (const TokenId next : generate_greedily(model, ids, blocked, 6, {}, compute)) {
    CHECK(next == best_token(make_trace(model, {ids, blocked}, compute).logits));
    ids.push_back(next);
  }
}

TEST_CASE_FIXTURE(UnusualModel, "an edit adds, acts along one direction, or blocks attention") {
  const LayerTrace plain = layer_under({});
  const Site stream{{1, 0}, Hook::resid_pre};
  const auto direction = std::make_shared<const Matrix>(some_values(1, 10)->normalized());
  const Matrix added =
      layer_under({{.site = stream, .scale = -2, .values = direction, .first = 4, .kind = EditKind::add}})[stream.hook];
  CHECK(added.topRows(4) == plain[stream.hook].topRows(4));
  CHECK(largest_difference(added.row(5), plain[stream.hook].row(5) - 2 * *direction) < 1e-6);

  const Matrix turned =
      layer_under({{.site = stream, .scale = -1, .values = direction, .kind = EditKind::along}})[stream.hook];
  const Matrix along = plain[stream.hook] * direction->transpose() * *direction;
  CHECK(largest_difference(turned, plain[stream.hook] - 2 * along) < 1e-5);

  const Edit block{.site = Site::of({1, 1}, Hook::scores), .kind = EditKind::block, .key_count = 2};
  const LayerTrace blocked = layer_under({block});
  CHECK(blocked.patterns[0] == plain.patterns[0]);
  CHECK(blocked.patterns[1].leftCols(2).isZero(0));
  CHECK(blocked[Hook::z].block(0, 4, 2, 4).isZero(0));  // the first two tokens may look nowhere
  const Matrix rest = plain.patterns[1].row(5).tail(4);
  CHECK(largest_difference(blocked.patterns[1].row(5).tail(4), rest / rest.sum()) < 1e-6);

  CHECK(parse_site("1.1.scores") == block.site);
  CHECK_REFUSED(layer_under({{.site = stream, .kind = EditKind::block}}), "resid.1");
  CHECK_REFUSED(layer_under({{.site = stream, .kind = EditKind::add}}), "resid.1");
}

TEST_CASE_FIXTURE(UnusualModel, "gradients follow every kind of edit, and a file keeps it") {
  const Site scores = Site::of({0, 1}, Hook::scores);
  for (const Edit& edit : std::vector<Edit>{
           {.site = Site::of({0, 1}), .scale = -1, .values = some_values(2, 4), .kind = EditKind::along},
           {.site = Site::of({1, 0}), .scale = 2, .values = some_values(1, 4), .kind = EditKind::add},
           {.site = scores, .first = 2, .kind = EditKind::block, .first_key = 2, .key_count = 1},
           {.site = scores, .scale = 0.3F, .values = some_values(6, 3), .first_key = 1},
           {.site = Site::of({1, 1}, Hook::pattern), .scale = 0.5F, .values = some_values(1, 6), .first = 3}}) {
    CAPTURE(edit.site.name());
    Interventions edited;
    edited.edits = {edit};
    const Json saved = {{"edits", describe_site_edits(edited.edits)}};
    CHECK(read_site_edits(Fields(saved, "scene"), "edits") == edited.edits);

    GradientRecorder recorder(config, 1, {});
    const Batch batch(ids);
    const Pass pass{model, batch, edited, recorder, compute};
    const Matrix weights = random_matrix(random, 6, 10);
    const Matrix step = random_matrix(random, 6, 10, 2e-3F);
    const auto moved = [&](float sign) {
      return run_layers(pass, 0, embed(pass) + sign * step).cwiseProduct(weights).sum();
    };
    const float slope = (moved(1) - moved(-1)) / 2;
    moved(0);
    Matrix at_input;
    run_backward(pass, recorder.layers, weights, [&](int, Hook, const Matrix& gradient) { at_input = gradient; });
    CHECK(std::abs(at_input.cwiseProduct(step).sum() - slope) < 2e-3F * at_input.norm() * step.norm() / 8 + 1e-5F);
  }
}

TEST_CASE_FIXTURE(UnusualModel, "a setting of any one layer changes the weights' hash, and released hashes stay") {
  std::set<std::string> hashes = {weights_hash(model, compute)};
  const auto changes = [&] { return hashes.insert(weights_hash(model, compute)).second; };
  model.config.layers[1].window = 4;
  CHECK(changes());
  model.config.layers[1].score_cap = 30;
  CHECK(changes());
  model.config.layers[1].activation = Activation::relu;
  CHECK(changes());
  model.config.layers[1].rotation = Rotation();
  CHECK(changes());
  model.config.layers[1].rotation = Rotation{.base = 1e6F};
  CHECK(changes());

  const Json released = read_json_file(fs::path(LLMX_SOURCE_DIR) / "tests/released/0.2/hashes.json");
  for (const auto& item : released.items())
    CHECK(weights_hash(*open_model(fixture(item.key()).string(), {}, compute).transformer, compute) ==
          item.value().get<std::string>());
}

TEST_SUITE_END();
