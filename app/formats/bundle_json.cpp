
#include "app/formats/scene_json.hpp"
#include "core/base/base64.hpp"
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx {
namespace {

/// Runs of float32 values, one after another.
class NumberWriter {
 public:
  template <class Values>
  void add(const Values& values) {
    bytes_.append(reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size());
  }
  void finish(OrderedJson& json) const {
    json["sha256"] = sha256(bytes_);
    json["numbers"] = to_base64(bytes_);
  }

 private:
  std::string bytes_;
};

class NumberReader {
 public:
  explicit NumberReader(const Fields& fields)
      : source_(fields.source()), bytes_(from_base64(fields.text("numbers")).value_or("")) {
    if (sha256(bytes_) != fields.text("sha256")) refuse();
  }
  Matrix take(Index rows, Index cols) {
    const std::size_t size = sizeof(float) * rows * cols;
    if (size > bytes_.size() - used_) refuse();
    Matrix values(rows, cols);
    std::copy_n(bytes_.data() + used_, size, reinterpret_cast<char*>(values.data()));
    used_ += size;
    if (!values.allFinite()) refuse();
    return values;
  }
  std::vector<float> take(Index count) {
    const Matrix row = take(1, count);
    return {row.data(), row.data() + count};
  }
  void finish() const {
    if (used_ != bytes_.size()) refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(
        "The numbers of {} are damaged. Copy the file again, or delete its \"carried\" part to have them trained anew.",
        source_);
  }

  std::string source_, bytes_;
  std::size_t used_ = 0;
};

/// Its tokenizer and its record stand as texts, since a readable file would give each of their numbers a line.
OrderedJson describe_model(const Model& model, const sandbox::History& history, const fs::path& folder) {
  OrderedJson json = {{"source", portable_source(model.name, folder)},
                      {"sandbox", describe_recipe(history.recipe)},
                      {"steps_taken", history.losses.size()}};
  if (!history.recipe.task.is_language() && model.vocabulary.description)
    json["tokenizer"] = model.vocabulary.description->dump();
  if (!history.snapshots.empty()) json["record"] = compact_json(sandbox::describe_record(history));
  NumberWriter numbers;
  numbers.add(history.losses);
  const Parameters parameters = unpack(*model.transformer);
  for_each_tensor(model.config(), [&](const TensorSpec&, const Matrix& values) { numbers.add(values); }, parameters);
  numbers.finish(json);
  return json;
}

ModelPtr read_model(const Fields& fields, const Vocabulary& of_language, const fs::path& folder) {
  NumberReader numbers(fields);
  const sandbox::Recipe recipe = read_recipe(fields.object("sandbox"));
  const Vocabulary vocabulary = recipe.task.is_language()
                                    ? of_language
                                    : sandbox::vocabulary_from(parse_json(fields.text("tokenizer"), fields.source()));
  sandbox::History history{recipe, numbers.take(fields.integer("steps_taken", 0, recipe.steps))};
  const Config config = recipe.config(sandbox::vocabulary_size(vocabulary));
  if (fields.has("record")) {
    const Json record = parse_json(fields.text("record"), fields.source());
    sandbox::read_record(Fields(record, fields.source()), config, history);
  }
  Parameters parameters;
  parameters.blocks.resize(config.depth());
  for_each_tensor(
      config, [&](const TensorSpec& spec, Matrix& values) { values = numbers.take(spec.rows, spec.cols); }, parameters);
  numbers.finish();
  return share(
      Model{resolve_source(fields.text("source"), folder), share(pack(config, parameters)), vocabulary, history});
}

OrderedJson describe_comparison(const sandbox::Comparison& comparison) {
  OrderedJson json = {{"contest", name_of(comparison.kind, sandbox::kComparisonNames)},
                      {"measures", comparison.measures},
                      {"example", comparison.example}};
  for (const sandbox::Standing& snapshot : comparison.sides[0].trials[0].snapshots)
    json["snapshots"].push_back(snapshot.step);
  NumberWriter numbers;
  numbers.add(comparison.chances);
  for (const auto& [recipe, trials] : comparison.sides) {
    json["sides"].push_back(describe_recipe(recipe));
    for (const sandbox::Trial& trial : trials) {
      numbers.add(trial.losses);
      for (const sandbox::Standing& snapshot : trial.snapshots) {
        numbers.add(snapshot.scores);
        for (const Matrix& pattern : snapshot.patterns) numbers.add(pattern);
      }
    }
  }
  numbers.finish(json);
  return json;
}

std::vector<std::string> read_words(const Fields& fields, const char* key) {
  std::vector<std::string> words = fields.texts(key);
  if (words.empty() || words.size() > 512) fields.reject(key, "a list of 1 to 512 words");
  return words;
}

sandbox::Comparison read_comparison(const Fields& fields) {
  NumberReader numbers(fields);
  sandbox::Comparison comparison{
      static_cast<sandbox::ComparisonKind>(fields.choice("contest", sandbox::kComparisonNames)),
      read_words(fields, "measures"),
      {},
      read_words(fields, "example")};
  const Index measures = std::ssize(comparison.measures);
  const Index tokens = std::ssize(comparison.example);
  comparison.chances = numbers.take(measures);
  const std::vector<int> steps = fields.integers("snapshots", 0, sandbox::kMaxSteps);
  const std::vector<Fields> sides = fields.objects("sides", "side", 2);
  if (steps.empty() || sides.size() != 2) fields.reject("sides", "two, with at least one snapshot");
  for (std::size_t side = 0; side < 2; ++side) {
    auto& [recipe, trials] = comparison.sides.at(side);
    recipe = read_recipe(sides[side]);
    trials.resize(sandbox::kComparisonSeeds);
    for (sandbox::Trial& trial : trials) {
      trial.losses = numbers.take(recipe.steps);
      for (const int step : steps) {
        trial.snapshots.push_back({step, numbers.take(measures), std::vector<Matrix>(recipe.heads)});
        for (Matrix& pattern : trial.snapshots.back().patterns) pattern = numbers.take(tokens, tokens);
      }
    }
  }
  numbers.finish();
  return comparison;
}

OrderedJson describe_extremes(const sandbox::extremes::Comparison& comparison) {
  OrderedJson json;
  NumberWriter numbers;
  for (std::size_t side = 0; side < 2; ++side) {
    json["sides"].push_back(describe_recipe(comparison.recipes.at(side)));
    for (const sandbox::extremes::Trial& trial : comparison.trials.at(side)) {
      numbers.add(std::array{trial.accuracy, trial.loss});
      for (const auto& [answer, attention] : trial.attempts) {
        numbers.add(std::array{static_cast<float>(answer.largest), static_cast<float>(answer.smallest)});
        numbers.add(attention);
      }
    }
  }
  numbers.finish(json);
  return json;
}

sandbox::extremes::Comparison read_extremes(const Fields& fields) {
  namespace extremes = sandbox::extremes;
  NumberReader numbers(fields);
  const auto take_place = [&] {
    return static_cast<int>(std::clamp(numbers.take(1)[0], 0.0F, extremes::kItems - 1.0F));
  };
  const std::vector<Fields> sides = fields.objects("sides", "side", 2);
  if (sides.size() != 2) fields.reject("sides", "two");
  extremes::Comparison comparison{{read_recipe(sides[0]), read_recipe(sides[1])}};
  for (std::size_t side = 0; side < 2; ++side) {
    comparison.trials.at(side).resize(extremes::kSeeds);
    for (extremes::Trial& trial : comparison.trials.at(side)) {
      trial = {numbers.take(1)[0], numbers.take(1)[0],
               std::vector<extremes::Attempt>(extremes::example_lists().size())};
      for (extremes::Attempt& attempt : trial.attempts)
        attempt = {{take_place(), take_place()}, numbers.take(comparison.recipes.at(side).heads, extremes::kItems + 1)};
    }
  }
  numbers.finish();
  return comparison;
}

}  // namespace

OrderedJson describe_bundle(const ModelBundle& bundle, const fs::path& folder) {
  OrderedJson json = {{"models", OrderedJson::array()}, {"comparisons", OrderedJson::array()}};
  for (const ModelPtr& model : bundle.models) {
    if (const auto& history = model->sandbox) json["models"].push_back(describe_model(*model, *history, folder));
  }
  for (const auto& comparison : bundle.comparisons) json["comparisons"].push_back(describe_comparison(*comparison));
  if (bundle.extremes) json["extremes"] = describe_extremes(*bundle.extremes);
  return json;
}

ModelBundle read_bundle(const Fields& fields, const fs::path& folder) {
  ModelBundle bundle;
  const Vocabulary vocabulary = sandbox::make_vocabulary();
  for (const Fields& model : fields.objects("models", "model", 2 * kMostSlides))
    bundle.models.push_back(read_model(model, vocabulary, folder));
  for (const Fields& comparison : fields.objects("comparisons", "comparison", kMostSlides)) {
    bundle.comparisons.push_back(share(read_comparison(comparison)));
  }
  if (fields.has("extremes")) bundle.extremes = share(read_extremes(fields.object("extremes")));
  return bundle;
}

}  // namespace llmx
