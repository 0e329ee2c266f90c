#pragma once

#include <array>

#include <span>
#include "core/families/sandbox_recipe.hpp"
#include "core/families/worked_model.hpp"
#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx {

struct Example {
  const char* text;
  const char* asks;
  const char* written = "";  // by an encoder-decoder, so far
  /// A head of the original BERT that the sentence shows off.
  std::optional<HeadId> head_of_bert = {};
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

/// [MASK] stands for the model's own mask token.
constexpr std::array<Example, 5> kMaskedExamples = {{
    {"The keys to the old cabinet [MASK] on the table.", "was or were?"},
    {"She opened the door, read the letter and drank her [MASK].", "objects and their verbs", "", HeadId{7, 9}},
    {"Paris is the [MASK] of France.", "a fact"},
    {"The [MASK] barked at the postman.", "the clue comes later"},
    {"Where does she live? ||| She lives in [MASK].", "a pair of sentences"},
}};

constexpr std::array<Example, 5> kClassifierExamples = {{
    {"It is long, and sometimes moving.", "a close call"},
    {"The hotel was small but clean.", "which half wins?"},
    {"It was not bad at all.", "a negation"},
    {"I wanted to like it, and I could not.", "no harsh word"},
    {"The cook made soup. ||| Somebody prepared a meal.", "a pair of sentences"},
}};

constexpr std::array<Example, 5> kTranslationExamples = {{
    {"translate English to German: The house is wonderful.", "word by word", "Das Haus ist"},
    {"translate English to French: The black cat is sleeping.", "the order changes", "Le chat"},
    {"translate English to German: I have read the book.", "the verb goes last", "Ich habe das Buch"},
    {"translate English to German: The dog is small.", "der, die or das?"},
    {"summarize: The storm closed the harbour on Monday, and no ships could leave until Friday.", "another task"},
}};

constexpr std::array<Example, 4> kWorkedExamples = {{
    {worked::kSentence, "many, and past"},
    {"yesterday the dog near the keys", "the nouns trade places"},
    {"today the keys near the dog", "many, and present"},
    {"today the key near the dogs", "one, and present"},
}};

inline std::span<const Example> examples_for(lab::ModelKind reader) {
  return *std::array{&kSandboxExamples, &kPretrainedExamples, &kMaskedExamples, &kClassifierExamples,
                     &kTranslationExamples}
              .at(static_cast<std::size_t>(reader));
}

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
  const char* kind;
  int megabytes;
};

constexpr const char* kBertSource = "google-bert/bert-base-uncased";

constexpr std::array<KnownModel, 10> kKnownModels = {{
    {"GPT-2", "openai-community/gpt2", "Go on with a text", 548},
    {"DistilGPT-2", "distilbert/distilgpt2", "Go on with a text", 353},
    {"SmolLM2", "HuggingFaceTB/SmolLM2-135M-Instruct", "Go on with a text", 269},
    {"Pythia 70M", "EleutherAI/pythia-70m", "Go on with a text", 168},
    {"BERT", kBertSource, "Fill in a mask", 440},
    {"DistilBERT", "distilbert/distilbert-base-uncased", "Fill in a mask", 268},
    {"RoBERTa", "FacebookAI/roberta-base", "Fill in a mask", 499},
    {"Sentiment", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "Classify", 268},
    {"T5", "google-t5/t5-small", "Translate", 242},
    {"Flan-T5", "google/flan-t5-small", "Translate", 308},
}};

inline const KnownModel* find_known_model(std::string_view id) {
  const auto found = std::ranges::find(kKnownModels, id, &KnownModel::id);
  return found == kKnownModels.end() ? nullptr : &*found;
}

}  // namespace llmx
