#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/replay/trace_matching.h"

namespace probate {

struct Replay {
  /// The steps that fit, as commands of the unreduced system. The states between them are not kept, as
  /// each is as large as the model.
  Path run;
  bool meetsGoal = false;
  /// The index of the step that is not possible, if one is not.
  std::optional<std::size_t> misfit;
  /// Why the goal is not met.
  std::string reason;
};

/// Takes the steps with the plain interpreter on the unreduced system, and judges the run. It shares no code with the
/// engines' judgement, of fairness or anything else. Throws Overflow, and what the system's meter throws.
Replay replay(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
              std::optional<std::size_t> loopStart);

}  // namespace probate
