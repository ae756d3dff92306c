#include "counterexamples/replay/remedies.h"

#include <algorithm>

#include "model/lowering/translator.h"

namespace probate {
namespace {

/// The variables that give a condition its value. Of `a && b` that is false, only an operand that is false counts.
std::set<int> decisiveVariables(Expr condition, Interpreter& state) {
  std::set<int> variables;
  std::set<const Node*> seen;
  for (std::vector<Expr> open = {condition}; !open.empty();) {
    const Expr expr = open.back();
    open.pop_back();
    if (expr.isConstant() || !seen.insert(expr.node()).second) continue;
    if (expr.is(Op::Variable)) {
      variables.insert(expr.variable());
    } else if (expr.is(Op::Choose)) {
      const Expr chosen = expr.operand(state.holds(expr.operand(0)) ? 1 : 2);
      open.push_back(chosen.isConstant() ? expr.operand(0) : chosen);
    } else {
      const bool isConnective = expr.is(Op::And) || expr.is(Op::Or);
      for (const Expr operand : expr.node()->operands) {
        if (!isConnective || state.holds(operand) == state.holds(expr)) open.push_back(operand);
      }
    }
  }
  return variables;
}

class Remedies {
 public:
  Remedies(const LoweredModel& lowered, Interpreter& state) : lowered_(lowered), state_(state) {}

  void addRemoval(Name name) {
    const Record object = evaluate(lowered_.live(name), state_);
    if (object.terminating().isFalse() || object[Part::InGrace].isTrue()) add({Omission::Act::Delete, name});
    if (object.terminating().isFalse()) return;
    for (const Slot slot : object.slots(Part::Finalizer)) {
      const std::string& text = lowered_.catalog().strings[slot.key];
      const bool isControlPlanes = slot.key == Strings::orphan || slot.key == Strings::foregroundDeletion ||
                                   (text == claimFinalizer && lowered_.catalog().kindOf(name).isClaim()) ||
                                   text == definitionFinalizer;
      if (object[slot].isTrue() && !isControlPlanes) add({Omission::Act::RemoveFinalizer, name, slot.key});
    }
  }

  void addFor(Expr condition) {
    const std::set<int> variables = decisiveVariables(condition, state_);
    const auto decides = [&](Expr variable) {
      return variable.is(Op::Variable) && variables.contains(variable.variable());
    };
    for (const Name name : lowered_.catalog().names()) {
      for (const auto& [slot, variable] : lowered_.live(name)) {
        if (decides(variable)) addFor(name, slot, state_.holds(variable));
      }
    }
    for (int index = 0; index < std::ssize(lowered_.variables); ++index) {
      const bool isDeadline = lowered_.design.model.variables[lowered_.variableOrigins[index].first].isDeadline;
      if (!isDeadline && decides(lowered_.variables[index].scalar)) add({Omission::Act::Assign, 0, index});
    }
  }

  std::vector<Remedy> all() { return std::move(remedies_); }

 private:
  void add(const Remedy& remedy) {
    if (std::count(remedies_.begin(), remedies_.end(), remedy) == 0) remedies_.push_back(remedy);
  }

  void addFor(Name name, Slot slot, bool isSet) {
    if (!state_.holds(lowered_.live(name).exists())) return add({Omission::Act::Create, name});
    if (slot.part == Part::Exists || slot.part == Part::Terminating) return addRemoval(name);
    if (slot.part == Part::Finalizer && isSet) return add({Omission::Act::RemoveFinalizer, name, slot.key});
    const bool isStatus = slot.part == Part::Field && lowered_.catalog().fields[slot.key].isStatus();
    if (slot.isContent()) add({Omission::Act::Change, name, 0, isStatus ? Section::Status : Section::Main});
  }

  const LoweredModel& lowered_;
  Interpreter& state_;
  std::vector<Remedy> remedies_;
};

}  // namespace

std::vector<Remedy> remediesIn(const Problem& problem, const Property& property, Interpreter& state) {
  Remedies remedies(*problem.lowered, state);
  for (const Culprit& culprit : property.culprits) {
    if (state.holds(culprit.when)) remedies.addRemoval(culprit.name);
  }
  if (property.declaration == nullptr) return remedies.all();
  // Nobody is expected to make a premise false.
  const Expression* claim = &property.declaration->condition;
  while (claim->form == Connective::Implies) claim = &claim->operands[1];
  remedies.addFor(Translator(*problem.lowered).scalar(*claim));
  return remedies.all();
}

}  // namespace probate
