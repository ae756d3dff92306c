#pragma once

#include <functional>

#include "cli/commands.h"

namespace probate {

/// Runs `work`, and turns whatever it throws into a message on standard error and an exit status.
ExitStatus reportingFailure(const std::function<ExitStatus()>& work);

}  // namespace probate
