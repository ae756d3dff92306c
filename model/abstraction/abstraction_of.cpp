#include "model/abstraction/abstraction_of.h"

#include <fmt/core.h>

#include <cctype>
#include <map>

#include "model/abstraction/fusion.h"
#include "model/system/reduce.h"

namespace probate {
namespace {

/// A name in which each `array[index]` and `array[index + 1]` have traded places.
std::string exchanged(const std::string& name, const std::set<std::string>& arrays, std::size_t index) {
  const std::string lower = fmt::format("[{}]", index);
  const std::string upper = fmt::format("[{}]", index + 1);
  std::string result;
  std::size_t word = 0;
  for (std::size_t at = 0; at < name.size();) {
    const bool isLower = name.compare(at, lower.size(), lower) == 0;
    if ((isLower || name.compare(at, upper.size(), upper) == 0) && arrays.contains(name.substr(word, at - word))) {
      result += isLower ? upper : lower;
      word = at += (isLower ? lower : upper).size();
      continue;
    }
    const auto character = static_cast<unsigned char>(name[at]);
    result += name[at++];
    if (std::isalnum(character) == 0 && character != '_' && character < 0x80) word = at;
  }
  return result;
}

/// Arrays of one length usually belong together, such as each tenant's cluster and its password.
std::vector<Exchange> guessExchanges(const LoweredModel& lowered, const System& system) {
  std::map<std::size_t, std::set<std::string>> arraysByLength;
  for (std::size_t i = 0; i < lowered.design.names.size(); ++i)
    arraysByLength[lowered.design.names[i].size()].insert(lowered.design.model.objects[i].name.text);
  std::map<std::string, int> variables;
  for (int i = 0; i < std::ssize(system.variables); ++i) variables[system.variables[i].name] = i;

  std::vector<Exchange> exchanges;
  for (const auto& [length, arrays] : arraysByLength) {
    for (std::size_t index = 0; index + 1 < length; ++index) {
      Exchange exchange;
      for (const Variable& variable : system.variables) {
        const std::string name = exchanged(variable.name, arrays, index);
        const bool moves = name != variable.name && variables.contains(name);
        exchange.variables.push_back(moves ? variables.at(name) : static_cast<int>(exchange.variables.size()));
      }
      for (int task = 0; task < std::ssize(system.tasks); ++task) {
        if (exchanged(system.tasks[task].name, arrays, index) != system.tasks[task].name)
          exchange.movedTasks.push_back(task);
      }
      exchanges.push_back(std::move(exchange));
    }
  }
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
