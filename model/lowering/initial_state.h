#pragma once

#include <vector>

#include "model/lowering/lowered_model.h"
#include "model/lowering/program.h"

namespace probate {

/// An object that exists at the start, with its block translated.
struct StartingObject {
  const ObjectDeclaration& declaration;
  Name name = 0;
  Value self;
  Program block;
};

/// Also records each object's `belongsTo`.
std::vector<StartingObject> translateObjects(LoweredModel& lowered);

/// Runs the blocks, and lets the collector and every process see what they made.
void setInitialState(LoweredModel& lowered, const std::vector<StartingObject>& objects);

}  // namespace probate
