#pragma once

#include <map>
#include <utility>
#include <vector>

#include "model/kubernetes/store.h"

namespace probate {

/// Which of two objects has the earlier creationTimestamp (A27), for the kinds whose ages a model compares.
///
/// Timestamps would grow for ever, so the state has a flag for each pair of UIDs instead. That also serves a copy of an
/// object that has gone.
class CreationOrder {
 public:
  CreationOrder(Transitions& transitions, const Store& store);

  [[nodiscard]] Expr isOlder(Expr uid, Expr otherUid) const;
  /// Whether a new object could share its second with one that is still known.
  [[nodiscard]] Expr canTie() const;
  void observe(PendingUpdate& pending, const Change& change) const;
  /// The objects that exist at the start, the oldest first.
  void start(PendingUpdate& pending, const std::vector<Name>& names) const;

 private:
  const Store& store_;
  /// By UID, whether it was made in the same second as the newest object.
  std::map<int, Expr> isNewest_;
  /// By the UIDs of the older and the newer.
  std::map<std::pair<int, int>, Expr> isOlder_;
};

}  // namespace probate
