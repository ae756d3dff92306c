#pragma once

#include "model/system/system.h"

namespace probate {

/// Finds the values that each variable can really take. Variables with only one, and commands that can never be
/// taken, are left out. The result has the same states and steps.
System narrowed(const System& system);

/// Clears each local once nothing will read it again, and drops variables that are not shown and that no guard, signal
/// or condition depends on. States that differed only in those become one, and every run keeps its commands, signals
/// and conditions.
System withoutDeadValues(System system);

inline System reduced(const System& system) {
  System result = narrowed(withoutDeadValues(narrowed(system)));
  result.prefersBudgets = true;
  return result;
}

}  // namespace probate
