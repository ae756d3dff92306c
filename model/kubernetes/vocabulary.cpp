#include "model/kubernetes/vocabulary.h"

#include <algorithm>

namespace probate {

Policy defaultPolicy(const KindInfo& kind) { return kind.name == "Job" ? Policy::Orphan : Policy::Background; }

void Vocabulary::allowDelete(const Catalog& catalog, Name name, const ValueSet& policies) {
  const auto mayBe = [&](Policy policy) {
    return policies.contains(codeOf(policy)) ||
           (policies.contains(codeOf(Policy::Default)) && defaultPolicy(catalog.kindOf(name)) == policy);
  };
  if (mayBe(Policy::Orphan)) allow(name, Part::Finalizer, Strings::orphan);
  if (mayBe(Policy::Foreground)) allow(name, Part::Finalizer, Strings::foregroundDeletion);
}

void Vocabulary::complete(const Catalog& catalog) {
  for (const Name name : catalog.names()) {
    if (catalog.kindOf(name).isClaim()) allow(name, Part::Finalizer, catalog.strings.numberOf(claimFinalizer));
    if (catalog.kindOf(name).isDefinition())
      allow(name, Part::Finalizer, catalog.strings.numberOf(definitionFinalizer));
  }
  const std::pair foreground(Part::Finalizer, Strings::foregroundDeletion);
  const auto isWaitingOwner = [&](const std::pair<Part, int>& key) {
    return key.first == Part::Owner && keys_.contains(key.second) && keys_.at(key.second).contains(foreground);
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (auto& [name, keys] : keys_) {
      if (std::any_of(keys.begin(), keys.end(), isWaitingOwner)) grew = keys.insert(foreground).second || grew;
    }
  }
}

std::set<Slot> Vocabulary::slots(const Catalog& catalog, const Capacity& capacity, Name name) const {
  std::set<Slot> slots = {Part::Exists, Part::Uid, Part::Terminating};
  for (const int field : catalog.kindOf(name).fields) {
    for (int item = 0; item <= catalog.fields[field].room; ++item) slots.emplace(Part::Field, field, item);
  }
  if (catalog.kindOf(name).countsGenerations) slots.emplace(Part::Generation);
  if (!keys_.contains(name)) return slots;
  for (const auto& [part, key] : keys_.at(name)) {
    slots.emplace(part, key);
    if (part == Part::Finalizer && catalog.kindOf(name).ordersFinalizers) slots.emplace(Part::FinalizerPlace, key);
    for (int repeat = 0; part == Part::Owner && repeat < capacity.references; ++repeat) {
      for (const Part each : {Part::Owner, Part::OwnerIsController, Part::OwnerBlocks})
        slots.emplace(each, key, repeat);
    }
  }
  return slots;
}

std::set<int> Vocabulary::managers(Name name) const {
  return managers_.contains(name) ? managers_.at(name) : std::set<int>{};
}

}  // namespace probate
