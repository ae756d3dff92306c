#pragma once

#include "counterexamples/story/run.h"

namespace probate {

/// Who should have acted, where the code turned away, and why nothing wakes it again.
std::string omissionText(const Run& run, const Omission& omission);

/// Of a step that ends a reconcile with an error: "returns Failed on line 75, as `!podsRunning` is true".
std::string failureText(const Run& run, const RunStep& step);

/// "the deny rule on line 4".
std::string rulesText(const Run& run, const std::vector<Place>& rules);

/// "`s.exists` is false".
std::string branchText(const Branch& branch);

/// "the cache on line 9 leaves out Secret shop/key".
std::string unselectedText(const Run& run, const RunStep& read);

}  // namespace probate
