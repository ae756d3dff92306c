#pragma once

#include <string>
#include <vector>

#include "model/lowering/variants.h"

namespace probate {

/// One variant's transition system and properties in SMT-LIB, as the SMT engine encodes them. Throws InputError.
std::string exportSmtLib(const Model& model, const Variant& variant, const std::vector<std::string>& properties);

}  // namespace probate
