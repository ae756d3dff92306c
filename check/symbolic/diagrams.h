#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "check/symbolic/tables.h"

namespace probate::symbolic {

/// The number of a valuation of one level's variables.
using LocalState = std::uint32_t;
/// A set of valuations of the variables from some level down. Equal sets have equal numbers.
using Diagram = std::uint32_t;

inline constexpr Diagram noStates = 0;
/// Below the last level, the set that is not empty.
inline constexpr Diagram endOfState = 1;

/// The states that have `local` on this level, and any of `rest` below it.
struct Branch {
  LocalState local;
  Diagram rest;

  auto operator<=>(const Branch&) const = default;
};

/// The branches of a diagram, in ascending order of their local states. None has an empty rest.
class Branches {
 public:
  explicit Branches(Words words) : words_(words) {}

  [[nodiscard]] std::size_t size() const { return words_.size() / 2; }
  Branch operator[](std::size_t index) const { return {words_[2 * index], words_[2 * index + 1]}; }
  [[nodiscard]] Diagram restOf(LocalState local) const;

 private:
  Words words_;
};

/// Thrown in place of work beyond what is allowed. All that has been worked out is kept.
struct OutOfWork : std::exception {};

/// Sets of states as multi-valued decision diagrams, in which no level is skipped. Methods throw LimitReached and
/// OutOfWork.
class Diagrams {
 public:
  Diagrams(Limits& limits, MemoryAccount& memory);

  Branches operator[](Diagram diagram) const { return Branches(nodes_[diagram]); }
  /// From branches in any order, of which several may have one local state. It reorders them.
  Diagram from(std::span<Branch> branches);
  Diagram either(Diagram a, Diagram b);
  Diagram both(Diagram a, Diagram b);
  Diagram without(Diagram a, Diagram b);
  /// How many states it has.
  [[nodiscard]] double count(Diagram diagram) const;

  /// Counts work in branches visited, so that an outcome does not depend on the machine.
  void spend(std::size_t work) {
    work_ += work;
    if (work_ >= nextPoll_) poll();
  }
  void allowWork(std::size_t more) {
    lastWork_ = work_ + more;
    nextPoll_ = std::min(nextPoll_, lastWork_);
  }

 private:
  void poll();
  /// From the words of `open_` from `start` on, which it removes.
  Diagram finish(std::size_t start);
  void add(LocalState local, Diagram rest);

  Limits& limits_;
  SequenceTable nodes_;
  ResultCache unions_;
  ResultCache intersections_;
  ResultCache differences_;
  /// The nodes that are being built, each after the one that waits for it.
  std::vector<std::uint32_t> open_;
  std::size_t work_ = 0;
  std::size_t nextPoll_ = 0;
  std::size_t lastWork_ = 0;
};

}  // namespace probate::symbolic
