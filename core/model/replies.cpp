#include "core/model/replies.hpp"

#include "core/base/error.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

/// Gathers what later tokens need of earlier ones, so that no pass reads a token twice.
class KeyValueRecorder : public Observer {
 public:
  explicit KeyValueRecorder(const Config& config) : keys(config.depth()), values(config.depth()), config_(config) {}

  void on_activation(int layer, Hook hook, const Matrix& rows) override {
    if (!config_.is_causal(layer) || (hook != Hook::v && hook != matched_keys(config_.layers[layer]))) return;
    Matrix& kept = (hook == Hook::v ? values : keys)[layer];
    kept.conservativeResize(kept.rows() + rows.rows(), rows.cols());
    kept.bottomRows(rows.rows()) = rows;
  }
  void on_memory(const Matrix& encoded) override { memory = encoded; }

  std::vector<Matrix> keys, values;
  Matrix memory;

 private:
  const Config& config_;
};

/// Each token races with a random time of its own, divided by its chance. Unlike one number against the chances laid
/// end to end, a small change of the chances then seldom changes the winner.
TokenId race_winner(const Matrix& chances, Random random) {
  TokenId winner = 0;
  float least = INFINITY;
  for (TokenId id = 0; id < chances.cols(); ++id) {
    const float time = -std::log(std::max(random.unit(), 0x1p-25F));
    if (time < least * chances(0, id)) std::tie(winner, least) = std::pair(id, time / chances(0, id));
  }
  return winner;
}

/// Writes replies that have the same switches, and so can share a batch.
class ReplyWriter {
 public:
  ReplyWriter(const Transformer& model, const ReplyRequest& request, std::span<Reply* const> replies,
              const Compute& compute)
      : model_(model), request_(request), compute_(compute), recorder_(model.config) {
    shared_.switches = replies[0]->interventions.switches;
    for (Reply* reply : replies) open_.push_back({reply});
  }

  bool is_done() const { return open_.empty(); }

  /// One pass, over each reply's newest token and the next stretch of its draft.
  void advance() {
    const Config& config = model_.config;
    // A short stretch shows an early change soon, and then all the rest any other. Without the mask a new token changes
    // all the earlier ones.
    constexpr std::size_t kFirstStretch = 12;
    const bool keeps_past = shared_.switches.mask;
    Batch batch;
    KeyValueCache past{{}, &recorder_.keys, &recorder_.values};
    std::vector<Edit> edits;
    std::vector<Index> read;
    for (Open& open : open_) {
      const Reply& reply = *open.reply;
      const std::size_t room = request_.count - reply.ids.size() - 1;
      open.guessed = keeps_past ? std::min({reply.draft.size(), room, reply.ids.empty() ? kFirstStretch : room}) : 0;
      // A text that grows too long for its first angles is read again, and no guess may take it there early.
      const Index length = std::ssize(request_.prompt.ids) + std::ssize(reply.ids);
      const bool is_long = config.turns_as_long(length);
      if (is_long != config.turns_as_long(std::ssize(open.rows))) open.rows.clear();
      while (is_long != config.turns_as_long(length + static_cast<Index>(open.guessed))) --open.guessed;
      Prompt unread = request_.prompt;
      append(unread.ids, reply.ids);
      append(unread.ids, first_few(reply.draft, open.guessed));
      unread.ids.erase(unread.ids.begin(), unread.ids.begin() + std::ssize(open.rows));
      add_as_edits(edits, reply.interventions, batch.sequences());
      past.rows.push_back(open.rows);
      batch.add(std::move(unread));
      append(read,
             numbers_from<Index>(batch.rows(false).size() - 1 - static_cast<Index>(open.guessed), open.guessed + 1));
    }

    const Index kept = recorder_.values[config.encoder_layers].rows();
    const int first = kept == 0 ? 0 : config.encoder_layers;
    Observer keep_nothing;
    const Pass pass{model_, batch, shared_, keeps_past ? recorder_ : keep_nothing, compute_, &past, &recorder_.memory,
                    read,   edits};
    const Matrix logits = logits_of(model_, run_layers(pass, first, embed(pass, first)), compute_.pool);

    for (Index sequence = 0, row = 0; Open& open : open_) {
      const std::size_t taken = take(*open.reply, logits.middleRows(row, static_cast<Index>(open.guessed) + 1));
      // The rows of a wrong guess stay in the recorder, and are never looked at.
      const std::size_t right = batch.length(sequence) - open.guessed + taken - 1;
      if (keeps_past) append(open.rows, numbers_from<Index>(kept + batch.start(sequence), right));
      row += static_cast<Index>(open.guessed) + 1;
      ++sequence;
    }
    std::erase_if(open_, [](const Open& open) { return open.reply->is_done; });
  }

 private:
  struct Open {
    Reply* reply;
    std::vector<Index> rows = {};  // of its tokens so far, in the recorder
    std::size_t guessed = 0;       // tokens of its draft that the pass checks
  };

  static void add_as_edits(std::vector<Edit>& all, const Interventions& interventions, Index sequence) {
    for (Edit edit : interventions.edits) {
      edit.sequence = sequence;
      all.push_back(std::move(edit));
    }
    for (const auto& [head, gain] : interventions.gains())
      all.push_back({.site = Site::of(head), .scale = gain, .sequence = sequence});
  }

  /// Writes a token for each row, for as long as the draft had guessed the one before. Gives the number of rows used.
  std::size_t take(Reply& reply, const MatrixView& logits) const {
    for (Index row = 0; row < logits.rows(); ++row) {
      const Matrix own = logits.row(row);
      check_finite(own);
      const TokenId next = request_.sampling ? race_winner(sampling_chances(own, *request_.sampling),
                                                           Random(request_.seed, reply.ids.size()))
                                             : best_token(own);
      const bool ends = contains(request_.ends, next);
      if (!ends) reply.ids.push_back(next);
      reply.is_done = ends || std::ssize(reply.ids) == request_.count;
      if (reply.is_done || reply.draft.empty() || reply.draft[0] != next) {
        reply.draft.clear();
        return row + 1;
      }
      reply.draft.erase(reply.draft.begin());
    }
    return logits.rows();
  }

  const Transformer& model_;
  const ReplyRequest& request_;
  const Compute& compute_;
  Interventions shared_;
  KeyValueRecorder recorder_;
  std::vector<Open> open_;
};

}  // namespace

void write_replies(const Transformer& model, const ReplyRequest& request, std::span<Reply> replies,
                   const Compute& compute, const std::function<void()>& on_pass) {
  const Config& config = model.config;
  const Index given = std::ssize(request.prompt.ids);
  if (request.count > 0 && config.output != Output::next_token)
    throw Error("This model does not predict the next token, so it cannot go on with a text. Leave out --generate.");
  if (request.count > 0 && given + request.count - 1 > config.context) {
    throw Error("{} tokens and {} more do not fit this model's context of {}. Generate at most {}.", given,
                request.count, config.context, config.context - given + 1);
  }
  std::vector<Reply*> open;
  for (Reply& reply : replies) {
    if (reply.is_done) continue;
    reply.interventions.check(config);
    reply.ids.clear();
    reply.is_done = request.count <= 0;
    if (!reply.is_done) open.push_back(&reply);
  }
  // An encoder's memory has rows for every sequence of its batch, so no reply could leave one.
  const auto has_same_switches = [&](const Reply* reply) {
    return reply->interventions.switches == open[0]->interventions.switches;
  };
  const std::size_t together = !config.has_encoder() && std::ranges::all_of(open, has_same_switches) ? open.size() : 1;
  for (std::size_t first = 0; first < open.size(); first += together) {
    for (ReplyWriter writer(model, request, std::span(open).subspan(first, together), compute); !writer.is_done();) {
      writer.advance();
      if (on_pass) on_pass();
    }
  }
}

std::vector<TokenId> generate_greedily(const Transformer& model, Prompt prompt, const Interventions& interventions,
                                       int count, std::span<const TokenId> ends, const Compute& compute) {
  Reply reply{interventions};
  write_replies(model, {std::move(prompt), count, {ends.begin(), ends.end()}}, {&reply, 1}, compute);
  return reply.ids;
}

}  // namespace llmx
