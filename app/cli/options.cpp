#include "app/cli/options.hpp"

#include <charconv>

#include "app/cli/output.hpp"
#include "app/drawing/markup.hpp"
#include "app/formats/edits_file.hpp"
#include "app/platform/desktop/process.hpp"
#include "app/state/results.hpp"
#include "app/views/lesson/chapters.hpp"
#include "core/base/error.hpp"
#include "core/families/input_file.hpp"
#include "core/lab/prompts/tasks.hpp"
#include "core/lab/sites.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/training.hpp"

namespace llmx::cli {
namespace {

std::vector<TokenId> parse_ids(std::string_view list, const char* option) {
  constexpr std::string_view kSeparators = ", \t\n[]";
  std::vector<TokenId> ids;
  for (std::size_t start = 0; (start = list.find_first_not_of(kSeparators, start)) != std::string_view::npos;) {
    const std::string_view word = list.substr(start, list.find_first_of(kSeparators, start) - start);
    const auto [end, error] = std::from_chars(word.begin(), word.end(), ids.emplace_back());
    if (error != std::errc() || end != word.end() || ids.back() < 0) {
      throw Error("\"{}\" in {} is not a token id. Write whole numbers with commas, such as 464,3290.", word, option);
    }
    start += word.size();
  }
  return ids;
}

OpenOptions open_options(const Options& options) {
  return {.hub = HubSettings::from_environment(),
          .on_progress = ProgressBar::shared(),
          .needs_tokenizer = !options.ids,
          .revision = options.revision,
          .needs_chat = options.chat};
}

}  // namespace

void Invocation::print(const OrderedJson& json, std::string_view text) const {
  options.json ? print_json(json) : fmt::print("{}", text);
}

sandbox::Recipe Invocation::recipe() const {
  sandbox::Recipe recipe = options.recipe;
  recipe.d_k = options.d_k.value_or(sandbox::default_d_k(recipe.heads, recipe.d_model));
  if (!options.task.empty()) {
    const sandbox::Recipe usual = sandbox::usual_recipe(lab::read_task(options.task, options.encoding));
    recipe.task = usual.task;
    if (!options.given.contains("--layers")) recipe.layers = usual.layers;
    if (!options.given.contains("--steps")) recipe.steps = usual.steps;
  }
  recipe.check();
  return recipe;
}

Switches Invocation::switches() const {
  Switches switches = options.switches;
  switches.activation = activation_named(options.activation);
  return switches;
}

Interventions Invocation::interventions(const Config& config) const {
  Interventions interventions;
  interventions.switches = switches();
  add_edits(interventions, edits());
  for (const std::string& damping : options.damp) lab::Damping(damping).apply(interventions, config);
  return interventions;
}

Interventions Invocation::edits() const {
  if (options.edits.empty()) return {};
  Interventions read = read_edits_or_scene(options.edits, options.encoding, *first_state().lesson);
  if (options.strength && !contains(read.edits, EditKind::add, &Edit::kind))
    throw Error("{} adds nothing that --strength could multiply. Leave that out.", options.edits);
  for (Edit& edit : read.edits) edit.scale *= edit.kind == EditKind::add ? options.strength.value_or(1) : 1;
  return read;
}

std::optional<Conversation> Invocation::chat() const {
  if (!options.chat) return std::nullopt;
  return options.system ? Conversation{{"system", *options.system}} : Conversation();
}

std::optional<std::string> Invocation::text() const {
  std::optional<std::string> text = options.text;
  if (options.file)
    text = read_input_file(*options.file == "-" ? standard_input() : fs::path(*options.file), options.encoding);
  if (text && options.pair) text->append(kPairSeparator).append(*options.pair);
  return text;
}

Prompt Invocation::tokens(const Vocabulary& vocabulary, bool add_special) const {
  if (options.pair && (!vocabulary.takes_pairs || options.ids))
    throw Error("--pair is for a text, and for a model like BERT that reads pairs of sentences. Leave it out.");
  if (options.chat) return vocabulary.encode_chat(Input{.text = text().value_or(""), .chat = chat()}.conversation());
  if (!options.ids) return vocabulary.read(text().value_or(""), options.bos, add_special);
  const std::vector<TokenId> ids = parse_ids(*options.ids, "--ids");
  return options.bos ? vocabulary.with_begin_token(ids) : ids;
}

std::vector<TokenId> Invocation::decoder_ids() const {
  return parse_ids(options.decoder_ids.value_or(""), "--decoder-ids");
}

Model Invocation::open_model(Passes passes) const {
  if (!options.task.empty() && options.model != kSandbox)
    throw WrongUsage("--task is for a sandbox that is to be trained. Leave it or --model out.");
  OpenOptions opening = open_options(options);
  opening.passes = passes;
  if (passes == Passes::one) platform::explain_lost_mappings();
  const auto load_or_train = [&] {
    const sandbox::ModelCache cache;
    const sandbox::Recipe wanted = recipe();
    if (auto cached = cache.load(wanted, compute)) return *cached;
    announce_training(wanted);
    ProgressBar bar;
    return cache.load_or_train(wanted, compute, [&](const Model& now) { bar.show_training(now); });
  };
  Model model = options.model == kSandbox ? load_or_train()
                                          : llmx::open_model(options.model, OpenOptions(std::move(opening)), compute);
  std::ranges::for_each(model.notes, print_note);
  check_heads(model.config());
  return model;
}

void Invocation::check_heads(const Config& config, int chosen_head) const {
  interventions(config).check(config);
  config.grid().require(options.layer.value_or(config.head(0, 0)).sibling(chosen_head));
}

Vocabulary Invocation::open_vocabulary() const {
  if (options.model == kSandbox) return sandbox::make_curriculum(recipe().task, compute).vocabulary;
  Vocabulary vocabulary = llmx::open_vocabulary(options.model, open_options(options), compute.stop);
  std::ranges::for_each(vocabulary.notes, print_note);
  return vocabulary;
}

void Invocation::announce_training(const sandbox::Recipe& recipe, int times) const {
  const auto size_of = [](const sandbox::Recipe& each) { return 1.0 * count_parameters(each.config(0)) * each.steps; };
  if (times * size_of(recipe) <= size_of({})) return;  // not worth timing the machine for
  const double seconds = times * sandbox::TrainingClock(compute).seconds_for(recipe);
  if (seconds < kQuickTraining) return;
  print_note(fmt::format(
      "Training takes about {} on this machine. Ctrl+C stops it; a smaller --d-model or fewer --steps is quicker.",
      duration(seconds)));
}

}  // namespace llmx::cli
