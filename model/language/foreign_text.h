#pragma once

#include <string_view>

#include "base/source.h"

namespace probate {

/// What a file that does not parse looks like, such as "YAML", or "" if it may well be meant as a model. Errors quote
/// only the latter, since any other file may hold a Secret.
std::string_view foreignFormat(const Source& source);

}  // namespace probate
