#pragma once

#include "counterexamples/story/object_text.h"
#include "counterexamples/story/step_effects.h"

namespace probate {

/// What came of a step, in words. The steps must have their numbers.
std::string outcomeText(const Run& run, const ObjectText& objects, const std::vector<StepEffects>& steps,
                        std::size_t index);

/// To follow "the": "databases controller".
std::string participantText(const Participant& by);

/// What an informer gets for the writes that a relist merges: "no event for password".
std::string mergedEventsText(const ObjectText& objects, const std::vector<StepEffects>& steps, const RunStep& relist);

}  // namespace probate
