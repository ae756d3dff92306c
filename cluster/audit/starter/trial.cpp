#include "cluster/audit/starter/trial.h"

#include "check/check.h"

namespace probate::audit {

bool isQuickToCheck(const std::string& model) {
  constexpr std::size_t memoryBytes = std::size_t{128} << 20;
  try {
    return !check(Source("starter.probate", model), {.request = {.caveats = false}, .memoryBytes = memoryBytes})
                .models[0]
                .variants[0]
                .limit;
  } catch (const InputError& error) {
    throw InternalError(std::string("the starting model is not valid: ") + error.what());
  }
}

}  // namespace probate::audit
