#pragma once

#include <array>

#include "core/sandbox/recipe.hpp"

namespace llmx {

struct Example {
  const char* text;
  const char* asks;
};

constexpr std::array<Example, 5> kSandboxExamples = {{
    {"after the rain , yesterday , Omar noticed that the book behind the keys", "was or were?"},
    {"today , after the fire , Anna saw that the old boxes", "are or were?"},
    {"after the frost , recently , Ben found that the rope was", "what happened to it?"},
    {"tonight , after the flood , Priya saw that the coats are wet so", "he or she?"},
    {"after the rain , yesterday , Omar noticed that the book behind the keys was wet so he left .",
     "a whole sentence"},
}};

constexpr std::array<Example, 5> kPretrainedExamples = {{
    {"After John and Mary went to the store, John gave a bottle of milk to", "who gets it?"},
    {"Mr Quillfeather opened the door. Everyone turned to look at Mr", "copying a name"},
    {"The keys to the old cabinet in the hall", "is or are?"},
    {"Monday, Tuesday, Wednesday,", "what comes next?"},
    {"Sarah dropped the vase, and then", "he or she?"},
}};

struct Preset {
  const char* name;
  int heads, d_k, d_model, layers;
  /// Shown for its shapes, with random weights until it is trained.
  bool shapes_only = false;
  const char* real_model = nullptr;
};

constexpr std::array<Preset, 9> kPresets = {{
    {"Default", 4, 16, 64, 1},
    {"One head", 1, 64, 64, 1},
    {"Three blocks deep", 4, 16, 64, 3},
    {"Wider heads", 4, 64, 256, 1, true},
    {"The original transformer", 8, 64, 512, 1, true},
    {"GPT-2 and BERT", 12, 64, 768, 1, true, "openai-community/gpt2"},
    {"A large model", 32, 128, 4096, 1, true},
    {"128 heads", 128, 32, 4096, 1, true},
    {"Not square", 6, 64, 512, 1, true},
}};
constexpr std::size_t kDeepPreset = 2;

struct KnownModel {
  const char* name;
  const char* id;
  const char* download;
};

constexpr std::array<KnownModel, 2> kKnownModels = {
    {{"GPT-2", "openai-community/gpt2", "548 MB"}, {"DistilGPT-2", "distilbert/distilgpt2", "353 MB"}}};

}  // namespace llmx
