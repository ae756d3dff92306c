#include "base/version.h"

namespace probate {

std::string toolVersion() { return PROBATE_VERSION; }

}  // namespace probate
