#pragma once

#include <string>

#include "base/source.h"

namespace probate::harness {

/// Whether the file begins as saved results do. It reads only that much.
bool looksLikeResults(const std::string& path);
/// The text of a first model, from the saved results of a test. Throws InputError.
std::string draftModel(const Source& results);

}  // namespace probate::harness
