#pragma once

#include <array>

#include <span>
#include "core/families/worked_model.hpp"
#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx {

constexpr const char* kGpt2Source = "openai-community/gpt2";
constexpr const char* kChatModelSource = "HuggingFaceTB/SmolLM2-135M-Instruct";
constexpr const char* kBertSource = "google-bert/bert-base-uncased";

struct Example {
  const char* text;
  const char* asks;          // its entry of window.txt, under "example"
  const char* written = "";  // by an encoder-decoder, so far
  /// A head of one model that the sentence shows off, and where.
  struct Showcase {
    const char* model;
    HeadId head;
    const char* beat;
  };
  std::optional<Showcase> showcase = {};
};

constexpr std::array<Example, 5> kSandboxExamples = {{
    {"after the rain , yesterday , Omar noticed that the book behind the keys", "was_were"},
    {"today , after the fire , Anna saw that the old boxes", "are_were"},
    {"after the frost , recently , Ben found that the rope was", "what_happened"},
    {"tonight , after the flood , Priya saw that the coats are wet so", "he_she"},
    {"after the rain , yesterday , Omar noticed that the book behind the keys was wet so he left .", "whole_sentence"},
}};

constexpr std::array<Example, 6> kPretrainedExamples = {{
    {"After John and Mary went to the store, John gave a bottle of milk to", "who_gets"},
    {"Mr Quillfeather opened the door. Everyone turned to look at Mr", "copying_name"},
    {"The keys to the old cabinet in the hall", "is_are"},
    {"Monday, Tuesday, Wednesday,", "what_comes_next"},
    {"Sarah dropped the vase, and then", "he_she"},
    {"Mary said that", "she_into_he", "", Example::Showcase{kGpt2Source, {10, 9}, "directions"}},
}};

constexpr std::array<Example, 4> kChatExamples = {{
    {"What do bees make?", "question"},
    {"Write one sentence about the sea.", "request"},
    {"Who was the first person on the Moon?", "fact"},
    {"Give me a tip for a job interview.", "advice"},
}};

/// [MASK] stands for the model's own mask token.
constexpr std::array<Example, 5> kMaskedExamples = {{
    {"The keys to the old cabinet [MASK] on the table.", "was_were"},
    {"She opened the door, read the letter and drank her [MASK].", "objects_verbs", "",
     Example::Showcase{kBertSource, {7, 9}, "views"}},
    {"Paris is the [MASK] of France.", "fact"},
    {"The [MASK] barked at the postman.", "clue_comes_later"},
    {"Where does she live? ||| She lives in [MASK].", "pair_sentences"},
}};

constexpr std::array<Example, 5> kClassifierExamples = {{
    {"It is long, and sometimes moving.", "close_call"},
    {"The hotel was small but clean.", "which_half_wins"},
    {"It was not bad at all.", "negation"},
    {"I wanted to like it, and I could not.", "no_harsh_word"},
    {"The cook made soup. ||| Somebody prepared a meal.", "pair_sentences"},
}};

constexpr std::array<Example, 5> kTranslationExamples = {{
    {"translate English to German: The house is wonderful.", "word_by_word", "Das Haus ist"},
    {"translate English to French: The black cat is sleeping.", "order_changes", "Le chat"},
    {"translate English to German: I have read the book.", "verb_goes_last", "Ich habe das Buch"},
    {"translate English to German: The dog is small.", "der_die_das"},
    {"summarize: The storm closed the harbour on Monday, and no ships could leave until Friday.", "another_task"},
}};

constexpr std::array<Example, 4> kWorkedExamples = {{
    {worked::kSentence, "many_past"},
    {"yesterday the dog near the cats", "nouns_trade_places"},
    {"today the cats near the dog", "many_present"},
    {"today the cat near the dogs", "one_present"},
}};

inline std::span<const Example> examples_for(lab::ModelKind reader) {
  return std::array<std::span<const Example>, 5>{kSandboxExamples, kPretrainedExamples, kMaskedExamples,
                                                 kClassifierExamples, kTranslationExamples}
      .at(static_cast<std::size_t>(reader));
}

struct Preset {
  const char* name;  // likewise, under "preset"
  int heads, d_k, d_model, layers;
  /// Shown for its shapes, with random weights until it is trained.
  bool shapes_only = false;
  const char* real_model = nullptr;
};

constexpr std::array<Preset, 9> kPresets = {{
    {"default", 4, 16, 64, 1},
    {"one_head", 1, 64, 64, 1},
    {"three_blocks_deep", 4, 16, 64, 3},
    {"wider_heads", 4, 64, 256, 1, true},
    {"original_transformer", 8, 64, 512, 1, true},
    {"gpt_2_bert", 12, 64, 768, 1, true, kGpt2Source},
    {"large_model", 32, 128, 4096, 1, true},
    {"128_heads", 128, 32, 4096, 1, true},
    {"not_square", 6, 64, 512, 1, true},
}};
constexpr std::size_t kDeepPreset = 2;

struct KnownModel {
  const char* name;
  const char* id;
  const char* kind;  // under "models"
  const char* use;   // under "good_for"
  int megabytes;     // of its weights, on the hub and in memory
  bool is_gated = false;

  /// A page has 2 GB of memory at most, and nobody should start such a download by a slip.
  bool is_large() const { return megabytes > 1000; }
};

constexpr auto kKnownModels = std::to_array<KnownModel>({
    {"GPT-2", kGpt2Source, "go_on_text", "known_circuits", 548},
    {"DistilGPT-2", "distilbert/distilgpt2", "go_on_text", "quick_trials", 353},
    {"SmolLM2", kChatModelSource, "go_on_text", "chat", 269},
    {"Pythia 70M", "EleutherAI/pythia-70m", "go_on_text", "training_stages", 168},
    {"BERT", kBertSource, "fill_in_mask", "grammar_heads", 440},
    {"DistilBERT", "distilbert/distilbert-base-uncased", "fill_in_mask", "quick_trials", 268},
    {"RoBERTa", "FacebookAI/roberta-base", "fill_in_mask", "better_guesses", 499},
    {"ModernBERT", "answerdotai/ModernBERT-base", "fill_in_mask", "windows", 599},
    {"Sentiment", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "classify", "one_verdict", 268},
    {"T5", "google-t5/t5-small", "translate", "cross_attention", 242},
    {"Flan-T5", "google/flan-t5-small", "translate", "instructions", 308},
    {"Gemma 3 270M", "google/gemma-3-270m-it", "recent", "norm_after", 536, true},
    {"Qwen3 0.6B", "Qwen/Qwen3-0.6B", "recent", "many_languages", 1503},
    {"OLMo 2 1B", "allenai/OLMo-2-0425-1B-Instruct", "recent", "open_data", 2970},
    {"Gemma 2 2B", "google/gemma-2-2b-it", "recent", "much_studied", 5229, true},
    {"Phi-3 3.8B", "microsoft/Phi-3-mini-4k-instruct", "recent", "reasoning", 7642},
    {"Mistral 7B", "mistralai/Mistral-7B-v0.3", "recent", "facts", 14496},
    {"Llama 3 8B", "meta-llama/Meta-Llama-3-8B", "recent", "papers", 16061, true},
});

inline const KnownModel* find_known_model(std::string_view id) {
  const auto found = std::ranges::find(kKnownModels, id, &KnownModel::id);
  return found == kKnownModels.end() ? nullptr : &*found;
}

}  // namespace llmx
