#pragma once

// Pieces of a model's text.

#include <functional>
#include <string>
#include <vector>

#include "cluster/harness/draft/observations.h"

namespace probate::harness {

std::string commentOf(const std::string& text, const std::string& indent = "");
std::string indented(const std::vector<std::string>& lines, const std::string& indent);

/// The statements that give a copy these ties. `ownerText` gives what stands for an owner.
std::vector<std::string> additions(const std::string& object, const Ties& ties,
                                   const std::function<std::string(const ObjectKey&)>& ownerText);

}  // namespace probate::harness
