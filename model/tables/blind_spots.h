#pragma once

// Outcomes that an author would call a leak or a hang, although no built-in property forbids them. Some designs mean
// them, so each is a warning and not a verdict.

#include "model/tables/api_values.h"
#include "model/tables/verbs.h"

namespace probate {

enum class BlindSpot { LostOwner, RefusedForEver, ActorHangs, CancelledOrphan, CutShort };

struct BlindSpotInfo {
  BlindSpot key;
  /// In `ignore` and in saved results. It must not change.
  std::string_view name;
  /// What would avoid the warning, as reports say it.
  std::string_view meaning;
  /// Why the verdicts do not show it, and what to do.
  std::string_view advice;
};

inline constexpr auto blindSpotTable = std::to_array<BlindSpotInfo>({
    {BlindSpot::LostOwner, "lost-owner", "No object loses its last owner reference and then outlives that owner.",
     "An object with no owner reference does not count as a leak. Give it a 'belongsTo' if it should."},
    {BlindSpot::RefusedForEver, "refused-for-ever", "No write is refused again and again for ever.",
     "The code does not return that error, so 'converges' does not see it."},
    {BlindSpot::ActorHangs, "actor-hangs", "Each actor reaches its end on every run.",
     "'actors-finish' asks only for one run that gets there. On the others, the rest of the scenario never happens."},
    {BlindSpot::CancelledOrphan, "cancelled-orphan", "No delete cancels an Orphan delete of an object with dependents.",
     "A delete's policy replaces that of an earlier one. A delete with no policy leaves it alone."},
    {BlindSpot::CutShort, "cut-short", "No mistake ends a reconcile or an actor while 'assertions' is not checked.",
     "The verdicts say nothing of what would have followed. Check 'assertions' too."},
});

constexpr const BlindSpotInfo& infoOf(BlindSpot spot) { return rowOf(blindSpotTable, spot); }

/// A write has failed, and not because the cluster is already as its caller wants it.
constexpr bool isRefusal(Verb verb, ErrorCode reply) {
  return isWrite(verb) && reply != ErrorCode::None && !(verb == Verb::Create && reply == ErrorCode::AlreadyExists) &&
         !(verb == Verb::Delete && reply == ErrorCode::NotFound);
}

}  // namespace probate
