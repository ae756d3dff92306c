#include "cluster/audit/starter/selection.h"

#include <fmt/core.h>

#include <tuple>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"

namespace probate::audit {
namespace {

constexpr std::size_t mostObjects = 24;
constexpr std::size_t mostOfRootsTree = 12;
constexpr std::size_t mostSiblingsOfKind = 2;

/// Breadth first.
std::vector<Index> treeOf(const Snapshot& snapshot, const Ownership& ownership, Index root, std::size_t most,
                          std::size_t mostOfKind) {
  std::vector<Index> tree = {root};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    // The first of each kind comes before the second of any.
    for (std::size_t turn = 1; turn <= mostOfKind; ++turn) {
      std::map<GroupKind, std::size_t> siblings;
      for (const Dependent& dependent : ownership.dependentsOf(tree[next])) {
        if (tree.size() == most) return tree;
        if (++siblings[snapshot[dependent.object].key.kind] == turn &&
            std::count(tree.begin(), tree.end(), dependent.object) == 0)
          tree.push_back(dependent.object);
      }
    }
  }
  return tree;
}

Index namedRoot(const Snapshot& snapshot, const std::string& wanted) {
  std::vector<Index> found;
  std::vector<std::string> names;
  for (Index index = 0; index < snapshot.size(); ++index) {
    const ObjectKey& key = snapshot[index].key;
    const std::string full = fmt::format("{}/{}/{}", key.kind.name, key.space, key.name);
    const std::size_t slash = wanted.find('/');
    const std::string path = wanted.substr(slash + 1);
    if (!namesKind(wanted.substr(0, slash), key.kind) || (path != key.name && path != key.space + "/" + key.name))
      continue;
    found.push_back(index);
    names.push_back(full);
  }
  if (found.size() == 1) return found.front();
  if (found.empty())
    throw InputError("--root " + wanted + ": the input has no such object", "write KIND/NAME or KIND/NAMESPACE/NAME");
  throw InputError("--root " + wanted + ": that names several objects", "choose " + enumerateSome(names, 5));
}

/// The top of the largest tree, and best of all a custom resource with a finalizer.
Index likeliestRoot(const Snapshot& snapshot, const Ownership& ownership) {
  const auto rank = [&](Index index) {
    const Metadata& object = snapshot[index];
    const std::vector<Link>& links = ownership.linksOf(index);
    const bool isTop =
        std::none_of(links.begin(), links.end(), [](const Link& link) { return link.leads == Link::Leads::ToOwner; });
    const std::size_t size = isTop ? treeOf(snapshot, ownership, index, mostObjects, mostSiblingsOfKind).size() : 0;
    const bool isCustom = !isBuiltInGroup(object.key.kind.group);
    return std::tuple(isTop, isCustom && size > 1, size, isCustom, object.finalizers.size());
  };
  Index best = 0;
  auto bestRank = rank(best);
  for (Index index = 1; index < snapshot.size(); ++index) {
    if (const auto own = rank(index); own > bestRank) std::tie(best, bestRank) = std::tuple(index, own);
  }
  return best;
}

/// Another owner keeps an object from the collector, so it matters.
Subgraph withOtherOwners(Subgraph selection, const Ownership& ownership) {
  for (std::size_t member = 1, members = selection.objects.size(); member < members; ++member) {
    for (const Link& link : ownership.linksOf(selection.objects[member])) {
      if (link.leads == Link::Leads::ToOwner && !selection.has(link) && selection.objects.size() < mostObjects)
        selection.objects.push_back(link.object.value());
    }
  }
  return selection;
}

}  // namespace

std::vector<Subgraph> selectionsOf(const Snapshot& snapshot, const Ownership& ownership, const std::string& root) {
  const Index top = root.empty() ? likeliestRoot(snapshot, ownership) : namedRoot(snapshot, root);
  std::vector<Subgraph> selections;
  std::vector<Index> part;
  for (const Index member : treeOf(snapshot, ownership, top, mostOfRootsTree, mostSiblingsOfKind)) {
    part.push_back(member);
    selections.push_back(withOtherOwners({top, part}, ownership));
  }
  if (!root.empty() || snapshot.size() > mostObjects) return selections;
  Subgraph all = selections.back();
  for (Index index = 0; index < snapshot.size(); ++index) {
    if (!all.has(index)) all.objects.push_back(index);
  }
  selections.push_back(std::move(all));
  return selections;
}

}  // namespace probate::audit
