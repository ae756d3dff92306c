#pragma once

// Shrinking, apart from what is shrunk. A case is whatever can be run again: a run of a model, or a script of calls on
// a real cluster. `Reruns` says how to run one and what that costs, and `Shrinker` keeps the best failure so far.
// Which candidates are worth trying is up to the caller.

#include <functional>
#include <optional>
#include <vector>

namespace probate {

template <typename Case>
class Reruns {
 public:
  virtual ~Reruns() = default;

  /// Runs each candidate once, side by side if it can. Returns what really happened in each run that failed as `best`
  /// did and was no larger. That need not be the candidate itself, as some of its steps may not have been possible.
  virtual std::vector<Case> run(const std::vector<Case>& candidates, const Case& best) = 0;
  [[nodiscard]] virtual bool isSmaller(const Case& a, const Case& b) const = 0;
  /// Whether a case always goes the same way. On a real cluster it need not.
  [[nodiscard]] virtual bool isRepeatable() const = 0;
  /// What all the runs so far have cost, in a unit of its own, such as steps.
  [[nodiscard]] virtual std::size_t effort() const = 0;
};

template <typename Case>
class Shrinker {
 public:
  /// No run is begun once those of this shrinker have cost `mostEffort`.
  Shrinker(Reruns<Case>& reruns, Case failing, std::size_t mostEffort)
      : reruns_(reruns), best_(std::move(failing)), effortAtStart_(reruns.effort()), mostEffort_(mostEffort) {}

  [[nodiscard]] const Case& best() const { return best_; }
  [[nodiscard]] bool hasEffortLeft() const { return reruns_.effort() - effortAtStart_ < mostEffort_; }
  /// How often the best has changed.
  [[nodiscard]] std::size_t gains() const { return gains_; }

  /// Runs the candidates, and returns the smallest failure among them, which becomes the best if it is smaller. Where
  /// runs are not repeatable, candidates that all pass get a second try, and a failure counts only if it recurs.
  std::optional<Case> offer(const std::vector<Case>& candidates) {
    std::vector<Case> failures = run(candidates);
    if (!reruns_.isRepeatable()) failures = run(failures.empty() ? run(candidates) : failures);
    std::optional<Case> smallest;
    for (Case& failure : failures) {
      if (!smallest || reruns_.isSmaller(failure, *smallest)) smallest = std::move(failure);
    }
    if (smallest && reruns_.isSmaller(*smallest, best_)) {
      best_ = *smallest;
      ++gains_;
    }
    return smallest;
  }

  /// Offers the candidates for the best, and then for the next best, until there is no gain.
  void descend(const std::function<std::vector<Case>(const Case&)>& candidatesFor) {
    std::size_t before = 0;
    do {
      before = gains_;
      offer(candidatesFor(best_));
    } while (gains_ > before);
  }

 private:
  std::vector<Case> run(const std::vector<Case>& candidates) {
    return candidates.empty() || !hasEffortLeft() ? std::vector<Case>() : reruns_.run(candidates, best_);
  }

  Reruns<Case>& reruns_;
  Case best_;
  std::size_t effortAtStart_;
  std::size_t mostEffort_;
  std::size_t gains_ = 0;
};

}  // namespace probate
