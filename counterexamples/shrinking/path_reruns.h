#pragma once

#include "counterexamples/shrinking/shrinker.h"
#include "model/system/rerun.h"

namespace probate {

/// Runs of a transition system that must meet one goal. Effort is counted in steps. Running throws LimitReached.
class PathReruns : public Reruns<Path> {
 public:
  PathReruns(Stepper& stepper, const Goal& goal, Limits& limits) : rerun_(stepper, goal, limits) {}

  std::vector<Path> run(const std::vector<Path>& candidates, const Path& best) override {
    std::vector<Path> failures;
    for (const Path& candidate : candidates) {
      if (std::optional<Path> path = rerun_.follow(candidate.commands, costOf(system(), best)))
        failures.push_back(std::move(*path));
    }
    return failures;
  }
  [[nodiscard]] bool isSmaller(const Path& a, const Path& b) const override {
    return costOf(system(), a) < costOf(system(), b);
  }
  [[nodiscard]] bool isRepeatable() const override { return true; }
  [[nodiscard]] std::size_t effort() const override { return rerun_.effort(); }

  [[nodiscard]] const System& system() const { return rerun_.system(); }

 private:
  Rerun rerun_;
};

}  // namespace probate
