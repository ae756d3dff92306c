#pragma once

#include <string>

#include "model/kubernetes/step.h"

namespace probate {

/// A ListEdit with its values.
struct FinalizerEdit {
  ListEdit::Kind kind = ListEdit::Kind::Test;
  int index = 0;
  std::string finalizer;
};

inline constexpr auto listEditNames = std::to_array<std::string_view>({"test", "testAll", "remove", "add"});

}  // namespace probate
