#include "app/cli/setup_options.hpp"

#include "core/base/utf8.hpp"
#include "core/lab/prompts/tasks.hpp"

namespace llmx::cli {
namespace {

/// It needs only prompts, and may name them as the main set does.
lab::PromptsPtr read_reference(const std::string& source, lab::PromptOptions how) {
  if (source.empty()) return nullptr;
  const auto renamed = std::exchange(how.columns, {});
  if (renamed.empty() || !is_file(source)) return lab::read_prompts(source, how);
  const Table found = lab::read_prompt_file(source, how)->table;
  std::ranges::copy_if(renamed, std::inserter(how.columns, how.columns.end()),
                       [&](const auto& names) { return found.has(names.second); });
  return lab::read_prompts(source, how);
}

lab::Ablation ablation_of(const SetupOptions& own) {
  if (std::set(own.ablation.begin(), own.ablation.end()) == std::set<std::string>{"noise", "restore"})
    return lab::Ablation::restore;
  if (own.ablation.size() > 1) throw WrongUsage("--ablation takes one way, or noise,restore.");
  return named<lab::Ablation>(own.ablation[0], lab::kAblationNames);
}

void add_places(const Options& options, const SetupOptions& own, lab::Setup& setup) {
  if (!own.knockout.empty()) {
    const std::string both = utf8::to_lower(own.knockout);
    const std::size_t colon = both.find(':');
    if (colon == 0 || colon >= both.size() - 1)
      throw WrongUsage("--knockout takes two positions, as in last:subject.all.");
    setup.knockout = both.substr(0, colon);
    setup.position = both.substr(colon + 1);
  } else if (!own.spans.empty() && !options.given.contains("--position")) {
    setup.position = "spans";
  }
  setup.spans = mapped(own.spans, [](const std::string& span) { return utf8::to_lower(trimmed(span)); });
  if (!setup.spans.empty() && !setup.goes_by_spans()) throw WrongUsage("--spans needs the position spans.");
  if (setup.spans.empty() && setup.goes_by_spans()) setup.spans = lab::usual_spans();

  const bool asks_for_noise =
      contains(own.ablation, "noise") || !own.noise.empty() || options.given.contains("--noise-level");
  const bool restores = setup.ablation == lab::Ablation::restore;
  if (asks_for_noise && !restores && setup.ablation != lab::Ablation::noise)
    throw WrongUsage("--noise and --noise-level need --ablation noise or restore.");
  if (!asks_for_noise && !(restores && setup.restores_from_noise())) return;
  setup.noise = own.noise.empty() ? setup.usual_noise() : utf8::to_lower(own.noise);
  setup.noise_level = own.noise_level;
}

}  // namespace

void add_scoring_options(CommandLine& line, CLI::App& command, SetupOptions& own, CLI::Option* prompts,
                         bool takes_metric) {
  command.add_flag("--bos", line.options.bos, "Put the beginning-of-text token first");
  command.add_option("--join", own.join, "What goes between a prompt and its answer (default: auto)")
      ->check(one_of(lab::kJoinNames))
      ->needs(prompts);
  command.add_option("--columns", own.columns, "Other names for the columns, as in prompt=clean,answer=attribute")
      ->check(accepted_by(lab::parse_column_map))
      ->needs(prompts);
  line.add_chat_options(command)->needs(prompts);
  line.add_encoding_option(command);
  if (takes_metric)
    command.add_option("--metric", own.metric, "What to measure (default: logit-diff, or a shipped set's own)")
        ->check(one_of(lab::kMetricNames));
}

lab::Setup setup_from_options(const Invocation& invocation, const SetupOptions& own) {
  const Options& options = invocation.options;
  lab::PromptOptions how{lab::parse_column_map(own.columns), options.encoding};
  how.chat = invocation.chat();
  if (!own.join.empty()) how.join = named<lab::Join>(own.join, lab::kJoinNames);
  const bool wants_unseen = own.prompts == lab::kUnseenSet && !is_file(own.prompts);
  lab::Setup setup{
      .prompts = wants_unseen ? lab::unseen_prompts(invocation.open_model()) : lab::read_prompts(own.prompts, how),
      .reference = read_reference(own.reference, how),
      .bos = options.bos,
      .ablation = ablation_of(own),
      .position = utf8::to_lower(own.position),
      .seed = own.seed,
      .mean = named<lab::Mean>(own.mean, lab::kMeanNames)};
  setup.bos = setup.puts_begin_token();
  add_places(invocation.options, own, setup);
  setup.metric = lab::usual_metric(*setup.prompts);
  if (!own.metric.empty()) setup.metric = named<lab::Metric>(own.metric, lab::kMetricNames);
  return setup;
}

}  // namespace llmx::cli
