#pragma once

#include <string>
#include <vector>

#include "model/lowering/variants.h"

namespace probate {

/// One variant's unreduced system in Promela, with an assertion for each safety property among `properties`. SPIN
/// counts the same states in it as `check --no-reduce` does. Throws InputError.
std::string exportPromela(const Model& model, const Variant& variant, const std::vector<std::string>& properties);

}  // namespace probate
