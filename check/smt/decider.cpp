// Turns goals into questions of reachability for the Prover. Start at `decideWithoutCycles`: it asks whether the goal
// can be met at all, and for a FairCycle goal then whether it can be at rest. `decideCycles` reduces what is left to
// reachability in a liveness monitor, and guesses again while the monitor's hints fail. A run counts only once it has
// been run again (`accept`), and a proof only once a fresh solver has confirmed it (`certify`).

#include "check/smt/decider.h"

#include <algorithm>
#include <utility>

#include "base/add_once.h"
#include "base/diagnostic.h"
#include "check/smt/liveness_monitor.h"
#include "check/smt/questions.h"
#include "model/system/rerun.h"

namespace probate {
namespace {

constexpr int mostRounds = 64;

void addLemmas(std::vector<Cube>& lemmas, const std::vector<Cube>& more) {
  for (const Cube& lemma : more) addOnce(lemmas, lemma);
}

}  // namespace

Decider::Decider(Session& session, const System& system, Limits& limits, std::vector<Commands> walks,
                 std::vector<Cube> proved)
    : session_(session),
      system_(system),
      limits_(limits),
      stepper_(system),
      runs_(std::move(walks)),
      exploring_(runs_.empty() ? Prover::Exploring::BySolver : Prover::Exploring::WithWalks),
      samples_(system, limits),
      lemmas_(std::move(proved)) {
  for (const Commands& run : runs_) samples_.addRun(run);
}

Expr Decider::conditionOf(const Goal& goal) const {
  return goal.condition == Goal::none ? Expr() : system_.conditions[goal.condition];
}

Definition Decider::violationAtRest(const Goal& goal) const {
  return {"violation-at-rest", "Only faults are possible, and the property is false.",
          isAtRest(system_) && conditionOf(goal)};
}

Reachability Decider::decide(Expr bad) {
  if (bad.isFalse()) return {};
  const std::vector<int> cone = coneOf(system_, bad);
  std::unique_ptr<Prover>& prover = provers_[cone];
  if (!prover) prover = std::make_unique<Prover>(session_, system_, cone, samples_, exploring_);
  prover->assume(lemmas_);
  Reachability answer = prover->decide(bad);
  addLemmas(lemmas_, answer.invariant);
  return answer;
}

/// The lemmas that keep every value within its bits. If there are none, some step throws Overflow.
const std::vector<Cube>& Decider::overflowLemmas() {
  if (overflowLemmas_) return *overflowLemmas_;
  const Reachability answer = decide(canOverflow(system_));
  if (!answer.run) return overflowLemmas_.emplace(answer.invariant);
  stepper_.reset();
  for (const int command : *answer.run) stepper_.take(command);
  for (const int command : stepper_.enabled()) stepper_.successor(command);
  throw InternalError("Z3 found an overflow that the system does not have");
}

std::string Decider::certify(std::vector<Definition> forbidden, std::vector<Cube> lemmas,
                             const LivenessMonitor* monitor) {
  addLemmas(lemmas, overflowLemmas());
  forbidden.push_back(
      {"overflow", "A step is possible whose result does not fit the state's bits.", canOverflow(system_)});
  if (!writer_) writer_.emplace(system_);
  std::string certificate = monitor == nullptr ? writer_->textOf(forbidden, lemmas)
                                               : certificateText(monitor->system, forbidden, lemmas, monitor->update);
  // Properties that no step can violate all have the same text.
  if (confirmed_.contains(certificate)) return certificate;
  if (!confirms(certificate, limits_)) throw InternalError("a fresh solver refuses a proof");
  confirmed_.insert(certificate);
  return certificate;
}

/// Whether the commands meet the goal, once a last step or a fair schedule has finished the run.
bool Decider::accept(const Goal& goal, Commands commands, GoalOutcome& outcome) {
  constexpr std::size_t longestTail = 2000;
  std::erase_if(commands, [this](int command) { return command >= std::ssize(system_.commands); });
  if (goal.kind == Goal::Kind::Transition) commands.push_back(raisingCommandAfter(commands, goal.signal));
  const Cost bound{costOf(system_, {commands}).first, commands.size() + longestTail};
  const std::optional<Path> run = Rerun(stepper_, goal, limits_).follow(commands, bound);
  if (run) outcome = RunFound{{{*run}}};
  samples_.addRun(runs_.emplace_back(std::move(commands)));
  return run.has_value();
}

int Decider::raisingCommandAfter(const Commands& commands, int signal) const {
  Interpreter interpreter(system_);
  for (const int command : commands) interpreter.take(command);
  for (const int command : interpreter.enabledCommands()) {
    if (interpreter.raises(command, signal)) return command;
  }
  throw InternalError("Z3 found a step that the system does not have");
}

void Decider::decideWithoutCycles(const Goal& goal, GoalOutcome& outcome) {
  const Expr meets = conditionOf(goal) || canRaise(system_, goal.signal);
  const Reachability ever = decide(meets);
  if (!ever.run) {
    outcome = Proved{certify(
        {{"goal", "The state that was looked for, or one in which such a step is possible.", meets}}, ever.invariant)};
    return;
  }
  if (accept(goal, *ever.run, outcome)) return;
  const Reachability rest = goal.kind == Goal::Kind::FairCycle ? decide(violationAtRest(goal).condition) : ever;
  if (rest.run) {
    if (!accept(goal, *rest.run, outcome)) throw InternalError("Z3's run does not meet its goal");
    return;
  }
  outcome = ProvedAtRest{};
}

LivenessHints Decider::hintsFor(const Goal& goal, bool keepsAllTasks) {
  // About as much work as a wrong guess wastes.
  constexpr std::size_t neighbours = 50'000;
  if (!graph_ || graph_->size() != samples_.size()) {
    if (exploring_ == Prover::Exploring::WithWalks) samples_.addNeighbours(graph_ ? graph_->size() : 0, neighbours);
    graph_.reset();
    graph_ = std::make_unique<SampleGraph>(system_, samples_, limits_);
  }
  return guessHints(system_, goal, *graph_, keepsAllTasks, limits_);
}

/// Whether that decides the goal. If not, the samples have gained a run that refutes the hints.
bool Decider::tryHints(const Goal& goal, const LivenessHints& hints, GoalOutcome& outcome) {
  constexpr std::size_t samplesOfMonitor = 50'000;
  const LivenessMonitor monitor = monitorFor(system_, goal, hints);
  Samples samples(monitor.system, limits_);
  for (const Commands& run : runs_) samples.addRun(run);
  if (samples_.isComplete()) samples.addNeighbours(0, samplesOfMonitor);
  Prover prover(session_, monitor.system, allCommands(monitor.system), samples, exploring_, monitor.update);
  prover.assume(lemmas_);
  Reachability answer = prover.decide(monitor.hintsFail);
  if (answer.run) return accept(goal, *answer.run, outcome);
  const Definition atRest = violationAtRest(goal);
  const Definition cycle{
      "fair-cycle",
      "The monitor's ranking of steps fails, or there are more fair rounds with the property false than it "
      "allows. A fair cycle that violated the property would lead here.",
      monitor.hintsFail};
  const Reachability rest = decide(atRest.condition);
  if (rest.run) return accept(goal, *rest.run, outcome);
  addLemmas(answer.invariant, rest.invariant);
  outcome = Proved{certify({atRest, cycle}, answer.invariant, &monitor)};
  return true;
}

void Decider::decideCycles(const Goal& goal, GoalOutcome& outcome) {
  constexpr int mostGuesses = 200;
  int lastRounds = -1;
  int repeats = 0;
  std::optional<LivenessHints> lastGuess;
  for (int guesses = 0; guesses < mostGuesses; ++guesses) {
    LivenessHints hints = hintsFor(goal, false);
    repeats = hints == std::exchange(lastGuess, hints) ? repeats + 1 : 0;
    if (repeats > 1) hints = hintsFor(goal, true);
    // A run with enough rounds goes round the cycle, if there is one.
    if (repeats > 0 || hints.rounds == LivenessHints::endless) hints.rounds = lastRounds + 1;
    lastRounds = hints.rounds;
    if (hints.rounds > mostRounds) break;
    if (tryHints(goal, hints, outcome)) return;
  }
  // The partial proof stands alone, so it is confirmed alone. With no condition there is nothing to prove.
  const Definition atRest = violationAtRest(goal);
  if (goal.condition != Goal::none) certify({atRest}, decide(atRest.condition).invariant);
}

void Decider::findCycle(const Goal& goal, Decider& guide, GoalOutcome& outcome) {
  const Reachability ever = decide(conditionOf(goal) || canRaise(system_, goal.signal));
  if (ever.run && accept(goal, *ever.run, outcome)) return;
  for (int rounds = 0; rounds <= mostRounds; ++rounds) {
    if (!runs_.empty()) guide.samples_.addRun(runs_.back());
    LivenessHints hints = guide.hintsFor(goal, true);
    hints.rounds = rounds;
    if (tryHints(goal, hints, outcome)) return;
  }
}

}  // namespace probate
