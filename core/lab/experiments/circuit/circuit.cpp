#include "core/lab/experiments/circuit/circuit.hpp"

#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/experiments/circuit/circuit_chunk.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/summary.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

constexpr float kShareOfScoring = 0.85F;

void add_chunk(CircuitFindings& findings, const TokenizedPrompts::Chunk& chunk, const Matrix& by_prompt) {
  EdgeScores scores = *findings.scores;  // a copy, since results that were shown earlier share it
  for (Index prompt = 0; prompt < by_prompt.rows(); ++prompt) {
    Eigen::Map<Eigen::RowVectorXf>(scores.sums.data(), by_prompt.cols()) += by_prompt.row(prompt);
    Eigen::Map<Eigen::RowVectorXf>(scores.squares.data(), by_prompt.cols()) += by_prompt.row(prompt).cwiseAbs2();
  }
  scores.prompts += chunk.prompts();
  scores.next_prompt = chunk.first_prompt() + chunk.prompts();
  findings.scores = share(std::move(scores));
}

std::string describe_circuit(const Circuit& circuit, const TokenizedPrompts& tokenized, const CircuitGraph& graph) {
  return fmt::format(
      "Each of {} edges is scored by attribution patching with integrated gradients, in {} steps from the corrupted "
      "prompt's embedding to the prompt's. "
      "The {} largest in size are kept{}, and those left dangling are dropped. Along every other edge a receiver hears "
      "the corrupted run. "
      "Faithfulness is (value − empty) / (baseline − empty), where empty has no edge. {} {}",
      graph.edges(), CircuitChunk::kSteps, std::min<Index>(circuit.edges, graph.edges()),
      circuit.left_out.empty() ? "" : ", but for those of " + names_of(circuit.left_out), tokenized.describe_metric(),
      tokenized.describe_conditions());
}

EdgeScores read_edge_scores(const Fields& fields, const ExperimentResult& result) {
  const HeadGrid& grid = result.identity.grid;
  const auto prompts = static_cast<int>(result.baseline.size());
  EdgeScores scores{fields.integer("heads_per_key", 1, grid.heads), fields.flag("parallel")};
  if (grid.heads % scores.heads_per_key != 0) fields.reject("heads_per_key", "a divisor of the number of heads");
  const Index edges = CircuitGraph(grid, scores.heads_per_key, scores.parallel).edges();
  scores.sums = read_values(fields, "sums", edges);
  scores.squares = read_values(fields, "squares", edges);
  if (std::ranges::any_of(scores.sums, [](float sum) { return std::isnan(sum); }))
    fields.reject("sums", "a list of numbers");
  scores.prompts = fields.integer("prompts", 0, prompts);
  scores.next_prompt = fields.integer("next_prompt", 0, prompts);
  return scores;
}

const std::vector<Edge>& edges_in(const ExperimentResult& result) { return result.own.as<CircuitFindings>().edges; }

}  // namespace

KindInfo Circuit::info() const {
  return {.name = "circuit",
          .summary = "Find the edges between heads and layers that carry a task",
          .takes_background = false,
          .only_ablation = Ablation::patch,
          .has_levels = true,
          .shards = KindInfo::Shards::as_json,
          .prints_findings = true};
}

void Circuit::run(const ExperimentRun& run) const {
  const TokenizedPrompts& tokenized = run.tokenized;
  ExperimentResult& result = run.result;
  const Config& config = tokenized.model().config();
  const CircuitGraph graph(config.grid(), config.heads_per_key, config.layers[0].parallel);
  result.method = describe_circuit(*this, tokenized, graph);
  auto& findings = result.own.edit<CircuitFindings>();
  if (!findings.scores) {
    const std::vector<float> zeros(graph.edges());
    findings.scores = share(EdgeScores{config.heads_per_key, config.layers[0].parallel, zeros, zeros});
  }
  if (std::ssize(findings.scores->sums) != graph.edges())
    throw Error("This run's edges are not those of its model. Start a new run.");
  if (result.rows.empty()) lay_out(result, tokenized.prompts(), {0, kEmpty});

  const std::vector<TokenizedPrompts::Chunk> chunks = tokenized.chunks();
  std::unique_ptr<const CircuitChunk> last;  // the corrupted run of a lone chunk serves both halves of the work
  for (std::size_t at = result.shard.index; at < chunks.size(); at += result.shard.count) {
    if (chunks[at].first_prompt() < findings.scores->next_prompt) continue;
    last.reset();
    last = std::make_unique<const CircuitChunk>(tokenized, chunks[at], run.compute);
    float steps = 0;
    const auto on_step = [&] { run.report(kShareOfScoring * (at + ++steps / CircuitChunk::kSteps) / chunks.size()); };
    add_chunk(findings, chunks[at], last->score_edges(graph, on_step));
  }
  findings.edges = choose_edges(*this, config.grid(), *findings.scores);
  if (result.shard.count > 1) return;

  for (const TokenizedPrompts::Chunk& chunk : chunks) {
    if (!std::isnan(result.baseline[chunk.first_prompt()])) continue;
    run.report(std::lerp(kShareOfScoring, 1.0F, 1.0F * chunk.first_prompt() / tokenized.prompts()));
    if (!last || chunks.size() > 1) last = std::make_unique<const CircuitChunk>(tokenized, chunk, run.compute);
    keep(result, chunk.first_prompt(), last->run_whole_model(),
         std::array{last->run_circuit(findings.edges), last->run_circuit({})});
  }
  finish(result);
}

bool Circuit::has_all_scores(const ExperimentResult& result) {
  const auto& scores = result.own.as<CircuitFindings>().scores;
  return scores && scores->prompts == result.baseline.size();
}

ExperimentResult Circuit::applied_to(ExperimentResult result) const {
  result.spec.experiment = *this;
  lay_out(result, result.baseline.size(), {0, kEmpty});
  result.progress = kShareOfScoring;
  auto& findings = result.own.edit<CircuitFindings>();
  if (findings.scores) findings.edges = choose_edges(*this, result.identity.grid, *findings.scores);
  return result;
}

std::vector<Setting> Circuit::settings() {
  return {count_setting("edges", "How many to keep, before the dangling ones go", edges),
          list_setting("ablate", "Nodes to leave out of the circuit, as in 9.6 or mlp.9", left_out, parse_sites,
                       names_of(left_out))};
}

void Circuit::check(const Setup& setup, const Config& config) const {
  constexpr double kMostEdges = 4e6;
  setup.require_gradient("A circuit");
  if (config.layers[0].norms_output)
    throw Error(
        "A circuit needs heads that each write to the stream alone, and this model norms their sum after the output "
        "projection. Follow paths with a sweep.");
  if (config.has_encoder() || config.layers[0].norm == NormPlace::sum)
    throw Error(
        "A circuit needs one stream that is the plain sum of what the parts write, as in GPT-2, Llama or Pythia. In "
        "this model, follow paths with a sweep.");
  if (CircuitGraph::most_edges(config.grid()) > kMostEdges)
    throw Error("This model has more than the limit of {:.0f} edges. Follow paths with a sweep.", kMostEdges);
  if (!setup.interventions.switches.residual) throw Error("A circuit needs the residual stream. Switch it back on.");
  for (const Edit& edit : setup.interventions.edits) {
    if (edit.site.hook < Hook::router)
      throw Error(
          "A circuit can be found with gains on heads, neurons and feed-forward layers, but not on {}. Take that out.",
          edit.site.name());
  }
  if (setup.ablation != Ablation::patch)
    throw Error("A circuit is found by patching in the corrupted prompt. Choose that ablation.");
  for (const Site& site : left_out) {
    site.require(config);
    if (site.hook != Hook::z && site.hook != Hook::mlp_out)
      throw Error("{} is no node of a circuit. Name heads or feed-forward layers.", site.name());
  }
}

double Circuit::seconds(const Workload& workload, int shards, const Compute& compute) const {
  return workload.seconds_for(15 * workload.pass() / shards, compute);
}

void Circuit::merge(ExperimentResult& whole, std::span<ExperimentResult> others) const {
  if (others.empty()) return;
  auto& findings = whole.own.edit<CircuitFindings>();
  EdgeScores all = *findings.scores;
  for (const ExperimentResult& shard : others) {
    const EdgeScores& own = *shard.own.as<CircuitFindings>().scores;
    if (own.sums.size() != all.sums.size()) throw Error("These shards have different edges. Run them again.");
    std::ranges::transform(all.sums, own.sums, all.sums.begin(), std::plus());
    std::ranges::transform(all.squares, own.squares, all.squares.begin(), std::plus());
    all.prompts += own.prompts;
  }
  all.next_prompt = whole.baseline.size();
  findings.scores = share(std::move(all));
  whole = applied_to(std::move(whole));
}

std::vector<Edit> Circuit::edits_of(const ExperimentResult& result, const ResultRow& row,
                                    const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                    const Compute& compute) const {
  std::vector<Edit> edits;
  CircuitChunk(tokenized, chunk, compute)
      .run_circuit(row.control == 0 ? std::span(edges_in(result)) : std::span<const Edge>(), &edits);
  return edits;
}

void Circuit::describe_settings(OrderedJson& json) const {
  if (!left_out.empty()) json["ablated"] = describe_sites(left_out);
  json["edges"] = edges;
}

void Circuit::read_settings(const Fields& fields, const HeadGrid& grid) {
  left_out = read_own_sites(fields, "ablated", grid);
  edges = fields.integer("edges", 0, kLargestInt, edges);
}

void Circuit::describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const {
  Share::describe_findings(result, json, is_for_file);
  json["edges"] = OrderedJson::array();
  for (const Edge& edge : edges_in(result)) {
    json["edges"].push_back(
        {{"from", node_name(edge.from, result.identity.grid)}, {"to", node_name(edge.to, result.identity.grid)}});
    json["edges"].back().update(describe_estimate(edge.score, "score", "ci_low", "ci_high"));
  }
  if (const auto& scores = result.own.as<CircuitFindings>().scores; scores && is_for_file) {
    json["edge_scores"] = {{"heads_per_key", scores->heads_per_key},
                           {"parallel", scores->parallel},
                           {"prompts", scores->prompts},
                           {"next_prompt", scores->next_prompt},
                           {"sums", describe_values(scores->sums)},
                           {"squares", describe_values(scores->squares)}};
  }
}

void Circuit::read_findings(const Fields& fields, ExperimentResult& result) const {
  if (result.rows.size() != 2) fields.reject("results", "a line, and its control");
  Share::read_findings(fields, result);
  auto& findings = result.own.edit<CircuitFindings>();
  findings.scores = share(read_edge_scores(fields.object("edge_scores"), result));
  findings.edges = choose_edges(*this, result.identity.grid, *findings.scores);
  const auto stored = fields.any_objects("edges", "edge", kLargestInt);
  for (std::size_t at = 0; stored.size() == findings.edges.size() && at < stored.size(); ++at) {
    findings.edges[at].score.low = read_number(stored[at], "ci_low");
    findings.edges[at].score.high = read_number(stored[at], "ci_high");
  }
}

std::string Circuit::csv(const ExperimentResult& result) const {
  // A line for each edge, which ends as the first row's would, up to the nodes that are left out.
  Columns rest = all_columns(result);
  rest.erase(std::ranges::find(rest, "ablated", &Column::name), rest.end());
  rest.erase(rest.begin(), std::ranges::find(rest, "baseline", &Column::name));
  rest.push_back(constant_column("ablated", names_of(left_out), csv_text));
  const std::string shared = fmt::format("{},{},{}", number_cell(result.rows.at(0).level.mean),
                                         number_cell(result.rows.at(1).level.mean), csv_cells(rest, result.rows[0]));
  std::string text = fmt::format("from,to,score,ci_low,ci_high,value,empty,{}\n", csv_header(rest));
  for (const Edge& edge : edges_in(result))
    text += fmt::format("{},{},{},{},{},{}\n", csv_text(node_name(edge.from, result.identity.grid)),
                        csv_text(node_name(edge.to, result.identity.grid)), edge.score.mean,
                        number_cell(edge.score.low), number_cell(edge.score.high), shared);
  return text;
}

std::string Circuit::summary(const ExperimentResult& result) const {
  const std::span found = edges_in(result);
  if (found.empty()) return Share::summary(result);
  Summary table(fmt::format("{} edges", found.size()), "score", 24);
  for (const Edge& edge : found.first(std::min(Summary::kMostLines, found.size())))
    table.add(
        fmt::format("{} → {}", node_name(edge.from, result.identity.grid), node_name(edge.to, result.identity.grid)),
        edge.score);
  return table.text + (result.shard.count > 1 ? "" : "\n") + Share::summary(result);
}

std::string Circuit::part_cell(const ExperimentResult& result) const {
  return fmt::format("{} edges", edges_in(result).size());
}

}  // namespace llmx::lab
