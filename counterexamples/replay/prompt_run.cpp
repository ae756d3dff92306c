#include "counterexamples/replay/prompt_run.h"

#include <algorithm>
#include <set>

#include "base/input_limits.h"

namespace probate {
namespace {

bool beginsCollectorsRace(Verb verb) { return verb == Verb::DecideEarly || verb == Verb::BeginCollect; }
/// It sends its delete, or gives it up.
bool endsCollectorsRace(Verb verb) { return verb == Verb::Collect || verb == Verb::Examine; }

}  // namespace

PromptRun::PromptRun(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
                     std::optional<std::size_t> loopStart)
    : problem_(problem),
      goal_(goal),
      steps_(steps),
      index_(problem.system()),
      interpreter_(problem.system()),
      trial_(problem.system()) {
  for (std::size_t index = 0; index < steps.size(); ++index) order_.push_back(index);
  if (loopStart) secondRound_ = order_.size();
  for (std::size_t index = loopStart.value_or(steps.size()); index <= steps.size(); ++index) order_.push_back(index);
  std::set<std::string> racing;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const TraceStep& step = steps[index];
    if (beginsCollectorsRace(step.verb)) racing.insert(step.target);
    if (endsCollectorsRace(step.verb) && racing.erase(step.target) > 0) raceEnds_[step.target] = index;
  }
  isMet_ = goal.kind == Goal::Kind::Reach && interpreter_.holds(problem.system().conditions[goal.condition]);
}

bool PromptRun::delaysDeleteOf(Name name) const {
  return keepsItsPlace(Verb::Collect, problem_.lowered->catalog().object(name).label);
}

bool PromptRun::keepsItsPlace(Verb verb, const std::string& target) const {
  if (!isControlPlanes(verb)) return true;
  return (beginsCollectorsRace(verb) || endsCollectorsRace(verb)) && raceEnds_.contains(target) &&
         next_ <= raceEnds_.at(target);
}

bool PromptRun::isPrompt(int command) const {
  const Step& step = problem_.lowered->transitions.steps[command];
  return step.agent == collectorAgent && !infoOf(step.verb).fault &&
         !(endsCollectorsRace(step.verb) && delaysDeleteOf(step.target));
}

bool PromptRun::takeAndJudge(Interpreter& before, int command) const {
  const bool raised = goal_.kind == Goal::Kind::Transition && before.raises(command, goal_.signal);
  before.take(command);
  return raised || (goal_.kind == Goal::Kind::Reach && before.holds(problem_.system().conditions[goal_.condition]));
}

void PromptRun::take(int command) {
  const Step& step = problem_.lowered->transitions.steps[command];
  if (!isPrompt(command)) {
    if (isOnSecondRound() && !takenLoopStart_) takenLoopStart_ = taken_.size();
    ++next_;
  }
  taken_.push_back(traceStepOf(*problem_.lowered, step));
  taken_.back().choices = choicesOf(step, interpreter_);
  isMet_ = takeAndJudge(interpreter_, command) || isMet_;
}

std::optional<std::vector<int>> PromptRun::letCollectorRun(const std::function<bool(Interpreter&)>& fits) {
  struct Way {
    Valuation state;
    bool isMet = false;
    std::vector<int> commands;
  };
  std::optional<std::vector<int>> meeting;
  std::set<std::pair<Valuation, bool>> seen;
  // Depth first, since most orders come to the same rest.
  for (std::vector<Way> open = {{interpreter_.state(), isMet_}}; !open.empty();) {
    const Way way = std::move(open.back());
    open.pop_back();
    trial_.moveTo(way.state);
    std::vector<int> enabled = index_.enabledIn(trial_);
    std::erase_if(enabled, [this](int command) { return !isPrompt(command); });
    if (enabled.empty() && fits(trial_)) {
      if (!way.isMet || isMet_) return way.commands;
      meeting = way.commands;
    }
    for (auto command = enabled.rbegin(); command != enabled.rend(); ++command) {
      trial_.moveTo(way.state);
      const bool isMet = takeAndJudge(trial_, *command) || way.isMet;
      if (!seen.emplace(trial_.state(), isMet).second) continue;
      if (seen.size() * way.state.size() > limits::collectorValues) throw SystemTooLarge();
      open.push_back({trial_.state(), isMet, way.commands});
      open.back().commands.push_back(*command);
    }
  }
  return meeting;
}

std::optional<int> PromptRun::nextCommand() {
  for (; !isMet_ && !isPastTheTrace() && position() < steps_.size(); ++next_) {
    const TraceStep& wanted = steps_[position()];
    if (!keepsItsPlace(wanted.verb, wanted.target)) continue;
    if (const std::optional<int> command =
            commandFor(*problem_.lowered, wanted, index_.enabledIn(interpreter_), interpreter_))
      return command;
    // The collector's early writes may have pushed that event out of the queue already.
    if (infoOf(wanted.verb).traffic == Traffic::Event) continue;
    if (wanted.verb == Verb::Examine && next_ < raceEnds_.at(wanted.target)) continue;
    misfit_ = position();
    break;
  }
  return goal_.kind == Goal::Kind::FairCycle && !secondRound_ ? commandTowardsRest() : std::nullopt;
}

std::optional<int> PromptRun::commandTowardsRest() {
  constexpr std::size_t mostSteps = 100;
  const std::vector<Command>& commands = problem_.system().commands;
  std::optional<int> fairest;
  for (const int command : index_.enabledIn(interpreter_)) {
    if (commands[command].isFault()) continue;
    if (!fairest || lastTurns_[commands[command].task] < lastTurns_[commands[*fairest].task]) fairest = command;
  }
  if (!fairest || ++stepsPastTheTrace_ > mostSteps) return std::nullopt;
  lastTurns_[commands[*fairest].task] = stepsPastTheTrace_;
  return fairest;
}

bool PromptRun::meetsGoal() const {
  return !(misfit_ && secondRound_) && replay(problem_, goal_, taken_, takenLoopStart_).meetsGoal;
}

bool survivesPromptCollector(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
                             std::optional<std::size_t> loopStart) {
  PromptRun run(problem, goal, steps, loopStart);
  while (true) {
    const std::optional<std::vector<int>> commands = run.letCollectorRun([](Interpreter&) { return true; });
    if (!commands) return false;
    for (const int command : *commands) run.take(command);
    const std::optional<int> next = run.nextCommand();
    if (!next) return run.meetsGoal();
    run.take(*next);
  }
}

System withPromptCollector(const Problem& problem) {
  System system = problem.system();
  for (Command& command : system.commands) {
    if (problem.lowered->transitions.steps[command.origin].agent != collectorAgent)
      command.guard = command.guard && problem.lowered->plane.idle();
  }
  return system;
}

}  // namespace probate
