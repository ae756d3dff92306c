#include "check/engines.h"

#include "check/exhaustive/exhaustive.h"
#include "check/smt/smt_engine.h"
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

Exploration explore(Engine engine, const CheckRequest& request, int threads, Query query, Limits& limits) {
  switch (engine) {
    case Engine::Random: return testRandomly(query.system, query.goals, limits, randomOptionsOf(request, threads));
    case Engine::Smt:
      return decideWithSmt(query.system, query.goals, limits,
                           {request.seed, request.runs.value_or(SmtOptions().walks), request.depth});
    case Engine::Exhaustive: break;
  }
  return searchExhaustively(query.system, std::move(query.abstraction), query.goals, limits, threads);
}

}  // namespace

SearchMethod methodFor(Engine engine, const CheckRequest& request, int threads, bool reduce) {
  return {[=](Query query, Limits& limits) { return explore(engine, request, threads, std::move(query), limits); },
          reduce, reduce && infoOf(engine).usesAbstraction};
}

}  // namespace probate
