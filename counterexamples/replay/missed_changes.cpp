#include "counterexamples/replay/missed_changes.h"

#include <algorithm>

#include "counterexamples/replay/model_objects.h"
#include "counterexamples/story/step_effects.h"
#include "model/lowering/processes.h"
#include "model/lowering/translator.h"
#include "model/system/expr_walk.h"

namespace probate {
namespace {

/// Whether the reconcile read the object, and last did so without this write. A refusal tells of the object too.
bool outdates(const Run& run, const Pass& pass, std::size_t write) {
  const ObjectKey& key = *run.steps[write].target;
  const auto read = std::find_if(pass.points.rbegin(), pass.points.rend(), [&](const CodePoint& point) {
    const RunStep& step = run.steps[point.step];
    const bool isRefused = hasFailed(step) && step.reply != ErrorCode::Unavailable;
    return (isRead(step.verb) || isRefused) && (isList(step.verb) ? step.target->kind == key.kind : step.target == key);
  });
  if (read == pass.points.rend()) return false;
  const std::vector<std::size_t>& unseen = run.steps[read->step].unseen;
  return write > read->step || std::count(unseen.begin(), unseen.end(), write) > 0;
}

/// The model's variables that the pass has branched on, by their index.
std::set<std::size_t> variablesTested(const LoweredModel& lowered, const Thread& thread, const Pass& pass) {
  std::set<int> read;
  ExprWalk<bool> seen;
  for (const CodePoint& point : pass.points) {
    if (const Fact* branch = factOf(thread.program.code[point.instruction], Fact::Kind::Branched))
      forEachVariable(branch->value, seen, [&](int variable) { read.insert(variable); });
  }
  std::set<std::size_t> tested;
  for (std::size_t index = 0; index < lowered.variables.size(); ++index) {
    const Expr scalar = lowered.variables[index].scalar;
    if (scalar.is(Op::Variable) && read.contains(scalar.variable())) tested.insert(index);
  }
  return tested;
}

MissedChange whyMissed(const LoweredModel& lowered, const Run& run, const Thread& thread, std::size_t write) {
  const Agent& agent = lowered.agents[thread.agent];
  const AgentDeclaration& declared = agent.declaration;
  const Sources& sources = lowered.design.model.sources;
  const ObjectKey& key = *run.steps[write].target;
  const bool isOwn = thread.request != 0 && key == keyOf(lowered.catalog(), thread.request);
  const auto watch = std::find_if(declared.watches.begin(), declared.watches.end(), [&](const Watch& each) {
    return lowered.catalog().kinds[each.kind].name == key.kind.name;
  });
  if (!isOwn && watch == declared.watches.end()) return {write, MissedChange::Reason::NotWatched};
  const bool startsLater =
      std::any_of(run.steps.begin() + static_cast<std::ptrdiff_t>(write), run.steps.end(), [&](const RunStep& step) {
        return (step.verb == Verb::Launch || step.verb == Verb::Elect) &&
               step.by.process == lowered.processes[agent.process].name;
      });
  if (startsLater) return {write, MissedChange::Reason::BeforeStart};
  const bool crashes =
      std::any_of(run.steps.begin() + static_cast<std::ptrdiff_t>(write), run.steps.end(), [&](const RunStep& step) {
        return infoOf(step.verb).crashes && step.by.process == lowered.processes[agent.process].name;
      });
  if (crashes) return {write, MissedChange::Reason::LostInRestart};
  const bool isMerged = std::any_of(run.steps.begin(), run.steps.end(), [&](const RunStep& step) {
    return step.verb == Verb::Expire && std::count(step.unseen.begin(), step.unseen.end(), write) > 0;
  });
  if (isMerged) return {write, MissedChange::Reason::LostInRelist};
  if (const RunStep& step = run.steps[write]; step.ignoredByCachesOf.contains(lowered.processes[agent.process].name))
    return {write, MissedChange::Reason::Unselected, step.ignoredByCachesOf.at(lowered.processes[agent.process].name)};
  if (isOwn && !declared.filters.empty())
    return {write, MissedChange::Reason::Filtered, sources.placeOf(declared.filters[0].where.line)};
  if (run.steps[write].filteredBy.contains(agent.name))
    return {write, MissedChange::Reason::Filtered, run.steps[write].filteredBy.at(agent.name)};
  return {write, MissedChange::Reason::NotMapped,
          sources.placeOf((watch == declared.watches.end() ? declared.name : watch->kindName).where.line)};
}

}  // namespace

std::vector<MissedChange> missedChanges(const LoweredModel& lowered, const Run& run, const Thread& thread,
                                        const Pass* last) {
  constexpr std::size_t mostTold = 2;
  const std::set<std::size_t> tested =
      last == nullptr ? std::set<std::size_t>() : variablesTested(lowered, thread, *last);
  std::vector<MissedChange> missed;
  std::set<ObjectKey> met;
  for (std::size_t index = run.steps.size(); index-- > 0 && missed.size() < mostTold;) {
    const RunStep& step = run.steps[index];
    if (step.before != step.after) {
      const bool matters = last != nullptr
                               ? outdates(run, *last, index)
                               : thread.request != 0 && step.target == keyOf(lowered.catalog(), thread.request);
      if (matters && met.insert(*step.target).second) missed.push_back(whyMissed(lowered, run, thread, index));
    }
    for (const auto& assignment : step.assignments) {
      if (tested.contains(assignment.first) && index > *last->end && missed.size() < mostTold)
        missed.push_back({index, MissedChange::Reason::NoEvent, {}, assignment.first});
    }
  }
  return missed;
}

void noteWhoMissesIt(LoweredModel& lowered, Name name, const Record& before, const Record& after, RunStep& write) {
  const int kind = lowered.catalog().object(name).kind;
  for (const Agent& agent : lowered.agents) {
    if (!agent.queue) continue;
    const std::vector<Watch>& watches = agent.declaration.watches;
    const auto watch =
        std::find_if(watches.begin(), watches.end(), [&](const Watch& each) { return each.kind == kind; });
    const bool isMetadata = agent.declaration.kind != kind && watch != watches.end() && watch->isMetadataOnly;
    const int caches = isMetadata ? lowered.processes[agent.process].metadata : agent.process;
    const auto isCached = [&](const Record& object) {
      return (object.exists() && isSelected(lowered, caches, name, object)).isTrue();
    };
    if (!isCached(before) && !isCached(after))
      write.ignoredByCachesOf[lowered.processes[agent.process].name] = placeOfCache(lowered, caches, name);
    for (const Expression& filter : agent.declaration.eventFilters) {
      Translator translator(lowered);
      translator.bindEvent(eventBetween(lowered.catalog(), name, before, after));
      if (translator.scalar(filter).isFalse())
        write.filteredBy[agent.name] = lowered.design.model.sources.placeOf(filter.where.line);
    }
  }
}

}  // namespace probate
