#include "model/kubernetes/creation_order.h"

#include <fmt/core.h>

namespace probate {

CreationOrder::CreationOrder(Transitions& transitions, const Store& store) : store_(store) {
  const Catalog& catalog = store.catalog();
  std::map<int, QualifiedName> labels;
  for (const Name name : catalog.names()) {
    for (int uid = store.firstUid(name); catalog.kindOf(name).comparesAges && uid < store.firstUid(name + 1); ++uid)
      labels.emplace(uid, catalog.labelOf(name) + fmt::format("#{}", uid - store.firstUid(name)));
  }
  for (const auto& [uid, label] : labels) {
    isNewest_[uid] = transitions.addFlag(label + ".newest");
    for (const auto& [other, othersLabel] : labels) {
      if (other != uid) isOlder_[{uid, other}] = transitions.addFlag(label + ".olderThan." + othersLabel);
    }
  }
}

Expr CreationOrder::isOlder(Expr uid, Expr otherUid) const {
  // As in Go, a copy that was never stored has the zero time.
  Expr older = !nonZero(uid) && nonZero(otherUid);
  for (const auto& [pair, flag] : isOlder_)
    older = older || (equal(uid, pair.first) && equal(otherUid, pair.second) && flag);
  return older;
}

Expr CreationOrder::canTie() const {
  Expr any;
  for (const auto& [uid, flag] : isNewest_) any = any || (flag && store_.isHeld(uid));
  return any;
}

void CreationOrder::observe(PendingUpdate& pending, const Change& change) const {
  if (!store_.catalog().kindOf(change.name).comparesAges) return;
  const Expr creates = change.happened && !change.before.exists();
  if (creates.isFalse()) return;
  // What nothing holds any more is forgotten, so that states do not differ by it.
  std::map<int, Expr> stays;
  std::map<int, Expr> isNew;
  for (const auto& entry : isNewest_) {
    const int uid = entry.first;
    isNew[uid] = store_.uids(change.name).contains(uid) ? equal(change.after.uid(), uid) : 0;
    stays[uid] = store_.isHeld(uid) && !isNew[uid];
  }
  for (const auto& [pair, flag] : isOlder_) {
    const auto [older, newer] = pair;
    const Expr ties = pending.sharesSecond && isNewest_.at(older);
    pending.setIf(creates, flag, stays[older] && choose(isNew[newer], !ties, stays[newer] && flag));
  }
  for (const auto& [uid, flag] : isNewest_)
    pending.setIf(creates, flag, isNew[uid] || (pending.sharesSecond && stays[uid] && flag));
}

void CreationOrder::start(PendingUpdate& pending, const std::vector<Name>& names) const {
  for (auto older = names.begin(); older != names.end(); ++older) {
    for (auto newer = older + 1; newer != names.end(); ++newer) {
      const auto flag = isOlder_.find({store_.firstUid(*older), store_.firstUid(*newer)});
      if (flag != isOlder_.end()) pending.set(flag->second, 1);
    }
  }
}

}  // namespace probate
