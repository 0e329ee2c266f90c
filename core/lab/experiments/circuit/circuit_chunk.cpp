#include "core/lab/experiments/circuit/circuit_chunk.hpp"

#include "core/lab/engine/gradient_run.hpp"
#include "core/lab/sites.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

Eigen::Map<const Eigen::RowVectorXf> as_one_row(const Matrix& values) { return {values.data(), values.size()}; }

SubLayer sub_layer_of(const Config& config, const Site& receiver) {
  const LayerConfig& layer = config.layers[config.layer_of(receiver.layer)];
  return receiver.hook == Hook::mlp_in ? feed_forward_wiring(layer) : attention_wiring(layer);
}

}  // namespace

CircuitChunk::CircuitChunk(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                           const Compute& compute)
    : model_(*tokenized.model().transformer),
      compute_(compute),
      ablator_(tokenized, compute),
      chunk_(ablator_, chunk,
             {Hook::resid_pre, Hook::v, Hook::z, feed_forward_wiring(model_.config.layers[0]).reads, Hook::mlp_out,
              Hook::resid_post}),
      rest_(Continuation::after_donors(chunk_)) {}

const Linear& CircuitChunk::projection_of(const Site& receiver) const {
  const AttentionWeights& weights = model_.weights.blocks[model_.config.layer_of(receiver.layer)].attention;
  if (receiver.hook == Hook::q) return weights.query;
  return receiver.hook == Hook::k ? weights.key : weights.value;
}

Matrix CircuitChunk::change_of(const Site& sender, const Matrix& activation) const {
  Matrix change = activation - corrupted(model_.config.layer_of(sender.layer), sender.hook);
  const std::optional<HeadId> head = sender.head();
  if (!head) return change;
  const Interventions& interventions = chunk_.tokenized.setup().interventions;
  return interventions.gain(*head) * head_contribution(model_, interventions, *head, change, compute_.pool);
}

Matrix CircuitChunk::changes_of(const CircuitGraph& graph, const GradientRun& clean) const {
  Matrix changes(std::ssize(graph.senders), clean.gradient.size());
  compute_.pool.for_each(changes.rows(), [&](Index at) {
    const Site& sender = graph.senders[at];
    changes.row(at) =
        as_one_row(change_of(sender, clean.activation(model_.config.layer_of(sender.layer), sender.hook)));
  });
  return changes;
}

Matrix CircuitChunk::gradient_at_stream(const GradientRun& run, const Site& receiver, const Matrix& gradient) const {
  const Config& config = model_.config;
  if (receiver == logits_receiver(config.grid())) return gradient;
  const int layer = config.layer_of(receiver.layer);
  const auto [column, width] = receiver.columns(config);
  Matrix at_input = !receiver.unit ? gradient
                                   : product_with_transpose(
                                         gradient.middleCols(column, width),
                                         projection_of(receiver).weight.read_block({0, column, config.d_model, width}),
                                         compute_.pool);
  const SubLayer& sub = sub_layer_of(config, receiver);
  if (!sub.norms_input || !chunk_.tokenized.setup().interventions.switches.norm) return at_input;
  return normalize_backward(config, sub.norm(model_.weights.blocks[layer]), run.activation(layer, sub.reads),
                            std::move(at_input));
}

Matrix CircuitChunk::score_edges(const CircuitGraph& graph, const std::function<void()>& on_step) const {
  const Config& config = model_.config;
  const TokenizedPrompts::Chunk& chunk = chunk_.chunk;
  const auto prompts = static_cast<Index>(chunk.prompts());
  const Index tokens = rest_.batch.rows(false).size();
  require_memory_for_gradients(config, rest_.batch,
                               4.0 * (std::ssize(graph.senders) * tokens * config.d_model + prompts * graph.edges()));
  std::vector<Index> starts(prompts + 1,
                            tokens * config.d_model);  // of each prompt's values, where all tokens lie in one row
  for (Index sequence = rest_.batch.sequences() - 1; sequence >= 0; --sequence)
    starts[chunk.sequences[sequence].prompt - chunk.first_prompt()] = rest_.batch.start(sequence) * config.d_model;

  Matrix scores = Matrix::Zero(prompts, graph.edges());
  Matrix changes;  // from the corrupted run to the clean one
  const auto add_scores = [&](const GradientRun& run, int layer, Hook hook, const Matrix& gradient) {
    const auto receivers = std::ranges::equal_range(
        graph.receivers, std::pair(config.head(layer, 0), hook), {},
        [](const CircuitGraph::Receiver& each) { return std::pair(each.site.layer, each.site.hook); });
    if (receivers.empty()) return;
    Matrix gradients(std::ssize(receivers), changes.cols());
    compute_.pool.for_each(gradients.rows(), [&](Index at) {
      gradients.row(at) = as_one_row(gradient_at_stream(run, receivers[at].site, gradient));
    });
    compute_.pool.for_each(prompts, [&](Index prompt) {
      const Index count = starts[prompt + 1] - starts[prompt];
      const Matrix dots =
          product_with_transpose(changes.block(0, starts[prompt], receivers[0].heard, count),
                                 gradients.middleCols(starts[prompt], count), compute_.pool);  // [senders, receivers]
      for (Index at = 0; at < dots.cols(); ++at)
        scores.row(prompt).segment(receivers[at].first_edge, dots.rows()) -= dots.col(at).transpose() / kSteps;
    });
  };

  // The last step is the clean run itself, and goes first because it gives the changes.
  for (int step = kSteps; step > 0; --step) {
    const bool is_clean = step == kSteps;
    const GradientRun run(
        chunk_, rest_, is_clean ? std::set{Hook::z, Hook::mlp_out} : std::set<Hook>(),
        is_clean ? Matrix()
                 : Matrix(corrupted(0, Hook::resid_pre) +
                          changes.row(0).reshaped<Eigen::RowMajor>(tokens, config.d_model) * step / kSteps));
    if (is_clean) changes = changes_of(graph, run);
    run.backward(run.gradient,
                 [&](int layer, Hook hook, const Matrix& gradient) { add_scores(run, layer, hook, gradient); });
    on_step();
  }
  return scores;
}

Scores CircuitChunk::run_whole_model() const {
  Observer keep_nothing;
  Pass pass = rest_.pass(keep_nothing, {});
  pass.wanted_rows = rest_.read;
  return chunk_.tokenized.scores_of(chunk_.chunk, forward(pass), Matrix(), compute_.pool);
}

Scores CircuitChunk::run_circuit(std::span<const Edge> edges, std::vector<Edit>* edits) const {
  const Config& config = model_.config;
  std::map<Site, std::vector<Site>> heard;  // for each receiver
  std::map<Site, Matrix> changes;           // for each sender, once it has run
  for (const Edge& edge : edges) {
    heard[edge.to].push_back(edge.from);
    changes[edge.from] = {};
  }
  const auto stream_for = [&](const Site& receiver, Hook state) {
    Matrix stream = corrupted(config.layer_of(receiver.layer), state);
    for (const Site& sender : heard.contains(receiver) ? heard[receiver] : std::vector<Site>())
      stream += changes[sender];
    return stream;
  };
  const auto send = [&](const Site& whole, const Matrix& activation) {
    for (auto& [sender, change] : changes) {
      if (sender.layer == whole.layer && sender.hook == whole.hook) change = change_of(sender, activation);
    }
    if (edits != nullptr && whole.hook != Hook::resid_pre) rest_.add_values(*edits, whole, activation);
  };

  Observer keep_nothing;
  const Pass plain = rest_.pass(keep_nothing, {});
  send({config.head(0, 0), Hook::resid_pre}, embed(plain));
  for (int layer = 0; layer < config.depth(); ++layer) {
    const HeadId first = config.head(layer, 0);
    const auto input_for = [&](const Site& receiver) {
      const SubLayer& sub = sub_layer_of(config, receiver);
      return read_stream(plain, layer, sub, stream_for(receiver, sub.reads));
    };
    // Each head's input is projected from its own copy of the stream. Those with no edge get the corrupted one's.
    std::vector<Edit> inputs;
    for (const auto& [receiver, senders] : heard) {
      if (receiver.layer != first || !receiver.unit) continue;
      const Linear& linear = projection_of(receiver);
      const auto [column, width] = receiver.columns(config);
      Matrix projected(plain.batch.rows(false).size(), linear.weight.cols());
      projected.middleCols(column, width) =
          product(input_for(receiver), linear.weight.read_block({0, column, config.d_model, width}), compute_.pool);
      if (linear.bias.size() > 0)
        projected.middleCols(column, width).rowwise() += linear.bias.row(0).segment(column, width);
      rest_.add_values(inputs, receiver, projected);
    }
    send({first, Hook::z}, inputs.empty()
                               ? corrupted(layer, Hook::z)
                               : run_heads(rest_.pass(keep_nothing, inputs), layer, input_for({first, Hook::attn_in})));
    const Site mlp{first, Hook::mlp_in};
    send({first, Hook::mlp_out}, heard.contains(mlp)
                                     ? plain.observed(layer, Hook::mlp_out, feed_forward(plain, layer, input_for(mlp)))
                                     : corrupted(layer, Hook::mlp_out));
  }
  const Matrix stream = stream_for(logits_receiver(config.grid()), Hook::resid_post);
  send(logits_receiver(config.grid()), stream);
  return chunk_.tokenized.scores_of(chunk_.chunk, Matrix(stream(rest_.read, Eigen::placeholders::all)), Matrix(),
                                    compute_.pool);
}

}  // namespace llmx::lab
