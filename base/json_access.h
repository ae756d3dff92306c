#pragma once

// Reads JSON in which anything may be missing, as it may in a server's replies.

#include <initializer_list>

#include "base/json_input.h"

namespace probate {

using JsonPath = std::initializer_list<std::string>;

/// Null if it is not there.
inline const Json& memberAt(const Json& value, JsonPath path) {
  static const Json missing;
  const Json* at = &value;
  for (const std::string& key : path) {
    const auto found = at->find(key);
    if (found == at->end()) return missing;
    at = &*found;
  }
  return *at;
}

/// A string, or the digits of an integer. Anything else is "".
inline std::string textAt(const Json& value, JsonPath path) {
  const Json& member = memberAt(value, path);
  if (member.is_number_integer()) return member.dump();
  return member.is_string() ? member.get<std::string>() : "";
}

inline bool flagAt(const Json& value, JsonPath path) { return memberAt(value, path) == true; }

}  // namespace probate
