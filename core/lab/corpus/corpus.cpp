#include "core/lab/corpus/corpus.hpp"

#include "core/base/checksum.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kPieceBytes = 1U << 16U;
constexpr std::size_t kContextBytes = 96;  // on either side of a cut

std::size_t start_of_character(const std::string& text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return at;
}

std::string context_before(const std::string& text, std::size_t cut) {
  const std::size_t first = start_of_character(text, cut - std::min(cut, kContextBytes));
  return text.substr(first, cut - first);
}

bool opens_with(const std::vector<TokenId>& ids, const std::vector<TokenId>& start) {
  return std::ranges::mismatch(start, ids).in1 == start.end();
}

}  // namespace

CorpusIdentity CorpusIdentity::of(const Corpus& corpus, const std::stop_token& stop) {
  CorpusIdentity identity{fs::path(corpus.source).filename().string(), ""};
  CorpusReader reader(corpus);
  std::string piece;
  bool has_words = false;
  const auto next = [&]() -> std::string_view {
    throw_if_cancelled(stop);
    piece = reader.next();
    identity.bytes += piece.size();
    has_words = has_words || !utf8::without_leading_space(piece).empty();
    return piece;
  };
  identity.hash = fmt::format("{:02x}", fmt::join(digest(DigestKind::sha256, next), ""));
  if (!has_words) throw Error("{} holds no text. Give a file of plain text, and not a pipe.", corpus.source);
  return identity;
}

CorpusReader::CorpusReader(const Corpus& corpus)
    : decoder_(corpus.source, {.encoding = corpus.is_sample() ? "" : corpus.encoding}),
      size_(corpus.is_sample() ? text_file("sample.txt").size()
                               : file_.emplace(corpus.source, File::Mode::read).size()) {}

std::string CorpusReader::next() {
  std::string text;
  while (text.empty() && read_ < size_) {
    std::string bytes(std::min<std::uint64_t>(kPieceBytes, size_ - read_), '\0');
    if (file_) {
      file_->read(read_, std::as_writable_bytes(std::span(bytes)));
    } else {
      bytes = text_file("sample.txt").substr(read_, bytes.size());
    }
    read_ += bytes.size();
    text = decoder_.decode(std::move(bytes), read_ == size_);
  }
  return text;
}

TokenReader::TokenReader(const Corpus& corpus, const Vocabulary& vocabulary)
    : reader_(corpus), vocabulary_(vocabulary) {}

std::vector<TokenId> TokenReader::encode(const std::string& text) const {
  return vocabulary_.encode(text, /*bos=*/false, /*add_special=*/false);
}

std::size_t TokenReader::find_cut() const {
  constexpr std::size_t kSearched = 2048;
  if (waiting_.size() < 2 * kSearched) return 0;
  const std::size_t last = start_of_character(waiting_, waiting_.size() - kContextBytes);
  // Before a space is safest, but not every script has them.
  for (const bool wants_space : {true, false}) {
    for (std::size_t cut = last; cut > last - kSearched; cut = start_of_character(waiting_, cut - 1)) {
      if (wants_space && (waiting_[cut] != ' ' || std::isspace(static_cast<unsigned char>(waiting_[cut - 1])) != 0))
        continue;
      const std::string before = context_before(waiting_, cut);
      const std::string after = waiting_.substr(cut, start_of_character(waiting_, cut + kContextBytes) - cut);
      if (opens_with(encode(before + after), encode(before))) return cut;
    }
  }
  return last;
}

void TokenReader::read_on() {
  const std::string piece = reader_.next();
  waiting_ += piece;
  has_ended_ = piece.empty();
  const std::size_t cut = has_ended_ ? waiting_.size() : find_cut();
  if (cut == 0) return;
  // A tokenizer may treat the start of a text in a way of its own, so what came before goes first, and is dropped.
  const std::vector<TokenId> known = encode(before_);
  std::vector<TokenId> ids = encode(before_ + waiting_.substr(0, cut));
  if (opens_with(ids, known)) {
    ids.erase(ids.begin(), ids.begin() + std::ssize(known));
  } else {
    ids = encode(waiting_.substr(0, cut));
  }
  tokens_.insert(tokens_.end(), ids.begin(), ids.end());
  made_ += static_cast<double>(ids.size());
  bytes_ += static_cast<double>(cut);
  before_ = context_before(waiting_, cut);
  waiting_.erase(0, cut);
}

std::vector<TokenId> TokenReader::take(std::size_t count) {
  while (tokens_.size() < count && !has_ended_) read_on();
  const auto end = tokens_.begin() + static_cast<Index>(std::min(count, tokens_.size()));
  std::vector<TokenId> taken(tokens_.begin(), end);
  tokens_.erase(tokens_.begin(), end);
  return taken;
}

double TokenReader::bytes_taken() const {
  return made_ == 0 ? 0 : bytes_ * (1 - static_cast<double>(tokens_.size()) / made_);
}

}  // namespace llmx::lab
