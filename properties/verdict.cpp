#include "properties/verdict.h"

namespace probate {

std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::Holds: return "holds";
    case Verdict::Violated: return "violated";
    case Verdict::NotFound: return "not-found";
    case Verdict::Unknown: break;
  }
  return "unknown";
}

Standing standingOf(Verdict verdict, bool expectedViolated, bool isPossible) {
  if (verdict == Verdict::Unknown) return Standing::Open;
  if (verdict == Verdict::NotFound) {
    const bool runShouldExist = expectedViolated != isPossible;
    return runShouldExist ? Standing::Open : Standing::AsExpected;
  }
  return (verdict == Verdict::Violated) == expectedViolated ? Standing::AsExpected : Standing::Unexpected;
}

}  // namespace probate
