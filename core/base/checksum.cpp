#include "core/base/checksum.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <xxhash.h>

#include <array>
#include <memory>
#include <vector>

#include "core/base/error.hpp"

namespace llmx {
namespace {

std::string digest(const EVP_MD* kind, std::string_view prefix, const File& file, const std::stop_token& stop) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), kind) != 1) throw Error("OpenSSL cannot compute checksums here.");
  EVP_DigestUpdate(context.get(), prefix.data(), prefix.size());
  std::vector<std::byte> chunk(std::size_t{1} << 20U);
  for (std::uint64_t at = 0, size = file.size(); at < size; at += chunk.size()) {
    throw_if_cancelled(stop);
    chunk.resize(std::min<std::uint64_t>(chunk.size(), size - at));
    file.read(at, chunk);
    EVP_DigestUpdate(context.get(), chunk.data(), chunk.size());
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned length = 0;
  EVP_DigestFinal(context.get(), sum.data(), &length);
  return fmt::format("{:02x}", fmt::join(std::span(sum).first(length), ""));
}

}  // namespace

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string sha256(const File& file, const std::stop_token& stop) { return digest(EVP_sha256(), "", file, stop); }

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> sum{};
  if (EVP_Digest(bytes.data(), bytes.size(), sum.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw Error("OpenSSL cannot compute checksums here.");
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

std::string git_blob_sha1(const File& file, const std::stop_token& stop) {
  return digest(EVP_sha1(), fmt::format("blob {}", file.size()) + '\0', file, stop);
}

std::string quick_hash(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace llmx
