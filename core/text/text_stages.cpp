#include "core/text/text_stages.hpp"

#include "core/base/error.hpp"
#include "core/text/byte_level.hpp"
#include "core/text/regex.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostStages = 100;

std::string byte_named(const std::string& spelling) {
  const bool names_one = spelling.size() == 6 && spelling.starts_with("<0x") &&
                         spelling.find_first_not_of("0123456789ABCDEF", 3) == 5 && spelling[5] == '>';
  return names_one ? std::string(1, static_cast<char>(std::stoi(spelling.substr(3), nullptr, 16))) : spelling;
}

}  // namespace

void refuse_component(const Fields& component, std::string_view what) {
  throw Error(
      "{} uses {:.80}, which LLM Explorer does not implement. Choose another model, or give token ids with --ids.",
      component.source(), what);
}

std::vector<TextStage> read_sequence(const Fields& sequence, const char* key,
                                     std::vector<TextStage> (*read)(const Fields&)) {
  std::vector<TextStage> stages;
  for (const Fields& item : sequence.objects(key, "part", kMostStages))
    std::ranges::move(read(item), std::back_inserter(stages));
  return stages;
}

Regex read_pattern(const Fields& component) {
  const Fields pattern = component.object("pattern");
  if (!pattern.has("Regex")) return Regex::literal(pattern.text("String"));
  return Regex(pattern.text("Regex"));
}

std::string replaced(const std::string& text, const Regex& pattern, const std::string& content) {
  std::string result;
  const char* rest = text.data();
  for (const std::string_view match : pattern.find_all_with_empty(text)) {
    result.append(rest, match.data() - rest).append(content);
    rest = match.data() + match.size();
  }
  return result.append(rest, text.data() + text.size());
}

Decoder read_decoder(const Fields& decoder) {
  const std::string type = decoder.text("type");
  if (type == "ByteLevel") return byte_level::unspell;
  if (type == "ByteFallback") return byte_named;
  // These two act on the whole text, and would take the first token's space away.
  if (type == "Fuse" || type == "Strip") return [](std::string spelling) { return spelling; };
  if (type == "WordPiece") {
    return [prefix = decoder.text("prefix", "##")](const std::string& spelling) {
      return spelling.starts_with(prefix) ? spelling.substr(prefix.size()) : ' ' + spelling;
    };
  }
  if (type == "Metaspace" || type == "Replace") {
    const bool is_metaspace = type == "Metaspace";
    const std::string from = is_metaspace ? decoder.text("replacement") : decoder.object("pattern").text("String");
    return [from, to = is_metaspace ? " " : decoder.text("content")](std::string spelling) {
      for (std::size_t at = 0; !from.empty() && (at = spelling.find(from, at)) != std::string::npos; at += to.size())
        spelling.replace(at, from.size(), to);
      return spelling;
    };
  }
  if (type != "Sequence") refuse_component(decoder, type);
  std::vector<Decoder> parts = mapped(decoder.objects("decoders", "part", kMostStages), read_decoder);
  return [parts](std::string spelling) {
    for (const Decoder& part : parts) spelling = part(std::move(spelling));
    return spelling;
  };
}

Pieces apply_stages(const std::vector<TextStage>& stages, std::string text, bool is_first) {
  // Stages that each lengthen the text could otherwise use up all memory.
  const std::size_t limit = 64 * text.size() + (std::size_t{1} << 20U);
  Pieces pieces{std::move(text)};
  for (const TextStage& stage : stages) {
    Pieces next;
    std::size_t bytes = 0;
    for (const std::string& piece : pieces) {
      for (std::string& part : piece.empty() ? Pieces() : stage(piece, is_first && &piece == pieces.data())) {
        bytes += part.size();
        if (bytes > limit)
          throw Error("This model's tokenizer makes the text more than 64 times as long. Check its tokenizer.json.");
        next.push_back(std::move(part));
      }
    }
    pieces = std::move(next);
  }
  std::erase(pieces, "");
  return pieces;
}

}  // namespace llmx
