#include "model/kubernetes/pending_update.h"

#include <algorithm>
#include <utility>

#include "base/input_limits.h"

namespace probate {

Expr PendingUpdate::read(Expr variable) const {
  if (variable.isConstant()) return variable;
  const auto found = values_.find(variable.variable());
  return found == values_.end() ? variable : found->second;
}

Record PendingUpdate::read(const Record& variables) const {
  return variables.mapped([this](Expr variable) { return read(variable); });
}

void PendingUpdate::set(Expr variable, Expr value) {
  if (variable.isConstant()) return;
  if (variable == value) {
    values_.erase(variable.variable());
  } else {
    values_.insert_or_assign(variable.variable(), value);
  }
}

void PendingUpdate::set(const Record& variables, const Record& values) {
  for (const auto& [slot, variable] : variables) set(variable, values[slot]);
}

void PendingUpdate::note(Fact fact) {
  if (fact.kind == Fact::Kind::OutOfValues) return overflowIf(fact.when, fact.subject);
  if (!fact.when.isFalse()) facts_.push_back(std::move(fact));
}

void PendingUpdate::raise(int signal, Expr when) {
  if (!when.isFalse()) signals_.push_back({signal, when});
}

Expr PendingUpdate::wrote() const {
  Expr any;
  for (const Fact& fact : facts_) {
    if (fact.kind == Fact::Kind::Wrote) any = any || fact.when;
  }
  return any;
}

std::vector<Assignment> PendingUpdate::assignments() const {
  std::vector<Assignment> result;
  result.reserve(values_.size());
  for (const auto& [variable, value] : values_) result.push_back({variable, value});
  return result;
}

bool Transitions::has(Fault fault) const {
  return std::any_of(steps.begin(), steps.end(),
                     [&](const Step& step) { return faultOf(step.verb, step.loss) == fault; });
}

void Transitions::add(Step step, Command command, const PendingUpdate& pending, const std::vector<int>& choices) {
  if (command.guard.isFalse()) return;
  constexpr std::size_t partsOfACommand = 8;
  constexpr std::size_t bytesOfAPart = 96;
  const std::size_t parts = partsOfACommand + pending.values_.size() + pending.facts_.size();
  system.pool->account(parts * bytesOfAPart);
  // What only a story reads must not decide whether a model can be checked.
  parts_ += parts - std::count_if(pending.facts_.begin(), pending.facts_.end(), [](const Fact& fact) {
              return fact.kind == Fact::Kind::Branched || fact.kind == Fact::Kind::Released ||
                     fact.kind == Fact::Kind::EditedOwners;
            });
  if (parts_ > limits::systemParts) throw SystemTooLarge();

  std::vector<int> traceStep = {codeOf(step.verb), step.agent, step.process,      step.request,
                                step.target,       step.kind,  codeOf(step.loss), step.isLate ? 1 : 0};
  traceStep.insert(traceStep.end(), choices.begin(), choices.end());
  command.action = actions_.try_emplace(std::move(traceStep), static_cast<int>(actions_.size())).first->second;
  command.origin = static_cast<int>(system.commands.size());
  command.assignments = pending.assignments();
  command.signals = pending.signals_;
  command.overflow = pending.overflow_;
  step.facts = pending.facts_;
  for (Fact& fact : step.facts) {
    if (fact.kind == Fact::Kind::Mistake && !fact.line.isKnown()) fact.line = step.line;
  }
  system.commands.push_back(std::move(command));
  steps.push_back(std::move(step));
}

}  // namespace probate
