#include "cluster/harness/run/judge.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include "cluster/audit/data/well_known.h"
#include "model/tables/definitions.h"

namespace probate::harness {
namespace {

/// An object that waits only for others is not where a hang begins.
bool onlyWaits(const ObjectKey& key, const Stored& object) {
  const std::vector<std::string> all = finalizersOf(object);
  return key.kind.isCore("Namespace") || std::all_of(all.begin(), all.end(), audit::isBuiltInFinalizer);
}

}  // namespace

Failure loopIn(const std::vector<Step>& steps, std::size_t start) {
  std::vector<std::size_t> writes;
  std::vector<std::string> names;
  for (std::size_t index = start; index < steps.size(); ++index) {
    const Step& step = steps[index];
    if (step.revision == 0 || !step.operatorIndex) continue;
    writes.push_back(index);
    names.push_back(fmt::format("{} {} {}", step.by.name, nameOf(step.verb),
                                stableName(step.target, step.after ? step.after : step.before)));
  }
  // The period that explains the most of the operators' last writes. With none, a round is from one write to the next.
  std::size_t period = 1;
  std::size_t first = names.size() - 2;
  for (std::size_t length = 1; length <= names.size() / 3; ++length) {
    std::size_t from = names.size() - length;
    while (from > 0 && names[from - 1] == names[from - 1 + length]) --from;
    if (from < first && names.size() - from >= 3 * length) std::tie(period, first) = std::pair(length, from);
  }
  // The first round may have begun from another state than the rest.
  if (first + 2 * period < names.size()) first += period;
  const auto round = writes.begin() + static_cast<std::ptrdiff_t>(first);
  const auto end = round + static_cast<std::ptrdiff_t>(period);
  const auto structural = std::find_if(round, end, [&](std::size_t index) { return steps[index].isStructural(); });
  const std::size_t told = structural == end ? *round : *structural;
  return {.property = BuiltInProperty::Converges,
          .culprits = {steps[told].target},
          .steps = *end,
          .loopStart = *round,
          .repeats = static_cast<std::size_t>(std::count(names.begin(), names.end(), names[first]) /
                                              std::count(&names[first], &names[first + period], names[first]))};
}

std::vector<Failure> Judge::follow() {
  if (followed_ == 0) {
    for (const auto& [key, object] : history_.atStart) keysByUid_[uidOf(object)] = key;
  }
  std::vector<Failure> failures;
  while (followed_ < history_.steps.size()) {
    const Step& step = history_.steps[followed_++];
    if (step.revision == 0) continue;
    if (step.after) keysByUid_[uidOf(step.after)] = step.target;
    // What an operator makes again after its start is as little the user's as it was then.
    if (step.operatorIndex && !step.before && !history_.atStart.contains(step.target) &&
        !ownObjects_.contains(stableName(step.target, step.after)))
      made_.emplace_back(step.target, uidOf(step.after));
    hasOrphaned_ = hasOrphaned_ || (step.by.role == Role::Actor && hasFinalizer(step.after, audit::orphanFinalizer));
    judgeFinalizers(step, failures);
    if (step.operatorIndex) judgeOwners(step, failures);
  }
  return failures;
}

void Judge::judgeFinalizers(const Step& step, std::vector<Failure>& failures) {
  for (const std::string& name : finalizersOf(step.after)) {
    if (!hasFinalizer(step.before, name)) additions_[{uidOf(step.after), name}] = followed_ - 1;
  }
  // A delete with another policy takes the collector's finalizer off, and that is the server's doing.
  if (!step.operatorIndex || infoOf(step.verb).deletes) return;
  for (const std::string& name : finalizersOf(step.before)) {
    if (hasFinalizer(step.after, name)) continue;
    const auto addition = additions_.find({uidOf(step.before), name});
    const Step* added = addition == additions_.end() ? nullptr : &history_.steps[addition->second];
    const auto declarer = std::find_if(config_.operators.begin(), config_.operators.end(),
                                       [&](const OperatorConfig& each) { return each.finalizers.contains(name); });
    // One from the user's manifests, or from before the run, is taken for the operator's own.
    const bool isOwn = added == nullptr || added->by.name == "user" || added->operatorIndex == step.operatorIndex;
    const bool isEditedIn = added != nullptr && added->operatorIndex && added->before;
    const FinalizerRemoval removal{
        .isDeclared = declarer != config_.operators.end(),
        .isDeclaredForRemover = config_.operators[*step.operatorIndex].finalizers.contains(name),
        .isServers = audit::isCollectorsFinalizer(name) || (audit::isBuiltInFinalizer(name) && !isEditedIn),
        .wasAddedByRemover = isOwn};
    if (!isForeign(removal)) continue;
    std::string whose = removal.isServers ? "Kubernetes" : "";
    if (removal.isDeclared) whose = declarer->name;
    if (whose.empty()) whose = added->operatorIndex ? added->by.name : "the " + added->by.name;
    failures.push_back(
        {.property = BuiltInProperty::NoForeignFinalizerRemoved,
         .culprits = {step.target},
         .steps = followed_,
         .summary = fmt::format("{} removes the finalizer {} from {}. It belongs to {}.", step.by.name, name,
                                step.target.text(), whose == "the third-party" ? "the third party" : whose)});
  }
}

void Judge::judgeOwners(const Step& step, std::vector<Failure>& failures) const {
  const std::vector<Owner> earlier = referencesOf(step.before);
  for (const Owner& owner : referencesOf(step.after)) {
    if (std::count(earlier.begin(), earlier.end(), owner) > 0) continue;
    const auto bearer = keysByUid_.find(owner.uid);
    const Resource* resource = api_.find(owner.key.kind);
    ObjectKey key = bearer != keysByUid_.end() ? bearer->second : owner.key;
    if (bearer == keysByUid_.end() && resource != nullptr && resource->isNamespaced) key.space = step.target.space;
    std::string fault;
    if (step.target.space.empty() && resource != nullptr && resource->isNamespaced) {
      fault = "a cluster-scoped object cannot have a namespaced one";
    } else if (!mayOwn(key.space, step.target.space)) {
      fault = "that is in another namespace";
    } else if (bearer != keysByUid_.end() &&
               (key.name != owner.key.name || resource == nullptr || resource->kind != key.kind)) {
      fault =
          fmt::format("calls it {} {} of the group \"{}\"", owner.key.kind.name, owner.key.name, owner.key.kind.group);
    }
    if (fault.empty()) continue;
    failures.push_back(
        {.property = BuiltInProperty::ValidOwnerReferences,
         .culprits = {step.target},
         .steps = followed_,
         .summary = fmt::format("{} names {} as an owner, but {}.", step.target.text(), key.text(), fault)});
  }
}

std::vector<ObjectKey> Judge::made() const {
  std::vector<ObjectKey> keys;
  for (const auto& [key, uid] : made_) {
    if (uidOf(store_.find(key)) == uid) keys.push_back(key);
  }
  return keys;
}

// So may the dependents of what may remain.
bool Judge::mayRemain(const ObjectKey& key, int depth) const {
  constexpr int deepest = 8;
  for (const std::string& pattern : config_.mayRemain) {
    const std::size_t slash = pattern.find('/');
    const std::string kind = pattern.substr(0, slash);
    if ((kind == "*" || audit::namesKind(kind, key.kind)) && fnmatch(&pattern[slash + 1], key.name.c_str(), 0) == 0)
      return true;
  }
  const std::vector<Owner> owners = referencesOf(store_.find(key));
  return depth < deepest && std::any_of(owners.begin(), owners.end(), [&](const Owner& owner) {
           const auto bearer = keysByUid_.find(owner.uid);
           return bearer != keysByUid_.end() && uidOf(store_.find(bearer->second)) == owner.uid &&
                  mayRemain(bearer->second, depth + 1);
         });
}

std::vector<Failure> Judge::atRest(bool ownersAreGone) const {
  std::map<BuiltInProperty, std::vector<ObjectKey>> culprits;
  for (const bool waits : {false, true}) {
    for (const auto& [key, object] : store_.objects()) {
      if (isBeingDeleted(object) && onlyWaits(key, object) == waits)
        culprits[BuiltInProperty::DeletionCompletes].push_back(key);
    }
  }
  for (const ObjectKey& key : ownersAreGone && !hasOrphaned_ ? made() : std::vector<ObjectKey>()) {
    if (!mayRemain(key)) culprits[leakPropertyOf(key.kind.isCore("Secret"))].push_back(key);
  }
  std::vector<Failure> failures;
  failures.reserve(culprits.size());
  for (auto& [property, keys] : culprits) failures.push_back({property, std::move(keys), history_.steps.size()});
  return failures;
}

}  // namespace probate::harness
