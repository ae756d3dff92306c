#pragma once

#include "counterexamples/story/object_text.h"
#include "counterexamples/story/step_effects.h"
#include "counterexamples/story/story.h"

namespace probate {

/// Writes a story's summary, its causes and its ending. The steps must have their numbers.
void summarise(const Run& run, const Violation& violation, const ObjectText& objects,
               const std::vector<StepEffects>& steps, Story& story);

}  // namespace probate
