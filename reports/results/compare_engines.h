#pragma once

#include "reports/results/results.h"

namespace probate {

/// Joins several engines' reports on the same plans. Each result is that of the first engine to decide it, with all
/// their verdicts beside it, and a `holds` against a `violated` is recorded as a contradiction.
Report compareEngines(std::vector<Report> parts);

}  // namespace probate
