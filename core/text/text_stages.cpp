#include "core/text/text_stages.hpp"

#include "core/error.hpp"
#include "core/text/byte_level.hpp"
#include "core/text/regex.hpp"
#include "core/text/utf8.hpp"

namespace llmx {
namespace {

using Pieces = std::vector<std::string>;

// White_Space is spelled out because PCRE2's \s also takes U+180E, which Hugging Face's does not.
constexpr const char* kGpt2Words = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+)"
                                   R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)";
constexpr const char* kWordsAndPunctuation = R"([\p{P}!-/:-@\[-`{-~]|[^\p{White_Space}\p{P}!-/:-@\[-`{-~]+)";

TextStage keep_matches(const char* pattern) {
  return [regex = Regex(pattern)](const std::string& text) {
    const auto matches = regex.find_all(text);
    return Pieces(matches.begin(), matches.end());
  };
}

TextStage replace(const Fields& component) {
  const Fields pattern = component.object("pattern");
  return [regex = pattern.has("Regex") ? Regex(pattern.text("Regex")) : Regex::literal(pattern.text("String")),
          content = component.text("content")](const std::string& text) {
    std::string result;
    const char* rest = text.data();
    for (const std::string_view match : regex.find_all(text)) {
      result.append(rest, match.begin()).append(content);
      rest = match.end();
    }
    return Pieces{result.append(rest, text.data() + text.size())};
  };
}

std::vector<TextStage> byte_level_stages(const Fields& component) {
  std::vector<TextStage> stages;
  if (component.flag("add_prefix_space", true)) {
    stages.emplace_back([](const std::string& text) { return Pieces{text.starts_with(' ') ? text : ' ' + text}; });
  }
  if (component.flag("use_regex", true)) stages.push_back(keep_matches(kGpt2Words));
  stages.emplace_back([](const std::string& text) { return Pieces{byte_level::spell(text)}; });
  return stages;
}

std::vector<TextStage> read_sequence(const Fields& sequence, const char* key,
                                     std::vector<TextStage> (*read)(const Fields&)) {
  std::vector<TextStage> stages;
  for (const Json& item : sequence.array(key)) {
    std::ranges::move(read(Fields(item, sequence.source())), std::back_inserter(stages));
  }
  return stages;
}

}  // namespace

void refuse_component(const Fields& component, std::string_view what) {
  throw Error("{} uses {}, which LLM Explorer does not implement. Choose another model, or give token ids with --ids.",
              component.source(), what);
}

std::vector<TextStage> read_normalizers(const Fields& normalizer) {
  const std::string type = normalizer.text("type");
  if (type == "Sequence") return read_sequence(normalizer, "normalizers", read_normalizers);
  if (type == "Lowercase") return {[](const std::string& text) { return Pieces{utf8::to_lower(text)}; }};
  if (type == "Replace") return {replace(normalizer)};
  refuse_component(normalizer, type);
}

std::vector<TextStage> read_pre_tokenizers(const Fields& pre_tokenizer) {
  const std::string type = pre_tokenizer.text("type");
  if (type == "Sequence") return read_sequence(pre_tokenizer, "pretokenizers", read_pre_tokenizers);
  if (type == "ByteLevel") return byte_level_stages(pre_tokenizer);
  if (type == "BertPreTokenizer") return {keep_matches(kWordsAndPunctuation)};
  refuse_component(pre_tokenizer, type);
}

std::vector<std::string> apply_stages(const std::vector<TextStage>& stages, std::string text) {
  Pieces pieces{std::move(text)};
  for (const TextStage& stage : stages) {
    Pieces next;
    for (const std::string& piece : pieces) {
      if (!piece.empty()) std::ranges::move(stage(piece), std::back_inserter(next));
    }
    pieces = std::move(next);
  }
  return pieces;
}

}  // namespace llmx
