#include "cluster/audit/log/replacement_rule.h"

namespace probate::audit {

void Replacements::created(const SharedLife& life, const Request& request, std::vector<Finding>& findings) {
  constexpr std::size_t mostFamilies = 10'000;
  const LoggedCall& call = life->created.value();
  while (!families_.empty() && (families_.size() > mostFamilies ||
                                call.time - families_.front().newest.back()->created->time > Loops::longestGap))
    closeOldest(call.time, findings);

  const FamilyName name({life->key.space, request.namePrefix + "*", life->key.kind},
                        life->owners.empty() ? "" : life->owners.front().uid);
  const auto [entry, isNew] = byName_.try_emplace(name);
  if (isNew) entry->second = families_.insert(families_.end(), Family{name});
  families_.splice(families_.end(), families_, entry->second);
  Family& family = families_.back();

  const auto replaced = std::find_if(family.newest.begin(), family.newest.end(), [](const SharedLife& each) {
    return each->deleted || (each->removed && !each->isRemovalIndirect);
  });
  if (replaced != family.newest.end()) {
    family.loops.recreated(name.first, (*replaced)->deletion(), call, findings);
    family.newest.erase(replaced);
  } else if (family.newest.size() == 2) {
    family.newest.erase(family.newest.begin());
  }
  family.newest.push_back(life);
}

void Replacements::closeOldest(Time now, std::vector<Finding>& findings) {
  Family& family = families_.front();
  family.loops.finish(family.name.first, false, now, findings);
  byName_.erase(family.name);
  families_.pop_front();
}

void Replacements::finish(Time logEnd, std::vector<Finding>& findings) {
  while (!families_.empty()) closeOldest(logEnd, findings);
}

}  // namespace probate::audit
