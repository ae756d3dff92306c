#pragma once

#include "model/lowering/lowered_model.h"

namespace probate {

/// The lowered system with a queue for each name, in each cache whose commands allow that. It meets every goal that the
/// lowered one meets. Variables keep their indexes, and commands their origins. Throws SystemTooLarge.
System withUnorderedEvents(LoweredModel& lowered);

}  // namespace probate
