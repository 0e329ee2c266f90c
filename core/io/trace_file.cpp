#include "core/io/trace_file.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/io/safetensors.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

constexpr Index kRowsAtOnce = 32;
constexpr const char* kScores = "attn.hook_attn_scores";
constexpr const char* kPattern = "attn.hook_pattern";
constexpr const char* kResult = "attn.hook_result";
constexpr std::array<const char*, kHookCount> kHookNames = {
    "hook_resid_pre", "ln1.hook_out",  "attn.hook_q",    "attn.hook_k",  "attn.hook_v",
    "attn.hook_z",    "hook_attn_out", "hook_resid_mid", "ln2.hook_out", "mlp.hook_pre",
    "mlp.hook_post",  "hook_mlp_out",  "hook_resid_post"};

std::string block_name(int layer, const char* part) { return fmt::format("blocks.{}.{}", layer, part); }

Shape shape_of(Hook hook, const Config& config, Index tokens) {
  if (hook >= Hook::q && hook <= Hook::z) return {tokens, config.heads, config.d_k};
  return {tokens, hook == Hook::mlp_pre || hook == Hook::mlp_post ? config.d_ff : config.d_model};
}

SafetensorsWriter::Layout plan(const Config& config, Index tokens, const std::vector<std::string>& only) {
  SafetensorsWriter::Layout layout;
  for (int layer = 0; layer < config.layers; ++layer) {
    for (std::size_t hook = 0; hook < kHookCount; ++hook) {
      layout.emplace_back(block_name(layer, kHookNames.at(hook)), shape_of(static_cast<Hook>(hook), config, tokens));
    }
    layout.emplace_back(block_name(layer, kScores), Shape{config.heads, tokens, tokens});
    layout.emplace_back(block_name(layer, kPattern), Shape{config.heads, tokens, tokens});
    layout.emplace_back(block_name(layer, kResult), Shape{tokens, config.heads, config.d_model});
  }
  layout.emplace_back("logits", Shape{tokens, config.vocabulary});

  const auto matches = [](const std::string& glob, const auto& entry) {
    return fnmatch(glob.c_str(), entry.first.c_str(), 0) == 0;
  };
  for (const std::string& glob : only) {
    if (std::ranges::none_of(layout, [&](const auto& entry) { return matches(glob, entry); })) {
      throw Error("No activation is called \"{}\". Names look like blocks.0.attn.hook_pattern; try \"*hook_pattern\".",
                  glob);
    }
  }
  std::erase_if(layout, [&](const auto& entry) {
    return !only.empty() && std::ranges::none_of(only, [&](const std::string& glob) { return matches(glob, entry); });
  });
  return layout;
}

class StreamingObserver : public Observer {
 public:
  StreamingObserver(const SafetensorsWriter& writer, const Transformer& model, const Interventions& interventions,
                    ThreadPool& pool)
      : writer_(writer), model_(model), interventions_(interventions), pool_(pool) {}

  void on_activation(int layer, Hook hook, const Matrix& values) override {
    write(block_name(layer, kHookNames.at(static_cast<std::size_t>(hook))), values, 0);
    if (hook == Hook::z && writer_.has(block_name(layer, kResult))) write_results(layer, values);
  }
  void on_scores(const HeadId& head, Index /*sequence*/, const Matrix& scores) override {
    write(block_name(head.layer, kScores), scores, head.index * scores.size());
  }
  void on_pattern(const HeadId& head, Index /*sequence*/, const Matrix& pattern) override {
    write(block_name(head.layer, kPattern), pattern, head.index * pattern.size());
  }

 private:
  void write(const std::string& name, const Matrix& values, Index first) const {
    if (writer_.has(name)) writer_.write(name, values, first);
  }

  void write_results(int layer, const Matrix& z) const {
    const Index width = model_.config.d_model;
    for (Index first = 0; first < z.rows(); first += kRowsAtOnce) {
      const MatrixView rows = z.middleRows(first, std::min(kRowsAtOnce, z.rows() - first));
      Matrix results(rows.rows(), model_.config.heads * width);  // [pos, head·d_model]
      for (HeadId head{layer, 0}; head.index < model_.config.heads; ++head.index) {
        results.middleCols(head.index * width, width) =
            interventions_.gain(head) * head_contribution(model_, interventions_, head, rows, pool_);
      }
      write(block_name(layer, kResult), results, first * results.cols());
    }
  }

  const SafetensorsWriter& writer_;
  const Transformer& model_;
  const Interventions& interventions_;
  ThreadPool& pool_;
};

}  // namespace

std::vector<std::string> write_trace(const fs::path& path, const Transformer& model, std::span<const TokenId> ids,
                                     const Interventions& interventions, const std::vector<std::string>& only,
                                     const Compute& compute) {
  check_input(model.config, ids);
  const SafetensorsWriter::Layout layout = plan(model.config, std::ssize(ids), only);
  SafetensorsWriter writer(path, layout);
  StreamingObserver observer(writer, model, interventions, compute.pool);
  const Matrix stream = forward({model, Batch(ids), interventions, observer, compute});

  for (Index first = 0; writer.has("logits") && first < stream.rows(); first += kRowsAtOnce) {
    throw_if_cancelled(compute.stop);
    const MatrixView rows = stream.middleRows(first, std::min(kRowsAtOnce, stream.rows() - first));
    writer.write("logits", logits_of(model, rows, compute.pool), first * model.config.vocabulary);
  }
  writer.commit();

  std::vector<std::string> names;
  names.reserve(layout.size());
  for (const auto& entry : layout) names.push_back(entry.first);
  return names;
}

}  // namespace llmx
