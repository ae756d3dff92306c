#include "base/base64.h"

#include <openssl/evp.h>

#include <cctype>
#include <vector>

namespace probate {

std::string toBase64(const std::string& bytes) {
  const std::vector<unsigned char> in(bytes.begin(), bytes.end());
  std::vector<unsigned char> out(in.size() * 2 + 5);
  return {out.begin(), out.begin() + EVP_EncodeBlock(out.data(), in.data(), static_cast<int>(in.size()))};
}

std::optional<std::string> fromBase64(std::string text) {
  std::erase_if(text, [](unsigned char each) { return std::isspace(each) != 0; });
  const std::vector<unsigned char> in(text.begin(), text.end());
  std::vector<unsigned char> out(in.size());
  if (in.empty()) return "";
  // OpenSSL gives a zero byte for each '=' at the end.
  const int length = EVP_DecodeBlock(out.data(), in.data(), static_cast<int>(in.size())) -
                     (text.ends_with("=") ? 1 : 0) - (text.ends_with("==") ? 1 : 0);
  return length < 0 ? std::nullopt : std::optional(std::string(out.begin(), out.begin() + length));
}

}  // namespace probate
