#pragma once

#include "core/lab/corpus/scan.hpp"
#include "core/lab/results/autosave.hpp"

namespace llmx::lab {

constexpr const char* kScanFormat = "llm-explorer-scan";
constexpr int kScanFormatVersion = 1;

/// Whole: all that it takes to show it, resume it or merge it.
OrderedJson describe_scan(const Scan& scan);
Scan read_scan(const Fields& fields);
Scan read_scan(const fs::path& path, const std::string& encoding = {});
/// As JSON if the name ends in .json, and otherwise as the heads' CSV.
void write_scan(const fs::path& path, const Scan& scan);
/// It refers to the scan.
Autosave autosave_of(const Scan& scan, const fs::path& path, Autosave::Clock::duration delay = {});

/// A row for each head that reads the text.
std::string scan_csv(const Scan& scan);
/// A row for each token of the passages that were kept, in the order of the text.
std::string changes_csv(const Scan& scan);

/// Equal for the shards of one scan, and different if its weights, text or settings differ.
std::string scan_id(const Scan& scan);
/// Throws an Error unless they are all the shards of one scan, each finished. `names` are for messages.
Scan merge_scans(std::vector<Scan> shards, const std::vector<std::string>& names);

}  // namespace llmx::lab
