// Explains why Terminating objects stay. The constructor builds the graph of which object waits for which to go. Then
// spreadRoots() searches backwards from the objects that something else holds, such as a finalizer, so that each
// waiting object knows its nearest root causes. Start at the constructor.

#include "cluster/audit/snapshot/wait_graph.h"

#include <fmt/core.h>

#include <deque>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "model/kubernetes/catalog.h"

namespace probate::audit {

WaitGraph::WaitGraph(const Survey& survey) : survey_(survey) {
  std::vector<Index> order;
  for (Index index = 0; index < survey.objects.size(); ++index) {
    const Metadata& object = survey.objects[index];
    if (!survey.fates[index].condition.exists) continue;
    if (object.deletion) order.push_back(index);
    if (!isBuiltInGroup(object.key.kind.group) && outlastsDelete(index)) instances_[object.key.kind].push_back(index);
    for (const ObjectKey& claim : object.claims) {
      if (object.isScheduled) mounts_[claim].push_back(index);
    }
  }
  for (const Index index : order) nodes_[index];
  for (std::size_t next = 0; next < order.size(); ++next) {
    const Waiter& node = nodes_[order[next]] = examine(order[next]);
    for (const Index other : node.waitsFor) {
      if (nodes_.try_emplace(other).second) order.push_back(other);
    }
  }
  // A passing hold must not crowd out a lasting one.
  spreadRoots(order, false);
  spreadRoots(order, true);
}

const WaitGraph::Waiter* WaitGraph::find(Index object) const {
  const auto found = nodes_.find(object);
  return found == nodes_.end() ? nullptr : &found->second;
}

Index WaitGraph::nextTowards(Index from, Index root) const {
  const std::vector<Root>& roots = at(from).roots;
  return std::find_if(roots.begin(), roots.end(), [root](const Root& each) { return each.object == root; })->next;
}

bool WaitGraph::outlastsDelete(Index index) const {
  const Condition& condition = survey_.fates[index].condition;
  return condition.exists && (condition.isTerminating || condition.isHeld);
}

WaitGraph::Waiter WaitGraph::examine(Index index) const {
  const Metadata& object = survey_.objects[index];
  const Condition& condition = survey_.fates[index].condition;
  Waiter node;
  const auto waitForUsers = [&](const auto& users, const auto& key) {
    if (const auto found = users.find(key); found != users.end()) node.waitsFor = found->second;
  };
  if (object.deletion && object.hasFinalizer(claimFinalizer)) waitForUsers(mounts_, object.key);
  if (object.defines && object.hasFinalizer(definitionFinalizer)) waitForUsers(instances_, *object.defines);
  if (object.deletion && object.hasFinalizer(volumeFinalizer) && !object.claims.empty()) {
    const std::optional<Index> claim = survey_.objects.find(object.claims.front());
    if (claim && survey_.fates[*claim].condition.exists) node.waitsFor = {*claim};
  }
  describeHold(index, !node.waitsFor.empty(), node);
  if (survey_.fates[index].awaitsUnseen) {
    node.hold += fmt::format("{}is held by {}, though nothing in the input blocks it",
                             node.hold.empty() ? "" : ", and ", foregroundFinalizer);
    node.command = kubectlGetEverything(object.key.space);
  }
  if (condition.isTerminating && object.awaitsEmptying) addContents(object, node);
  if (condition.isTerminating && condition.hasForeground) {
    for (const Dependent& dependent : survey_.ownership.dependentsOf(index)) {
      const Fate& fate = survey_.fates[dependent.object];
      if (fate.condition.exists && fate.ties[dependent.reference] == Fate::Tie::Blocking)
        node.waitsFor.push_back(dependent.object);
    }
  }
  if (!node.hold.empty() || !node.waitsFor.empty()) return node;
  if (condition.isTerminating) {
    node.hold = "has nothing left that holds it, and should be gone by now";
    node.isPassing = true;
    node.command = kubectlGet(object.key.kind, object.key.space, object.key.name);
  } else {
    node.hold = object.isScheduled && !object.claims.empty() ? "mounts a claim, and is not being deleted"
                                                             : "is not being deleted";
  }
  return node;
}

void WaitGraph::addContents(const Metadata& space, Waiter& node) const {
  for (const Metadata& each : survey_.objects.inNamespace(space.key.name)) {
    if (outlastsDelete(survey_.objects.indexOf(each))) node.waitsFor.push_back(survey_.objects.indexOf(each));
  }
  if (!node.waitsFor.empty()) return;
  node.hold +=
      fmt::format("{}waits for the namespace controller to empty it, though nothing in the input is held there",
                  node.hold.empty() ? "" : ", and ");
  if (!space.complaints.empty()) node.hold += fmt::format(" (its conditions say: {})", join(space.complaints, "; "));
  node.command = kubectlGetEverything(space.key.name);
}

void WaitGraph::describeHold(Index index, bool waitsForUsers, Waiter& node) const {
  Metadata object = survey_.objects[index];
  const bool isMounting = object.isScheduled && !object.claims.empty() && !survey_.fates[index].condition.isTerminating;
  std::erase_if(object.finalizers, [&](const Finalizer& each) {
    if (!object.deletion) return isMounting || isBuiltInFinalizer(each.name);
    return waitsForUsers &&
           (each.name == claimFinalizer || each.name == volumeFinalizer || each.name == definitionFinalizer);
  });
  const std::vector<std::string> holders = finalizerTexts(object);
  if (!holders.empty()) {
    node.hold = fmt::format("{} held by {}", object.deletion ? "is" : "will be", enumerateSome(holders, 8));
    if (object.hasFinalizer(claimFinalizer)) {
      node.hold += " until no Pod mounts it";
      node.command = kubectlGet({"Pod"}, object.key.space, "") + " -o yaml";
    } else if (object.hasFinalizer(volumeFinalizer)) {
      node.hold += " until no claim is bound to it";
      node.command = kubectlGet({"PersistentVolumeClaim"}, "", "") + " -A -o yaml";
    } else if (object.managers.empty()) {
      node.command = kubectlGet(object.key.kind, object.key.space, object.key.name) + " -o yaml --show-managed-fields";
      node.hold += " (the input does not say who added that)";
    }
  } else if (object.deletion && object.grace.count() > 0) {
    node.isPassing = *object.deletion >= survey_.objects.latest();
    node.hold = fmt::format("waits for its kubelet, with a grace period that {} at {}",
                            node.isPassing ? "ends" : "ended", timeText(*object.deletion));
  }
}

void WaitGraph::spreadRoots(const std::vector<Index>& order, bool passing) {
  constexpr std::size_t mostRoots = 3;
  std::unordered_map<Index, std::vector<Index>> waiters;
  std::deque<std::pair<Index, Root>> arrivals;
  for (const Index index : order) {
    const Waiter& node = nodes_.at(index);
    for (const Index other : node.waitsFor) waiters[other].push_back(index);
    if (!node.hold.empty() && node.isPassing == passing) arrivals.push_back({index, {index, index}});
  }
  for (; !arrivals.empty(); arrivals.pop_front()) {
    const Index at = arrivals.front().first;
    const Root root = arrivals.front().second;
    std::vector<Root>& roots = nodes_.at(at).roots;
    const auto isSame = [&](const Root& each) { return each.object == root.object; };
    if (roots.size() == mostRoots || std::any_of(roots.begin(), roots.end(), isSame)) continue;
    roots.push_back(root);
    for (const Index waiter : waiters[at]) arrivals.push_back({waiter, {root.object, at, root.distance + 1}});
  }
}

}  // namespace probate::audit
