// The sums that the inspector shows, and following them back to their inputs.
#include "app/views/parts/tensors.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("inspector");

TEST_CASE("the inspector's sums equal the trace, for every family, matrix and switch") {
  Random random(13);
  std::set<Tensor> seen;
  for (const std::string name :
       {"gpt2-tiny", "families/bert", "families/distilbert-classifier", "families/t5", "families/t5-gated",
        "families/llama", "families/qwen3", "families/gpt-neox", "families/gemma2", "families/olmo2", "families/phi3",
        "families/qwen3-moe", "families/qwen3-moe-unscaled", "families/modernbert"}) {
    AppState start = two_layer_state();
    start.scene.inputs.model.source = fixture(name).string();
    start.scene.inputs.interventions = {};
    if (name.find("t5") != std::string::npos) start.scene.inputs.input.decoder_ids = {0, 9, 31};
    Harness harness(start);
    const Config config = harness.run().config();
    for (int variant = -1; variant <= std::ssize(kSwitches); ++variant) {
      harness.perform([&](AppState& edited) {
        Switches& switches = edited.scene.inputs.interventions.switches = {};
        if (variant == std::ssize(kSwitches)) switches.activation = Activation::relu;
        if (variant >= 0 && variant < std::ssize(kSwitches)) switches.*kSwitches.at(variant).field = false;
        const int layer = (variant + 2) % config.depth();
        actions::show_layer(edited, layer);
        edited.scene.inputs.interventions.set_gain(config.head(layer, 2), 1.6F);
        std::vector<Edit>& edits = edited.scene.inputs.interventions.edits = {};
        for (const Hook hook : {Hook::resid_pre, Hook::k, Hook::z, Hook::attn_out, Hook::mlp_post, Hook::resid_post}) {
          const Site site{config.head(layer, 0), hook};
          if (variant % 2 == 0 && site.exists_in(config))
            edits.push_back(
                {.site = site,
                 .scale = 0.5F,
                 .values = std::make_shared<const Matrix>(random_matrix(random, 2, site.columns(config).count)),
                 .first = 1});
        }
      });
      const auto run = harness.results().run.value;
      for (std::size_t tensor = 0; tensor < kTensorNames.size(); ++tensor) {
        TensorRef ref{static_cast<Tensor>(tensor), run->layer};
        if ((ref.tensor >= Tensor::dots && ref.tensor <= Tensor::pattern) || ref.tensor == Tensor::contribution ||
            ref.tensor == Tensor::distance_bias)
          ref.head = run->head;
        if (!is_available(*run, ref)) continue;
        seen.insert(ref.tensor);
        const Grid grid = view_of(harness.state().words(), run, ref, harness.theme).grid;
        for (int trial = 0; trial < 6; ++trial) {
          const CellRef cell{ref, random.below(static_cast<int>(grid.rows())),
                             random.below(static_cast<int>(grid.cols()))};
          const Arithmetic arithmetic =
              explain(harness.state().words(), run, cell).value_or(Arithmetic{.rule = "absent", .result = NAN});
          const double traced = grid.at(cell.row, cell.col);
          INFO(name, " variant ", variant, " ", kTensorNames.at(tensor), ": ", arithmetic.result, " against ", traced);
          CHECK((arithmetic.result == traced || std::abs(arithmetic.result - traced) < 1e-4 * (1 + std::abs(traced))));
          CHECK(harness.state().words().has("inspector." + arithmetic.rule));
        }
      }
    }
  }
  CHECK(seen.size() == kTensorNames.size());
}

TEST_CASE("clicking inputs leads from a logit back to the embedding table, with the inputs lit on the way") {
  Harness harness(two_layer_state());
  Offscreen screen(1600, 900, 1);
  harness.seek(harness.lesson().end_of("logits"));
  harness.perform(click(harness.draw(screen), "logits"));
  std::set<Tensor> passed;
  for (int hop = 0; hop < 60 && !passed.contains(Tensor::embedding_table); ++hop) {
    const Drawing drawing = harness.draw(screen);
    const Tensor tensor = harness.state().scene.view.inspected.back().matrix.tensor;
    CAPTURE(static_cast<int>(tensor));
    CHECK(std::ranges::any_of(drawing.elements,
                              [](const Element& element) { return element.id.find("/lit") != std::string::npos; }));
    passed.insert(tensor);
    // At an add, take the way through the sub-layer.
    const bool adds = tensor == Tensor::resid_mid || tensor == Tensor::resid_post;
    std::string term = adds ? "inspector/term1/left" : "inspector/term0/left";
    if (std::ranges::count(drawing.controls, term, &Control::id) == 0)
      term = "inspector/term1/left";  // the bias came first
    if (tensor != Tensor::embedding_table) harness.perform(click(drawing, term));
  }
  for (const Tensor tensor : {Tensor::mlp_pre, Tensor::z, Tensor::pattern, Tensor::q, Tensor::embedding_table})
    CHECK(passed.contains(tensor));
}

TEST_CASE("a number in a layer that the model lacks is absent, and going back to it leads nowhere") {
  Harness harness(two_layer_state());
  Offscreen screen(1600, 900, 1);
  harness.perform([](AppState& edited) {
    edited.scene.view.inspected = {{{Tensor::attn_out, 2}, 0, 0}, {{Tensor::mlp_post, 2}, 0, 0}};
  });
  const Scene before = harness.state().scene;
  harness.perform(click(harness.draw(screen), "inspector/back"));
  CHECK(harness.state().scene.view.inspected.size() == 1);
  CHECK(harness.state().scene.inputs.layer == before.inputs.layer);
  CHECK(std::ranges::any_of(harness.draw(screen).elements,
                            [](const Element& element) { return element.id.starts_with("inspector/absent"); }));
}

TEST_SUITE_END();
