#include "properties/verdict.h"

namespace probate {

Standing worseOf(Standing a, Standing b) { return a == Standing::AsExpected || b == Standing::Unexpected ? b : a; }

Standing standingOf(Verdict verdict, bool expectedViolated, bool isPossible) {
  if (verdict == Verdict::Unknown) return Standing::Open;
  if (verdict == Verdict::Ignored) return Standing::AsExpected;
  if (verdict == Verdict::NotFound) {
    const bool runShouldExist = expectedViolated != isPossible;
    return runShouldExist ? Standing::Open : Standing::AsExpected;
  }
  return (verdict == Verdict::Violated) == expectedViolated ? Standing::AsExpected : Standing::Unexpected;
}

}  // namespace probate
