#pragma once

#include "audit/snapshot/ownership.h"

namespace probate::audit {

/// The objects of a snapshot that a starting model has. Each one multiplies the states, so a large snapshot gives only
/// its root's tree, and of that a few of each kind.
struct Selection {
  Index root = 0;
  /// The root's tree first.
  std::vector<Index> objects;

  [[nodiscard]] bool has(Index object) const { return std::count(objects.begin(), objects.end(), object) > 0; }
  [[nodiscard]] bool has(const Link& link) const {
    return link.leads == Link::Leads::ToOwner && has(link.object.value());
  }
};

/// The root's tree. Throws InputError if `root` is not empty and names no single object.
Selection selectObjects(const Snapshot& snapshot, const Ownership& ownership, const std::string& root);

/// The same with all other objects, if they are few and the root's tree is whole.
Selection widened(Selection selection, const Snapshot& snapshot, const Ownership& ownership);

}  // namespace probate::audit
