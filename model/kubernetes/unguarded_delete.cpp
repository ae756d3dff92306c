#include "model/kubernetes/unguarded_delete.h"

namespace probate {

UnguardedDelete::UnguardedDelete(Transitions& transitions, const ApiServer& server, const FaultsLeft& faults,
                                 const QualifiedName& label, Name name)
    : server_(&server),
      faults_(&faults),
      isUnderWay_(faults.allows(Fault::Races) && server.canRace(name) ? transitions.addFlag(label + ".deleting")
                                                                      : Expr()) {}

void UnguardedDelete::addCommands(Transitions& transitions, const Step& step, Verb begin, Command command, Expr policy,
                                  PendingUpdate pending) const {
  const Expr isDue = command.guard;
  server_->remove(pending, step.target, {.policy = policy, .isUnderWay = isUnderWay_});
  pending.set(isUnderWay_, 0);
  command.guard = (isDue && !pending.denied) || isUnderWay_;
  transitions.add(step, command, pending);
  if (isUnderWay_.isFalse()) return;

  Step first = step;
  first.verb = begin;
  PendingUpdate begun;
  begun.set(isUnderWay_, 1);
  faults_->addFault(transitions, first,
                    {.guard = isDue && !isUnderWay_ && server_->removesAtOnce(step.target, {.policy = policy})}, begun);
}

}  // namespace probate
