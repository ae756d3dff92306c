#pragma once

#include "cluster/audit/snapshot/ownership.h"

namespace probate::audit {

/// The objects of a snapshot that a starting model has.
struct Subgraph {
  Index root = 0;
  /// The root's tree first.
  std::vector<Index> objects;

  [[nodiscard]] bool has(Index object) const { return std::count(objects.begin(), objects.end(), object) > 0; }
  [[nodiscard]] bool has(const Link& link) const {
    return link.leads == Link::Leads::ToOwner && has(link.object.value());
  }
};

/// Ever larger ones: the root alone, more and more of its tree with a few of each kind, and at last, unless `root`
/// names one, all of a small snapshot. Throws InputError if `root` is not empty and names no single object.
std::vector<Subgraph> selectionsOf(const Snapshot& snapshot, const Ownership& ownership, const std::string& root);

}  // namespace probate::audit
