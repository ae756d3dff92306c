#pragma once

#include <string>

#include "base/source.h"
#include "generators/schedules/schedule.h"

namespace probate::harness {

/// Whether the file begins as saved results do. It reads only that much.
bool looksLikeResults(const std::string& path);
/// The text of a first model, from the saved results of a test. Throws InputError.
std::string draftModel(const Source& results);

/// Of the runs that a draft would be made from, or none if the file is other JSON than results. Throws InputError.
std::vector<Schedule> schedulesIn(const Source& results);

}  // namespace probate::harness
