#pragma once

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// `other` shows the same violation as `told`, without this kind of fault. It takes the place of `told` unless it has
/// more faults, or is longer than a run that does without that kind too.
void offerRunWithout(Fault fault, const Counterexample& other, Counterexample& told);

/// A story's causes are those of its own run. This drops each fault, stale read or overlap that another run of the
/// variant does without. The results must have their needs.
void keepNeededCauses(const Model& model, VariantResult& outcome, Limits& limits);

}  // namespace probate
