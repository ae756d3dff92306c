#include "check/z3_proofs.h"

namespace probate {
namespace {

std::optional<System> abstractionFor(const Query& query) try {
  System unordered = query.unordered().system;
  unordered.pool->meter = nullptr;
  // Each queue that it has split has added tasks.
  if (unordered.tasks.size() == query.system.tasks.size()) return std::nullopt;
  return unordered;
} catch (const SystemTooLarge&) {
  return std::nullopt;
}

}  // namespace

Exploration proveWithZ3(const Query& query, SmtOptions options, Limits& limits) {
  const std::optional<System> abstraction = query.unordered && !options.depth ? abstractionFor(query) : std::nullopt;
  if (abstraction) options.abstraction = &*abstraction;
  return decideWithSmt(query.system, query.goals, limits, options);
}

}  // namespace probate
