// A sweep in files and on a terminal.
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/base/utf8.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/results/summary.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

const char* column_kind(const ExperimentResult& result) { return result.spec.goes_by_spans() ? "span" : "token"; }

std::string column_name(const ExperimentResult& result, const ResultRow& row) {
  return row.position ? result.own.as<SweepFindings>().tokens.at(*row.position) : "";
}

/// Orders a sweep's rows as the whole sweep has them.
std::optional<std::tuple<HeadId, Index, Index>> place_of_row(const Table& table, std::size_t row) {
  const std::string stack = table.cell(row, "stack");
  const std::string index = table.cell(row, "head");
  const auto head = parse_head(fmt::format("{}{}.{}", stack == "main" ? "" : stack + ".", table.cell(row, "layer"),
                                           index.empty() && table.has("site") ? "0" : index));
  if (!head) return std::nullopt;
  const char* unit = table.has("direction") ? "direction" : (table.has("expert") ? "expert" : "neuron");
  return std::tuple(*head, whole_number(table.cell(row, unit)).value_or(0),
                    whole_number(table.cell(row, "position")).value_or(0));
}

/// Those of a shard's file, which are a sweep's as far as its settings and the release that wrote it had them.
Columns columns_of_shard(const Table& table, const std::string& path) {
  Sweep widest;
  widest.site = table.has("expert") ? SiteKind::expert : SiteKind::direction;
  const Setup setup{.prompts = std::make_shared<const PromptSet>(),
                    .ablation = Ablation::restore,
                    .position = "spans",
                    .knockout = "last"};
  widest.window = 1;
  Columns columns = all_columns({{}, {setup, widest}});  // only for their names and writers
  if (table.has("token")) std::ranges::find(columns, "span", &Column::name)->name = "token";
  std::erase_if(columns, [&](const Column& column) { return !table.has(column.name); });
  if (!table.has("shard") || !table.has("effect") || !std::ranges::equal(columns, table.columns, {}, &Column::name))
    throw Error("{} is not a shard as sweep wrote it. Give the files unchanged, or let every shard write a .json file.",
                path);
  return columns;
}

}  // namespace

void Sweep::describe_settings(OrderedJson& json) const {
  if (site != SiteKind::head) json["site"] = name_of(site, kSiteKindNames);
  if (!neurons.empty()) json["neurons"] = neurons;
  if (site == SiteKind::direction) json["directions"] = directions;
  if (window > 0) json["window"] = window;
  if (!receivers.empty()) json["to"] = describe_sites(receivers);
  if (estimates) json["confirm"] = confirm;
}

void Sweep::read_settings(const Fields& fields, const HeadGrid& grid) {
  fields.choose("site", kSiteKindNames, site);
  if (fields.has("neurons")) neurons = fields.integers("neurons", 0, kLargestInt);
  directions = fields.integer("directions", 1, kLargestInt, directions);
  window = fields.integer("window", 0, kLargestInt, 0);
  receivers = read_own_sites(fields, "to", grid);
  std::ranges::sort(receivers);
  estimates = fields.has("confirm");
  confirm = fields.integer("confirm", 0, kConfirmAll, confirm);
}

void Sweep::describe_row(const ExperimentResult& result, const ResultRow& row, OrderedJson& json) const {
  const auto& own = row.own.as<RowEstimate>();
  json.update({{"name", row.site().name()}, {"site", name_of(site, kSiteKindNames)}, {"exact", !row.is_estimated}});
  if (row.position) json.update({{"position", *row.position}, {column_kind(result), column_name(result, row)}});
  if (result.spec.ablation == Ablation::restore)
    json.update(describe_estimate(own.recovered, "recovered", "recovered_low", "recovered_high"));
  if (estimates) json["estimate"] = number_or_null(own.first_order);
  if (own.is_to_confirm) json["confirmed_prompts"] = own.confirmed_prompts;
}

void Sweep::read_row(const Fields& fields, const ExperimentResult& result, ResultRow& row) const {
  if (is_of_heads() && site != SiteKind::direction) {
    ExperimentKind::read_row(fields, result, row);
    row.sites[0].hook = hook();
  } else {
    row.sites = {read_site(fields, "name", fields.get("name"))};
    if (row.site().hook != hook() ||
        row.site().unit.has_value() != (is_split_in_feed_forward(hook()) || site == SiteKind::direction) ||
        !result.identity.grid.has(row.site().head().value_or(row.site().layer)))
      fields.reject("name", "one of the sites that the run sweeps");
  }
  if (result.spec.goes_by_position()) row.position = fields.integer("position", 0, kLargestInt);
  if (!estimates && !fields.has("recovered")) return;
  const std::size_t confirmed = fields.integer("confirmed_prompts", 0, static_cast<int>(row.values.size()), 0);
  row.own.edit<RowEstimate>() = {read_number(fields, "estimate"), fields.has("confirmed_prompts"), confirmed,
                                 read_estimate(fields, "recovered", "recovered_low", "recovered_high")};
  row.is_estimated = estimates && confirmed < row.values.size();
}

void Sweep::describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const {
  const auto& [tokens, clean] = result.own.as<SweepFindings>();
  if (result.spec.goes_by_position()) json["tokens"] = tokens;
  if (!clean.empty()) json["clean"] = number_or_null(mean_of(clean));
  if (!clean.empty() && is_for_file) json["clean_values"] = describe_values(clean);
}

void Sweep::read_findings(const Fields& fields, ExperimentResult& result) const {
  if (fields.has("clean_values"))
    result.own.edit<SweepFindings>().clean =
        read_values(fields, "clean_values", result.spec.prompts->table.rows.size());
  if (!result.spec.goes_by_position() || (result.rows.empty() && !fields.has("tokens"))) return;
  const auto& tokens = result.own.edit<SweepFindings>().tokens = fields.texts("tokens");
  if (std::ranges::any_of(result.rows, [&](const ResultRow& row) { return row.position >= std::ssize(tokens); }))
    fields.reject("tokens", "a token for each position that the run sweeps");
}

KindColumns Sweep::columns(const ExperimentResult& result) const {
  KindColumns all = ExperimentKind::columns(result);
  const bool is_of_neurons = site == SiteKind::neuron;
  all.last.insert(
      all.last.begin(),
      {constant_column("site", std::string(name_of(site, kSiteKindNames))),
       {"neuron",
        [=](const ResultRow& row) { return is_of_neurons ? std::to_string(row.site().unit.value_or(0)) : ""; }},
       constant_column("to", node_names(receivers, result.identity.grid), csv_text),
       {"exact", [](const ResultRow& row) { return fmt::format("{}", !row.is_estimated); }},
       {"estimate", [](const ResultRow& row) { return number_cell(row.own.as<RowEstimate>().first_order); }}});
  if (site != SiteKind::head || result.spec.goes_by_position() || estimates)
    all.per_prompt = {"site", "neuron", "position", "exact"};
  const auto add = [&](bool is_per_prompt, const char* name, const auto& value, Column::Writer write = nullptr) {
    all.last.push_back({name, value, write});
    if (is_per_prompt) all.per_prompt.push_back(name);
  };
  if (site == SiteKind::expert)
    add(true, "expert", [](const ResultRow& row) { return std::to_string(row.site().unit.value_or(0)); });
  if (site == SiteKind::direction)
    add(true, "direction", [](const ResultRow& row) { return std::to_string(row.site().direction); });
  if (window > 0) add(true, "window", [this](const ResultRow&) { return std::to_string(window); });
  if (result.spec.goes_by_position())
    add(
        result.spec.goes_by_spans(), column_kind(result),
        [&](const ResultRow& row) { return column_name(result, row); }, csv_text);
  if (result.spec.ablation != Ablation::restore) return all;
  for (const auto& [name, part] : {std::pair{"recovered", &Estimate::mean},
                                   {"recovered_low", &Estimate::low},
                                   {"recovered_high", &Estimate::high}})
    add(false, name,
        [field = part](const ResultRow& row) { return number_cell(row.own.as<RowEstimate>().recovered.*field); });
  return all;
}

std::string Sweep::summary(const ExperimentResult& result) const {
  const bool names_heads = site == SiteKind::head && !result.spec.goes_by_position();

  Summary table(names_heads ? "head" : "site", "effect", names_heads ? 11 : (result.spec.goes_by_spans() ? 34 : 26));
  for (const ResultRow* row : largest_rows(result)) {
    std::string name = name_of_row(result, *row);
    if (row->position) name += " " + utf8::in_quotes(column_name(result, *row));
    const float share = row->own.as<RowEstimate>().recovered.mean;
    if (std::isnan(share) || row->is_estimated) {
      table.add(name, row->effect, *row);
    } else {
      table.add(name, row->effect, fmt::format("{:.0f}% recovered", 100 * share));
    }
  }
  if (const auto check = check_estimate(result)) {
    table.text += fmt::format(
        "\nOn the {} that were measured, the estimate correlates {:.2f} with the effect, and is off by up to {:.3f}.\n",
        check->measured, check->correlation, check->largest_error);
  }
  return table.text;
}

std::string merge_csv(const std::vector<std::string>& paths, const std::string& encoding) {
  Columns columns;
  std::vector<std::pair<std::string, Shard>> shards;
  std::vector<std::string> names;
  std::set<std::string> without_heads;
  std::map<std::tuple<HeadId, Index, Index>, std::string> lines;
  for (const std::string& path : paths) {
    const std::string text = read_text(path, {kTableFileLimit, encoding, "CSV"});
    Table table = parse_table(text, path, "effect");
    if (table.has("token"))
      table = parse_any_table(text, path, {{"effect"}, /*keeps_spaces=*/true});  // which may be a space
    columns = columns_of_shard(table, path);
    if (table.rows.empty()) {
      without_heads.insert(path);
      continue;
    }
    if (!text.ends_with('\n'))
      throw Error("{}, {}: the row is cut short. Copy the file again.", path, table.place_of(table.rows.size() - 1));
    names.push_back(path);
    std::string shard = table.cell(0, "shard");
    shards.emplace_back(table.cell(0, "experiment"),
                        parse_shard(shard.replace(std::min(shard.size(), shard.find(' ')), 4, "/")));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const auto place = place_of_row(table, row);
      if (!place) throw Error("{}, {}: the row names no head. Give the files unchanged.", path, table.place_of(row));
      std::string& line = lines[*place] = "";
      for (const Column& column : columns)
        line += (column.name == "shard" ? "0 of 1" : column.written(table.cell(row, column.name))) +
                (&column == &columns.back() ? '\n' : ',');
    }
  }
  if (shards.empty()) throw Error("None of these shards has a head. Give all the sweep's files.");
  // With more shards than heads, the last ones are empty, and so cannot say which they are.
  for (int index = shards[0].second.count; const std::string& path : without_heads) {
    shards.emplace_back(shards[0].first, Shard{--index, shards[0].second.count});
    names.push_back(path);
  }
  check_shards(shards, names);
  std::string csv = csv_header(columns) + '\n';
  for (const auto& [place, line] : lines) csv += line;
  return csv;
}

}  // namespace llmx::lab
