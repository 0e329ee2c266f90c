#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/findings.hpp"
#include "app/cli/output.hpp"
#include "core/analysis/direction_words.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/sites.hpp"

namespace llmx::cli {
namespace {

struct DirectionsOptions {
  std::string heads, about, against, out;
  int top = 20;
  std::optional<int> each;
};

struct LookupOptions {
  std::string head, word, out;
  int top = 10;
};

std::vector<std::string> texts_of_outputs(const Model& model, std::span<const TokenId> ids) {
  return mapped(ids, [&](TokenId id) { return model.vocabulary.output_text(id); });
}

std::string quoted_outputs(const Model& model, std::span<const TokenId> ids) {
  return joined(mapped(texts_of_outputs(model, ids), utf8::in_quotes), " ");
}

constexpr const char* kDirectionsFormat = "llm-explorer-directions";
constexpr const char* kLookupFormat = "llm-explorer-lookup";

void list_directions(const Invocation& invocation, const DirectionsOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  const Model model = invocation.open_model();
  const Config& config = model.config();
  if (!config.predicts())
    throw Error("{} So its directions have no words. They can still be damped.", model.missing_head());
  const bool searches = invocation.options.given.contains("--about");
  const std::vector<TokenId> about = tokens_of_words(model, own.about);
  const std::vector<TokenId> against = tokens_of_words(model, own.against);
  const std::vector<HeadId> heads = own.heads.empty() ? config.grid().all() : lab::parse_heads(own.heads, config);
  const int each = own.each.value_or(heads.size() == 1 ? config.directions() : kDirectionsSearched);
  std::vector<DirectionWords> all = read_directions(*model.transformer, heads, each, invocation.compute);
  sort_clearest_first(all);
  const std::vector<DirectionMatch> shown =
      searches ? match_directions(*model.transformer, all, about, against, own.top)
               : mapped(first_few(all, own.top),
                        [](const DirectionWords& direction) { return DirectionMatch{direction, 0}; });

  OrderedJson list = OrderedJson::array();
  std::string text = fmt::format("{:<14} {:>8} {:>7}  its two ends\n", "direction", "strength", "clarity");
  for (const auto& [direction, separation] : shown) {
    list.push_back({{"name", direction.site.name()},
                    {"strength", json_number(direction.strength)},
                    {"clarity", json_number(direction.clarity())},
                    {"clear", direction.words.is_clear},
                    {"opposite_clear", direction.opposite.is_clear},
                    {"words", texts_of_outputs(model, direction.words.tokens)},
                    {"opposite", texts_of_outputs(model, direction.opposite.tokens)}});
    if (searches) list.back()["separation"] = json_number(separation);
    const auto read = [&](const DirectionWords::End& end) {
      return end.is_clear ? quoted_outputs(model, first_few(end.tokens, 3)) : "nothing clear";
    };
    const std::string ends = read(direction.words) + " ↔ " + read(direction.opposite);
    text += fmt::format("{:<14} {:>8.3f} {:>7.1f}  {}\n", direction.site.name(), direction.strength,
                        direction.clarity(), direction.is_clear() ? ends : "no clear words");
  }
  report_findings(invocation, kDirectionsFormat, own.out, {{"directions", list}}, text);
}

void look_word_up(const Invocation& invocation, const LookupOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  const Model model = invocation.open_model();
  const std::vector<HeadId> heads = lab::parse_heads(own.head, model.config());
  if (heads.size() != 1) throw Error("Name one head, such as --head 9.1.");
  const auto [promotes, suppresses] = look_up(model, heads[0], own.word, own.top, invocation.compute);
  report_findings(
      invocation, kLookupFormat, own.out,
      {{"promotes", texts_of_outputs(model, promotes)}, {"suppresses", texts_of_outputs(model, suppresses)}},
      fmt::format("Promotes:   {}\nSuppresses: {}\n", quoted_outputs(model, promotes),
                  quoted_outputs(model, suppresses)));
}

}  // namespace

void define_directions(CommandLine& line) {
  const auto [command, own] =
      line.add("directions", "Read the directions of W^O in words, the clearest first", list_directions);
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  command.add_option("--heads", own.heads, "Only these, as in 10.9 or 9-11.*");
  command
      .add_option("--directions", own.each,
                  "The strongest so many of each head (default: 16, and all of a single head)")
      ->check(CLI::PositiveNumber);
  command.add_option("--about", own.about, "Those that best tell these words from the others, as in he,his");
  command.add_option("--against", own.against, "The others, as in she,her (default: all)")->needs("--about");
  CommandLine::add_top_option(command, own.top, "How many");
  add_findings_option(line, command, kDirectionsFormat, own.out);
}

void define_lookup(CommandLine& line) {
  const auto [command, own] =
      line.add("lookup", "Show what a head writes if it attends to one word alone", look_word_up);
  line.add_model_options(command);
  command.add_option("--head", own.head, "Which")->type_name("L.H")->required();
  command.add_option("--word", own.word, "A word that is one token")->required();
  CommandLine::add_top_option(command, own.top, "How many tokens of each kind");
  add_findings_option(line, command, kLookupFormat, own.out);
}

}  // namespace llmx::cli
