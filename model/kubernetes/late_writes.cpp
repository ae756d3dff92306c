#include "model/kubernetes/late_writes.h"

#include <fmt/core.h>

#include "base/input_limits.h"

namespace probate {
namespace {

Record addCopy(Transitions& transitions, Store& store, const std::string& label) {
  const std::vector<Name> names = store.catalog().names();
  Record copy = store.addRecord(label, names);
  copy.set(Part::Identity,
           store.addVariable(variableNamed(label + ".name", ValueSet::between(0, static_cast<int>(names.size()))),
                             TypeTag::Ref));
  copy.set(Part::Fresh, transitions.addFlag(label + ".fresh"));
  store.addCopy(copy);
  return copy;
}

}  // namespace

LateWrites::LateWrites(Transitions& transitions, Store& store, const ApiServer& server, const FaultsLeft& faults,
                       int budget)
    : transitions_(transitions), server_(server), faults_(faults) {
  for (int index = 0; index < budget && arePossible(); ++index) {
    const std::string label = fmt::format("late[{}]", index);
    Request& request = requests_.emplace_back();
    request.call =
        transitions.system.addVariable(variableNamed(label + ".call", ValueSet::between(0, limits::systemParts)));
    request.isAbandoned = transitions.addFlag(label + ".abandoned");
    request.object = addCopy(transitions, store, label + ".object");
    request.from = addCopy(transitions, store, label + ".from");
    request.uid = store.addUidVariable(variableNamed(label + ".uid", store.allUids()));
    request.task = transitions.system.addTask(fmt::format("late write {}", index));
  }
}

bool LateWrites::arePossible() const {
  return faults_.allows(Fault::LateWrites) &&
         (faults_.allows(Fault::Errors) || faults_.allows(Fault::Restarts) || faults_.allows(Fault::Rewinds));
}

/// The arguments as the request has them.
Arguments LateWrites::keep(Request& request, int call, const Arguments& given) {
  std::vector<std::pair<Expr, Expr>>& kept = request.kept[call];
  const auto keepIn = [&](Expr variable, Expr value) {
    return value.isFalse() ? value : kept.emplace_back(variable, value).first;
  };
  const auto keepCopy = [&](const Record& variables, const Record& copy) {
    Record result;
    for (const auto& [slot, value] : copy) result.set(slot, keepIn(variables[slot], value));
    return result;
  };
  const auto keepScalar = [&](Expr& value) {
    if (value.isConstant()) return;
    System& system = transitions_.system;
    const std::string name =
        fmt::format("{}[{}][{}]", system.variables[request.call.variable()].name, call, kept.size());
    value = keepIn(system.addVariable(variableNamed(name, value.values() | ValueSet::of(0))), value);
  };
  Arguments arguments = given;
  arguments.object = keepCopy(request.object, given.object);
  arguments.from = keepCopy(request.from, given.from);
  if (given.uid) arguments.uid = keepIn(request.uid, *given.uid);
  for (Expr* value : {&arguments.lock, &arguments.policy, &arguments.force, &arguments.isUnderWay,
                      &arguments.isStrategic, &arguments.sharesSecond})
    keepScalar(*value);
  for (ListEdit& edit : arguments.edits) {
    keepScalar(edit.index);
    keepScalar(edit.finalizer);
  }
  return arguments;
}

void LateWrites::drop(PendingUpdate& pending, const Request& request, int call, Expr when) {
  pending.setIf(when, request.call, 0);
  pending.setIf(when, request.isAbandoned, 0);
  for (const auto& entry : request.kept.at(call)) pending.setIf(when, entry.first, 0);
}

int LateWrites::addCall(const Step& call) {
  calls_.push_back(call);
  const int number = static_cast<int>(calls_.size());
  for (int index = 0; index < std::ssize(requests_); ++index) {
    Request& request = requests_[index];
    Step late = call;
    late.isLate = true;
    late.arguments = std::make_shared<Arguments>(keep(request, number, *call.arguments));
    PendingUpdate effect;
    late.reply =
        server_.serve(effect, rowOf(callTable, call.verb), call.target, *late.arguments, late.arguments->manager).error;
    drop(effect, request, number, 1);
    // Two requests can be for the same call, and a trace has to tell them apart.
    if (index > 0) effect.note({.kind = Fact::Kind::Chose, .when = 1, .value = index});
    transitions_.add(late, {.guard = equal(request.call, number) && request.isAbandoned, .task = request.task}, effect,
                     {index});
  }
  return number;
}

void LateWrites::addFault(int call, Command command) const {
  PendingUpdate sent;
  Expr isPlaced;
  for (const Request& request : requests_) {
    const Expr here = !isPlaced && !nonZero(request.call);
    sent.setIf(here, request.call, call);
    for (const auto& [variable, value] : request.kept.at(call)) sent.setIf(here, variable, value);
    isPlaced = isPlaced || here;
    command.guard = command.guard && (differ(request.call, call) || request.isAbandoned);
  }
  Step send = calls_[call - 1];
  send.verb = Verb::Send;
  faults_.addFault(transitions_, send, command, sent);
}

void LateWrites::finish(PendingUpdate& pending, int call, bool isLost) const {
  for (const Request& request : requests_) {
    const Expr isThis = equal(request.call, call) && !request.isAbandoned;
    if (isLost) {
      pending.setIf(isThis, request.isAbandoned, 1);
    } else {
      drop(pending, request, call, isThis);
    }
  }
}

void LateWrites::crash(PendingUpdate& pending, int process) const {
  for (int call = 1; call <= std::ssize(calls_); ++call) {
    if (calls_[call - 1].process == process) finish(pending, call, true);
  }
}

Expr LateWrites::idle() const {
  Expr idle = 1;
  for (const Request& request : requests_) idle = idle && !request.isAbandoned;
  return idle;
}

}  // namespace probate
