#pragma once

#include "counterexamples/story/step_effects.h"
#include "counterexamples/story/story.h"

namespace probate {

/// Writes a story's summary, its causes and its ending.
void summarise(const Problem& problem, const Property& property, const Replay& replay,
               const std::vector<Moment>& moments, Story& story);

}  // namespace probate
