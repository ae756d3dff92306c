#pragma once

// The writes of a model's actors, as the user's actions in a real run.

#include "cluster/harness/model/content.h"
#include "cluster/harness/run/stand_ins.h"

namespace probate::harness {

/// Such as "admin delete db with Foreground". Writes that have the same name make the same request.
std::string actName(const Binding& binding, const probate::Step& step, const Records& before, const Records& after);
/// A request that does to the real object what the step does to the model's.
Write actWrite(const Binding& binding, const probate::Step& step, const Records& before, const Records& after,
               const RealObjects& real);

}  // namespace probate::harness
