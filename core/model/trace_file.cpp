#include "core/model/trace.hpp"

#include <algorithm>
#include <array>

#include <ranges>
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

constexpr Index kRowsAtOnce = 32;
constexpr const char* kResult = "attn.hook_result";

/// What a part is called in the second half of a decoder block; empty if the first half has written it.
std::string cross_name(const std::string& part) {
  const std::map<std::string, std::string> renamed = {{"hook_resid_pre", ""},
                                                      {"ln1.hook_out", "ln2.hook_out"},
                                                      {"hook_attn_out", "hook_cross_attn_out"},
                                                      {"hook_resid_mid", "hook_resid_mid_cross"},
                                                      {"ln2.hook_out", "ln3.hook_out"}};
  if (part.starts_with("attn.")) return "cross_" + part;
  return renamed.contains(part) ? renamed.at(part) : part;
}

std::string name_of(const Config& config, int layer, const char* part) {
  const HeadId head = config.head(layer, 0);
  const std::string own = head.stack == Stack::cross ? cross_name(part) : part;
  const char* stack = std::array{"blocks", "encoder", "decoder", "decoder"}.at(static_cast<std::size_t>(head.stack));
  return own.empty() ? "" : fmt::format("{}.{}.{}", stack, head.block, own);
}

/// Empty for an activation that is not written.
std::string name_of(const Config& config, int layer, Hook hook) {
  // With no norm before it, a sub-layer's input is the stream itself.
  const bool is_copy = std::ranges::any_of(wiring_of(config.layers[layer]), [&](const SubLayer& sub) {
    return hook == sub.input && !sub.norms_input && config.has_norms();
  });
  return is_copy || !has_hook(config.layers[layer], hook) ? "" : name_of(config, layer, hook_names(hook).trace);
}

Shape shape_of(Hook hook, const Config& config, Index queries, Index keys) {
  if (is_attention(hook)) return {config.heads, queries, keys};
  if (is_of_keys(hook)) return {keys, config.key_heads(), config.d_k};
  if (is_split_by_head(hook)) return {queries, config.heads, config.d_k};
  return {queries, Site{.hook = hook}.columns(config).count};
}

/// A classifier has one row of them, and any other model a row for each token.
Index logit_rows(const Config& config, const Prompt& prompt) {
  return config.output == Output::label ? 1 : std::ssize(prompt.ids);
}

SafetensorsWriter::Layout layout_of(const Config& config, const Prompt& prompt, const std::vector<std::string>& only) {
  SafetensorsWriter::Layout layout;
  for (int layer = 0; layer < config.depth(); ++layer) {
    const Index queries = std::ssize(config.in_encoder(layer) ? prompt.source : prompt.ids);
    const Index keys = config.is_cross(layer) ? std::ssize(prompt.source) : queries;
    for (const Hook hook : kHooks | std::views::transform(&HookNames::hook)) {
      if (std::string name = name_of(config, layer, hook); !name.empty() && hook != Hook::direction)
        layout.emplace_back(std::move(name), shape_of(hook, config, queries, keys));
    }
    layout.emplace_back(name_of(config, layer, kResult), Shape{queries, config.heads, config.d_model});
  }
  if (config.predicts()) layout.emplace_back("logits", Shape{logit_rows(config, prompt), config.logits()});

  const auto matches = [](const std::string& glob, const auto& entry) { return matches_pattern(glob, entry.first); };
  for (const std::string& glob : only) {
    if (std::ranges::none_of(layout, [&](const auto& entry) { return matches(glob, entry); })) {
      throw Error("No activation is called \"{}\". Names look like {}; try \"*hook_pattern\".", glob,
                  name_of(config, 0, Hook::pattern));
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
    write(name_of(model_.config, layer, hook), values, 0);
    if (hook == Hook::z && writer_.has(name_of(model_.config, layer, kResult))) write_results(layer, values);
  }
  void on_scores(int layer, int head, Index /*sequence*/, const Matrix& scores) override {
    write(name_of(model_.config, layer, Hook::scores), scores, head * scores.size());
  }
  void on_pattern(int layer, int head, Index /*sequence*/, const Matrix& pattern) override {
    write(name_of(model_.config, layer, Hook::pattern), pattern, head * pattern.size());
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
      for (HeadId head = model_.config.head(layer, 0); head.index < model_.config.heads; ++head.index) {
        results.middleCols(head.index * width, width) =
            interventions_.gain(head) * head_contribution(model_, interventions_, head, rows, pool_);
      }
      write(name_of(model_.config, layer, kResult), results, first * results.cols());
    }
  }

  const SafetensorsWriter& writer_;
  const Transformer& model_;
  const Interventions& interventions_;
  ThreadPool& pool_;
};

}  // namespace

std::vector<std::string> write_trace(const fs::path& path, const Transformer& model, const Prompt& prompt,
                                     const Interventions& interventions, const std::vector<std::string>& only,
                                     const Compute& compute) {
  check_input(model.config, prompt);
  const SafetensorsWriter::Layout layout = layout_of(model.config, prompt, only);
  SafetensorsWriter writer(path, layout);
  StreamingObserver observer(writer, model, interventions, compute.pool);
  const Matrix stream = forward({model, Batch(prompt), interventions, observer, compute});

  const Index count = writer.has("logits") ? logit_rows(model.config, prompt) : 0;
  for (Index first = 0; first < count; first += kRowsAtOnce) {
    throw_if_cancelled(compute.stop);
    const MatrixView rows = stream.middleRows(first, std::min(kRowsAtOnce, count - first));
    writer.write("logits", logits_of(model, rows, compute.pool), first * model.config.logits());
  }
  writer.commit();

  return mapped(layout, [](const auto& entry) { return entry.first; });
}

}  // namespace llmx
