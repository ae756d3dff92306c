#include "cluster/audit/snapshot/ownership.h"

#include <unordered_map>

#include "cluster/audit/data/well_known.h"

namespace probate::audit {
namespace {

using IndexByUid = std::unordered_map<std::string_view, Index>;

Link follow(const Snapshot& snapshot, const IndexByUid& byUid, Index dependent, const Reference& reference) {
  using Leads = Link::Leads;
  if (!reference.lacks.empty()) return {Leads::Nowhere};
  const ObjectKey& from = snapshot[dependent].key;
  const std::optional<bool> ownerIsClusterScoped = snapshot.isClusterScoped(reference.kind);
  const auto withUid = byUid.find(reference.uid);
  const std::optional<Index> bearer = withUid == byUid.end() ? std::nullopt : std::optional(withUid->second);
  if (from.space.empty() && ownerIsClusterScoped == false && snapshot.isClusterScoped(from.kind) == true)
    return {Leads::IntoNamespace, bearer};

  const std::optional<Index> named =
      snapshot.find({ownerIsClusterScoped == true ? "" : from.space, reference.name, reference.kind});
  if (named && (snapshot[*named].uid == reference.uid || snapshot[*named].uid.empty())) return {Leads::ToOwner, named};
  if (bearer) {
    const ObjectKey& key = snapshot[*bearer].key;
    const bool isItsKind = key.kind.group == reference.kind.group &&
                           (key.kind.name == reference.kind.name || lowerCase(key.kind.name) == reference.kind.name);
    if (!isItsKind && !ownerIsClusterScoped.has_value()) return {Leads::ToUnknownKind, bearer};
    if (!isItsKind || key.name != reference.name) return {Leads::ToOtherName, bearer};
    const bool isElsewhere = !key.space.empty() && !from.space.empty() && key.space != from.space;
    return {isElsewhere ? Leads::AcrossNamespaces : Leads::ToOwner, bearer};
  }
  if (named) return {Leads::ToSuccessor, named};
  return {snapshot.couldHold(reference.kind, dependent) ? Leads::ToNothing : Leads::OutOfSight};
}

}  // namespace

Ownership::Ownership(const Snapshot& snapshot) : links_(snapshot.size()), dependents_(snapshot.size()) {
  IndexByUid byUid;
  byUid.reserve(snapshot.size());
  for (Index object = 0; object < snapshot.size(); ++object) byUid.emplace(snapshot[object].uid, object);
  for (Index object = 0; object < snapshot.size(); ++object) {
    for (const Reference& reference : snapshot[object].owners) {
      const Link link = follow(snapshot, byUid, object, reference);
      if (const std::optional<Index> owner = link.bearer())
        dependents_[*owner].push_back({object, links_[object].size()});
      links_[object].push_back(link);
    }
  }
}

}  // namespace probate::audit
