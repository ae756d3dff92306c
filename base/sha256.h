#pragma once

#include <string>
#include <string_view>

namespace probate {

/// In hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view text);

}  // namespace probate
