#pragma once

#include <string>
#include <vector>

#include "model/language/syntax.h"

namespace probate {

/// Parses and checks a model. Throws InputError, with the errors by file and line and then the files' warnings. Only a
/// model that parses is checked.
Model compileModel(const Source& source);

Model loadModel(const std::string& path);

/// The built-in properties, then the declared ones.
std::vector<std::string> propertyNames(const Model& model);

}  // namespace probate
