#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/findings.hpp"
#include "app/cli/output.hpp"
#include "app/cli/output_guard.hpp"
#include "app/cli/setup_options.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/reply_set.hpp"

namespace llmx::cli {
namespace {

constexpr const char* kReplyFormat = "llm-explorer-reply";

struct ReplyCommandOptions {
  ReplyOptions reply;
  SetupOptions setup;
  std::string out;
};

void reply_to_set(const Invocation& invocation, const ReplyCommandOptions& own) {
  lab::Setup setup = setup_from_options(invocation, own.setup);
  const Model model = invocation.open_model();
  setup.interventions = invocation.interventions(model.config());
  const lab::ReplySet set = lab::write_reply_set(
      model, setup, own.reply, invocation.compute, [show = ProgressBar::shared()](const lab::ReplySet& so_far) {
        show({"Writing", 1.0 * so_far.rows.size(), 1.0 * so_far.setup.prompts->table.rows.size()});
      });
  OrderedJson json = {{"changed", set.changed()}, {"replies", OrderedJson::array()}};
  std::string text;
  for (std::size_t at = 0; const auto& [plain, now, parting] : set.rows) {
    const std::string prompt = setup.prompts->text_of(at++);
    json["replies"].push_back({{"prompt", prompt},
                               {"plain", plain},
                               {"text", now},
                               {"parting", parting ? OrderedJson(*parting) : OrderedJson()}});
    text += fmt::format("{}\n  As trained:   {}\n", utf8::in_quotes(prompt), utf8::in_quotes(plain));
    if (parting) text += fmt::format("  With changes: {}\n", utf8::in_quotes(now));
  }
  if (setup.interventions != Interventions())
    text += fmt::format("{} of {} replies changed.\n", set.changed(), set.rows.size());
  const bool writes_csv = !own.out.empty() && extension_of(own.out) != "json";
  if (writes_csv) write_or_print(own.out, set.csv());
  if (own.out != kStandardOutput) report_findings(invocation, kReplyFormat, writes_csv ? "" : own.out, json, text);
}

void reply(const Invocation& invocation, const ReplyCommandOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  if (!own.setup.prompts.empty()) return reply_to_set(invocation, own);
  const ModelPtr model = share(invocation.open_model());
  lab::require_writer(model->config());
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
  CLI::Option* prompts = command.get_option_group("Input")->add_option(
      "--prompts", own.setup.prompts, "A prompt set, for a reply to each of its prompts");
  prompts->excludes(command.get_option("--pair"))->excludes(command.get_option("--decoder-ids"));
  command.add_option("--columns", own.setup.columns, "Other names for its columns, as in prompt=text")
      ->check(accepted_by(lab::parse_column_map))
      ->needs(prompts);
  command.add_option("--length", own.reply.length, "Tokens, at most")
      ->capture_default_str()
      ->check(CLI::Range(1, kLongestReply));
  CLI::Option* draws =
      command.add_option("--draw", own.reply.seed, "Draw each token by its chance, with this seed for both replies")
          ->check(CLI::NonNegativeNumber);
  command.add_option("--temperature", own.reply.sampling.temperature, "Of those chances")
      ->check(CLI::Range(0.01, 100.0))
      ->needs(draws);
  line.guard(
      command.add_option("--out", own.out, "A JSON file for the results; with --prompts also a .csv"),
      [](const fs::path& path) { return holds_format(path, kReplyFormat, 1, "row,prompt,plain,text,parting,"); });
}

}  // namespace llmx::cli
