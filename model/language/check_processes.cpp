#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/suggestions.h"
#include "model/language/checker.h"

namespace probate {
namespace {

std::vector<std::string> namesOfProcesses(const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.processes.size());
  for (const ProcessDeclaration& process : model.processes) names.push_back(process.name.text);
  return names;
}

int indexOfProcess(const std::vector<ProcessDeclaration>& processes, const std::string& name) {
  const auto isNamed = [&](const ProcessDeclaration& each) { return each.name.text == name; };
  return static_cast<int>(std::find_if(processes.begin(), processes.end(), isNamed) - processes.begin());
}

/// The part of a selector that a server cannot select by, if there is one.
const Expression* unselectableIn(const Expression& selector) {
  const bool isAllowed = !std::holds_alternative<CopyRead>(selector.form) || selector.form == CopyRead::NameOf ||
                         selector.form == CopyRead::Label || selector.form == CopyRead::Labels ||
                         selector.form == CopyRead::Field;
  if (!isAllowed) return &selector;
  for (const Expression& operand : selector.operands) {
    if (const Expression* found = unselectableIn(operand)) return found;
  }
  return nullptr;
}

}  // namespace

/// Puts them in the order of their first controllers.
void Checker::declareProcesses() {
  std::vector<ProcessDeclaration> declared = std::exchange(model_.processes, {});
  for (AgentDeclaration& agent : model_.agents) {
    if (!agent.isController) continue;
    agent.processIndex = indexOfProcess(model_.processes, agent.process.text);
    if (agent.processIndex < std::ssize(model_.processes)) continue;
    const int own = indexOfProcess(declared, agent.process.text);
    model_.processes.push_back(own < std::ssize(declared) ? declared[own] : ProcessDeclaration{agent.process});
  }
  Scope names;
  for (const ProcessDeclaration& process : declared) {
    attempt([&] {
      declare(names, process.name, Form::Identifier, 0);
      if (indexOfProcess(model_.processes, process.name.text) < std::ssize(model_.processes)) return;
      const std::string hint = didYouMean(process.name.text, namesOfProcesses(model_));
      fail(process.name.where, fmt::format("no controller is in the process '{}'", process.name.text),
           hint.empty() ? fmt::format("write: controller NAME for Kind in {} {{ ... }}", process.name.text) : hint);
    });
  }
}

void Checker::checkProcess(ProcessDeclaration& process) {
  if (process.replicas.given()) checkAs(process.replicas, TypeTag::Int);
  for (Expression* condition : {&process.elects, &process.isStopped, &process.readsOwnWrites}) {
    if (condition->given()) checkAs(*condition, TypeTag::Bool);
  }
  for (UncachedKind& uncached : process.uncached) {
    uncached.kind = findCachedKind(uncached.kindName);
    checkAs(uncached.condition, TypeTag::Bool);
  }
  std::set<std::pair<int, bool>> configured;
  for (CacheDeclaration& cache : process.caches) {
    checkCache(cache);
    if (!configured.emplace(cache.kind, cache.isMetadataOnly).second)
      fail(cache.kindName.where, "this cache is configured twice",
           "join the conditions with &&, or choose with an option");
  }
}

int Checker::findCachedKind(const Word& name) {
  const int kind = findKind(name);
  if (model_.kinds[kind].external) fail(name.where, fmt::format("{} is external, so it has no cache", name.text));
  return kind;
}

void Checker::checkCache(CacheDeclaration& cache) {
  enter(CodeContext::Constant);
  if (!cache.kindName.text.empty()) cache.kind = findCachedKind(cache.kindName);
  for (Expression& spaces : cache.namespaces) {
    convert(spaces, checkValue(spaces).is(TypeTag::List) ? listOf({TypeTag::String}) : Type{TypeTag::String});
    if (cache.kind != anyKind && model_.kinds[cache.kind].clusterScoped)
      fail(spaces.where, fmt::format("{} is cluster-scoped, so its cache has no namespaces", cache.kindName.text));
  }
  if (!cache.selector.given()) return;
  enter(CodeContext::Selector);
  provide(SelfLocal, "self", copyOf(cache.kind));
  checkAs(cache.selector, TypeTag::Bool);
  if (const Expression* part = unselectableIn(cache.selector))
    fail(part->where, "a server cannot select by this", "a selector reads labels, fields, the name and the namespace");
}

int Checker::checkProcessArgument(Expression& call) {
  arrangeArguments(call, 1);
  const Expression& name = call.operands[0];
  call.number = indexOfProcess(model_.processes, name.text);
  if (name.form != Form::Identifier || call.number == std::ssize(model_.processes))
    fail(name.where, "expected the name of a process", suggest(name.text, namesOfProcesses(model_), "the model has"));
  call.operands.clear();
  return call.number;
}

std::optional<Type> Checker::checkMemory(Expression& member) {
  const Expression& holder = member.operands[0];
  if (holder.form != Form::Identifier || lookUp(holder.text) != nullptr || !agents_.contains(holder.text))
    return std::nullopt;
  const auto variable =
      std::find_if(model_.variables.begin(), model_.variables.end(), [&](const VariableDeclaration& each) {
        return each.controller == agents_.at(holder.text).index && each.name.text == member.text;
      });
  if (variable == model_.variables.end())
    fail(member.where, fmt::format("'{}' has no variable '{}'", holder.text, member.text));
  if (variable->type.holdsCopies() || variable->type.is(TypeTag::List))
    fail(member.where, "a copy or a list in a controller's memory cannot be read from outside");
  note(Effect::LiveRead, member.where, fmt::format("read the memory of each replica of '{}'", holder.text));
  member.form = Referent::Memory;
  member.number = static_cast<int>(variable - model_.variables.begin());
  member.operands.clear();
  return listOf(variable->type);
}

}  // namespace probate
