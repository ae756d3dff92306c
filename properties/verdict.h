#pragma once

#include "base/table.h"

namespace probate {

enum class Verdict { Holds, Violated, NotFound, Unknown, Ignored };

struct VerdictInfo {
  Verdict key;
  std::string_view name;
  /// To follow a property's name.
  std::string_view claim;
  /// Tells verdicts apart without colour.
  std::string_view sign;
};

/// In the order in which reports count them.
inline constexpr auto verdictTable = std::to_array<VerdictInfo>({
    {Verdict::Holds, "holds", "holds", "\u2713"},
    {Verdict::Violated, "violated", "is violated", "\u2717"},
    {Verdict::NotFound, "not-found", "is not proved", "\u25CB"},
    {Verdict::Unknown, "unknown", "is unknown", "?"},
    {Verdict::Ignored, "ignored", "is ignored", "\u2013"},
});

constexpr const VerdictInfo& infoOf(Verdict verdict) { return rowOf(verdictTable, verdict); }
constexpr std::string_view nameOf(Verdict verdict) { return infoOf(verdict).name; }

/// How a verdict compares with what the model expects.
enum class Standing { AsExpected, Open, Unexpected };

Standing standingOf(Verdict verdict, bool expectedViolated, bool isPossible);

/// Something unexpected is worse than something open.
Standing worseOf(Standing a, Standing b);

}  // namespace probate
