// The Lab's experiments: sweep, dose, prune and heads.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/error.hpp"
#include "core/lab/record_csv.hpp"
#include "core/lab/record_file.hpp"
#include "core/text/utf8.hpp"

namespace llmx::cli {
namespace {

using Clock = std::chrono::steady_clock;

template <class Enum, std::size_t Count>
Enum named(const std::string& name, const std::array<std::string_view, Count>& names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

lab::Plan plan_from_options(const Invocation& invocation, lab::Kind kind) {
  const Options& options = invocation.options;
  return {kind,
          lab::read_prompts(options.prompts),
          options.reference.empty() ? nullptr : lab::read_prompts(options.reference),
          options.bos,
          invocation.interventions(),
          named<lab::Ablation>(options.ablation, lab::kAblationNames),
          named<lab::Metric>(options.metric, lab::kMetricNames),
          utf8::to_lower(options.position),
          {},
          options.lab_seed};
}

/// The options that open the model of an earlier run, unless another is named.
Options options_for(const lab::Subject& subject, Options options) {
  if (options.given.contains("--model")) return options;
  options.model = subject.source;
  options.revision = subject.revision;
  options.recipe = subject.recipe.value_or(options.recipe);
  options.d_k = options.recipe.d_k;
  return options;
}

void resume(lab::Record& record, const fs::path& path) {
  if (!is_file(path)) return;
  try {
    lab::Record earlier = lab::read_record(path);
    if (lab::experiment_id(earlier) != lab::experiment_id(record) || earlier.shard != record.shard)
      throw Error("it is of another experiment");
    fmt::print(stderr, "Resuming at {:.0f}%.\n", 100 * earlier.progress);
    earlier.plan = record.plan;
    record = std::move(earlier);
  } catch (const Error& error) {
    fmt::print(stderr, "Starting afresh, and not from {}: {}\n", path.string(), error.what());
  }
}

void run_and_keep(const Model& model, lab::Record& record, const fs::path& unfinished, const Compute& compute) {
  ProgressBar bar;
  lab::Autosave autosave(unfinished);
  try {
    lab::run_experiment(model, record, compute, [&](const lab::Record& so_far) {
      bar.show({"Measuring", so_far.progress, 1});
      autosave.offer(so_far);
    });
  } catch (const Cancelled&) {
    if (unfinished.empty()) throw Error("Interrupted. Give --out, and an interrupted run can be taken up again.");
    autosave.save(record);
    throw Error("Interrupted. The same command goes on from here.");
  }
}

void print_summary(const lab::Record& record) {
  constexpr std::size_t kShown = 12;
  const lab::Kind kind = record.plan.kind;
  const bool is_curve = kind == lab::Kind::dose || kind == lab::Kind::prune;
  fmt::print("{}\n\nBaseline: {:.3f}\n", record.method, record.mean_baseline());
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
               line->behaviour.label());
  }
}

void check_writable(const Options& options) {
  for (const std::string& path : {options.out, options.per_prompt}) {
    if (path.empty()) continue;
    std::error_code ignored;
    for (const std::string& input : {options.prompts, options.reference}) {
      if (fs::equivalent(path, input, ignored))
        throw Error("{} holds the prompts. Write the results to another file.", path);
    }
    const AtomicFile trial(path);
  }
}

void write_results(const Options& options, const lab::Record& record) {
  if (!options.per_prompt.empty()) lab::write_per_prompt_csv(options.per_prompt, record);
  if (!options.out.empty()) lab::write_results(options.out, record);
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
  record.subject = lab::Subject::of(model);
  if (earlier && earlier->subject.fingerprint != record.subject.fingerprint)
    fmt::print(stderr, "Note: these are not the very weights that {} was run on.\n", options.repeat);
  if (!earlier) record.plan.heads = lab::parse_heads(options.head_list, model.config());

  const auto start = Clock::now();
  const fs::path unfinished = options.out.empty() ? "" : options.out + ".unfinished";
  resume(record, unfinished);
  run_and_keep(model, record, unfinished, compute);
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  write_results(options, record);
  std::error_code ignored;
  fs::remove(unfinished, ignored);

  for (const std::string& warning : record.warnings) fmt::print(stderr, "Warning: {}\n", warning);
  if (!options.json) return print_summary(record);
  print_json({{"baseline", json_number(record.mean_baseline())},
              {"prompts", record.baseline.size()},
              {"seconds", seconds},
              {"method", record.method},
              {"warnings", record.warnings},
              {"out", options.out}});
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
    write_atomically(options.out, lab::merge_csv(options.shard_files));
  }
  if (options.json) print_json({{"out", options.out}, {"shards", options.shard_files.size()}});
}

void prompts(const Invocation& invocation) {
  const Options& options = invocation.options;
  const lab::ShippedSet& set = *lab::find_shipped_set(options.prompts);
  const lab::PromptsPtr generated = lab::generate_prompts(set, options.count.value_or(set.rows), options.lab_seed);
  write_atomically(options.out, table_csv(generated->table));
  if (options.json) print_json({{"out", options.out}, {"prompts", generated->table.rows.size()}});
}

}  // namespace llmx::cli
