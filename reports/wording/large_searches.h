#pragma once

// What a report says of a search that grew large.

#include <string>

#include "reports/results/results.h"

namespace probate {

/// To follow "decided by".
std::string otherEngineText(Engine engine);

/// Which properties the other engines decided, or "".
std::string calledInText(const ModelResult& checked);

/// What would give a verdict where a time or memory limit has left none, or "".
std::string adviceOnLimits(const Report& report, const ModelResult& checked);

}  // namespace probate
