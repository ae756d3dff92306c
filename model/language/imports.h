#pragma once

#include "base/source.h"

namespace probate {

/// A model's text followed by that of each file that it imports, in one Source, so that a line number still says where
/// anything is. A text that has its imports with it already is left as it is. Throws InputError.
Source withImports(Source main);

}  // namespace probate
