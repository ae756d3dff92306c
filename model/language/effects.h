#pragma once

#include <map>
#include <string>

#include "base/diagnostic.h"

namespace probate {

/// What code does besides computing a value. Each place in a model allows only some of these. A ServerStep
/// is a Step that is more than a read from a cache.
enum class Effect {
  Step,
  ServerStep,
  Choice,
  Statement,
  Assertion,
  LiveRead,
  Idle,
  VariableRead,
  StepPredicate,
  Enqueue,
  ProcessControl
};

/// Where code stands.
enum class CodeContext {
  Constant,
  Verdict,
  Predicate,
  Mapping,
  Selector,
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
