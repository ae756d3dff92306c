#pragma once

#include <vector>

#include "model/kubernetes/caches.h"
#include "model/language/syntax.h"
#include "model/lowering/program.h"

namespace probate {

struct LoweredModel;

/// A mapping function that does more than return an expression, translated for the events of one object. It takes no
/// step of its own: its variables stay zero in every state, and exist only to be executed on.
struct Mapping {
  Program program;
  /// What it is given: self, oldSelf, the event's type and generationChanged.
  Record self;
  Record oldSelf;
  Expr type;
  Expr generationChanged;
  /// At its end, whether it has returned each name.
  std::vector<std::pair<Name, Expr>> results;
};

/// Gives the controllers their mappings.
void translateMappings(LoweredModel& lowered);

/// What the controllers of a process make of an event. See CacheClients.
std::vector<Wake> wakesOfEvent(LoweredModel& lowered, int process, const Event& event, const PendingUpdate& caches);

}  // namespace probate
