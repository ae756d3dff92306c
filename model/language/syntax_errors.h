#pragma once

#include <cstddef>
#include <map>

#include "base/diagnostic.h"

namespace probate {

/// How many errors of a model one run reports.
inline constexpr std::size_t mostErrors = 20;

/// A file's errors by line. A line keeps the first that is found, since a second one there is nearly always its echo.
using ErrorsByLine = std::map<int, Diagnostic>;

}  // namespace probate
