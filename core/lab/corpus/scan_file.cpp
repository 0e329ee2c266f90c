#include "core/lab/corpus/scan_file.hpp"

#include "core/base/checksum.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::lab {
namespace {

constexpr double kLargestCount = 9e15;  // which a double still holds exactly

std::int64_t read_count(const Fields& fields, const char* key) {
  return static_cast<std::int64_t>(fields.number(key, 0, kLargestCount));
}

OrderedJson describe_totals(std::span<const Total> totals) {
  return mapped(totals, [](const Total& total) { return std::array{total.sum, total.count}; });
}

std::vector<Total> read_totals(const Fields& fields, const char* key) {
  constexpr std::int64_t kLargestSum = std::int64_t{1} << 61U;
  std::vector<Total> totals;
  for (const Json& pair : fields.array(key)) {
    const auto is_sum = [](const Json& each) {
      return each.is_number_integer() && each < kLargestSum && each > -kLargestSum;
    };
    if (!pair.is_array() || pair.size() != 2 || !std::ranges::all_of(pair, is_sum))
      fields.reject(key, "a list of sums, each with its count");
    totals.push_back({pair[0], pair[1]});
  }
  return totals;
}

OrderedJson describe_passage(const Passage& passage) {
  return {{"token", passage.token},
          {"score", json_number(passage.score)},
          {"tokens", passage.tokens},
          {"values", describe_values(passage.values)}};
}

Passage read_passage(const Fields& fields) {
  const std::vector<std::string> tokens = fields.texts("tokens");
  return {read_count(fields, "token"), fields.real("score", -1e30, 1e30), tokens,
          read_values(fields, "values", tokens.size())};
}

OrderedJson describe_head_scan(const HeadId& head, const HeadScan& own) {
  OrderedJson json = {{"name", head.name()}};
  for (std::size_t at = 0; at < kScanScoreNames.size(); ++at)
    json[std::string(kScanScoreNames.at(at))] = number_or_null(own.totals.at(at).mean());
  json["examples"] = mapped(own.examples, [](const Example& example) {
    OrderedJson each = describe_passage(example);
    each.update({{"query", example.query}, {"promotes", example.promotes}, {"suppresses", example.suppresses}});
    if (!example.z.empty()) each["z"] = describe_values(example.z);
    return each;
  });
  json["totals"] = describe_totals(own.totals);
  return json;
}

HeadScan read_head_scan(const Fields& fields) {
  HeadScan own;
  const std::vector<Total> totals = read_totals(fields, "totals");
  if (totals.size() != own.totals.size()) fields.reject("totals", "one for each score");
  std::ranges::copy(totals, own.totals.begin());
  for (const Fields& each : fields.objects("examples", "example", kMostExamples)) {
    Example& example = own.examples.emplace_back(Example{read_passage(each)});
    example.query = each.integer("query", 0, static_cast<int>(example.tokens.size()) - 1);
    example.promotes = each.texts("promotes");
    example.suppresses = each.texts("suppresses");
    if (each.has("z")) example.z = read_values(each, "z", each.array("z").size());
  }
  return own;
}

OrderedJson describe_scan_settings(const ScanSettings& settings) {
  return {{"window", settings.window},
          {"bos", settings.bos},
          {"gains", describe_gains(settings.interventions.gains())},
          {"switches", describe_switches(settings.interventions.switches)},
          {"edits", describe_site_edits(settings.interventions.edits)},
          {"examples", settings.examples},
          {"passages", settings.passages}};
}

ScanSettings read_scan_settings(const Fields& fields) {
  return {fields.integer("window", 2, kLargestInt), fields.flag("bos"), read_interventions(fields),
          fields.integer("examples", 0, kMostExamples), fields.integer("passages", 0, kLargestInt)};
}

std::vector<float> means_of(const std::vector<Total>& totals) { return mapped(totals, &Total::mean); }

void write_scan_json(const fs::path& path, const Scan& scan, Durability durability) {
  write_atomically(path, compact_json(describe_scan(scan)) + '\n', durability);
}

}  // namespace

OrderedJson describe_scan(const Scan& scan) {
  OrderedJson json = {
      {"format", kScanFormat},
      {"format_version", kScanFormatVersion},
      {"model", describe_identity(scan.identity)},
      {"corpus", {{"name", scan.corpus.name}, {"sha256", scan.corpus.hash}, {"bytes", scan.corpus.bytes}}},
      {"tokens_hash", scan.tokens_hash},
      {"method", scan.method()},
      {"settings", describe_scan_settings(scan.settings)},
      {"shard", fmt::format("{}/{}", scan.shard.index, scan.shard.count)},
      {"progress", json_number(scan.progress)},
      {"next_window", scan.next_window},
      {"tokens", scan.tokens},
      {"loss", number_or_null(mean_loss(scan.losses))},
      {"loss_by_position", describe_values(means_of(scan.losses))},
      {"loss_totals", describe_totals(scan.losses)}};
  for (const HeadId& head : scan.identity.grid.all())
    json["heads"].push_back(describe_head_scan(head, scan.heads[scan.identity.grid.place_of(head)]));
  if (scan.plain_losses.empty()) return json;
  json.update({{"plain_loss", number_or_null(mean_loss(scan.plain_losses))},
               {"plain_loss_by_position", describe_values(means_of(scan.plain_losses))},
               {"plain_loss_totals", describe_totals(scan.plain_losses)},
               {"changes", mapped(scan.changes, describe_passage)}});
  return json;
}

Scan read_scan(const Fields& fields) {
  check_format(fields, kScanFormat, kScanFormatVersion);
  const Fields corpus = fields.object("corpus");
  Scan scan{.identity = read_identity(fields.object("model")),
            .corpus = CorpusIdentity{corpus.text("name"), corpus.text("sha256"),
                                     static_cast<std::uint64_t>(read_count(corpus, "bytes"))},
            .settings = read_scan_settings(fields.object("settings")),
            .tokens_hash = fields.text("tokens_hash"),
            .shard = parse_shard(fields.text("shard")),
            .next_window = read_count(fields, "next_window"),
            .tokens = read_count(fields, "tokens"),
            .losses = read_totals(fields, "loss_totals"),
            .progress = fields.real("progress", 0, 1)};
  const std::size_t heads = scan.identity.grid.all().size();
  scan.heads = mapped(fields.objects("heads", "head", heads), read_head_scan);
  if (scan.heads.size() != heads) fields.reject("heads", "one for each head of the model");
  if (fields.has("plain_loss_totals")) scan.plain_losses = read_totals(fields, "plain_loss_totals");
  scan.changes = mapped(fields.any_objects("changes", "passage", scan.settings.passages), read_passage);
  return scan;
}

Scan read_scan(const fs::path& path, const std::string& encoding) {
  const Json json = read_json_file(path, encoding);
  return read_scan(Fields(json, path.string()));
}

void write_scan(const fs::path& path, const Scan& scan) {
  extension_of(path) == "json" ? write_scan_json(path, scan, Durability::power_cut)
                               : write_atomically(path, scan_csv(scan));
}

Autosave autosave_of(const Scan& scan, const fs::path& path, Autosave::Clock::duration delay) {
  return {path, [&scan](const fs::path& own) { write_scan_json(own, scan, Durability::process); }, delay};
}

std::string scan_csv(const Scan& scan) {
  const std::string origin =
      fmt::format("{},{},{},{},{},{},{},{}", scan.tokens, number_cell(mean_loss(scan.losses)), scan.settings.window,
                  csv_text(scan.corpus.name), csv_text(scan.identity.source), csv_text(scan.identity.revision),
                  csv_text(scan.identity.weights_hash), csv_text(scan.method()));
  std::string csv = fmt::format("stack,layer,head,{},tokens,loss,window,corpus,model,revision,weights_hash,method\n",
                                fmt::join(kScanScoreNames, ","));
  for (const HeadId& head : scan.identity.grid.all()) {
    if (head.stack > Stack::encoder) continue;
    const auto cells = mapped(scan.heads[scan.identity.grid.place_of(head)].totals,
                              [](const Total& total) { return number_cell(total.mean()); });
    csv += fmt::format("{},{},{}\n", fmt::join(site_cells(Site::of(head)), ","), fmt::join(cells, ","), origin);
  }
  return csv;
}

std::string changes_csv(const Scan& scan) {
  std::string csv = "token,text,change_of_loss\n";
  for (const std::size_t at :
       ranked(scan.changes.size(), [&](std::size_t each) { return -scan.changes[each].token; })) {
    const Passage& passage = scan.changes[at];
    for (Index token = 0; token < std::ssize(passage.tokens); ++token)
      csv += fmt::format("{},{},{}\n", passage.token + token, csv_text(passage.tokens[token]),
                         number_cell(passage.values[token]));
  }
  return csv;
}

std::string scan_id(const Scan& scan) {
  return sha256(scan.identity.fingerprint + scan.identity.weights_hash + scan.tokens_hash + scan.corpus.hash +
                compact_json(describe_scan_settings(scan.settings)))
      .substr(0, 16);
}

Scan merge_scans(std::vector<Scan> shards, const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, Shard>> ids;
  for (const Scan& shard : shards) {
    if (!shard.finished())
      throw Error("{} is not finished. Run its scan again, and it will resume.", names[ids.size()]);
    if (shard.identity.grid != shards[0].identity.grid)
      throw Error("{} is of another model than {}.", names[ids.size()], names[0]);
    ids.emplace_back(scan_id(shard), shard.shard);
  }
  check_shards(ids, names);
  Scan whole = std::move(shards.front());
  whole.shard = {};
  for (Scan& shard : std::span(shards).subspan(1)) whole.add(std::move(shard));
  return whole;
}

}  // namespace llmx::lab
