#include "core/lab/circuit.hpp"

#include "core/base/error.hpp"
#include "core/lab/circuit_chunk.hpp"
#include "core/lab/group_score.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/statistics.hpp"

namespace llmx::lab {
namespace {

constexpr float kShareOfScoring = 0.85F;

void add_chunk(ExperimentResult& record, const TokenizedPrompts::Chunk& chunk, const Matrix& by_prompt) {
  EdgeScores scores = *record.edge_scores;  // a copy, since records that were shown earlier share it
  for (Index prompt = 0; prompt < by_prompt.rows(); ++prompt) {
    Eigen::Map<Eigen::RowVectorXf>(scores.sums.data(), by_prompt.cols()) += by_prompt.row(prompt);
    Eigen::Map<Eigen::RowVectorXf>(scores.squares.data(), by_prompt.cols()) += by_prompt.row(prompt).cwiseAbs2();
  }
  scores.prompts += chunk.prompts();
  scores.next_prompt = chunk.first_prompt() + chunk.prompts();
  record.edge_scores = std::make_shared<const EdgeScores>(std::move(scores));
}

std::string describe_circuit(const TokenizedPrompts& tokenized, const CircuitGraph& graph) {
  const ExperimentSpec& plan = tokenized.plan();
  return fmt::format(
      "Each of {} edges is scored by attribution patching with integrated gradients, in {} steps from the corrupted "
      "prompt's embedding to the prompt's. "
      "The {} largest in size are kept{}, and those left dangling are dropped. Along every other edge a receiver hears "
      "the corrupted run. "
      "Faithfulness is (value − empty) / (baseline − empty), where empty has no edge. {} {}",
      graph.edges(), CircuitChunk::kSteps, std::min<Index>(plan.edges, graph.edges()),
      plan.ablated.empty() ? "" : ", but for those of " + names_of(plan.ablated), tokenized.describe_metric(),
      tokenized.describe_conditions());
}

}  // namespace

std::string why_no_circuit(const Config& config, const Interventions& interventions) {
  constexpr double kMostEdges = 4e6;
  if (config.has_encoder() || config.layers[0].norm == NormPlace::sum || config.layers[0].norms_output)
    return "A circuit needs one stream that is the plain sum of what the parts write, as in GPT-2, Llama or Pythia. In "
           "this model, follow paths with a sweep.";
  if (CircuitGraph::most_edges(config.grid()) > kMostEdges)
    return fmt::format("This model has more than the limit of {:.0f} edges. Follow paths with a sweep.", kMostEdges);
  if (!interventions.switches.residual) return "A circuit needs the residual stream. Switch it back on.";
  for (const Edit& edit : interventions.edits) {
    if (edit.site.hook < Hook::mlp_pre)
      return fmt::format(
          "A circuit can be found with gains on heads, neurons and feed-forward layers, but not on {}. Take that out.",
          edit.site.name());
  }
  return "";
}

void run_circuit(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                 const std::function<void()>& report) {
  const Config& config = tokenized.model().config();
  const CircuitGraph graph(config.grid(), config.heads_per_key, config.layers[0].parallel);
  record.method = describe_circuit(tokenized, graph);
  if (!record.edge_scores) {
    const std::vector<float> zeros(graph.edges());
    record.edge_scores =
        std::make_shared<const EdgeScores>(EdgeScores{config.heads_per_key, config.layers[0].parallel, zeros, zeros});
  }
  if (std::ssize(record.edge_scores->sums) != graph.edges())
    throw Error("This run's edges are not those of its model. Start a new run.");
  if (record.lines.empty()) lay_out_faithfulness(record, tokenized.prompts(), {});

  const std::vector<TokenizedPrompts::Chunk> chunks = tokenized.chunks();
  std::unique_ptr<const CircuitChunk> last;  // the corrupted run of a lone chunk serves both halves of the work
  for (std::size_t at = record.shard.index; at < chunks.size(); at += record.shard.count) {
    if (chunks[at].first_prompt() < record.edge_scores->next_prompt) continue;
    last.reset();
    last = std::make_unique<const CircuitChunk>(tokenized, chunks[at], compute);
    float steps = 0;
    add_chunk(record, chunks[at], last->score_edges(graph, [&] {
      record.progress = kShareOfScoring * (at + ++steps / CircuitChunk::kSteps) / chunks.size();
      report();
    }));
  }
  record.edges = choose_edges(record.plan, config.grid(), *record.edge_scores);
  if (record.shard.count > 1) return;

  for (const TokenizedPrompts::Chunk& chunk : chunks) {
    const std::size_t first = chunk.first_prompt();
    if (!std::isnan(record.baseline[first])) continue;
    record.progress = std::lerp(kShareOfScoring, 1.0F, 1.0F * first / tokenized.prompts());
    report();
    if (!last || chunks.size() > 1) last = std::make_unique<const CircuitChunk>(tokenized, chunk, compute);
    const std::array scores = {last->run_circuit(record.edges), last->run_circuit({})};
    record.correct += copy_values(last->run_whole_model(), &record.baseline[first]);
    for (std::size_t at = 0; at < scores.size(); ++at)
      record.lines[at].correct += copy_values(scores.at(at), &record.lines[at].values[first]);
  }
  finish_faithfulness(record, tokenized.groups());
}

ExperimentResult with_other_edges(ExperimentResult record, int edges, std::vector<Site> left_out) {
  record.plan.edges = edges;
  record.plan.ablated = std::move(left_out);
  record.lines.clear();
  lay_out_faithfulness(record, record.baseline.size(), {});
  record.faithfulness = {};
  record.progress = kShareOfScoring;
  if (record.edge_scores) record.edges = choose_edges(record.plan, record.subject.grid, *record.edge_scores);
  return record;
}

}  // namespace llmx::lab
