#pragma once

#include <string>

#include "tests/support/generated_models.h"

namespace probate::test {

/// One owner and an array of dependents, which controllers go through in loops, list and poll. It is small enough to
/// search without reductions, and the order of the dependents' events sometimes matters.
std::string generateLoops(const Pick& pick);

std::string generateLoopsOfPods(const Pick& pick);
std::string generateLoopsWithRelists(const Pick& pick);
std::string generateLoopsWithNames(const Pick& pick);

/// The same model with Pods in place of its Secrets.
std::string asPods(const std::string& text);

}  // namespace probate::test
