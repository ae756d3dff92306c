#pragma once

#include "reports/results/results.h"

namespace probate {

/// How the whole report compares with what is expected of it: "As expected", and then ": 3 holds."
struct Overall {
  /// Empty if nothing states expectations, as in an audit.
  std::string label;
  std::string rest;
  Standing standing = Standing::AsExpected;
};

Overall overallOf(const Report& report);

/// What was looked at: "a.probate and b.probate", or "Audit of dump.yaml".
std::string titleOf(const Report& report);

}  // namespace probate
