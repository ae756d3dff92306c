#pragma once

#include "base/source.h"

namespace probate {

/// A model's file and each file that it imports, directly or not. Throws InputError.
Sources withImports(const Source& main);

}  // namespace probate
