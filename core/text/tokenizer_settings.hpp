#pragma once

#include "core/base/json.hpp"

/// What tokenizer_config.json adds to tokenizer.json, as transformers 5 applies it.
namespace llmx {

/// The classes of transformers, by which settings they follow.
enum class TokenizerClass : std::uint8_t {
  plain,         // none that change how text is split
  bert,          // letter case and accents
  prefix_space,  // whether the first word gets a space
  gpt2,          // the same, with no other stage
  llama,         // the same, with the whole pipeline rebuilt around it
  t5             // none, but it always splits at white space
};

/// From the "tokenizer_class" in `fields`, or else from a model's type. A class that does not split as its
/// tokenizer.json says is refused by name.
TokenizerClass tokenizer_class_in(const Fields& fields);
TokenizerClass tokenizer_class_for(std::string_view model_type);
/// These families' checkpoints name a class that would split otherwise than they were trained to, so transformers goes
/// by their tokenizer.json alone.
bool ignores_tokenizer_class(std::string_view model_type);

/// Changes how `description` normalises and splits.
void apply_splitting_settings(Json& description, TokenizerClass kind, const Fields& settings);

/// Adds the tokens that `settings` lists or names. `listed` is added_tokens.json, or null.
void add_configured_tokens(Json& description, const Fields& settings, const Json& listed);

/// The text of a setting such as "bos_token", which is a text or an object.
std::string special_token_text(const Fields& settings, const char* key, const std::string& fallback = "");

/// The tokenizer.json that an older BERT checkpoint's vocab.txt stands for. `options` is its tokenizer_config.json.
Json describe_word_list(std::string_view lines, const Fields& options);

}  // namespace llmx
