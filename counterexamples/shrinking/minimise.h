#pragma once

#include "counterexamples/shrinking/path_reruns.h"

namespace probate {

enum class Effort { Brief, Full };

/// Shortens a run by edits that know what a step is. Taking chunks out is not enough: a needless reconcile is spread
/// over the run, and often goes only once the event that caused it has moved. At a limit it returns the best so far.
Path minimise(PathReruns& reruns, Path run, Effort effort);

}  // namespace probate
