#pragma once

#include "base/table.h"

namespace probate {

enum class BuiltInProperty {
  NoOwnedSecretSurvives,
  NoOwnedObjectSurvives,
  NoForeignFinalizerRemoved,
  DeletionCompletes,
  Converges,
  ValidOwnerReferences,
  Assertions,
  ActorsFinish,
};

struct BuiltInPropertyInfo {
  BuiltInProperty key;
  std::string_view name;
  /// What it requires, as reports say it.
  std::string_view meaning;
  /// Whether it forbids that an object outlives its owners.
  bool isAboutLeaks = false;
};

/// In the order in which they are checked and reported.
inline constexpr auto builtInPropertyTable = std::to_array<BuiltInPropertyInfo>({
    {BuiltInProperty::NoOwnedSecretSurvives, "no-owned-secret-survives",
     "No Secret is left behind once its owners are gone.", true},
    {BuiltInProperty::NoOwnedObjectSurvives, "no-owned-object-survives",
     "No object other than a Secret is left behind once its owners are gone.", true},
    {BuiltInProperty::NoForeignFinalizerRemoved, "no-foreign-finalizer-removed",
     "Nobody removes a finalizer that is not their own."},
    {BuiltInProperty::DeletionCompletes, "deletion-completes", "Nothing stays Terminating for ever."},
    {BuiltInProperty::Converges, "converges", "In the end, writes stop and no reconcile fails."},
    {BuiltInProperty::ValidOwnerReferences, "valid-owner-references",
     "Every owner reference is one that Kubernetes allows."},
    {BuiltInProperty::Assertions, "assertions",
     "Every assert is true, and the code makes no mistake such as using nil."},
    {BuiltInProperty::ActorsFinish, "actors-finish", "Each actor can reach its end, so the scenario does happen."},
});

constexpr const BuiltInPropertyInfo& infoOf(BuiltInProperty property) { return rowOf(builtInPropertyTable, property); }

/// Of a property that a model declares.
enum class PropertyForm { Always, Never, Eventually, Possible };

struct PropertyFormInfo {
  PropertyForm key;
  /// The word that declares it.
  std::string_view name;
  /// What it requires of its condition.
  std::string_view claim;
};

inline constexpr auto propertyFormTable = std::to_array<PropertyFormInfo>({
    {PropertyForm::Always, "always", "is always true"},
    {PropertyForm::Never, "never", "is true of no step"},
    {PropertyForm::Eventually, "eventually", "becomes true and stays true"},
    {PropertyForm::Possible, "possible", "is true at some point of some run"},
});

}  // namespace probate
