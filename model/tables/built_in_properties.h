#pragma once

#include <array>
#include <string_view>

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

inline constexpr auto builtInPropertyNames = std::to_array<std::string_view>(
    {"no-owned-secret-survives", "no-owned-object-survives", "no-foreign-finalizer-removed", "deletion-completes",
     "converges", "valid-owner-references", "assertions", "actors-finish"});

}  // namespace probate
