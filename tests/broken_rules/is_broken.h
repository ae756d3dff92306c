#pragma once

#include <cstdlib>
#include <string_view>

inline bool isBroken(std::string_view rule) {
  const char* broken = secure_getenv("BROKEN_RULE");
  return broken != nullptr && rule == broken;
}
