#pragma once

#include <map>
#include <string>

#include "base/diagnostic.h"

namespace probate {

/// What code does besides computing a value. Each place in a model allows only some of these.
enum class Effect { Step, Choice, Statement, Assertion, LiveRead, Idle, VariableRead, StepPredicate, Enqueue };

/// Where code stands.
enum class CodeContext {
  Constant,
  Verdict,
  Predicate,
  Denial,
  StateProperty,
  StepProperty,
  ObjectBlock,
  Controller,
  Actor,
  Function
};

struct EffectSite {
  Span where;
  /// Such as "calls get".
  std::string what;
};

/// Where each first occurs. The order of the keys decides only which error is reported, if several are forbidden.
using Effects = std::map<Effect, EffectSite>;

}  // namespace probate
