#include "cluster/audit/starter/trial.h"

#include "check/check_model.h"
#include "check/exhaustive/exhaustive.h"
#include "model/language/model_file.h"

namespace probate::audit {

bool isQuickToCheck(const std::string& model) {
  constexpr std::size_t memoryBytes = std::size_t{128} << 20;
  const SearchMethod method{[](const System& system, const std::vector<Goal>& goals, Limits& limits) {
    return searchExhaustively(system, goals, limits);
  }};
  try {
    const Model compiled = compileModel(Source("starter.probate", model));
    std::vector<ModelResult> plans = {planCheck(compiled, {})};
    Limits limits(std::nullopt, memoryBytes, nullptr);
    std::atomic<std::size_t> done = 0;
    runCheck(plans, method, limits, 1, done);
    return !plans[0].variants[0].limit;
  } catch (const InputError& error) {
    throw InternalError(std::string("the starting model is not valid: ") + error.what());
  }
}

}  // namespace probate::audit
