#pragma once

#include <string>

namespace probate {

/// How far into the text it stops being JSON, or zero if it does not.
std::size_t jsonErrorOffset(const std::string& text);

/// The same JSON with any integer beyond 64 bits as a floating-point number, or "" if it is not JSON.
std::string withSmallerIntegers(const std::string& text);

}  // namespace probate
