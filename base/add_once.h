#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

namespace probate {

/// Appends the item unless it is there already.
template <typename Item>
void addOnce(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

}  // namespace probate
