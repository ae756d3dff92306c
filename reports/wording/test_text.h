#pragma once

// Words for a test of a binary.

#include "reports/wording/evidence.h"

namespace probate {

/// One for each property.
std::vector<Evidence> evidenceOfTest(const Report& report);

/// "212 runs, Kubernetes 1.34, seed 1".
std::string testHeading(const Report& report);

/// What was tried and what was not, and any notes.
std::vector<Detail> extentOf(const Report& report);

}  // namespace probate
