#pragma once

#include <string>

namespace probate {

/// Writes the Go test that runs a module's models, in the package of the Go files beside it. An empty path stands for
/// probate_test.go. Throws InputError.
void writeGoTest(std::string path);

}  // namespace probate
