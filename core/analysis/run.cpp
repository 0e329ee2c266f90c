#include "core/analysis/run.hpp"

#include <numbers>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/families/worked_model.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/positions.hpp"
#include "core/sandbox/vocabulary.hpp"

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

/// Without a leading space, and with signs for what cannot be seen.
std::string visible(std::string_view text) {
  if (text.size() > 1 && text[0] == ' ' && text[1] != ' ') text.remove_prefix(1);
  std::string shown;
  for (utf8::Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = utf8::first_character(text);
    switch (next.point) {
      case ' ': shown += "␣"; break;
      case '\n': shown += "↵"; break;
      case '\t': shown += "⇥"; break;
      default:
        shown += is_invisible(next.point) ? fmt::format("‹U+{:04X}›", static_cast<unsigned>(next.point))
                                          : text.substr(0, next.bytes);
    }
  }
  return shown;
}

/// Tokens that hold only some of a character's bytes get the label of the whole, as in "早 1/2".
void label_pieces(const Vocabulary& vocabulary, std::span<const TokenId> ids, std::vector<Token>& tokens) {
  constexpr std::size_t kMostPieces = 8;  // one token may end a character and begin the next
  const auto is_broken = [](const std::string& text) {
    return text.find("\\x") != std::string::npos || text.find("\uFFFD") != std::string::npos;
  };
  for (std::size_t first = 0; first < ids.size(); ++first) {
    if (!is_broken(tokens[first].label)) continue;
    for (std::size_t count = 2; count <= kMostPieces && first + count <= ids.size(); ++count) {
      const std::string whole = vocabulary.decode(ids.subspan(first, count));
      if (is_broken(whole)) continue;
      for (std::size_t piece = 0; piece < count; ++piece) {
        tokens[first + piece].label = fmt::format("{} {}/{}", visible(whole), piece + 1, count);
        tokens[first + piece].is_piece = true;
      }
      break;
    }
  }
}

std::vector<Token> describe_tokens(const Model& model, const std::vector<TokenId>& ids) {
  const Vocabulary& vocabulary = model.vocabulary;
  const std::vector<bool> unknown = sandbox::mark_unknown(model, ids);
  std::vector<Token> tokens;
  bool after_break = true;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const std::string text = vocabulary.token_text(ids[at]);
    const bool special = ids[at] == vocabulary.begin_token ||
                         (vocabulary.tokenizer && vocabulary.tokenizer->added_token(text) == ids[at]);
    const bool is_break = special || text.ends_with('\n');
    Token token{ids[at], token_label(vocabulary, ids[at]), after_break || is_break || text.starts_with(' '),
                unknown[at] || (model.worked && ids[at] == worked::kUnknown), special};
    if (token.starts_word && token.label != "·" && token.label.starts_with("·")) token.label.erase(0, std::strlen("·"));
    tokens.push_back(std::move(token));
    after_break = is_break;
  }
  label_pieces(vocabulary, ids, tokens);
  return tokens;
}

/// A turn's tokens are those that change when its content does.
void mark_sources(const Vocabulary& vocabulary, const Input& input, std::vector<Token>& tokens) {
  const Conversation conversation = input.conversation();
  const std::span given = std::span(tokens).first(tokens.size() - input.decoder_ids.size());
  for (Token& token : tokens) token.source = TokenSource::reply;
  for (Token& token : given) token.source = TokenSource::chat_template;
  for (std::size_t at = 0; at < conversation.size(); ++at) {
    Conversation other = conversation;
    other[at].content = "⁂";
    const std::vector<TokenId> ids = vocabulary.encode_chat(other);
    const auto first = std::ranges::mismatch(given, ids, {}, &Token::id).in1;
    const auto end =
        std::ranges::mismatch(given.rbegin(), given.rend(), ids.rbegin(), ids.rend(), {}, &Token::id).in1.base();
    const bool is_text = at + 1 == conversation.size() && !input.text.empty();
    for (auto token = first; token < end; ++token)
      token->source = is_text ? TokenSource::text : TokenSource::earlier_turn;
  }
}

Prediction predict(const Trace& trace) {
  if (trace.logits.size() == 0) return {};
  return {softmax_rows(trace.logits), top_candidates(trace.logits, kTopCount)};
}

std::vector<int> heads_to_show(const std::vector<float>& sizes, int chosen) {
  std::vector<int> heads = numbers_from<int>(0, sizes.size());
  if (heads.size() <= kTermsShown) return heads;
  std::ranges::stable_sort(heads, std::greater(), [&](int head) { return head == chosen ? INFINITY : sizes[head]; });
  heads.resize(kTermsShown - 1);
  return heads;
}

void add_embeddings(Run& run) {
  const Transformer& model = *run.model->transformer;
  const Config& config = model.config;
  const Prompt& prompt = run.trace.prompt;
  const std::vector<TokenId>& ids = config.in_encoder(run.layer) ? prompt.source : prompt.ids;
  run.token_vectors = token_vectors(model, ids);
  if (config.positions() == Positions::learned) run.position_vectors = position_vectors(model, ids);
  if (config.positions() == Positions::rotary) {
    run.angles = rotary_angles(config, run.layer, 0, run.length()).unaryExpr([](float angle) {
      return static_cast<float>(std::remainder(angle, 2 * std::numbers::pi));
    });
  }
  if (config.sentence_types > 0) run.sentence_vectors = sentence_vectors(model, prompt);
  if (!config.norms_embedding || config.positions() != Positions::learned) return;
  run.embedding_sum = run.token_vectors;
  if (config.sentence_types > 0) run.embedding_sum += run.sentence_vectors;
  if (run.switches().position) run.embedding_sum += run.position_vectors;
}

/// What the lesson shows and the trace does not keep.
void add_intermediates(Run& run, ThreadPool& pool) {
  const Transformer& model = *run.model->transformer;
  const Config& config = model.config;
  const LayerTrace& kept = run.shown_layer();
  add_embeddings(run);
  run.dots = product_with_transpose(
      kept[matched_queries(run.layer_config())].middleCols(config.head_offset(run.head), config.d_k),
      kept[matched_keys(run.layer_config())].middleCols(config.key_offset(run.head), config.d_k), pool);
  if (config.has_distance_bias(run.layer))
    run.bias = distance_bias(model, run.layer, run.head, run.length(), run.length());
  Observer keep_nothing;
  const Batch batch(run.trace.prompt);
  run.scores = scores_from({{model, batch, run.interventions, keep_nothing, {pool}}, run.layer, run.head, 0}, run.dots);
  if (run.layer_config().gated)
    run.gate = activate(run.switches().activation_in(run.layer_config()), kept[Hook::mlp_pre], pool);
  if (config.predicts()) run.final_vector = read_out(model, run.trace.outputs.back()->row(run.output_row), pool);
}

}  // namespace

std::string token_label(const Vocabulary& vocabulary, TokenId id) {
  const std::string text = vocabulary.token_text(id);
  const std::string label =
      (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 ? "·" : "") + visible(text);
  return label.empty() ? fmt::format("[{}]", id) : label;
}

std::string output_label(const Vocabulary& vocabulary, TokenId id) {
  return vocabulary.labels.empty() ? token_label(vocabulary, id) : vocabulary.output_text(id);
}

std::vector<std::string> labels_of(const std::vector<Token>& tokens) { return mapped(tokens, &Token::label); }

Mixing measure_mixing(const Transformer& model, const Trace& trace, int layer, int chosen_head, ThreadPool& pool) {
  const Config& config = model.config;
  const LayerTrace& kept = *trace.layers[layer];
  const Matrix& output = kept[attention_wiring(config.layers[layer]).result];
  const auto contribution = [&](int head) {
    return head_contribution(model, trace.interventions, config.head(layer, head), kept[Hook::z], pool);
  };

  Mixing mixing;
  mixing.shares.setZero(config.heads, config.d_model);
  Matrix sum = Matrix::Zero(output.rows(), output.cols());
  for (int head = 0; head < config.heads; ++head) {
    const Matrix values = contribution(head);
    const float gain = trace.interventions.gain(config.head(layer, head));
    mixing.sizes.push_back(values.norm() / std::sqrt(static_cast<float>(values.rows())));
    for (Index row = 0; row < values.rows(); ++row) mixing.shares.row(head) += gain * values.row(row).cwiseAbs();
    sum += gain * values;
  }
  Matrix total = sum;
  if (const Matrix& bias = model.weights.blocks[layer].attention.output.bias; bias.size() > 0)
    total.rowwise() += bias.row(0);
  mixing.sum_error = largest_magnitude(total - output);

  for (const int head : heads_to_show(mixing.sizes, chosen_head)) {
    mixing.contributions[head] = trace.interventions.gain(config.head(layer, head)) * contribution(head);
    sum -= mixing.contributions[head];
  }
  if (config.heads > kTermsShown) mixing.other_contributions = std::move(sum);
  return mixing;
}

Index Run::followed(std::optional<int> token, bool as_word) const {
  if (token) return std::clamp<Index>(*token, 0, length() - 1);
  const Index usual = config().in_encoder(layer) ? length() - 1 : output_row;
  if (tokens[usual].special && as_word) {
    for (Index at = length() - 1; at >= 0; --at) {
      if (!tokens[at].special && tokens[at].label.size() > 1) return at;
    }
  }
  return usual;
}

Index Run::followed_at(int of_layer, std::optional<int> token) const {
  if (config().in_encoder(of_layer) == config().in_encoder(layer)) return followed(token);
  return std::ssize(tokens_at(of_layer)) - 1;
}

Conversation Input::conversation() const {
  Conversation all = chat.value_or(Conversation());
  if (!text.empty() || all.empty()) all.push_back({"user", text});
  return all;
}

Prompt encode(const Model& model, const Input& input) {
  const Vocabulary& vocabulary = model.vocabulary;
  if (input.ids)
    return model.prompt_for(input.bos ? vocabulary.with_begin_token(*input.ids) : *input.ids, input.decoder_ids);
  if (input.chat) {
    std::vector<TokenId> ids = vocabulary.encode_chat(input.conversation());
    append(ids, input.decoder_ids);
    return ids;
  }
  const std::string text = input.origin == TextOrigin::user ? input.text : model.with_mask(input.text);
  return model.prompt_for(vocabulary.read(text, input.bos), input.decoder_ids);
}

Run make_run(const RunRequest& request, const Compute& compute, const Run* previous) {
  const Transformer& model = *request.model->transformer;
  if (previous != nullptr && previous->model != request.model) previous = nullptr;
  const Prompt prompt = encode(*request.model, request.input);

  Run run{request};
  run.plain_trace = make_trace(model, {prompt, {}, run.layer}, compute, previous ? &previous->plain_trace : nullptr);
  const auto shared_layers = [&](const Trace& trace) {
    return trace.prompt == prompt ? trace.interventions.first_difference(run.interventions, model.config) : -1;
  };
  const bool from_previous = previous != nullptr && shared_layers(previous->trace) > shared_layers(run.plain_trace);
  run.trace = make_trace(model, {prompt, run.interventions, run.layer}, compute,
                         from_previous ? &previous->trace : &run.plain_trace);

  const auto overflowed =
      std::ranges::find_if(run.trace.outputs, [](const auto& stream) { return !stream->allFinite(); });
  if (overflowed != run.trace.outputs.end() && !run.switches().norm) {
    throw Error(
        "With no norms, the numbers grow with every block, and in block {} they pass the largest that float32 can "
        "hold. That is what the norms prevent. Switch them back on.",
        model.config.head(static_cast<int>(overflowed - run.trace.outputs.begin()), 0).layer_name());
  }
  const bool has_same_input = previous != nullptr && previous->input == run.input && previous->trace.prompt == prompt;
  run.text = has_same_input ? previous->text : describe_tokens(*request.model, prompt.text());
  if (!has_same_input && run.input.chat && !run.input.ids) mark_sources(request.model->vocabulary, run.input, run.text);
  if (model.config.has_encoder()) run.written = describe_tokens(*request.model, prompt.ids);
  run.tokens = run.tokens_at(run.layer);
  run.keys = run.keys_at(run.layer);
  run.output_row = output_row(model.config, prompt.ids);
  run.prediction = predict(run.trace);
  run.plain_prediction = predict(run.plain_trace);
  throw_if_cancelled(compute.stop);
  run.mixing = measure_mixing(model, run.trace, run.layer, run.head, compute.pool);
  const Hook mixed = attention_wiring(run.layer_config()).result;
  run.output_change = run.shown_layer()[mixed] - (*run.plain_trace.layers[run.layer])[mixed];
  add_intermediates(run, compute.pool);
  return run;
}

void add_flow(Run& run, const Compute& compute, const Run* previous) {
  std::vector<Index> rows(run.config().depth());
  for (int layer = 0; layer < run.config().depth(); ++layer) rows[layer] = run.followed_at(layer, run.flow_token);
  std::vector<const Flow*> earlier = {&run.plain_flow};
  if (previous != nullptr) earlier.insert(earlier.end(), {&previous->plain_flow, &previous->flow});
  run.plain_flow = measure_flow(*run.model->transformer, run.plain_trace, rows, earlier, compute);
  run.flow = measure_flow(*run.model->transformer, run.trace, rows, earlier, compute);
}

}  // namespace llmx
