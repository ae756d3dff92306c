#pragma once

// What decides how a run of a real operator goes: the user's actions, and a few departures from the default order. In
// that order every watch event arrives at once, requests are served one at a time, and the user waits for rest.

#include <optional>
#include <string>
#include <vector>

#include "model/tables/faults.h"

namespace probate::harness {

enum class ActionKind {
  Create,
  Edit,
  Delete,
  DeleteForeground,
  DeleteOrphan,
  DeleteDependent,
  DeleteNamespace,
  AddFinalizer,
  RemoveFinalizer,
  /// A write by one of a model's actors, which its target names.
  Act,
};

/// Saved traces hold the names in these tables, so they must not change.
inline constexpr auto actionTable = std::to_array<Named<ActionKind>>({
    {ActionKind::Create, "create"},
    {ActionKind::Edit, "edit"},
    {ActionKind::Delete, "delete"},
    {ActionKind::DeleteForeground, "delete-foreground"},
    {ActionKind::DeleteOrphan, "delete-orphan"},
    {ActionKind::DeleteDependent, "delete-dependent"},
    {ActionKind::DeleteNamespace, "delete-namespace"},
    {ActionKind::AddFinalizer, "third-party-finalizer"},
    {ActionKind::RemoveFinalizer, "third-party-release"},
    {ActionKind::Act, "act"},
});

struct Action {
  ActionKind kind = ActionKind::Create;
  /// An object's name in steps, such as "Secret password". Empty for all the applied objects.
  std::string target;
  /// For an edit, which of the edited manifests.
  int edit = 0;

  auto operator<=>(const Action&) const = default;
};

enum class PerturbationKind { Hurry, Delay, Lag, LoseRequest, LoseReply, Restart, Relist, LateWrite, CollectorLag };

struct PerturbationInfo {
  PerturbationKind key;
  std::string_view name;
  /// Nothing for what is only another order.
  std::optional<Fault> fault;
};

inline constexpr auto perturbationTable = std::to_array<PerturbationInfo>({
    {PerturbationKind::Hurry, "user-acts-first"},
    {PerturbationKind::Delay, "delay"},
    {PerturbationKind::Lag, "lag", Fault::Lag},
    {PerturbationKind::LoseRequest, "lose-request", Fault::Errors},
    {PerturbationKind::LoseReply, "lose-reply", Fault::Errors},
    {PerturbationKind::Restart, "restart", Fault::Restarts},
    {PerturbationKind::Relist, "relist", Fault::Relists},
    {PerturbationKind::LateWrite, "late-write", Fault::LateWrites},
    {PerturbationKind::CollectorLag, "collector-lag", Fault::CollectorLag},
});

/// How long something is held back: not at all, until all else has come to rest, or until it has done so again after
/// the user's next action.
enum class Until { Now, Rest, NextAction };

inline constexpr auto untilTable =
    std::to_array<Named<Until>>({{Until::Now, "now"}, {Until::Rest, "rest"}, {Until::NextAction, "after-next-action"}});

struct Perturbation {
  PerturbationKind kind = PerturbationKind::Hurry;
  /// Such as "operator create Secret password #1". The number counts from the last action.
  std::string step;
  Until until = Until::Now;

  [[nodiscard]] std::optional<Fault> fault() const { return rowOf(perturbationTable, kind).fault; }
  auto operator<=>(const Perturbation&) const = default;
};

/// An action, and what is perturbed between it and the next.
struct Phase {
  Action action;
  std::vector<Perturbation> perturbations;

  auto operator<=>(const Phase&) const = default;
};

struct Schedule {
  std::vector<Phase> phases;
  /// Whose request is served when several wait: an operator's, or the collector's or another controller's.
  bool isControlPlaneFirst = false;

  [[nodiscard]] std::size_t perturbations() const;
  /// How many of its perturbations spend this budget.
  [[nodiscard]] int uses(Fault fault) const;
  /// The gate itself keeps a cache within `lag`, however many events are held.
  [[nodiscard]] bool fits(const Budgets& budgets) const;
  auto operator<=>(const Schedule&) const = default;
};

/// A perturbation that a run could have had.
struct Opportunity {
  std::size_t phase = 0;
  Perturbation perturbation;
  /// Those that most often show a bug are near zero.
  int rank = 0;
  /// How many steps the run had taken.
  std::size_t position = 0;
};

Schedule withPerturbation(Schedule schedule, const Opportunity& opportunity);

}  // namespace probate::harness
