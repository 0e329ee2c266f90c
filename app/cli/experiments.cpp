// The Lab's experiments: sweep, dose, prune and heads.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/plan_options.hpp"
#include "core/error.hpp"
#include "core/io/descriptions.hpp"
#include "core/lab/exam.hpp"
#include "core/lab/record_csv.hpp"
#include "core/lab/record_file.hpp"

namespace llmx::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// The options that open the model of an earlier run, unless another is named.
Options options_for(const lab::Subject& subject, Options options) {
  if (options.given.contains("--model")) return options;
  options.model = subject.source;
  options.revision = subject.revision;
  options.recipe = subject.recipe.value_or(options.recipe);
  options.d_k = options.recipe.d_k;
  return options;
}

/// A run that version 0.1 began can go on if today's rules give its prompts the same tokens.
void adopt_rules(const Model& model, lab::Record& earlier, const lab::Record& wanted) {
  if (!earlier.plan.prompts->has_rules_of_0_1 || !earlier.subject.has_weights_of(wanted.subject)) return;
  if (lab::Exam(model, earlier.plan).tokens_hash() != lab::Exam(model, wanted.plan).tokens_hash()) return;
  lab::PromptSet prompts = *earlier.plan.prompts;
  prompts.join = wanted.plan.prompts->join;
  prompts.has_rules_of_0_1 = wanted.plan.prompts->has_rules_of_0_1;
  earlier.plan.prompts = std::make_shared<const lab::PromptSet>(std::move(prompts));
  earlier.subject = wanted.subject;
}

void resume(const Model& model, lab::Record& record, const fs::path& path) {
  if (!is_file(path)) return;
  try {
    lab::Record earlier = lab::read_record(path);
    adopt_rules(model, earlier, record);
    if (lab::experiment_id(earlier) != lab::experiment_id(record) || earlier.shard != record.shard)
      throw Error("it is of another experiment, or of other weights");
    print_message(fmt::format("Resuming at {:.0f}%.\n", 100 * earlier.progress));
    earlier.plan = record.plan;
    record = std::move(earlier);
  } catch (const Error& error) {
    print_message(fmt::format("Starting afresh, and not from {}: {}\n", path.string(), error.what()));
  }
}

void run_and_keep(const Model& model, lab::Record& record, const fs::path& unfinished, const Compute& compute) {
  ProgressBar bar;
  lab::Autosave autosave(unfinished);
  const auto keep = [&](const lab::Record& so_far) {
    bar.show({"Measuring", so_far.progress, 1});
    autosave.offer(so_far);
  };
  std::size_t printed = 0;
  const auto warn = [&](const lab::Record& so_far) {
    while (printed < so_far.warnings.size()) print_warning(so_far.warnings[printed++]);
  };
  try {
    lab::run_experiment(model, lab::Subject(record.subject), record, compute, {keep, warn});
    warn(record);
  } catch (const Cancelled&) {
    if (unfinished.empty()) throw Error("Interrupted. Give --out, and an interrupted run can be taken up again.");
    autosave.save(record);
    throw Error("Interrupted. The same command goes on from here.");
  }
}

std::string_view metric_name(const lab::Record& record) {
  return lab::name_of(lab::metric_used(record.plan), lab::kMetricNames);
}

void print_summary(const lab::Record& record) {
  constexpr std::size_t kShown = 12;
  const lab::Kind kind = record.plan.kind;
  const bool is_curve = lab::is_curve(kind);
  fmt::print("{}\n\n{}\n", record.method,
             describe_baseline(record.mean_baseline(), metric_name(record), record.baseline_accuracy()));
  std::vector<const lab::Line*> lines;
  for (const lab::Line& line : record.lines) {
    if (line.control == 0) lines.push_back(&line);
  }
  if (!is_curve)
    std::ranges::stable_sort(lines, std::greater(), [](const lab::Line* line) { return std::abs(line->effect.mean); });
  fmt::print("{:>11} {:>8}   95% interval\n",
             std::array{"head", "gain", "heads left", "head"}.at(static_cast<std::size_t>(kind)),
             kind == lab::Kind::heads ? "push" : "effect");
  for (const lab::Line* line : std::span(lines).first(is_curve ? lines.size() : std::min(kShown, lines.size()))) {
    std::string name = kind == lab::Kind::dose ? fmt::format("{}", line->gain)
                                               : std::to_string(record.subject.heads_left(line->heads));
    if (!is_curve) name = line->heads[0].name();
    fmt::print("{:>11} {:>8.3f}   {:.3f} to {:.3f}  {}\n", name, line->effect.mean, line->effect.low, line->effect.high,
               std::isnan(line->accuracy()) ? line->behaviour.label()
                                            : fmt::format("{:.1f}% correct", 100 * line->accuracy()));
  }
}

void check_writable(const Options& options) {
  for (const std::string& path : {options.out, options.per_prompt}) {
    if (path.empty() || path == kStandardOutput) continue;
    std::error_code ignored;
    for (const std::string& input : {options.prompts, options.reference}) {
      if (fs::equivalent(path, input, ignored))
        throw Error("{} holds the prompts. Write the results to another file.", path);
    }
    const AtomicFile trial(path);
  }
}

void write_results(const Options& options, const lab::Record& record) {
  if (options.per_prompt == kStandardOutput) {
    lab::stream_per_prompt_csv(record, [](const std::string& piece) { fmt::print("{}", piece); });
  } else if (!options.per_prompt.empty()) {
    lab::write_per_prompt_csv(options.per_prompt, record);
  }
  if (options.out == kStandardOutput) {
    fmt::print("{}", lab::results_csv(record));
  } else if (!options.out.empty()) {
    lab::write_results(options.out, record);
  }
}

void experiment(const Invocation& invocation, lab::Kind kind) {
  const auto& [options, compute] = invocation;
  check_writable(options);
  const auto earlier =
      options.repeat.empty() ? std::nullopt : std::optional(lab::read_record(fs::path(options.repeat)));
  if (earlier && earlier->plan.kind != kind)
    throw Error("{} is a run of {}. Repeat it with that command.", options.repeat,
                lab::name_of(earlier->plan.kind, lab::kKindNames));
  lab::Record record{
      {}, earlier ? earlier->plan : plan_from_options(invocation, kind), lab::parse_shard(options.shard)};
  const Model model = Invocation{earlier ? options_for(earlier->subject, options) : options, compute}.open_model();
  record.subject = lab::Subject::of(model, compute);
  if (earlier && !earlier->subject.has_weights_of(record.subject))
    print_note(fmt::format("These are not the very weights that {} was run on.", options.repeat));
  if (!earlier) record.plan.heads = lab::parse_heads(options.head_list, model.config());

  const auto start = Clock::now();
  const fs::path unfinished = options.out.empty() || options.out == kStandardOutput ? "" : options.out + ".unfinished";
  resume(model, record, unfinished);
  run_and_keep(model, record, unfinished, compute);
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  write_results(options, record);
  std::error_code ignored;
  fs::remove(unfinished, ignored);

  if (options.out == kStandardOutput || options.per_prompt == kStandardOutput) return;
  if (!options.json) return print_summary(record);
  print_json({{"baseline", json_number(record.mean_baseline())},
              {"prompts", record.baseline.size()},
              {"seconds", seconds},
              {"method", record.method},
              {"warnings", record.warnings},
              {"out", options.out},
              {"metric", metric_name(record)},
              {"accuracy", number_or_null(record.baseline_accuracy())},
              {"join", lab::name_of(record.plan.prompts->join, lab::kJoinNames)},
              {"begin_token", record.begin_token.value_or("")},
              {"gains", describe_gains(record.plan.interventions.gains())},
              {"fingerprint", record.subject.fingerprint},
              {"weights_hash", record.subject.weights_hash},
              {"results", lab::describe_results(record)}});
}

}  // namespace

void sweep(const Invocation& invocation) { experiment(invocation, lab::Kind::sweep); }
void dose(const Invocation& invocation) { experiment(invocation, lab::Kind::dose); }
void prune(const Invocation& invocation) { experiment(invocation, lab::Kind::prune); }
void heads(const Invocation& invocation) { experiment(invocation, lab::Kind::heads); }

void merge(const Invocation& invocation) {
  const Options& options = invocation.options;
  const auto is_json = [](const std::string& path) { return extension_of(path) == "json"; };
  if (std::ranges::all_of(options.shard_files, is_json)) {
    std::vector<lab::Record> shards;
    std::ranges::transform(options.shard_files, std::back_inserter(shards),
                           [](const fs::path& path) { return lab::read_record(path); });
    write_results(options, lab::merge_records(std::move(shards), options.shard_files));
  } else if (is_json(options.out) || !options.per_prompt.empty() || std::ranges::any_of(options.shard_files, is_json)) {
    throw Error(
        "CSV shards hold no single prompts, and merge only into CSV. For more, let every shard write a .json file.");
  } else {
    write_or_print(options.out, lab::merge_csv(options.shard_files));
  }
  if (options.json) print_json({{"out", options.out}, {"shards", options.shard_files.size()}});
}

void prompts(const Invocation& invocation) {
  const Options& options = invocation.options;
  const lab::ShippedSet& set = *lab::find_shipped_set(options.prompts);
  const lab::PromptsPtr generated = lab::generate_prompts(set, options.count.value_or(set.rows), options.lab_seed);
  write_or_print(options.out, table_csv(generated->table));
  if (set.join != lab::Join::automatic) {
    print_note(fmt::format("A file cannot hold its set's settings, so run it with --join {} --metric {}.",
                           lab::name_of(set.join, lab::kJoinNames), set.metric));
  }
  if (options.json) print_json({{"out", options.out}, {"prompts", generated->table.rows.size()}});
}

}  // namespace llmx::cli
