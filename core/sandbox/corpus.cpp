#include "core/sandbox/corpus.hpp"

#include "core/base/error.hpp"

namespace llmx::sandbox {

Corpus::Corpus(const Vocabulary& vocabulary) : begin_(vocabulary.begin_token.value_or(0)) {
  for (const WordClass& word_class : word_classes()) {
    for (const std::string_view word : word_class.words) {
      const std::vector<TokenId> ids = vocabulary.encode(word, false, false);
      if (ids.size() != 1) throw Error("This model does not know the word \"{}\". Train it again.", word);
      ids_[word] = ids.front();
    }
  }
}

std::vector<TokenId> Corpus::encode(const Sentence& sentence) const {
  std::vector<TokenId> ids{begin_};
  for (const std::string_view word : sentence.words) ids.push_back(id(word));
  return ids;
}

}  // namespace llmx::sandbox
