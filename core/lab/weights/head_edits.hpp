#pragma once

#include "core/families/open_model.hpp"
#include "core/model/interventions.hpp"
#include "core/sandbox/skills.hpp"
#include "core/sandbox/training.hpp"

namespace llmx::lab {

/// Ways to change a sandbox model for good, so that it does without a head.
enum class EditMethod : std::uint8_t { prune, damp, cap, fine_tune, auxiliary_loss };
constexpr std::array<std::string_view, 5> kEditMethodNames = {"prune", "damp", "cap", "fine-tune", "aux-loss"};

struct HeadEdit {
  HeadId head;
  float gain = 0.25F;
  /// On the band's Frobenius norm. By default half of what it is.
  std::optional<float> cap = {};
  float penalty = 0.1F;  // the weight of either added loss
  bool operator==(const HeadEdit&) const = default;
};

/// How a model does, and how loud the head is in it. Sizes are root-mean-square lengths for a token, on unseen
/// sentences.
struct HeadStats {
  sandbox::SkillScores skills{};
  std::int64_t parameters = 0;
  float activation = 0, band = 0, contribution = 0;  // 0 for a head that is gone
};

/// Throws an Error for a model that is not a trained sandbox, or that cannot be changed that way.
Model edit_head(const Model& model, EditMethod method, const HeadEdit& edit, const Compute& compute);

/// `head` is none after pruning.
HeadStats measure_head(const Model& model, const std::optional<HeadId>& head, const Compute& compute);

std::string describe_edit(EditMethod method, const HeadEdit& edit, const Config& config);

}  // namespace llmx::lab

namespace llmx {

/// Writes the model with each head's band of W^O multiplied by its gain, in the format that it came in. Every tensor
/// becomes float32, so that nothing is rounded. The folder must be new or empty, and appears whole or not at all.
void save_damped(const Model& model, const Interventions& interventions, const fs::path& folder, const HubSettings& hub,
                 const Compute& compute);

}  // namespace llmx
