#include "check/smt/step_solver.h"

#include <algorithm>

namespace probate {

StepSolver::StepSolver(Session& session, const System& system, const std::vector<int>& commands,
                       const SharedUpdate& shared)
    : session_(session),
      system_(system),
      solver_(session.newSolver()),
      before_(session.context(), system, ""),
      after_(session.context(), system, "'"),
      step_(system, commands, before_, after_, "command", session.context(), shared) {
  solver_.add(before_.isWellFormed());
  solver_.add(step_.relation());
}

StepSolver::Switch StepSolver::newSwitch() {
  z3::context& context = session_.context();
  return context.constant(context.int_symbol(++constants_), context.bool_sort());
}

z3::expr StepSolver::proxyFor(const z3::expr& term) {
  if (term.is_const() && !term.is_true() && !term.is_false()) return term;
  if (term.is_not()) return !proxyFor(term.arg(0));
  auto found = proxies_.find(term.id());
  if (found == proxies_.end()) {
    found = proxies_.emplace(term.id(), std::pair(term, newSwitch())).first;
    solver_.add(found->second.second == term);
  }
  return found->second.second;
}

void StepSolver::exclude(const Cube& cube, const Switch& when) {
  z3::expr_vector clause(session_.context());
  clause.push_back(!when);
  for (const Membership& membership : cube) clause.push_back(!proxyFor(before_.has(membership)));
  solver_.add(anyOf(clause));
}

std::optional<Cube> StepSolver::findState(Expr condition, const Switches& on) {
  z3::expr_vector assumptions(session_.context());
  for (const Switch& each : on) assumptions.push_back(each);
  assumptions.push_back(proxyFor(before_.isTrue(condition)));
  if (!session_.check(solver_, assumptions)) return std::nullopt;
  Lifter lifter(system_, before_.valuesIn(solver_.get_model()));
  lifter.keepWithin(condition, ValueSet::of(1));
  return lifter.cube();
}

std::optional<StepSolver::Predecessor> StepSolver::findPredecessor(const Cube& target, const Switches& on) {
  z3::expr_vector assumptions(session_.context());
  for (const Switch& each : on) assumptions.push_back(each);
  for (const Membership& membership : target) assumptions.push_back(proxyFor(after_.has(membership)));
  if (!session_.check(solver_, assumptions)) return std::nullopt;
  const z3::model model = solver_.get_model();
  const std::optional<int> command = step_.commandIn(model);
  if (!command) throw std::logic_error("a predecessor was sought without excluding its target");
  Lifter lifter(system_, before_.valuesIn(model));
  lifter.keepStep(*command, target);
  return Predecessor{lifter.cube(), *command};
}

std::vector<std::size_t> StepSolver::neededOf(const Switches& on) {
  std::vector<unsigned> ids;
  for (const z3::expr& assumption : solver_.unsat_core()) ids.push_back(assumption.id());
  std::sort(ids.begin(), ids.end());
  std::vector<std::size_t> needed;
  for (std::size_t i = 0; i < on.size(); ++i) {
    if (std::binary_search(ids.begin(), ids.end(), on[i].id())) needed.push_back(i);
  }
  return needed;
}

}  // namespace probate
