#include "app/cli/options.hpp"

#include <charconv>

#include "app/cli/output.hpp"
#include "core/error.hpp"
#include "core/families/open_model.hpp"
#include "core/io/text_file.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {
namespace {

std::vector<TokenId> parse_ids(std::string_view list) {
  constexpr std::string_view kSeparators = ", \t\n[]";
  std::vector<TokenId> ids;
  for (std::size_t start = 0; (start = list.find_first_not_of(kSeparators, start)) != std::string_view::npos;) {
    const std::string_view word = list.substr(start, list.find_first_of(kSeparators, start) - start);
    const auto [end, error] = std::from_chars(word.begin(), word.end(), ids.emplace_back());
    if (error != std::errc() || end != word.end() || ids.back() < 0) {
      throw Error("\"{}\" in --ids is not a token id. Write whole numbers with commas, such as 464,3290.", word);
    }
    start += word.size();
  }
  return ids;
}

OpenOptions open_options(const Options& options, ProgressBar& bar) {
  return {HubSettings::from_environment(), [&bar](const Progress& progress) { bar.show(progress); }, !options.ids,
          options.revision};
}

}  // namespace

sandbox::Recipe Invocation::recipe() const {
  sandbox::Recipe recipe = options.recipe;
  recipe.d_k = options.d_k.value_or(sandbox::default_d_k(recipe.heads, recipe.d_model));
  recipe.check();
  return recipe;
}

Interventions Invocation::interventions() const {
  Interventions interventions;
  interventions.switches = options.switches;
  interventions.switches.activation = activation_named(options.activation);
  for (const std::string& damping : options.damp) {
    const auto [head, gain] = parse_damping(damping);
    interventions.set_gain(head, gain);
  }
  return interventions;
}

std::optional<std::string> Invocation::text() const {
  if (!options.file) return options.text;
  std::string text = read_text_file(*options.file == "-" ? "/dev/stdin" : *options.file);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::vector<TokenId> Invocation::input_ids(const Vocabulary& vocabulary) const {
  if (!options.ids) return vocabulary.encode(text().value_or(""), options.bos, !options.no_special);
  return options.bos ? vocabulary.with_begin_token(parse_ids(*options.ids)) : parse_ids(*options.ids);
}

Model Invocation::open_model() const {
  ProgressBar bar;
  const auto show_training = [&](const Model& model) { bar.show_training(model); };
  Model model = options.model == kSandbox
                    ? sandbox::ModelCache().load_or_train(recipe(), sandbox::make_vocabulary(), compute, show_training)
                    : llmx::open_model(options.model, open_options(options, bar), compute);
  check_heads(model.config());
  return model;
}

void Invocation::check_heads(const Config& config) const {
  interventions().check(config);
  Interventions named;
  named.set_gain({options.layer.value_or(0), options.head.value_or(0)}, 0);
  for (const std::string& damping : options.damp) named.set_gain(parse_damping(damping).first, 0);
  named.check(config);
}

Vocabulary Invocation::open_vocabulary() const {
  if (options.model == kSandbox) return sandbox::make_vocabulary();
  ProgressBar bar;
  return llmx::open_vocabulary(options.model, open_options(options, bar), compute.stop);
}

}  // namespace llmx::cli
