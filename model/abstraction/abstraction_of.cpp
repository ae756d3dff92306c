// Builds the abstraction: a system with fewer states that meets every goal that the lowered one meets. Its
// counterexamples are abstract, and may be spurious. Start at `abstractionOf`. It merges steps whose order no property
// can observe (lazy_events.cpp, fused_starts.cpp), drops dead values, and proposes symmetries, which the search proves
// before it uses them. docs/search.md has the argument.

#include "model/abstraction/abstraction_of.h"

#include <map>

#include "model/abstraction/fusion.h"
#include "model/system/reduce.h"

namespace probate {
namespace {

/// Each object that trades places, and its partner.
using Partners = std::map<Name, Name>;

Subject exchanged(Subject subject, const Partners& partners) {
  for (Name& object : subject.objects) {
    if (const auto partner = partners.find(object); partner != partners.end()) object = partner->second;
  }
  return subject;
}

Exchange exchangeOf(const System& system, const std::map<Subject, int>& variables, const Partners& partners) {
  Exchange exchange;
  for (int variable = 0; variable < std::ssize(system.variables); ++variable) {
    const Subject& own = system.variables[variable].subject;
    const auto image = variables.find(exchanged(own, partners));
    exchange.variables.push_back(image == variables.end() || image->first == own ? variable : image->second);
  }
  for (int task = 0; task < std::ssize(system.tasks); ++task) {
    if (exchanged(system.tasks[task].subject, partners) != system.tasks[task].subject)
      exchange.movedTasks.push_back(task);
  }
  return exchange;
}

/// Arrays of one length usually belong together, such as each tenant's cluster and its password. So neighbours trade
/// places in all of them at once.
std::vector<Exchange> guessExchanges(const LoweredModel& lowered, const System& system) {
  std::map<std::pair<std::size_t, std::size_t>, Partners> byLengthAndIndex;
  for (const std::vector<Name>& array : lowered.design.names) {
    for (std::size_t index = 0; index + 1 < array.size(); ++index) {
      byLengthAndIndex[{array.size(), index}].insert(
          {{array[index], array[index + 1]}, {array[index + 1], array[index]}});
    }
  }
  std::map<Subject, int> variables;
  for (int i = 0; i < std::ssize(system.variables); ++i) variables[system.variables[i].subject] = i;

  std::vector<Exchange> exchanges;
  exchanges.reserve(byLengthAndIndex.size());
  for (const auto& entry : byLengthAndIndex) exchanges.push_back(exchangeOf(system, variables, entry.second));
  return exchanges;
}

}  // namespace

Abstraction abstractionOf(LoweredModel& lowered, const std::set<int>& decisive) {
  Fusion fusion{lowered, decisive, {lowered.transitions.system}};
  deliverLazily(fusion);
  fuseReconcileStarts(fusion);
  startActorsAtOnce(fusion);
  fusion.abstraction.system = reduced(fusion.abstraction.system);
  fusion.abstraction.exchanges = guessExchanges(lowered, fusion.abstraction.system);
  return std::move(fusion.abstraction);
}

}  // namespace probate
