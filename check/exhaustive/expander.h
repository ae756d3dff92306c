#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "check/exhaustive/symmetry.h"
#include "model/system/stepper.h"

namespace probate {

using LabelId = std::uint32_t;

/// What a step was: its command, the tasks that it counts as a turn of, and the signals that it raised. With no
/// command, `signals` are the conditions that are true in a state.
struct EdgeLabel {
  static constexpr int noCommand = -1;

  int command = noCommand;
  int task = noTask;
  std::vector<int> turns;
  std::vector<int> signals;
};

/// Numbers the labels for all of a search's threads.
class LabelTable {
 public:
  explicit LabelTable(const System& system) : system_(system) {}

  LabelId intern(int command, const std::vector<int>& signals);
  /// Only for the thread that merges results, which so reads labels without a lock.
  const EdgeLabel& operator[](LabelId id) { return id < known_.size() ? *known_[id] : catchUp(id); }

 private:
  const EdgeLabel& catchUp(LabelId id);

  const System& system_;
  std::mutex mutex_;
  std::deque<EdgeLabel> labels_;
  std::map<std::pair<int, std::vector<int>>, LabelId> ids_;
  std::vector<const EdgeLabel*> known_;
};

/// Some states, and once expanded their successors.
struct Batch {
  /// Whether it is for the faults of these states, or for all their other steps.
  bool forFaults = false;
  /// If given, it sorts the successors.
  const Symmetry* symmetry = nullptr;
  std::vector<StateWord> states;

  /// For each state: its conditions, and where its successors end.
  std::vector<LabelId> conditions;
  std::vector<std::uint32_t> ends;
  /// Each successor's words and step. These two may be longer than what is in use.
  std::vector<StateWord> successors;
  struct Move {
    std::uint32_t from;
    LabelId label;
  };
  std::vector<Move> steps;
};

/// Finds successors by remembering them. The commands at one position of a thread read only a small part of the state,
/// and that part has few values, so most steps are one look-up and a few masks.
class Expander {
 public:
  Expander(const System& system, LabelTable& labels);

  /// Throws Overflow.
  void expand(Batch& batch);

  /// The most that its memory of results can take.
  [[nodiscard]] static std::size_t mostBytes();

 private:
  static constexpr std::uint32_t noGroup = ~0U;

  struct LastLabel {
    std::optional<LabelId> id;
    std::vector<int> signals;
  };
  /// A group, and some bits of one word that rule it out unless they have this value.
  struct GroupTest {
    std::uint32_t group = noGroup;
    std::uint32_t word = 0;
    StateWord bits = 0;
    StateWord value = 1;
  };
  /// Picks a choice by the bits of one variable.
  struct GroupDispatch {
    std::uint32_t word = 0;
    std::uint32_t shift = 0;
    StateWord mask = 0;
    std::uint32_t firstChoice = 0;
  };
  using Plan = std::vector<GroupDispatch>;
  struct Lookup {
    std::uint32_t state;
    std::uint32_t group;
  };

  Plan planFor(bool faults);
  GroupTest choiceOf(const std::vector<int>& commands, int dispatchedOn);
  std::uint32_t addGroup(std::vector<int> commands, const std::vector<Expr>& reads);
  /// Fills `lookups_`, and returns how many there are.
  std::size_t gather(const Batch& batch);
  template <typename Count>
  void expand(Count words, Batch& batch);
  /// The number of results, and then each with its label, the bits that it keeps and those that it sets.
  template <typename Count>
  const StateWord* resultsOf(Count words, std::uint32_t group, const StateWord* state);
  const StateWord* remember(std::uint32_t group, const StateWord* state, std::uint32_t& slot);
  void compute(std::uint32_t group, const StateWord* state);

  const System& system_;
  LabelTable& labels_;
  StateLayout layout_;
  std::size_t words_;
  Stepper stepper_;
  /// The state that the stepper is in.
  const StateWord* loaded_ = nullptr;
  ExprWalk<bool> reader_;
  /// For each group, the bits that it reads.
  std::vector<StateWord> masks_;
  /// For each command, the bits that it leaves alone.
  std::vector<StateWord> keeps_;
  std::vector<LastLabel> lastLabels_;
  /// Commands that are looked up together.
  std::vector<std::vector<int>> groups_;
  std::vector<GroupTest> choices_;
  std::uint32_t conditionsGroup_;
  Plan steps_;
  Plan faults_;
  std::vector<Lookup> lookups_;

  /// Entries, each a group, the bits that it read, and its results. `slots_` points to the latest with each hash, or to
  /// the first, which is of no group.
  std::vector<StateWord> memo_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace probate
