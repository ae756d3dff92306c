#pragma once

#include <string>

#include "tests/support/generated_models.h"

namespace probate::test {

/// A model with one actor, whose code always ends and mixes what it computes into the variable `seen`. Each statement
/// has a line to itself. If a loop can go round without a call, the model has no `never` property.
std::string generateProgram(const Pick& pick);

}  // namespace probate::test
