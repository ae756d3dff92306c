#pragma once

// The kinds of fault, each of which a model gives a budget. docs/architecture.md says how to add one.

#include "base/input_limits.h"
#include "base/table.h"

namespace probate {

enum class Fault {
  Lag,
  Errors,
  Restarts,
  Resyncs,
  Rewinds,
  Races,
  Relists,
  LateWrites,
  CollectorLag,
  Shuffles,
  LostLeases
};

/// How a budget limits a run.
enum class Limiting {
  /// It bounds how far something can be behind. No step spends it, so only a search without it shows that a run needs
  /// it.
  Bound,
  /// Each fault is a step that spends one, and a state with more left can do all that one with less can.
  Count,
  /// The same, but what is left also decides what else the state holds.
  CountThatShapesState,
};

struct FaultInfo {
  Fault key;
  /// Of its budget, in models, flags and saved results. It must not change.
  std::string_view name;
  int byDefault;
  int most;
  Limiting limiting;
  /// Where it stands when a sentence lists budgets, and when `--stress` raises them in turn.
  int sentenceOrder;
  /// To follow "Needs".
  std::string_view cause;
  /// What a count is of, as in "2 API errors"; for a bound, what is behind.
  std::string_view unit;
  /// To follow "no" for a violation that does not need it, if that is worth saying. Faults may share one.
  std::string_view absence;
  /// What a budget of zero assumes, if that is worth saying.
  std::string_view withNone;
  /// Whether `expect` and `skip` mean the budget even where an object has its name. A new fault must leave this false,
  /// or models that use the name would change their meaning.
  bool hidesObjects = false;
  /// Only a model with a leader election can meet it, so reports name it only where it is above zero.
  bool needsElection = false;
};

/// From the most everyday to the rarest. `needs` tries to do without the rarest first.
inline constexpr auto faultTable = std::to_array<FaultInfo>({
    {Fault::Lag, "lag", 1, limits::lag, Limiting::Bound, 1, "a stale cache", "caches", "stale cache",
     "caches that are never stale", true},
    {Fault::Errors, "errors", 1, limits::faultBudget, Limiting::Count, 3, "an API error", "API error", "API error",
     "no API errors", true},
    {Fault::Restarts, "restarts", 1, limits::faultBudget, Limiting::Count, 2, "a restart", "restart", "crash",
     "no restarts", true},
    {Fault::Resyncs, "resyncs", 0, limits::faultBudget, Limiting::Count, 4, "a resync", "resync", "", "", true},
    {Fault::Rewinds, "rewinds", 0, limits::faultBudget, Limiting::CountThatShapesState, 5,
     "a restart onto an older cache", "rewind", "crash", "", true},
    {Fault::Races, "races", 0, limits::faultBudget, Limiting::Count, 6, "a delete that overtakes a write", "race"},
    {Fault::Relists, "relists", 0, limits::faultBudget, Limiting::Count, 7, "an informer that lists again", "relist"},
    {Fault::LateWrites, "lateWrites", 0, limits::faultBudget, Limiting::Count, 8, "a write that takes effect late",
     "late write"},
    {Fault::CollectorLag, "collectorLag", 0, limits::faultBudget, Limiting::Count, 9,
     "a garbage collector that is behind", "collector delay"},
    {Fault::Shuffles, "shuffles", 0, limits::faultBudget, Limiting::Count, 10, "a list in another order",
     "shuffled list"},
    {Fault::LostLeases, "lostLeases", 0, limits::faultBudget, Limiting::Count, 11, "a leader that loses its lease",
     "lost lease", "", "", false, true},
});

inline constexpr auto allFaults = keysIn(faultTable);

inline constexpr auto faultsRarestFirst = [] {
  auto faults = allFaults;
  for (std::size_t i = 0; i < faults.size(); ++i) faults.at(i) = allFaults.at(faults.size() - 1 - i);
  return faults;
}();

inline constexpr auto faultsInSentenceOrder = [] {
  auto faults = allFaults;
  for (const FaultInfo& row : faultTable) {
    std::size_t before = 0;
    for (const FaultInfo& other : faultTable) before += other.sentenceOrder < row.sentenceOrder ? 1 : 0;
    faults.at(before) = row.key;
  }
  return faults;
}();

constexpr const FaultInfo& infoOf(Fault fault) { return rowOf(faultTable, fault); }
constexpr std::string_view nameOf(Fault fault) { return infoOf(fault).name; }
constexpr bool isCounted(Fault fault) { return infoOf(fault).limiting != Limiting::Bound; }
constexpr bool isWorthNaming(Fault fault, int amount) { return amount > 0 || !infoOf(fault).needsElection; }

/// An amount of each kind of fault. It starts with the defaults.
class Budgets {
 public:
  int& operator[](Fault fault) { return amounts_.at(rarityOf(fault)); }
  int operator[](Fault fault) const { return amounts_.at(rarityOf(fault)); }
  auto operator<=>(const Budgets&) const = default;

 private:
  static constexpr std::size_t rarityOf(Fault fault) { return faultTable.size() - 1 - positionOf(faultTable, fault); }

  std::array<int, faultTable.size()> amounts_ = [] {
    std::array<int, faultTable.size()> defaults{};
    for (const FaultInfo& row : faultTable) defaults.at(rarityOf(row.key)) = row.byDefault;
    return defaults;
  }();
};

}  // namespace probate
