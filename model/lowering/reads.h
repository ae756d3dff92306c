#pragma once

// What a read gives a controller of some process, or with -1 an actor.

#include "model/lowering/lowered_model.h"

namespace probate {

Reply replyToGet(const LoweredModel& lowered, int process, Verb verb, Name name);
/// Only the error.
Reply replyToList(const LoweredModel& lowered, int process, const Call& list);
/// One name's part of a list's result.
Value listedPart(const LoweredModel& lowered, int process, const Call& list, Name name, Expr succeeded);

}  // namespace probate
