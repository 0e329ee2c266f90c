#include "core/analysis/writing.hpp"

#include "core/analysis/votes.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/curriculum.hpp"

namespace llmx {
namespace {

/// With the rest of the draft, if the reply was cut short.
std::vector<TokenId> longest_guess(const Reply& reply) {
  std::vector<TokenId> ids = reply.ids;
  append(ids, reply.draft);
  return ids;
}

ReplyRequest request_of(const Run& run, const ReplyOptions& options) {
  // Past the places that its training has seen, a sandbox writes only noise.
  const auto& history = run.model->sandbox;
  const int longest = history && !history->recipe.task.is_language() ? sandbox::sizes_of(history->recipe.task).longest
                                                                     : run.config().context;
  const int room = std::max(1, longest - static_cast<int>(run.trace.prompt.ids.size()) + 1);
  return {run.trace.prompt, std::min(run.model->worked ? 1 : options.length, room), run.model->vocabulary.end_tokens,
          options.seed ? std::optional(options.sampling) : std::nullopt, options.seed.value_or(0)};
}

/// The language has nothing that could follow a full stop.
void end_at_full_stop(const Vocabulary& vocabulary, Reply& reply) {
  const auto stop = std::ranges::find(reply.ids, " .", [&](TokenId id) { return vocabulary.token_text(id); });
  if (stop == reply.ids.end()) return;
  reply = {reply.interventions, {}, {reply.ids.begin(), stop + 1}, true};
}

}  // namespace

std::optional<std::size_t> Writing::parting() const {
  const auto [own, other] = std::ranges::mismatch(now.ids, plain.ids);
  const bool has_own = own != now.ids.end(), has_other = other != plain.ids.end();
  const bool differ = (has_own && (has_other || plain.is_done)) || (has_other && now.is_done);
  return differ ? std::optional<std::size_t>(own - now.ids.begin()) : std::nullopt;
}

std::optional<ReplyWord> Writing::parting_word() const {
  const std::optional<std::size_t> place = parting();
  return place ? std::optional(ReplyWord{!has({false, *place}), *place}) : std::nullopt;
}

Writing measure_writing(const Run& run, const ReplyOptions& options, const Writing* earlier, const Compute& compute,
                        const std::function<void(Writing)>& publish) {
  if (run.config().output != Output::next_token) return {};
  const ReplyRequest request = request_of(run, options);
  std::array replies = {Reply(), Reply{run.interventions}};
  if (earlier != nullptr && earlier->model == run.model && earlier->request.prompt == request.prompt) {
    replies[0].draft = longest_guess(earlier->plain);
    replies[1].draft = longest_guess(earlier->now);
    if (earlier->request == request && earlier->plain.is_done) replies[0] = earlier->plain;
  }
  const bool is_changed = run.interventions != Interventions();
  const auto so_far = [&] {
    Writing writing{run.model, request, replies.at(is_changed ? 1 : 0), replies[0]};
    for (Reply* reply : {&writing.now, &writing.plain}) {
      if (run.model->speaks_language()) end_at_full_stop(run.model->vocabulary, *reply);
    }
    return writing;
  };
  write_replies(*run.model->transformer, request, first_few(replies, is_changed ? 2 : 1), compute,
                [&] { publish(so_far()); });
  return so_far();
}

std::optional<Cost> measure_cost(const Model& model, Interventions interventions, const Compute& compute) {
  constexpr std::string_view kOrdinaryText =
      "The library on the corner opens at nine. In the morning it is mostly quiet, and a few people read the "
      "newspapers by the window. After school the children arrive with their parents. \"We lend more books now than "
      "we did ten years ago,\" the librarian said. She thinks that the new bus route has helped. Her colleague is "
      "less sure, but he agrees that the building needs a new roof before winter.";
  if (!model.vocabulary.tokenizer || model.config().has_encoder()) return std::nullopt;
  std::vector<TokenId> ids = model.vocabulary.encode(kOrdinaryText, /*bos=*/true);
  ids.resize(std::min<std::size_t>(ids.size(), model.config().context));
  std::erase_if(interventions.edits, std::not_fn(&Edit::suits_any_text));
  const auto loss_with = [&](const Interventions& own) {
    return next_token_loss(*model.transformer, ids, forward(*model.transformer, Batch(ids), own, compute), compute);
  };
  const std::optional<double> plain = loss_with({});
  if (!plain) return std::nullopt;
  return Cost{interventions == Interventions() ? *plain : loss_with(interventions).value_or(NAN), *plain};
}

Choice explain_choice(const Run& run, const Writing& writing, const ReplyWord& chosen, const Compute& compute) {
  constexpr std::size_t kHeads = 3;
  const Transformer& model = *run.model->transformer;
  const auto [is_plain, place] = chosen;
  const std::vector<TokenId>& written = (is_plain ? writing.plain : writing.now).ids;
  Prompt prompt = run.trace.prompt;
  append(prompt.ids, first_few(written, place));
  const Trace plain = make_trace(model, {prompt}, compute, &run.plain_trace);
  const Trace now = make_trace(model, {prompt, run.interventions}, compute, place == 0 ? &run.trace : &plain);
  const Trace& writer = is_plain ? plain : now;

  const TokenId word = written[place];
  const std::vector<Candidate> top = top_candidates(writer.logits, 2);
  TokenId other = top[0].id == word ? top.back().id : top[0].id;
  if (writing.parting() == place && writing.has({!is_plain, place}))
    other = (is_plain ? writing.now : writing.plain).ids[place];
  const std::array chances = {softmax_rows(now.logits), softmax_rows(plain.logits)};
  const auto chances_of = [&](TokenId id) { return Choice::Word{id, chances[0](0, id), chances[1](0, id)}; };
  Choice choice{{chances_of(word), chances_of(other)}, {}};

  const Votes votes(model, writer.interventions, measure_output_flow(model, writer, compute), compute.pool);
  const Eigen::VectorXf pushes = votes.for_word(model, word) - votes.for_word(model, other);
  for (const Index part : ranked(pushes.size(), [&](Index at) { return pushes[at]; })) {
    const auto& [kind, head] = votes.parts()[part];
    if (kind == VotingPart::Kind::head && pushes[part] > 0 && choice.heads.size() < kHeads)
      choice.heads.emplace_back(head, pushes[part]);
  }
  return choice;
}

}  // namespace llmx
