#include "core/lab/reply_set.hpp"

#include "core/base/error.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"

namespace llmx::lab {

void require_writer(const Config& config) {
  if (config.output != Output::next_token)
    throw Error(
        "This model does not predict the next token, so it writes no reply. Choose one that does, such as GPT-2.");
}

ReplySet write_reply_set(const Model& model, const Setup& setup, const ReplyOptions& options, const Compute& compute,
                         const std::function<void(const ReplySet&)>& on_row) {
  require_writer(model.config());
  if (setup.prompts->holds_sentences())
    throw Error("{} holds whole sentences, and a reply follows a prompt. Choose another set.", setup.prompts->name);
  // KL is the metric that reads no answers.
  ReplySet set{
      model.name,
      {.prompts = setup.prompts, .bos = setup.bos, .interventions = setup.interventions, .metric = Metric::kl}};
  set.setup.check(model.config());
  const TokenizedPrompts tokenized(model, set.setup);
  const ModelPtr shared = share(model);
  for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences()) {
    const Input input{.ids = sequence.tokens.text(), .bos = false};
    const Run run = make_run({shared, input, setup.interventions}, compute, nullptr);
    const Writing writing = measure_writing(run, options, nullptr, compute, [](const Writing&) {});
    set.rows.push_back(
        {model.vocabulary.decode(writing.plain.ids), model.vocabulary.decode(writing.now.ids), writing.parting()});
    on_row(set);
  }
  return set;
}

std::string ReplySet::csv() const {
  const std::string origin = csv_text(describe_interventions(setup.interventions)) + ',' + csv_text(model);
  std::string text = "row,prompt,plain,text,parting,answer,interventions,model\n";
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Row& row = rows[at];
    text += fmt::format("{},{},{},{},{},{},{}\n", at + 1, csv_text(setup.prompts->text_of(at)), csv_text(row.plain),
                        csv_text(row.now), row.parting ? std::to_string(*row.parting) : "",
                        csv_text(setup.prompts->table.cell(at, "answer")), origin);
  }
  return text;
}

}  // namespace llmx::lab
