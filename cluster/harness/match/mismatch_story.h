#pragma once

#include "cluster/harness/match/trials.h"
#include "reports/results/results.h"

namespace probate::harness {

struct ToldMismatch {
  Schedule schedule;
  Counterexample counterexample;
  std::vector<std::string> sideBySide;
  std::map<std::string, std::string> remains;
};

/// Finds the Go lines of a run that has a mismatch, and tells it with the model's lines beside them.
ToldMismatch tellMismatch(Trials& trials, const Outcome& outcome);

}  // namespace probate::harness
