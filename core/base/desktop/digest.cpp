#include "core/base/checksum.hpp"

#include <openssl/evp.h>

#include <memory>

#include "core/base/error.hpp"

namespace llmx {

std::vector<unsigned char> digest(DigestKind kind, const std::function<std::string_view()>& next) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), kind == DigestKind::sha1 ? EVP_sha1() : EVP_sha256()) != 1)
    throw Error("OpenSSL cannot compute checksums here.");
  for (std::string_view piece = next(); !piece.empty(); piece = next())
    EVP_DigestUpdate(context.get(), piece.data(), piece.size());
  std::vector<unsigned char> sum(EVP_MD_CTX_get_size(context.get()));
  EVP_DigestFinal(context.get(), sum.data(), nullptr);
  return sum;
}

}  // namespace llmx
