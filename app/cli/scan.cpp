#include "app/cli/scan.hpp"

#include "app/cli/experiment_run.hpp"
#include "app/cli/output.hpp"
#include "app/views/lab/heads_pages.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/model/prediction.hpp"

namespace llmx::cli {
namespace {

struct ScanOptions {
  lab::Corpus corpus;
  lab::ScanSettings settings;
  std::string shard = "0/1";
  ScanOutput output;
};

void resume_scan(lab::Scan& scan, const fs::path& path) {
  if (!is_file(path)) return;
  std::optional<lab::Scan> earlier;
  error_of([&] { earlier = lab::read_scan(path); });
  if (!earlier || lab::scan_id(*earlier) != lab::scan_id(scan) || earlier->shard != scan.shard ||
      earlier->identity.grid != scan.identity.grid)
    throw Error(
        "{} holds other work, or a scan of another text, model or settings. Finish that with its own command, give "
        "--out another name, or delete that file.",
        path.string());
  print_message(fmt::format("Resuming at {:.0f}%.\n", 100 * earlier->progress));
  std::tie(earlier->identity, earlier->corpus) = std::tie(scan.identity, scan.corpus);
  scan = std::move(*earlier);
}

std::string summary_of_scan(const lab::Scan& scan) {
  std::string text = fmt::format("{}\n\n{} tokens", scan.method(), grouped(scan.tokens));
  if (!scan.losses.empty()) text += fmt::format(", with a loss of {:.3f}", lab::mean_loss(scan.losses));
  if (!scan.plain_losses.empty()) text += fmt::format(" ({:.3f} as trained)", lab::mean_loss(scan.plain_losses));
  text += ". The highest heads:\n";
  const HeadScores scores = HeadScores::of({"", scan.identity.grid, share(scan)});
  for (std::size_t at = 0; at < lab::kScanScoreNames.size(); ++at) {
    const auto measure = static_cast<HeadMeasure>(at);
    const std::vector<HeadId> heads = sorted_heads(scores, measure, /*lowest_first=*/false);
    text += fmt::format("{:>10}", lab::kScanScoreNames.at(at));
    for (const HeadId& head : first_few(heads, scores.has(measure) ? 5 : 0))
      text += fmt::format("  {:>6} {:<6}", head.name(), score_text(scores.at(head, measure)));
    text += '\n';
  }
  for (const lab::Passage& passage : first_few(scan.changes, 3))
    text += fmt::format("{:+.1f} from token {}: {}\n", passage.score, passage.token,
                        utf8::in_quotes(joined(passage.tokens, "")));
  return text;
}

void scan_corpus(const Invocation& invocation, const ScanOptions& own) {
  const auto& [options, compute] = invocation;
  const ScanOutput& output = own.output;
  const ResultOutput files{output.out, output.per_token};
  files.check(options.json);
  const lab::Shard shard = lab::parse_shard(own.shard);
  if (shard.count > 1 && extension_of(output.out) != "json")
    throw WrongUsage("These shards merge only from .json files. Give one with --out.");
  const lab::Corpus corpus{own.corpus.source, options.encoding};
  lab::CorpusReader(corpus).next();  // so that a missing file shows before a model has to load
  const Model model = invocation.open_model();
  lab::ScanSettings settings = own.settings;
  settings.bos = options.bos;
  settings.interventions = invocation.interventions(model.config());
  if (!output.per_token.empty() && (settings.interventions == Interventions() || !has_next_token_loss(model.config())))
    throw Error(
        "--per-token gives each token's change of loss. That takes a plain decoder, and a change such as --damp "
        "4.6=0.");
  if (!output.per_token.empty() && !options.given.contains("--passages")) settings.passages = kLargestInt;

  lab::Scan scan = lab::begin_scan(model, corpus, settings, compute);
  scan.shard = shard;
  const fs::path unfinished = output.out.empty() || output.out == kStandardOutput ? "" : output.out + ".unfinished";
  resume_scan(scan, unfinished);
  lab::Autosave autosave = lab::autosave_of(scan, unfinished);
  const auto start = std::chrono::steady_clock::now();
  try {
    ProgressBar bar;
    lab::run_scan(model, corpus, scan, compute, [&] {
      bar.show({"Reading", scan.progress, 1});
      autosave.offer();
    });
  } catch (const Cancelled&) {
    keep_interrupted(autosave, unfinished);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  output.write(invocation, scan, [&] { return Model(model); });
  std::error_code ignored;
  fs::remove(unfinished, ignored);
  if (files.uses_standard_output()) return;
  OrderedJson json = options.json ? lab::describe_scan(scan) : OrderedJson::object();
  json.update({{"seconds", seconds.count()}, {"out", output.out}});
  invocation.print(json, summary_of_scan(scan));
}

}  // namespace

bool holds_scan(const fs::path& path) {
  return holds_format(path, lab::kScanFormat, lab::kScanFormatVersion, ",sink,previous,induction,") ||
         start_of(path).find(R"(data-format="llm-explorer-heads")") != std::string::npos;
}

bool is_scan_file(const fs::path& path, const std::string& encoding) {
  const Json json = read_json_file(path, encoding);
  return json.contains("format") && json["format"] == lab::kScanFormat;
}

void ScanOutput::add_options(CommandLine& line, CLI::App& command) {
  line.guard(command.add_option("--per-token", per_token, "A CSV file for each token's change of loss"),
             [](const fs::path& path) { return holds_format(path, "", 0, "token,text,change_of_loss"); });
  command.add_option("--run", runs, "A run's JSON file, whose results the heads' pages in HTML also give; repeatable")
      ->allow_extra_args(false);
}

void ScanOutput::write(const Invocation& invocation, const lab::Scan& scan,
                       const std::function<Model()>& open_model) const {
  if (extension_of(out) == "html") {
    const Model model = open_model();
    HeadFindings findings{short_model_name(model.name, model.reference), model.config().grid(), share(scan)};
    if (!scan.identity.has_weights_of(lab::ModelIdentity::of(model, invocation.compute)))
      throw Error("{} has other weights than those that were scanned. Give their model with --model.", model.name);
    for (const std::string& path : runs) {
      const lab::ResultPtr run = findings.runs.emplace_back(share(lab::read_result(path, invocation.options.encoding)));
      if (!run->identity.has_weights_of(scan.identity) || run->identity.grid != findings.grid)
        throw Error("{} is a run on other weights. Leave it out.", path);
      if (run->spec.as<lab::HeadProfiles>() != nullptr) findings.profiles = run;
      if (run->spec.as<lab::Sweep>() != nullptr && is_of_heads(*run)) findings.sweep = run;
    }
    write_atomically(out, heads_html(Words(), model, findings, invocation.compute));
  } else if (out == kStandardOutput) {
    write_or_print(out, lab::scan_csv(scan));
  } else if (!out.empty()) {
    lab::write_scan(out, scan);
  }
  if (per_token.empty()) return;
  write_or_print(per_token, lab::changes_csv(scan));
  if (std::ssize(scan.changes) == scan.settings.passages)
    print_note(fmt::format("Only the {} worst-hit passages were kept. A larger --passages keeps more.",
                           scan.settings.passages));
}

void define_scan(CommandLine& line) {
  const auto [command, own] =
      line.add("scan", "Read a text of any length, and score what each head does on it", scan_corpus);
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  line.add_intervention_options(command);
  line.add_encoding_option(command);
  command.add_option("--corpus", own.corpus.source, "A file of plain text")->capture_default_str();
  command.add_flag("--bos", line.options.bos, "Put the beginning-of-text token first in each window");
  command.add_option("--window", own.settings.window, "The tokens that are read together (default: 256)")
      ->check(CLI::PositiveNumber);
  command.add_option("--examples", own.settings.examples, "The strongest so many passages of each head")
      ->capture_default_str()
      ->check(CLI::Range(0, lab::kMostExamples));
  command
      .add_option("--passages", own.settings.passages,
                  "With a change: keep the worst-hit so many; all, with --per-token")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  command.add_option("--shard", own.shard, "Read one share of the windows, for merge")->type_name("I/N");
  line.guard(command.add_option(
                 "--out", own.output.out,
                 "The results: the whole scan as .json, a .csv, the heads' pages as .html, or - for standard output"),
             holds_scan);
  own.output.add_options(line, command);
}

}  // namespace llmx::cli
