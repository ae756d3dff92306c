#pragma once

// Words for objects whose values are all constants.

#include <string>
#include <vector>

#include "counterexamples/story/story.h"
#include "model/lowering/lowered_model.h"
#include "model/system/interpreter.h"

namespace probate {

/// The values that a record's expressions have in the interpreter's state.
Record evaluate(const Record& record, Interpreter& interpreter);

std::string valueText(const LoweredModel& lowered, TypeTag type, int value);

/// A field, label or annotation with its value.
std::string assignmentText(const LoweredModel& lowered, Slot slot, Expr value);

/// The value of one of the model's `var`s.
std::string variableText(const LoweredModel& lowered, std::size_t variable, Interpreter& interpreter);

std::vector<std::string> finalizersOf(const LoweredModel& lowered, const Record& object);

/// The object as it is on the server in the interpreter's state.
ObjectView stateOf(const LoweredModel& lowered, Name name, Interpreter& interpreter);

/// "Terminating, held by example.com/cleanup".
std::string terminatingText(const LoweredModel& lowered, const Record& object);

/// What a write did, such as "created, with no owner".
std::string changeText(const LoweredModel& lowered, Name name, const Record& before, const Record& after,
                       bool byDelete);

}  // namespace probate
