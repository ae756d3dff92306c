// Turns a run into a story. `effectsOf` relates the steps to each other, `causesOf` finds those that the violation
// turns on, `chooseShown` folds away those that are only bookkeeping, and the rest get numbers, by which the texts of
// steps and the summary then refer to them.

#include "counterexamples/story/story.h"

#include <algorithm>

#include "counterexamples/story/cause_text.h"
#include "counterexamples/story/step_text.h"
#include "counterexamples/story/summary.h"
#include "model/tables/calls.h"

namespace probate {
namespace {

bool isFault(const RunStep& step) { return faultOf(step.verb, step.loss).has_value(); }
bool isStale(const RunStep& step) { return isRead(step.verb) && !step.unseen.empty(); }

bool matters(const StepEffects& effects) {
  const RunStep& step = effects.step;
  const bool alreadyGone = step.verb == Verb::Delete && step.reply == ErrorCode::NotFound;
  const bool refused = isWrite(step.verb) && step.reply != ErrorCode::None && !alreadyGone;
  return effects.wroteValues || refused || isFault(step) || isStale(step) || effects.overtakenBy ||
         step.verb == Verb::Decide || step.verb == Verb::CatchUp || step.isLate || !step.assignments.empty() ||
         !step.mistakes.empty() || step.verb == Verb::Launch || step.verb == Verb::Stop || step.verb == Verb::Elect ||
         step.verb == Verb::Exit || step.isTimed || (!step.unselected.empty() && !isList(step.verb));
}

/// The reconcile that reads too early is the heart of most races, and a reader asks why it ran at all.
void showWakeUp(const std::vector<RunStep>& steps, std::size_t read, std::vector<bool>& shown) {
  for (std::size_t index = read; index-- > 0;) {
    if (steps[index].verb != Verb::Reconcile || !isSameThread(steps[index], steps[read])) continue;
    const std::optional<std::size_t> cause = steps[index].wokenBy;
    if (cause && !isSameThread(steps[*cause], steps[read])) shown[index] = true;
    return;
  }
}

/// What its caller did about the object meanwhile is what a late write undoes.
void showWhatCameBetween(const std::vector<RunStep>& steps, std::size_t sent, std::size_t late,
                         std::vector<bool>& shown) {
  for (std::size_t index = late; --index > sent;) {
    if (!isSameParticipant(steps[index], steps[late]) || steps[index].target != steps[late].target) continue;
    shown[index] = true;
    return;
  }
}

bool isShuffled(const std::vector<RunStep>& steps, std::size_t list) {
  for (std::size_t index = list; index-- > 0;) {
    if (isSameThread(steps[index], steps[list]))
      return steps[index].verb == Verb::Shuffle || steps[index].verb == Verb::Reorder;
  }
  return false;
}

std::vector<bool> chooseShown(const Run& run, const std::vector<StepEffects>& effects, const std::vector<Cause>& causes,
                              bool lastStepViolates) {
  std::vector<bool> shown(effects.size());
  for (std::size_t index = 0; index < effects.size(); ++index) {
    const RunStep& step = run.steps[index];
    const bool callInLoop =
        run.loopStart && index >= *run.loopStart && isAgent(step.by) && (step.verb != Verb::Reconcile || step.returned);
    shown[index] = matters(effects[index]) || callInLoop || (isList(step.verb) && isShuffled(run.steps, index));
    if (effects[index].sentIn) showWhatCameBetween(run.steps, *effects[index].sentIn, index, shown);
    if (effects[index].overtakenBy) showWakeUp(run.steps, index, shown);
  }
  for (const Cause& cause : causes) {
    for (const std::size_t index : cause.steps()) shown[index] = true;
  }
  // A change of field managers alone is shown only if another step speaks of it.
  for (std::size_t index = 0; index < effects.size(); ++index) {
    if (!shown[index]) continue;
    for (const std::size_t write : run.steps[index].unseen) shown[write] = true;
    for (const auto& write : {effects[index].overtakenBy, run.steps[index].wokenBy, effects[index].conflictsWith}) {
      if (write) shown[*write] = true;
    }
  }
  if (lastStepViolates && !shown.empty()) shown.back() = true;
  const auto part = shown.begin() + static_cast<std::ptrdiff_t>(run.loopStart.value_or(0));
  if (std::count(part, shown.end(), true) == 0) std::fill(part, shown.end(), true);
  return shown;
}

/// All that needs no other step.
StoryStep storyStepOf(const ObjectText& objects, const RunStep& step, int number) {
  const std::optional<ObjectKey>& object = step.verb == Verb::Reconcile ? step.request : step.target;
  StoryStep told{.by = step.by.name,
                 .action = actionText(step.verb, object ? objects.labelOf(*object) : ""),
                 .outcome = step.remark.value_or(""),
                 .place = step.mistakes.empty() ? step.place : step.mistakes[0].place,
                 .number = number,
                 .exchange = step.isCached ? Traffic::CachedRead : infoOf(step.verb).traffic,
                 .time = step.time,
                 .user = step.by.user,
                 .httpRequest = step.httpRequest};
  if (isStale(step) || step.verb == Verb::Miss) told.trouble = Trouble::Stale;
  if (isFault(step)) told.trouble = Trouble::Fault;
  return told;
}

/// Which reconcile a step is of matters only where there can be several.
bool needsItsRequest(const Run& run, const RunStep& step) {
  if (!isAgent(step.by) || !step.request || step.verb == Verb::Reconcile || step.target == step.request) return false;
  return std::count_if(run.objects.begin(), run.objects.end(),
                       [&](const RunObject& each) { return each.key.kind == step.request->kind; }) > 1;
}

/// A read that merely happens to be outdated would send the reader after a race that is none.
void dropNeedlessOverlaps(const Violation& violation, std::vector<StepEffects>& effects) {
  for (std::size_t index = 0; index < effects.size() && violation.neededTiming; ++index) {
    if (!violation.neededTiming->contains(index)) effects[index].overtakenBy.reset();
  }
}

void markTurns(const std::vector<Cause>& causes, std::vector<StepEffects>& effects) {
  for (const Cause& cause : causes) {
    if (cause.omission == nullptr || cause.omission->reason != Omission::Reason::TurnsAway) continue;
    effects[cause.step.value()].turn = cause.omission->turn.place;
    if (!cause.read) continue;
    effects[*cause.read].decides = true;
    effects[*cause.read].condition = cause.omission->turn.condition;
  }
}

std::optional<Fault> faultBehind(const Cause& cause, const std::vector<StepEffects>& effects) {
  if (cause.kind == CauseKind::StaleRead) return Fault::Lag;
  if (cause.kind != CauseKind::Fault) return std::nullopt;
  const StepEffects& step = effects[cause.step.value()];
  if (step.overtakes) return Fault::Races;
  return step.step.isLate ? Fault::LateWrites : faultOf(step.step.verb, step.step.loss);
}

void addCause(const Cause& cause, const std::string& text, const std::vector<StepEffects>& effects, Story& story) {
  if (std::count(story.causes.begin(), story.causes.end(), text) > 0) return;
  story.causes.push_back(text);
  CauseSite& site = story.causeSites.emplace_back(CauseSite{cause.kind, cause.place, {}, faultBehind(cause, effects)});
  for (const std::size_t index : cause.steps()) site.steps.push_back(effects[index].number);
}

/// Numbers the steps that are shown.
Story stepsTold(const Run& run, std::vector<StepEffects>& effects, const std::vector<bool>& shown,
                bool lastStepViolates) {
  int number = 0;
  for (std::size_t index = 0; index < effects.size(); ++index) effects[index].number = shown[index] ? ++number : 0;

  const ObjectText objects(run);
  ClusterState state(run);
  StateDiff diff(run, objects);
  Story story{.start = diff.to(state), .loopStart = run.loopStart};
  for (std::size_t index = 0; index < effects.size(); ++index) {
    const RunStep& step = run.steps[index];
    StoryStep& told = story.steps.emplace_back(storyStepOf(objects, step, effects[index].number));
    if (needsItsRequest(run, step)) told.action += " for " + objects.labelOf(*step.request);
    told.outcome = outcomeText(run, objects, effects, index);
    // The outcome gives a mistake's line, so only one that the story is about takes the place of the call.
    if (index + 1 < effects.size() || !lastStepViolates) told.place = step.place;
    told.turn = effects[index].turn ? effects[index].turn : step.returnedAt;
    if (told.turn == step.place || (!effects[index].turn && step.returned == ErrorCode::None)) told.turn.reset();
    if (effects[index].overtakenBy || step.decidedBefore) told.trouble = Trouble::Outdated;
    state.take(step);
    told.change = diff.to(state);
  }
  return story;
}

Story storyOf(const Run& run, const Violation& violation, bool hasCauses) {
  std::vector<StepEffects> effects = effectsOf(run);
  dropNeedlessOverlaps(violation, effects);
  ClusterState telling(run);
  for (std::size_t index = 0; index < violation.stepsBefore; ++index) telling.take(run.steps[index]);
  const std::vector<Cause> causes = hasCauses ? causesOf(run, violation, effects, telling) : std::vector<Cause>();
  markTurns(causes, effects);
  // Where something is omitted, the last step is merely the one after which all is idle.
  const std::vector<bool> shown = chooseShown(
      run, effects, causes, violation.witness != Violation::Witness::RestOrCycle && violation.omissions.empty());
  Story story = stepsTold(run, effects, shown, violation.witness == Violation::Witness::LastStep);
  const ObjectText objects(run);
  summarise(run, violation, objects, effects, telling, story);
  for (const Cause& cause : causes) addCause(cause, causeText(run, objects, effects, telling, cause), effects, story);
  return story;
}

}  // namespace

Story tell(const Run& run, const Violation& violation) { return storyOf(run, violation, true); }

Story tellWitness(const Run& run, const Violation& reached) { return storyOf(run, reached, false); }

Story tellSteps(const Run& run, std::vector<bool> shown) {
  std::vector<StepEffects> effects = effectsOf(run);
  for (std::size_t index = effects.size(); index-- > 0;) {
    // Such a run does not show which reads one reconcile has made.
    effects[index].overtakenBy.reset();
    if (shown[index] && effects[index].conflictsWith) shown[*effects[index].conflictsWith] = true;
  }
  return stepsTold(run, effects, shown, false);
}

Story tell(const Run& run) {
  const ObjectText objects(run);
  Story story{.loopStart = run.loopStart};
  for (const RunStep& step : run.steps)
    story.steps.push_back(storyStepOf(objects, step, static_cast<int>(story.steps.size()) + 1));
  return story;
}

StoryStep tell(const Run& run, const RunStep& step, int number) { return storyStepOf(ObjectText(run), step, number); }

}  // namespace probate
