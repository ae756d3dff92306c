#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/kubernetes/vocabulary.h"
#include "model/lowering/value.h"
#include "model/lowering/variants.h"

namespace probate {

/// A model with its options chosen, so that all its constant expressions have values.
struct Design {
  Design(const Model& source, Variant chosen);

  const Model& model;
  Variant variant;
  Catalog catalog;
  Budgets budgets;
  Capacity capacity;
  /// The names of each object declaration. They are laid out on first use, since sizes and constants may use each
  /// other.
  std::vector<std::vector<Name>> names;
  bool layoutBegun = false;
  std::vector<std::optional<Value>> constants;
  /// Lines of functions that constants, predicates or properties use. No run needs to reach these.
  std::set<SourceLine> inlinedLines;
  /// The locals that have been seen to be given a negative integer. Others get no room for one, since a range that
  /// starts at a local is unrolled from the lowest value that it has room for.
  std::set<int> signedLocals;
  /// How much syntax has been translated, and how deep the translation is; both have limits.
  int unfolded = 0;
  int depth = 0;

  [[nodiscard]] int valueOf(const Literal& literal) const;
};

void layOutObjects(Design& design);

/// Whether a `skip` leaves the variant out. Its other declarations need not make sense then.
bool isSkipped(const Model& model, const Variant& variant);

/// Evaluates and checks the budgets, release, objects and fields. Throws InputError.
Design resolveDesign(const Model& model, const Variant& variant, const Capacity& capacity = {});

Exemptions exemptionsOf(const Model& model, const Variant& variant);

/// The properties that the variant's `expect violated` lines name, with their `needs` where those are given.
std::map<std::string, std::optional<std::set<Fault>>> expectedViolations(Design& design);

/// The reason, if an `ignore` turns the property or blind spot off in this variant.
std::optional<std::string> reasonToIgnore(const Model& model, const Variant& variant, const std::string& name);

/// Whether a constant condition is given and true.
bool isSwitchedOn(Design& design, const Expression& condition);

/// False for a fault that takes a construct which the model does not have.
bool canMeet(const Model& model, Fault fault);

/// The indices of the variables that are deadlines.
std::vector<int> deadlinesOf(const Model& model);

/// The values of a type that is not a copy, list or UID, its zero value included.
ValueSet domainOf(Design& design, const Type& type);

/// The values that an integer of this type may be given.
ValueSet rangeOf(Design& design, const Type& type);

}  // namespace probate
