#pragma once

#include <string>

namespace probate {

/// How far into the text it stops being JSON, or zero if it does not.
std::size_t jsonErrorOffset(const std::string& text);

}  // namespace probate
