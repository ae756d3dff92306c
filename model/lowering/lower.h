#pragma once

#include <memory>

#include "model/lowering/lowered_model.h"

namespace probate {

/// Lowers one variant, with Kubernetes' rules, to a transition system. Throws InputError and SystemTooLarge.
std::unique_ptr<LoweredModel> lower(const Model& model, const Variant& variant, Capacity capacity = {},
                                    const Meter& meter = {});

}  // namespace probate
