#include "core/text/tokenizer.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/text/byte_level.hpp"
#include "core/text/subword_model.hpp"
#include "core/text/text_stages.hpp"

namespace llmx {
namespace {

/// A token that is matched whole, before the text is split into words.
struct AddedToken {
  std::string content;
  TokenId id;
  bool strips_left, strips_right, matches_normalized;
  std::string sought = content;  // which is normalised too, if the text is
};

/// One place in a template: special tokens, or else one of the sentences.
struct Slot {
  std::vector<TokenId> ids;
  std::optional<int> sentence = {};
  int type = 0;
};
using Template = std::vector<Slot>;

Template read_template(const Fields& processor, const char* key) {
  constexpr std::size_t kMostSlots = 100;
  Template slots;
  for (const Fields& piece : processor.objects(key, "piece", kMostSlots)) {
    const Fields part = piece.object(piece.has("Sequence") ? "Sequence" : "SpecialToken");
    Slot& slot = slots.emplace_back(Slot{.type = part.integer("type_id", 0, kLargestInt, 0)});
    if (piece.has("Sequence")) {
      slot.sentence = part.choice("id", std::array<std::string_view, 2>{"A", "B"});
    } else {
      slot.ids =
          processor.object("special_tokens").object(part.text("id").c_str()).integers("ids", 0, kVocabularyLimit);
    }
  }
  return slots;
}

Slot read_special(const Fields& processor, const char* key) {
  const Json& token = processor.array(key);
  if (token.size() != 2 || !token[1].is_number_unsigned() || token[1] > kVocabularyLimit)
    processor.reject(key, "a token and its id");
  return {{token[1].get<TokenId>()}};
}

}  // namespace

struct Tokenizer::Pipeline {
  std::unique_ptr<const SubwordModel> model;
  Decoder decoder = byte_level::unspell;
  std::vector<TextStage> normalizers, pre_tokenizers;
  std::vector<AddedToken> added;  // longest first
  Template single = {{{}, 0}}, pair = {{{}, 0}, {{}, 1, 1}};

  explicit Pipeline(const Fields& description) : model(SubwordModel::read(description.object("model"))) {
    if (description.has("normalizer")) normalizers = read_normalizers(description.object("normalizer"));
    if (description.has("pre_tokenizer")) pre_tokenizers = read_pre_tokenizers(description.object("pre_tokenizer"));
    if (description.has("post_processor")) read_post_processor(description.object("post_processor"));
    if (description.has("added_tokens")) read_added_tokens(description);
    if (description.has("decoder")) decoder = read_decoder(description.object("decoder"));
  }

  void read_added_tokens(const Fields& description) {
    for (const Json& item : description.array("added_tokens")) {
      const Fields token(item, "An added token in " + description.source());
      if (token.flag("single_word", false)) refuse_component(token, "single_word");
      if (token.text("content").empty()) token.reject("content", "some text");
      added.push_back({token.text("content"), token.integer("id", 0, kVocabularyLimit), token.flag("lstrip", false),
                       token.flag("rstrip", false), token.flag("normalized", false)});
      const Pieces normal =
          added.back().matches_normalized ? apply_stages(normalizers, added.back().content, true) : Pieces();
      if (!normal.empty()) added.back().sought = normal[0];
    }
    std::ranges::stable_sort(added, std::greater(), [](const AddedToken& token) { return token.sought.size(); });
  }

  void read_post_processor(const Fields& processor) {
    const std::string type = processor.text("type");
    if (type == "Sequence") {
      for (const Json& item : processor.array("processors")) read_post_processor(Fields(item, processor.source()));
    } else if (type == "TemplateProcessing") {
      single = read_template(processor, "single");
      if (processor.has("pair")) pair = read_template(processor, "pair");
    } else if (type == "BertProcessing" || type == "RobertaProcessing") {
      const Slot opening = read_special(processor, "cls");
      const Slot closing = read_special(processor, "sep");
      single = {opening, {{}, 0}, closing};
      pair = type == "BertProcessing" ? Template{opening, {{}, 0}, closing, {{}, 1, 1}, {closing.ids, {}, 1}}
                                      : Template{opening, {{}, 0}, closing, closing, {{}, 1}, closing};
    } else if (type != "ByteLevel") {  // which only adjusts offsets
      refuse_component(processor, type);
    }
  }

  void encode(std::string_view text, std::vector<TokenId>& ids) const {
    if (!utf8::is_valid(text))
      throw Error("The text is not valid UTF-8. Convert it, or read it from a file with --file.");
    split_at_added(text, false, ids, [&](std::string_view raw, bool opens_text) {
      for (const std::string& normal : apply_stages(normalizers, std::string(raw), opens_text)) {
        split_at_added(normal, true, ids, [&](std::string_view part, bool opens_raw) {
          for (const std::string& word : apply_stages(pre_tokenizers, std::string(part), opens_text && opens_raw))
            model->encode(word, ids);
        });
      }
    });
  }

  Pair fill(const Template& slots, const std::array<std::string_view, 2>& sentences, bool add_special) const {
    Pair filled;
    for (const Slot& slot : slots) {
      if (slot.type > 0 && filled.second == 0) filled.second = std::ssize(filled.ids);
      if (slot.sentence) encode(sentences.at(*slot.sentence), filled.ids);
      if (add_special) filled.ids.insert(filled.ids.end(), slot.ids.begin(), slot.ids.end());
    }
    return filled;
  }

  /// Cuts the text at its added tokens, and hands what lies between them to `encode_between`, with whether it comes
  /// first.
  template <class Encode>
  void split_at_added(std::string_view text, bool normalized, std::vector<TokenId>& ids,
                      const Encode& encode_between) const {
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size();) {
      const auto token = std::ranges::find_if(added, [&](const AddedToken& candidate) {
        return candidate.matches_normalized == normalized && text.substr(at).starts_with(candidate.sought);
      });
      if (token == added.end()) {
        ++at;
        continue;
      }
      const std::string_view before = text.substr(start, at - start);
      encode_between(token->strips_left ? utf8::without_trailing_space(before) : before, start == 0);
      ids.push_back(token->id);
      at += token->sought.size();
      if (token->strips_right) at = text.size() - utf8::without_leading_space(text.substr(at)).size();
      start = at;
    }
    encode_between(text.substr(start), start == 0);
  }
};

Tokenizer::Tokenizer(const Json& description, const std::string& source)
    : pipeline_(std::make_shared<const Pipeline>(Fields(description, source))) {}

std::vector<TokenId> Tokenizer::encode(std::string_view text, bool add_special) const {
  return pipeline_->fill(pipeline_->single, {text, ""}, add_special).ids;
}

Tokenizer::Pair Tokenizer::encode_pair(std::string_view first, std::string_view second, bool add_special) const {
  return pipeline_->fill(pipeline_->pair, {first, second}, add_special);
}

std::vector<TokenId> Tokenizer::opening_tokens() const {
  const Template& slots = pipeline_->single;
  const auto text = std::ranges::find(slots, 0, &Slot::sentence);
  return pipeline_->fill({slots.begin(), text}, {}, /*add_special=*/true).ids;
}

std::vector<TokenId> Tokenizer::closing_tokens() const {
  const Template& slots = pipeline_->single;
  const auto text = std::ranges::find(slots, 0, &Slot::sentence);
  return pipeline_->fill({text, slots.end()}, {}, /*add_special=*/true).ids;
}

std::optional<TokenId> Tokenizer::added_token(std::string_view content) const {
  const auto found = std::ranges::find(pipeline_->added, content, &AddedToken::content);
  return found == pipeline_->added.end() ? std::nullopt : std::optional(found->id);
}

std::optional<TokenId> Tokenizer::unknown_token() const { return pipeline_->model->unknown(); }

std::string Tokenizer::decode(std::span<const TokenId> ids) const {
  std::string bytes;
  for (const TokenId id : ids) {
    const auto added = std::ranges::find(pipeline_->added, id, &AddedToken::id);
    bytes += added != pipeline_->added.end() ? added->content : pipeline_->decoder(pipeline_->model->spelling(id));
  }
  return bytes;
}

std::string Tokenizer::token_text(TokenId id) const { return utf8::escape_stray_bytes(decode({&id, 1})); }

}  // namespace llmx
