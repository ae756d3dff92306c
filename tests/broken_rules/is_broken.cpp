#include <cstdlib>

#include "model/kubernetes/mutation_point.h"

namespace probate {

bool isBroken(std::string_view rule) {
  const char* broken = secure_getenv("BROKEN_RULE");
  return broken != nullptr && rule == broken;
}

}  // namespace probate
