#include "cluster/audit/starter/trial.h"

#include "check/check_variant.h"
#include "check/exhaustive/exhaustive.h"
#include "model/language/model_file.h"

namespace probate::audit {

bool isQuickToCheck(const std::string& model) {
  constexpr std::size_t memoryBytes = std::size_t{128} << 20;
  // Only for this search does memory bound the time too. A plain check tries more, and so is seldom much slower.
  const SearchMethod oneByOne{.explore =
                                  [](const Query& query, Limits& limits) {
                                    return searchExhaustively(query.system, query.abstraction(), query.goals, limits,
                                                              1);
                                  },
                              .usesAbstraction = true};
  try {
    const Model checked = compileModel(Source("starter.probate", model));
    Limits limits(std::nullopt, memoryBytes, [] { return false; });
    return !checkVariant(checked, {}, propertyNames(checked), oneByOne, limits).limit;
  } catch (const InputError& error) {
    throw InternalError(std::string("the starting model is not valid: ") + error.what());
  }
}

}  // namespace probate::audit
