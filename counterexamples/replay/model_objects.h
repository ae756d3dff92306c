#pragma once

// A model's objects and variables in one state, as plain data.

#include "counterexamples/story/run.h"
#include "model/lowering/lowered_model.h"
#include "model/system/interpreter.h"

namespace probate {

ObjectKey keyOf(const Catalog& catalog, Name name);

/// From a record of constants. It has no version, as a model knows only whether a copy is the latest.
std::optional<Object> objectOf(const LoweredModel& lowered, const Record& record);

/// The value of one of the model's `var`s.
std::string variableText(const LoweredModel& lowered, std::size_t variable, Interpreter& interpreter);

/// A run of the model that has not yet taken a step.
Run runAtStart(const LoweredModel& lowered);

/// Of a list field, in a record of constants.
std::vector<int> itemsOf(const Record& record, int field);

/// Where a process's cache of this object's kind is configured.
Place placeOfCache(const LoweredModel& lowered, int process, Name name);

}  // namespace probate
