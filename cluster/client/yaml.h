#pragma once

#include <functional>

#include "counterexamples/json_input.h"

namespace probate {

/// Calls `visit` with each document of a YAML or JSON text, and the line on which it starts. An InputError names the
/// line and never quotes it, since these files hold credentials and Secrets.
void forEachYamlDocument(const Source& source, const std::function<void(Json&& document, int line)>& visit);

}  // namespace probate
