#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/findings.hpp"
#include "core/base/utf8.hpp"

namespace llmx::cli {
namespace {

constexpr const char* kReplyFormat = "llm-explorer-reply";

struct ReplyCommandOptions {
  ReplyOptions reply;
  std::string out;
};

void reply(const Invocation& invocation, const ReplyCommandOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  const ModelPtr model = share(invocation.open_model());
  if (model->config().output != Output::next_token)
    throw Error(
        "This model does not predict the next token, so it writes no reply. Choose one that does, such as GPT-2.");
  const Vocabulary& vocabulary = model->vocabulary;
  const Input input{.ids = invocation.tokens(vocabulary).ids, .bos = false, .decoder_ids = invocation.decoder_ids()};
  const Run run = make_run({model, input, invocation.interventions(model->config())}, invocation.compute, nullptr);
  const Writing writing = measure_writing(run, own.reply, nullptr, invocation.compute, [](const Writing&) {});
  const std::string now = vocabulary.decode(writing.now.ids), plain = vocabulary.decode(writing.plain.ids);
  OrderedJson json = {{"text", now},
                      {"ids", writing.now.ids},
                      {"plain", plain},
                      {"plain_ids", writing.plain.ids},
                      {"parting", nullptr}};
  std::string text = fmt::format("As trained:   {}\n", utf8::in_quotes(plain));
  if (run.interventions == Interventions()) return report_findings(invocation, kReplyFormat, own.out, json, text);

  text += fmt::format("With changes: {}\n", utf8::in_quotes(now));
  const std::optional<std::size_t> parting = writing.parting();
  if (parting) json["parting"] = *parting;
  if (const std::optional<ReplyWord> word = writing.parting_word()) {
    const Choice choice = explain_choice(run, writing, *word, invocation.compute);
    text += fmt::format("They part at {}, for which these heads push most:",
                        utf8::in_quotes(vocabulary.token_text(choice.words[0].id)));
    for (const auto& [head, push] : choice.heads) {
      json["heads"][head.name()] = json_number(push);
      text += fmt::format(" {} ({:+.2f})", head.name(), push);
    }
    text += '\n';
  }
  add_cost(measure_cost(*model, run.interventions, invocation.compute), json, text);
  report_findings(invocation, kReplyFormat, own.out, json, text);
}

}  // namespace

void define_reply(CommandLine& line) {
  const auto [command, own] = line.add("reply", "Let the model write, as trained and with your changes", reply);
  line.add_run_options(command);
  command.add_option("--length", own.reply.length, "Tokens, at most")
      ->capture_default_str()
      ->check(CLI::Range(1, kLongestReply));
  CLI::Option* draws =
      command.add_option("--draw", own.reply.seed, "Draw each token by its chance, with this seed for both replies")
          ->check(CLI::NonNegativeNumber);
  command.add_option("--temperature", own.reply.sampling.temperature, "Of those chances")
      ->check(CLI::Range(0.01, 100.0))
      ->needs(draws);
  add_findings_option(line, command, kReplyFormat, own.out);
}

}  // namespace llmx::cli
