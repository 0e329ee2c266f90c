// A WeightsReport as JSON and as CSV.
#include <fmt/ranges.h>
#include "core/base/system.hpp"
#include "core/base/table.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/weights/head_weights.hpp"

namespace llmx::lab {
namespace {

constexpr std::array kInputNames = {"q", "k", "v"};

OrderedJson describe_head_weights(const HeadWeights& own) {
  OrderedJson json = {{"name", own.head.name()},
                      {"copy_score", number_or_null(own.copy_score)},
                      {"negative_copy_score", number_or_null(own.negative_copy_score)}};
  for (std::size_t input = 0; input < kInputNames.size(); ++input) {
    const std::optional<Composition>& strongest = own.composition.at(input);
    json[fmt::format("{}_composition", kInputNames.at(input))] =
        strongest ? OrderedJson{{"head", strongest->head.name()}, {"score", json_number(strongest->score)}}
                  : OrderedJson();
  }
  for (const auto& [name, spectrum] : {std::pair{"ov", &own.ov}, {"qk", &own.qk}}) {
    json[fmt::format("{}_rank", name)] = spectrum->rank;
    json[fmt::format("{}_main_rank", name)] = spectrum->main_rank;
    json[fmt::format("{}_singular_values", name)] = describe_values(spectrum->singular_values);
  }
  return json;
}

}  // namespace

OrderedJson describe_weights(const WeightsReport& report) {
  OrderedJson json = {
      {"format", "llm-explorer-weights"}, {"format_version", 1},
      {"app_version", app_version()},     {"model", describe_identity(report.identity)},
      {"copy_words", report.words},       {"chance_composition", json_number(report.chance_composition)},
      {"heads", OrderedJson::array()}};
  for (const HeadWeights& head : report.heads) json["heads"].push_back(describe_head_weights(head));
  return json;
}

std::string weights_csv(const WeightsReport& report) {
  std::string csv =
      "stack,layer,head,ov_rank,qk_rank,ov_main_rank,qk_main_rank,copy_score,negative_copy_score,q_head,q_composition,"
      "k_head,k_composition,v_head,v_composition,"
      "ov_singular_values,qk_singular_values,model,revision,weights_hash,app_version\n";
  for (const HeadWeights& own : report.heads) {
    csv += fmt::format("{},{},{},{},{},{},{}", fmt::join(site_cells(Site::of(own.head)), ","), own.ov.rank, own.qk.rank,
                       own.ov.main_rank, own.qk.main_rank, number_cell(own.copy_score),
                       number_cell(own.negative_copy_score));
    for (const std::optional<Composition>& strongest : own.composition)
      csv += strongest ? fmt::format(",{},{}", csv_text(strongest->head.name()), strongest->score) : ",,";
    csv += fmt::format(",{},{},{},{},{},{}\n", fmt::join(own.ov.singular_values, " "),
                       fmt::join(own.qk.singular_values, " "), csv_text(report.identity.source),
                       csv_text(report.identity.revision), csv_text(report.identity.weights_hash), app_version());
  }
  return csv;
}

void write_weights_report(const fs::path& path, const WeightsReport& report) {
  write_atomically(path, extension_of(path) == "json" ? readable_json(describe_weights(report)) : weights_csv(report));
}

}  // namespace llmx::lab
