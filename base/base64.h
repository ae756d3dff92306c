#pragma once

#include <optional>
#include <string>

namespace probate {

std::string toBase64(const std::string& bytes);
/// White space is passed over. Nothing if the rest is not base64.
std::optional<std::string> fromBase64(std::string text);

}  // namespace probate
