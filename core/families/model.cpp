#include "core/families/model.hpp"

#include "core/error.hpp"
#include "core/text/utf8.hpp"

namespace llmx {

std::vector<TokenId> Vocabulary::encode(std::string_view text, bool bos, bool add_special) const {
  if (!tokenizer) throw Error("This model has no tokenizer.json. Add one to its folder, or give token ids with --ids.");
  std::vector<TokenId> ids = tokenizer->encode(text, add_special);
  return bos ? with_begin_token(std::move(ids)) : ids;
}

std::vector<TokenId> Vocabulary::with_begin_token(std::vector<TokenId> ids) const {
  if (begin_token && (ids.empty() || ids.front() != *begin_token)) ids.insert(ids.begin(), *begin_token);
  return ids;
}

std::string Vocabulary::token_text(TokenId id) const { return decode({&id, 1}); }

std::string Vocabulary::decode(std::span<const TokenId> ids) const {
  if (tokenizer) return utf8::escape_stray_bytes(tokenizer->decode(ids));
  std::string text;
  for (const TokenId id : ids) text += fmt::format("[{}]", id);
  return text;
}

}  // namespace llmx
