#include "audit/log/replacement_rule.h"

#include "audit/data/well_known.h"

namespace probate::audit {

void Replacements::Family::report(std::vector<Finding> loopsFound, std::vector<Finding>& findings) const {
  if (!hasOperator) return;
  for (Finding& finding : loopsFound) {
    finding.severity = Severity::Warning;
    finding.summary += " It has a new name each time, so this is no fault if each one does a job of its own.";
    findings.push_back(std::move(finding));
  }
}

void Replacements::created(const SharedLife& life, const Request& request, std::vector<Finding>& findings) {
  constexpr std::size_t mostFamilies = 10'000;
  const Deed& deed = life->created.value();
  while (!families_.empty() && (families_.size() > mostFamilies ||
                                deed.time - families_.front().newest.back()->created->time > Loops::longestGap))
    closeOldest(deed.time, findings);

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
    const Deed& deletion = (*replaced)->deletion();
    family.hasOperator =
        family.hasOperator || !isControlPlane(deed.caller->name) || !isControlPlane(deletion.caller->name);
    std::vector<Finding> loopsFound;
    family.loops.recreated(Life{.key = name.first, .created = deed}, **replaced, loopsFound);
    family.report(std::move(loopsFound), findings);
    family.newest.erase(replaced);
  } else if (family.newest.size() == 2) {
    family.newest.erase(family.newest.begin());
  }
  family.newest.push_back(life);
}

void Replacements::closeOldest(Time now, std::vector<Finding>& findings) {
  Family& family = families_.front();
  std::vector<Finding> loopsFound;
  family.loops.finish(Life{family.name.first}, now, loopsFound);
  family.report(std::move(loopsFound), findings);
  byName_.erase(family.name);
  families_.pop_front();
}

void Replacements::finish(Time logEnd, std::vector<Finding>& findings) {
  while (!families_.empty()) closeOldest(logEnd, findings);
}

}  // namespace probate::audit
