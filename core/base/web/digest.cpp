#include "core/base/checksum.hpp"

#include <mbedtls/sha1.h>
#include <mbedtls/sha256.h>

namespace llmx {

std::vector<unsigned char> digest(DigestKind kind, const std::function<std::string_view()>& next) {
  const auto finish = [&](auto& context, const auto& update, const auto& write, std::size_t length) {
    for (std::string_view piece = next(); !piece.empty(); piece = next())
      update(&context, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
    std::vector<unsigned char> sum(length);
    write(&context, sum.data());
    return sum;
  };
  if (kind == DigestKind::sha1) {
    mbedtls_sha1_context context{};
    mbedtls_sha1_starts(&context);
    return finish(context, mbedtls_sha1_update, mbedtls_sha1_finish, 20);
  }
  mbedtls_sha256_context context{};
  mbedtls_sha256_starts(&context, /*is224=*/0);
  return finish(context, mbedtls_sha256_update, mbedtls_sha256_finish, 32);
}

}  // namespace llmx
