#include "check/engines.h"

#include "check/exhaustive/exhaustive.h"
#include "check/rounds.h"
#include "check/z3_proofs.h"
#include "generators/runs/random_engine.h"

namespace probate {
namespace {

RandomOptions randomOptionsOf(const CheckRequest& request, int threads) {
  const Shard shard = request.splitsRuns() ? request.shard : Shard();
  return {.seed = request.seed,
          .runs = request.runs.value_or(RandomOptions().runs),
          .depth = request.depth.value_or(RandomOptions().depth),
          .shard = shard.index - 1,
          .shards = shard.count,
          .threads = threads};
}

Exploration explore(Engine engine, const CheckRequest& request, int threads, const Query& query, Limits& limits) {
  switch (engine) {
    case Engine::Random: return testRandomly(query.system, query.goals, limits, randomOptionsOf(request, threads));
    case Engine::Smt:
      return proveWithZ3(query, {request.seed, request.runs.value_or(SmtOptions().walks), request.depth}, limits);
    case Engine::Exhaustive: break;
  }
  if (!query.abstraction) return searchExhaustively(query.system, std::nullopt, query.goals, limits, threads);
  return searchInRounds(query, {.threads = threads, .callsIn = !request.isEngineNamed && request.engine}, limits);
}

}  // namespace

SearchMethod methodFor(Engine engine, const CheckRequest& request, int threads, bool reduce) {
  return {[=](const Query& query, Limits& limits) { return explore(engine, request, threads, query, limits); }, reduce,
          reduce && infoOf(engine).proves};
}

}  // namespace probate
