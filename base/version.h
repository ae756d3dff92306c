#pragma once

#include <string>

namespace probate {

std::string toolVersion();

}  // namespace probate
