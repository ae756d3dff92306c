#include "cluster/audit/starter/roles.h"

#include "cluster/audit/data/well_known.h"
#include "model/kubernetes/catalog.h"

namespace probate::audit {

bool isModelled(const Metadata& object, const Finalizer& finalizer) {
  const GroupKind& kind = object.key.kind;
  const bool needsSlash = kind.group.empty() && KindInfo{kind.name}.isCore();
  return !isCollectorsFinalizer(finalizer.name) && !finalizer.name.empty() &&
         (!needsSlash || finalizer.name.find('/') != std::string::npos);
}

std::map<std::string, ManagerRole> rolesOf(const Snapshot& snapshot, const Ownership& ownership,
                                           const Subgraph& selection) {
  std::map<std::string, ManagerRole> roles;
  for (const Index index : selection.objects) {
    const Metadata& object = snapshot[index];
    std::vector<std::string> managers = object.managers;
    if (managers.empty() && !object.managedBy.empty()) managers = {object.managedBy};
    for (const std::string& manager : managers) roles[manager].written.push_back(index);
    for (const Link& link : ownership.linksOf(index)) {
      // With several managers, there is no telling which one made it.
      if (selection.has(link) && managers.size() == 1)
        roles[managers.front()].duties[snapshot[link.object.value()].key.kind].ownedKinds.insert(object.key.kind);
    }
    for (const Finalizer& finalizer : object.finalizers) {
      if (!isModelled(object, finalizer)) continue;
      const bool isGuessed = finalizer.managers.empty();
      const std::string domain = finalizer.name.substr(0, finalizer.name.find_first_of("./"));
      const std::string guess = isBuiltInFinalizer(finalizer.name) ? "kube-controller-manager" : domain + "-operator";
      ManagerRole& role = roles[isGuessed ? guess : finalizer.managers.front()];
      role.duties[object.key.kind].finalizers.insert(finalizer.name);
      role.isGuessed = role.isGuessed || (isGuessed && !isBuiltInFinalizer(finalizer.name));
    }
  }
  for (auto& [name, role] : roles) {
    if (role.duties.empty()) role.duties[snapshot[role.written.front()].key.kind];
  }
  return roles;
}

}  // namespace probate::audit
