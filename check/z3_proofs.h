#pragma once

#include "check/engines.h"
#include "check/smt/smt_engine.h"

namespace probate {

/// The SMT engine, with the query's unordered abstraction if that differs from its system. Throws Overflow.
Exploration proveWithZ3(const Query& query, SmtOptions options, Limits& limits);

}  // namespace probate
