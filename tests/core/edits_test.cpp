// Edits of activations, and the gradients that go with them. tests/program/circuits_test.cpp holds both to
// transformers.
#include "core/analysis/votes.hpp"
#include "core/families/descriptions.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/sites.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("edits");

namespace {

constexpr std::array kEditedFamilies = {"gpt2-tiny",         "families/bert",      "families/distilbert-classifier",
                                        "families/t5-gated", "families/llama",     "families/qwen3",
                                        "families/gpt-neox", "families/gemma2",    "families/olmo2",
                                        "families/phi3",     "families/qwen3-moe", "families/modernbert"};

std::vector<Site> whole_sites(const Config& config) {
  std::vector<Site> sites;
  for (int layer = 0; layer < config.depth(); ++layer) {
    for (std::size_t hook = 0; hook < kHookCount; ++hook) {
      if (has_hook(config.layers[layer], static_cast<Hook>(hook)))
        sites.push_back({config.head(layer, 0), static_cast<Hook>(hook)});
    }
  }
  return sites;
}

struct RecorderOfAll : LayerRecorder {
  using LayerRecorder::LayerRecorder;
  bool wants_directions() const override { return true; }
};

Prompt short_prompt(const Model& model) {
  return model.prompt_for({2, 17, 4, 42, 3},
                          model.config().has_encoder() ? std::vector<TokenId>{0, 9, 8} : std::vector<TokenId>());
}

lab::PromptsPtr byte_prompts() { return lab::read_prompts(fixture("circuit-prompts/bytes.csv").string()); }

}  // namespace

TEST_CASE_FIXTURE(Machine,
                  "the gradient at every activation is the slope of editing it, under gains, edits and switches") {
  Random random(3);
  for (const std::string name : kEditedFamilies) {
    const Model model = open_model(fixture(name).string(), {}, compute);
    const Transformer& transformer = *model.transformer;
    const Config& config = model.config();
    const Batch batch(short_prompt(model));
    for (std::size_t variant = 0; variant <= kSwitches.size(); ++variant) {
      Interventions interventions;
      interventions.switches.activation = Activation::gelu_exact;  // a corner has no slope
      if (variant < kSwitches.size()) interventions.switches.*kSwitches.at(variant).field = false;
      if (!config.output_is_square()) interventions.switches.output_projection = true;
      interventions.set_gain(config.head(0, 1), -0.5F);
      interventions.set_site_gain({config.head(0, 0), Hook::mlp_post, 2}, 1.7F);
      interventions.set_site_gain(Site::of_direction(config.head(1, 0), 1), -0.8F);
      RecorderOfAll recorder(config, 1);
      const Pass pass{transformer, batch, interventions, recorder, compute};
      const Matrix stream = forward(pass);
      const Matrix weights = random_matrix(random, stream.rows(), stream.cols()) / stream.norm();

      run_backward(pass, recorder.layers, weights, [&](int layer, Hook hook, const Matrix& gradient) {
        const Matrix& own = recorder.layers[layer][hook];
        Matrix step = random_matrix(random, own.rows(), own.cols(), 3e-3F * std::sqrt(own.squaredNorm() / own.size()));
        if (hook == Hook::routing) step = (own.array() == 0).select(0, step);  // waking an expert is a jump
        const auto moved = [&](float direction) {
          const std::array edits = {Edit{.site = {config.head(layer, 0), hook},
                                         .values = std::make_shared<const Matrix>(own + direction * step)}};
          Observer keep_nothing;
          return forward({.model = transformer,
                          .batch = batch,
                          .interventions = interventions,
                          .observer = keep_nothing,
                          .compute = compute,
                          .edits = edits})
              .cwiseProduct(weights)
              .sum();
        };
        // Where the model curves sharply, as without its residual, the step must be smaller.
        bool agrees = false;
        for (int trial = 0; trial < 4 && !agrees; ++trial) {
          const float typical = gradient.norm() * step.norm() / std::sqrt(1.0F * own.size());
          agrees = std::abs((moved(1) - moved(-1)) / 2 - gradient.cwiseProduct(step).sum()) <
                   0.03F * typical + (trial == 0 ? 3e-6F : 0);
          step /= 4;
        }
        INFO(name, " variant ", variant, " ", Site{config.head(layer, 0), hook}.name());
        CHECK(agrees);
      });
    }
  }
}

TEST_CASE_FIXTURE(Machine, "under an edit of any site, a resumed trace is a fresh one, and the votes still add up") {
  Random random(4);
  for (const std::string name : kEditedFamilies) {
    const Model model = open_model(fixture(name).string(), {}, compute);
    const Transformer& transformer = *model.transformer;
    const Trace plain = make_trace(transformer, {short_prompt(model)}, compute);
    for (const Site& site : whole_sites(model.config())) {
      INFO(name, " ", site.name());
      CHECK(parse_site(site.name()) == site);
      TraceRequest request{plain.prompt};
      request.interventions.edits = {
          {.site = site,
           .scale = 0.25F,
           .values = std::make_shared<const Matrix>(
               random_matrix(random, 9, is_attention(site.hook) ? 9 : site.columns(model.config()).count))}};
      const Trace edited = make_trace(transformer, request, compute, &plain);
      CHECK(largest_difference(edited.logits, make_trace(transformer, request, compute).logits) == 0);
      CHECK(largest_difference(edited.logits, plain.logits) > 0);
      const Votes votes(transformer, request.interventions, measure_output_flow(transformer, edited, compute), pool);
      CHECK(std::abs(votes.for_word(transformer, 1).sum() - edited.logits(0, 1)) < 1e-4);

      const Json saved = {{"edits", describe_site_edits(request.interventions.edits)}};
      CHECK(read_site_edits(Fields(saved, "scene"), "edits") == request.interventions.edits);
    }
  }
}

TEST_CASE_FIXTURE(Machine, "an edit that is sent to the lesson gives there what its experiment measured") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  const Config& config = model.config();
  const auto sites = [&](const char* list) { return lab::parse_sites(list, config); };
  using enum lab::Ablation;
  for (lab::ExperimentSpec spec : std::vector<lab::ExperimentSpec>{
           {{.ablation = zero, .ablated = sites("mlp.0")}},
           {{.ablation = restore, .position = "each"}, sweep_of({.site = lab::SiteKind::resid})},
           {{.ablation = mean, .ablated = sites("0.1")}, sweep_of({.site = lab::SiteKind::k})},
           {{.ablation = resample, .position = "last"}, sweep_of({.site = lab::SiteKind::neuron, .neurons = {3}})},
           {{.ablation = patch}, sweep_of({.receivers = lab::parse_receivers("1.0.v,mlp.1", config)})},
           {{.ablation = patch},
            sweep_of({.site = lab::SiteKind::mlp, .receivers = lab::parse_receivers("logits", config)})},
           {{.ablation = mean}, score_of(sites("0.1,1.2"), true)},
           {{.ablation = patch}, over<lab::Dose>({{0, 2}})},
           {{.ablation = patch}, circuit_of(25)}}) {
    spec.prompts = byte_prompts();
    spec.metric = lab::Metric::log_prob;
    lab::ExperimentResult result{{}, spec};
    lab::run_experiment(model, result, compute);
    const TokenId answer = lab::TokenizedPrompts(model, spec).rows()[1].members[0][0];
    CAPTURE(result.method);
    for (const lab::ResultRow& row : result.rows) {
      const lab::WatchedEdit edit = lab::edit_to_watch(model, result, row, 1, compute);
      const Matrix logits =
          make_trace(*model.transformer, {model.vocabulary.read(edit.text, spec.bos), edit.interventions}, compute)
              .logits;
      CHECK(std::abs(std::log(softmax_rows(logits)(0, answer)) - row.values[1]) < 1e-4);
    }
  }
}

TEST_CASE_FIXTURE(Machine,
                  "a circuit of every edge is the model, and a node that is left out takes its edges with it") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  lab::ExperimentResult whole{{}, {{.prompts = byte_prompts(), .ablation = lab::Ablation::patch}, circuit_of(1000)}};
  lab::run_experiment(model, whole, compute);
  CHECK(std::abs(lab::Share::of(whole).mean - 1) < 1e-3);

  const Site muted = Site::of({0, 1});
  lab::ExperimentResult less = circuit_of(1000, {muted}).applied_to(whole);
  lab::run_experiment(model, less, compute);
  CHECK(std::ranges::none_of(
      edges_of(less), [&](const lab::Edge& edge) { return edge.from == muted || edge.to.head() == muted.head(); }));
  lab::ExperimentResult patched{{}, {{.prompts = byte_prompts(), .ablation = lab::Ablation::patch}, score_of({muted})}};
  lab::run_experiment(model, patched, compute);
  CHECK(std::abs(less.rows[0].level.mean - patched.rows[0].level.mean) < 1e-4);
}

TEST_CASE_FIXTURE(
    Machine, "damaged lists of sites and damaged runs are read or refused, and a sweep too large is refused at once") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  Random random(6);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string list =
        damage(random.pick(std::array{"0.1,*.0-2.q", "mlp.0-1", "neuron.1.2-5", "attn.*,1.1.v", "logits"}), random, 6);
    error_of([&] {
      for (const Site& site :
           trial % 2 == 0 ? lab::parse_sites(list, model.config()) : lab::parse_receivers(list, model.config()))
        CHECK(site.exists_in(model.config()));
    });
  }
  for (lab::ExperimentSpec spec : std::vector<lab::ExperimentSpec>{
           {{.ablation = lab::Ablation::patch}, circuit_of(200)},
           {{.position = "each"},
            sweep_of({.site = lab::SiteKind::neuron, .neurons = {1}, .estimates = true, .confirm = 2})},
           {{}, score_of({Site::of({0, 1})})}}) {
    spec.prompts = byte_prompts();
    lab::ExperimentResult result{{}, spec};
    lab::run_experiment(model, result, compute);
    result.progress = 0.5F;
    const std::string text = lab::describe_result(result).dump();
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::string changed = text;
      const std::size_t digit = changed.find_first_of("0123456789", random.below(static_cast<int>(text.size())));
      if (digit != std::string::npos) changed.insert(digit, trial % 2 == 0 ? "7" : "-");
      const std::string error = error_of([&] {
        const Json json = parse_json(changed, "run");
        lab::ExperimentResult read = lab::read_result(Fields(json, "run"));
        lab::run_experiment(model, read, compute);
      });
      refused += error.empty() ? 0 : 1;
    }
    CHECK(refused > 20);
  }

  lab::PromptSet many = *byte_prompts();
  many.table.rows.resize(100'000, many.table.rows[0]);
  const lab::ExperimentSpec vast{{.prompts = std::make_shared<const lab::PromptSet>(many), .position = "each"},
                                 sweep_of({.site = lab::SiteKind::neuron})};
  CHECK_REFUSED(vast.kind().seconds(lab::Workload(lab::TokenizedPrompts(model, vast)), 1, compute), "limit");
}

TEST_SUITE_END();
