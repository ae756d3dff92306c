#pragma once

#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "reports/results/finding.h"

namespace probate::audit {

inline constexpr std::string_view standardInput = "<stdin>";

/// A line of an input file. The path is one of the audit's arguments, which outlive all that it makes.
struct InputLine {
  std::string_view path;
  int line = 0;

  [[nodiscard]] std::string text() const { return std::string(path) + (line > 0 ? ":" + std::to_string(line) : ""); }
  operator Place() const { return {std::string(path), line}; }
};

inline constexpr const char* dumpAdvice =
    "save the objects with: kubectl get KIND,KIND,secrets -n NAMESPACE -o yaml --show-managed-fields";

/// It never quotes the line, which may hold a Secret.
inline InputError errorAt(const InputLine& place, const std::string& problem, const std::string& hint = dumpAdvice) {
  return InputError(std::vector<Diagnostic>{{std::string(place.path), {.line = place.line}, problem, hint}});
}

}  // namespace probate::audit
