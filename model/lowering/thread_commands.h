#pragma once

#include "model/lowering/lowered_model.h"
#include "model/lowering/program.h"
#include "model/system/expr_walk.h"

namespace probate {

/// An actor, or a controller's reconciles of one name.
struct Thread {
  int agent = 0;
  Name request = 0;
  int index = noThread;
  Program program;
};

/// Adds a command for each way in which the thread can get from one call to the next.
void addThreadCommands(LoweredModel& lowered, const Thread& thread, Rewriter& rewriter);

}  // namespace probate
