#include "app/state/run.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/model/attention.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/text/utf8.hpp"

namespace llmx {
namespace {

constexpr int kTopCount = 12;
constexpr int kTermsShown = 4;

/// Control characters, unusual spaces and joiners.
bool is_invisible(char32_t point) {
  const auto within = [point](char32_t first, char32_t last) { return point >= first && point <= last; };
  return point < ' ' || within(0x7F, 0xA0) || point == 0xAD || within(0x2000, 0x200F) || within(0x2028, 0x202F) ||
         within(0x205F, 0x2064) || point == 0x3000 || point == 0xFEFF;
}

std::vector<Token> describe_tokens(const Model& model, const std::vector<TokenId>& ids) {
  const Vocabulary& vocabulary = model.vocabulary;
  const std::vector<bool> unknown =
      model.sandbox ? sandbox::mark_unknown(vocabulary, ids) : std::vector<bool>(ids.size());
  std::vector<Token> tokens;
  bool after_break = true;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const std::string text = vocabulary.token_text(ids[at]);
    const bool is_break = ids[at] == vocabulary.begin_token || text.ends_with('\n');
    Token token{ids[at], token_label(vocabulary, ids[at]), after_break || is_break || text.starts_with(' '),
                unknown[at]};
    if (token.starts_word && token.label != "·" && token.label.starts_with("·")) token.label.erase(0, std::strlen("·"));
    tokens.push_back(std::move(token));
    after_break = is_break;
  }
  return tokens;
}

Prediction predict(const Trace& trace) {
  return {softmax_rows(trace.next_logits), top_candidates(trace.next_logits, kTopCount)};
}

std::vector<int> heads_to_show(const std::vector<float>& sizes, int chosen) {
  std::vector<int> heads(sizes.size());
  std::iota(heads.begin(), heads.end(), 0);
  if (heads.size() <= kTermsShown) return heads;
  std::ranges::stable_sort(heads, std::greater(), [&](int head) { return head == chosen ? INFINITY : sizes[head]; });
  heads.resize(kTermsShown - 1);
  return heads;
}

/// What the lesson shows and the trace does not keep.
void add_intermediates(Run& run, ThreadPool& pool) {
  const auto& [config, weights] = *run.model->transformer;
  run.token_vectors.resize(run.length(), config.d_model);
  for (Index at = 0; at < run.length(); ++at) {
    run.token_vectors.row(at) = weights.embedding.read_block({0, run.tokens[at].id, config.d_model, 1}).transpose();
  }
  const auto of_head = [&](Hook hook) {
    return run.shown_layer()[hook].middleCols(config.head_offset(run.head), config.d_k);
  };
  run.dots = product_with_transpose(of_head(Hook::q), of_head(Hook::k), pool);
  run.scores = run.dots * run.switches().score_scale(config, run.layer);
  if (run.switches().masks(config)) run.scores.triangularView<Eigen::StrictlyUpper>().setConstant(-INFINITY);
  run.final_vector = layer_norm(run.trace.streams.back()->bottomRows(1), weights.final_norm.scale,
                                weights.final_norm.shift, config.norm_epsilon);
}

}  // namespace

std::string token_label(const Vocabulary& vocabulary, TokenId id) {
  const std::string text = vocabulary.token_text(id);
  const bool spaced = text.size() > 1 && text[0] == ' ' && text[1] != ' ';
  std::string label = !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 ? "·" : "";
  std::string_view rest = std::string_view(text).substr(spaced ? 1 : 0);
  for (utf8::Character next; !rest.empty(); rest.remove_prefix(next.bytes)) {
    next = utf8::first_character(rest);
    switch (next.point) {
      case ' ': label += "␣"; break;
      case '\n': label += "↵"; break;
      case '\t': label += "⇥"; break;
      default:
        label += is_invisible(next.point) ? fmt::format("‹U+{:04X}›", static_cast<unsigned>(next.point))
                                          : rest.substr(0, next.bytes);
    }
  }
  return label.empty() ? fmt::format("[{}]", id) : label;
}

Mixing measure_mixing(const Transformer& model, const Trace& trace, int layer, int chosen_head, ThreadPool& pool) {
  const Config& config = model.config;
  const LayerTrace& kept = *trace.layers[layer];
  const Matrix& output = kept[Hook::attn_out];
  const auto contribution = [&](int head) {
    return head_contribution(model, trace.interventions, {layer, head}, kept[Hook::z], pool);
  };

  Mixing mixing;
  mixing.shares.setZero(config.heads, config.d_model);
  Matrix sum = Matrix::Zero(output.rows(), output.cols());
  for (int head = 0; head < config.heads; ++head) {
    const Matrix values = contribution(head);
    const float gain = trace.interventions.gain({layer, head});
    mixing.sizes.push_back(values.norm() / std::sqrt(static_cast<float>(values.rows())));
    for (Index row = 0; row < values.rows(); ++row) mixing.shares.row(head) += gain * values.row(row).cwiseAbs();
    sum += gain * values;
  }
  Matrix total = sum;
  if (config.output_projection) total.rowwise() += model.weights.blocks[layer].attention.output.bias.row(0);
  mixing.sum_error = largest_magnitude(total - output);

  for (const int head : heads_to_show(mixing.sizes, chosen_head)) {
    mixing.contributions[head] = trace.interventions.gain({layer, head}) * contribution(head);
    sum -= mixing.contributions[head];
  }
  if (config.heads > kTermsShown) mixing.other_contributions = std::move(sum);
  return mixing;
}

RunRequest RunRequest::of(const ModelPtr& model, const Setup& setup) {
  const Config& config = model->config();
  RunRequest request{model, setup.input, setup.interventions, std::clamp(setup.layer, 0, config.layers - 1),
                     std::clamp(setup.head, 0, config.heads - 1)};
  for (const auto& [head, gain] : setup.interventions.gains()) {
    const bool exists = head.stack == Stack::main && head.layer >= 0 && head.layer < config.layers && head.index >= 0 &&
                        head.index < config.heads;
    if (!exists || gain != std::clamp(gain, 0.0F, kMaxGain)) request.interventions.set_gain(head, 1);
  }
  if (!config.output_is_square()) request.interventions.switches.output_projection = true;
  return request;
}

std::vector<TokenId> encode(const Model& model, const Input& input) {
  if (!input.ids) return model.vocabulary.encode(input.text, input.bos);
  return input.bos ? model.vocabulary.with_begin_token(*input.ids) : *input.ids;
}

Run make_run(const RunRequest& request, const Compute& compute, const Run* previous) {
  const Transformer& model = *request.model->transformer;
  if (previous != nullptr && previous->model != request.model) previous = nullptr;
  const std::vector<TokenId> ids = encode(*request.model, request.input);

  Run run{request};
  run.plain_trace = make_trace(model, {ids, {}, run.layer}, compute, previous ? &previous->plain_trace : nullptr);
  const auto shared_layers = [&](const Trace& trace) {
    return trace.ids == ids ? trace.interventions.first_difference(run.interventions, model.config.layers) : -1;
  };
  const bool from_previous = previous != nullptr && shared_layers(previous->trace) > shared_layers(run.plain_trace);
  run.trace = make_trace(model, {ids, run.interventions, run.layer}, compute,
                         from_previous ? &previous->trace : &run.plain_trace);

  const auto overflowed =
      std::ranges::find_if(run.trace.streams, [](const auto& stream) { return !stream->allFinite(); });
  if (overflowed != run.trace.streams.end() && !run.switches().norm) {
    throw Error(
        "With no norms, the numbers grow with every block, and in block {} they pass the largest that float32 can "
        "hold. That is what the norms prevent. Switch them back on.",
        overflowed - run.trace.streams.begin() - 1);
  }
  run.tokens = describe_tokens(*request.model, ids);
  run.prediction = predict(run.trace);
  run.plain_prediction = predict(run.plain_trace);
  throw_if_cancelled(compute.stop);
  run.mixing = measure_mixing(model, run.trace, run.layer, run.head, compute.pool);
  run.output_change = run.shown_layer()[Hook::attn_out] - (*run.plain_trace.layers[run.layer])[Hook::attn_out];
  add_intermediates(run, compute.pool);
  return run;
}

}  // namespace llmx
