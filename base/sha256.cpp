#include "base/sha256.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

#include "base/diagnostic.h"

namespace probate {

std::string sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data()) == nullptr)
    throw InternalError("OpenSSL cannot compute SHA-256");
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace probate
