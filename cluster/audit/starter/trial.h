#pragma once

#include <string>

namespace probate::audit {

/// Whether `probate check` would finish this model in a few seconds. It goes by memory and not by the clock, so that
/// one snapshot always gives one model.
bool isQuickToCheck(const std::string& model);

}  // namespace probate::audit
