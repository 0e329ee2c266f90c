#pragma once

#include "core/base/json.hpp"
#include "core/lab/engine/replacements.hpp"

namespace llmx::lab {

struct ExperimentResult;
struct ResultRow;
struct Workload;

struct KindInfo {
  const char* name;  // of its command, and in files
  const char* summary;
  const char* heads_help = nullptr;  // if it takes a list of heads
  // Which parts of the Setup a user may choose.
  bool takes_position = false, takes_background = true;
  std::optional<Ablation> only_ablation = {};
  /// Otherwise its values are effects of another sort, and the metric is only its baseline's.
  bool measures_metric = true;
  /// Under zero ablation it only sets gains, and its files name no ablation.
  bool sets_gains = false;
  bool has_levels = false;
  enum class Shards : std::uint8_t { none, as_json, as_json_or_csv } shards = Shards::none;
  /// On standard output it gives its findings as JSON, and not its table.
  bool prints_findings = false;
};

/// One of a kind's own settings, as the command line and the Lab offer it. It refers to its kind.
struct Setting {
  enum class Type : std::uint8_t { text, count, flag };

  const char* name;  // as in --NAME
  const char* help;
  std::string value;  // as it would be typed
  std::function<void(const std::string&, const Config&)> set;
  Type type = Type::text;
  std::span<const std::string_view> choices = {};
};
Setting count_setting(const char* name, const char* help, int& value);
template <class Enum>
Setting choice_setting(const char* name, const char* help, Enum& value, std::span<const std::string_view> names) {
  const auto set = [&value, names](const std::string& text, const Config&) { value = named<Enum>(text, names); };
  return {name, help, std::string(name_of(value, names)), set, Setting::Type::text, names};
}
template <class List>
Setting list_setting(const char* name, const char* help, List& list, List (*parse)(std::string_view, const Config&),
                     std::string value) {
  return {name, help, std::move(value),
          [&list, parse](const std::string& text, const Config& config) { list = parse(text, config); }};
}
/// By name, as they were typed.
using TypedSettings = std::map<std::string, std::string>;

/// Of a CSV file.
struct Column {
  using Writer = std::string (*)(std::string_view);

  std::string name;
  std::function<std::string(const ResultRow&)> value;
  Writer write = nullptr;  // such as csv_text, for a value that may need quotes

  std::string written(const std::string& cell) const { return write != nullptr ? write(cell) : cell; }
};
using Columns = std::vector<Column>;
struct KindColumns {
  Columns key;                               // say which row it is
  Columns numbers;                           // follow them
  Columns last;                              // follow those that say where the numbers came from
  std::vector<const char*> per_prompt = {};  // the others that the file of each prompt's results has too
};

/// An experiment that is running.
struct ExperimentRun {
  const TokenizedPrompts& tokenized;
  ExperimentResult& result;
  const Compute& compute;
  /// To be called after each piece of work, with the share of all that is done. The result may then be saved.
  std::function<void(double)> report;
};

/// A kind of experiment, with its own settings. A new one needs only info() and run(), and then has a row for each
/// site. Its command, its files, resuming and its page in the Lab all follow from this.
struct ExperimentKind {
  virtual KindInfo info() const = 0;
  /// Does what is left to do, and gives the same numbers however often it was stopped on the way.
  virtual void run(const ExperimentRun& run) const = 0;

  virtual std::vector<Setting> settings() { return {}; }
  /// Why the typed settings cannot go together, which shows before a model has to load; empty if they can.
  virtual std::string misuse(const TypedSettings& /*typed*/) const { return ""; }
  /// Throws an Error for settings that this setup or this model cannot follow.
  virtual void check(const Setup& /*setup*/, const Config& /*config*/) const {}
  /// Where its method is known to be poor, a sentence that says so.
  virtual std::string doubt(const Setup& /*setup*/) const { return ""; }
  /// For one of so many shards. Throws an Error if that is too long.
  virtual double seconds(const Workload& workload, int shards, const Compute& compute) const;
  /// Joins the others to the first shard.
  virtual void merge(ExperimentResult& whole, std::span<ExperimentResult> others) const;
  /// The edits that make an ordinary run of the chunk what the row measured.
  virtual std::vector<Edit> edits_of(const ExperimentResult& result, const ResultRow& row,
                                     const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                     const Compute& compute) const;

  // In a run's JSON, beside what every kind has. --json prints the findings that are not only for the file.
  virtual void describe_settings(OrderedJson& /*json*/) const {}
  virtual void read_settings(const Fields& /*fields*/, const HeadGrid& /*grid*/) {}
  virtual void describe_row(const ExperimentResult& /*result*/, const ResultRow& /*row*/, OrderedJson& /*json*/) const {
  }
  virtual void read_row(const Fields& fields, const ExperimentResult& result, ResultRow& row) const;
  virtual void describe_findings(const ExperimentResult& /*result*/, OrderedJson& /*json*/,
                                 bool /*is_for_file*/) const {}
  virtual void read_findings(const Fields& /*fields*/, ExperimentResult& /*result*/) const {}

  /// The same for a row in every run of one spec.
  virtual std::string name_of_row(const ExperimentResult& result, const ResultRow& row) const;
  virtual KindColumns columns(const ExperimentResult& result) const;
  virtual std::string csv(const ExperimentResult& result) const;
  virtual std::string summary(const ExperimentResult& result) const;

  /// With the list of heads, if it takes one.
  std::vector<Setting> all_settings();
  std::vector<HeadId> heads_or_all(const HeadGrid& grid) const { return heads.empty() ? grid.all() : heads; }
  /// The same for a knockout. A decoder after an encoder does not attend to the text with its own heads.
  std::vector<HeadId> heads_to_block(const HeadGrid& grid) const;
  /// --in
  Setting knockout_heads_setting();
  bool operator==(const ExperimentKind&) const = default;

  std::vector<HeadId> heads;
};

}  // namespace llmx::lab
