// What is kept of a sandbox's training, beside its weights.
#include "core/base/base64.hpp"
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"

namespace llmx::sandbox {
namespace {

constexpr std::size_t kMostListed = 10'000;
constexpr float kLevels = 255;  // a heatmap's colours need no more than a byte

OrderedJson describe_snapshot(const Snapshot& snapshot) {
  std::string shares;
  for (const Matrix& pattern : snapshot.patterns) {
    for (const float share : std::span(pattern.data(), pattern.size()))
      shares += static_cast<char>(std::lround(kLevels * share));
  }
  return {{"step", snapshot.step},
          {"seen_loss", json_number(snapshot.seen_loss)},
          {"unseen_loss", json_number(snapshot.unseen_loss)},
          {"accuracy", json_number(snapshot.accuracy)},
          {"sample", snapshot.sample},
          {"patterns", to_base64(shares)}};
}

Snapshot read_snapshot(const Fields& fields, const Config& config, Index tokens) {
  Snapshot snapshot{fields.integer("step", 0, kMaxSteps), fields.real("seen_loss", 0, 1e9),
                    fields.real("unseen_loss", 0, 1e9), fields.real("accuracy", 0, 1), fields.text("sample")};
  const std::string shares = from_base64(fields.text("patterns")).value_or("");
  snapshot.patterns.resize(static_cast<std::size_t>(config.depth()) * std::min(config.heads, Snapshot::kMostHeads));
  if (shares.size() != snapshot.patterns.size() * tokens * tokens)
    fields.reject("patterns", "a byte for each share of each head, in base64");
  auto next = shares.begin();
  for (Matrix& pattern : snapshot.patterns) {
    pattern.resize(tokens, tokens);
    for (float& share : std::span(pattern.data(), pattern.size()))
      share = static_cast<unsigned char>(*next++) / kLevels;
  }
  return snapshot;
}

Exam read_exam(const Fields& fields, const Config& config) {
  Exam exam{.chance = fields.real("chance", 0, 1), .is_repeated = fields.flag("repeated")};
  for (const Fields& each : fields.objects("examples", "example", kMostListed)) {
    const auto& [ids, targets] = exam.examples.emplace_back(each.integers("ids", 0, config.vocabulary - 1),
                                                            each.integers("targets", kNoTarget, config.vocabulary - 1));
    if (ids.empty() || ids.size() != targets.size() || targets.back() == kNoTarget)
      each.reject("targets", "one for each id, and a token for the last");
  }
  if (exam.examples.empty()) fields.reject("examples", "at least one");
  return exam;
}

}  // namespace

OrderedJson describe_record(const History& history) {
  OrderedJson json = {{"example", history.example.ids}, {"start", history.example.start}};
  for (const auto& snapshot : history.snapshots) json["snapshots"].push_back(describe_snapshot(*snapshot));
  if (!history.exam) return json;
  json["exam"] = {{"chance", json_number(history.exam->chance)}, {"repeated", history.exam->is_repeated}};
  for (const auto& [ids, targets] : history.exam->examples)
    json["exam"]["examples"].push_back({{"ids", ids}, {"targets", targets}});
  return json;
}

void read_record(const Fields& record, const Config& config, History& history) {
  history.example.ids = record.integers("example", 0, config.vocabulary - 1);
  const auto tokens = static_cast<int>(history.example.ids.size());
  history.example.start = record.integer("start", 0, tokens);
  for (const Fields& snapshot : record.any_objects("snapshots", "snapshot", tokens > 0 ? kMostListed : 0))
    history.snapshots.push_back(share(read_snapshot(snapshot, config, std::min<Index>(tokens, Snapshot::kMostTokens))));
  if (record.has("exam")) history.exam = share(read_exam(record.object("exam"), config));
}

}  // namespace llmx::sandbox
