// Explains what does not happen. For each remedy it finds the instructions that would bring it about, and then follows
// the last reconcile through the code: that turns away at the last point from which one of them could still be
// reached. Start at `OmissionFinder::explain`.

#include "counterexamples/replay/omissions.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "counterexamples/replay/code_paths.h"
#include "counterexamples/replay/code_text.h"
#include "counterexamples/replay/missed_changes.h"
#include "counterexamples/replay/model_objects.h"
#include "counterexamples/replay/model_run.h"
#include "counterexamples/story/step_effects.h"
#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

using Act = Omission::Act;

bool serves(Verb verb, const Remedy& remedy) {
  const CallInfo* call = findCall(verb);
  if (call == nullptr || !isWrite(verb)) return false;
  switch (remedy.act) {
    case Act::Delete: return verb == Verb::Delete;
    case Act::Create: return verb == Verb::Create || verb == Verb::Apply;
    case Act::RemoveFinalizer: return verb == Verb::Apply || verb == Verb::JsonPatch;
    case Act::Change: return verb != Verb::Delete && verb != Verb::Create && call->section == remedy.section;
    case Act::Adopt:
    case Act::Assign: break;
  }
  return false;
}

/// A thread that has code for a remedy.
struct Candidate {
  const Thread* thread = nullptr;
  std::set<int> wanted;
  /// Null if it has none that ends.
  const Pass* pass = nullptr;
  bool isRequestGone = false;
  /// The pass is the one that left the object without an owner.
  bool isOfWrite = false;
};

class OmissionFinder {
 public:
  OmissionFinder(const LoweredModel& lowered, const Path& path, const Run& run, Interpreter& state)
      : lowered_(lowered), catalog_(lowered.catalog()), run_(run), state_(state), passes_(passesOf(lowered, path)) {}

  /// One for each agent that has code for it, unless its last reconcile did carry it out.
  std::vector<Omission> explain(const Remedy& remedy) {
    std::map<int, Candidate> byAgent = candidatesFor(remedy);
    // The collector deletes an object once its owner is deleted.
    for (const Slot slot :
         remedy.act == Act::Delete ? lowered_.live(remedy.object).slots(Part::Owner) : std::vector<Slot>()) {
      const Remedy ofOwner{Act::Delete, slot.key};
      const bool isOwner =
          state_.holds(lowered_.live(slot.key).exists() && nonZero(lowered_.live(remedy.object)[slot]));
      if (byAgent.empty() && isOwner && !candidatesFor(ofOwner).empty()) return explain(ofOwner);
    }
    // An object that no code deletes could be given an owner, and one that no code changes could be made anew.
    if (byAgent.empty() && remedy.act == Act::Delete && !catalog_.kindOf(remedy.object).external &&
        !state_.holds(hasAny(lowered_.live(remedy.object), Part::Owner)) &&
        !candidatesFor({Act::Adopt, remedy.object}).empty()) {
      std::vector<Omission> adoptions = explain({Act::Adopt, remedy.object});
      if (!adoptions.empty()) return adoptions;
    }
    if (byAgent.empty() && remedy.act == Act::Change && remedy.section == Section::Main &&
        !candidatesFor({Act::Create, remedy.object}).empty())
      return explain({Act::Create, remedy.object});
    Omission blank{.act = remedy.act};
    if (remedy.act == Act::Assign) {
      blank.name = run_.variablesAtStart.at(remedy.key).name;
      blank.turn.place =
          placeOf(lowered_.design.model.variables[lowered_.variableOrigins[remedy.key].first].name.where.line);
    } else {
      blank.object = keyOf(catalog_, remedy.object);
      blank.turn.place = placeOf(catalog_.object(remedy.object).line);
    }
    if (remedy.act == Act::RemoveFinalizer) blank.name = catalog_.strings[remedy.key];
    if (byAgent.empty()) return {withListerOf(remedy, blank)};
    std::vector<Omission> omissions;
    for (const auto& [agent, candidate] : byAgent) {
      Omission omission = blank;
      omission.by = participantOf(lowered_, agent);
      if (candidate.thread->request != 0) omission.request = keyOf(catalog_, candidate.thread->request);
      if (follow(remedy, candidate, omission)) omissions.push_back(std::move(omission));
    }
    return omissions;
  }

 private:
  [[nodiscard]] Place placeOf(SourceLine line) const { return lowered_.design.model.sources.placeOf(line); }

  [[nodiscard]] Omission withListerOf(const Remedy& remedy, Omission omission) const {
    for (int agent = 0; agent < std::ssize(lowered_.agents) && remedy.act == Act::RemoveFinalizer; ++agent) {
      if (!lowered_.agents[agent].finalizers.contains(remedy.key)) continue;
      omission.by = participantOf(lowered_, agent);
      omission.turn.place = placeOf(lowered_.agents[agent].declaration.finalizers.at(0).where.line);
      break;
    }
    return omission;
  }

  [[nodiscard]] std::set<int> wantedIn(const Thread& thread, const Remedy& remedy) const {
    std::set<int> calls;
    std::set<int> statements;
    for (int index = 0, statement = 0; index < std::ssize(thread.program.code); ++index) {
      const Instruction& instruction = thread.program.code[index];
      if (factOf(instruction, Fact::Kind::Reached) != nullptr) statement = index;
      const auto* call = std::get_if<Call>(&instruction);
      if (call != nullptr && serves(call->verb, remedy) && call->name.values().contains(remedy.object) &&
          (call->kind == anyKind || call->kind == catalog_.object(remedy.object).kind))
        calls.insert(index);
      const Fact* release = remedy.act == Act::RemoveFinalizer ? factOf(instruction, Fact::Kind::Released) : nullptr;
      if (release != nullptr &&
          (release->subject == anyKind || release->subject == catalog_.object(remedy.object).kind) &&
          (release->value.isFalse() || release->value.values().contains(remedy.key)))
        statements.insert(index);
      const Fact* edit = remedy.act == Act::Adopt ? factOf(instruction, Fact::Kind::EditedOwners) : nullptr;
      if (edit != nullptr && edit->subject == 1 && edit->value.values().contains(remedy.object))
        statements.insert(index);
      const auto* assignments = remedy.act == Act::Assign ? std::get_if<AssignAll>(&instruction) : nullptr;
      if (assignments != nullptr && std::any_of(assignments->begin(), assignments->end(), [&](const auto& each) {
            return each.first == lowered_.variables[remedy.key].scalar;
          }))
        statements.insert(statement);
    }
    if (remedy.act == Act::RemoveFinalizer && !lowered_.agents[thread.agent].finalizers.contains(remedy.key))
      calls.clear();
    return statements.empty() ? calls : statements;
  }

  bool isListening(int agent) { return state_.holds(lowered_.agents[agent].queue->isListening()); }

  /// Whether another replica of the controller is the one to ask.
  bool standsBy(int agent) {
    if (!lowered_.agents[agent].queue || isListening(agent)) return false;
    for (int other = 0; other < std::ssize(lowered_.agents); ++other) {
      if (lowered_.agents[other].number == lowered_.agents[agent].number && (other < agent || isListening(other)))
        return true;
    }
    return false;
  }

  /// By agent. Of a controller's threads, the object's own counts, or else the one that ran last.
  std::map<int, Candidate> candidatesFor(const Remedy& remedy) {
    std::map<int, Candidate> byAgent;
    const auto rankOf = [&](const Candidate& each) {
      return std::tuple(each.isOfWrite, each.thread->request == remedy.object,
                        each.pass == nullptr ? 0 : each.pass->start + 1);
    };
    for (const Thread& thread : *lowered_.threads) {
      // Actors are the scenario, and owe nothing but their own finalizers.
      if (!lowered_.agents[thread.agent].queue && remedy.act != Act::RemoveFinalizer) continue;
      Candidate candidate{&thread, wantedIn(thread, remedy)};
      if (candidate.wanted.empty() || standsBy(thread.agent)) continue;
      choosePass(candidate);
      if (remedy.act == Act::Adopt) preferWrite(keyOf(catalog_, remedy.object), candidate);
      const auto [entry, isNew] = byAgent.try_emplace(thread.agent, candidate);
      if (!isNew && rankOf(candidate) > rankOf(entry->second)) entry->second = candidate;
    }
    const auto isNotItsOwn = [&](const auto& entry) {
      return !lowered_.agents[entry.first].finalizers.contains(remedy.key);
    };
    if (remedy.act == Act::RemoveFinalizer && !std::all_of(byAgent.begin(), byAgent.end(), isNotItsOwn))
      std::erase_if(byAgent, isNotItsOwn);
    return byAgent;
  }

  /// The last, but for those that do nothing except find their object gone.
  void choosePass(Candidate& candidate) {
    const std::vector<Pass>& passes = passes_[candidate.thread->index];
    for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
      // One that a crash ends before its first call has done nothing.
      if (!pass->end || (pass->isCutShort && pass->end == pass->start)) continue;
      const RunStep& last = run_.steps[*pass->end];
      const auto isEarlierCall = [&](const CodePoint& point) {
        return point.step != pass->start && point.step != *pass->end;
      };
      const bool findsItGone = isRead(last.verb) && last.target == last.request && last.reply == ErrorCode::NotFound &&
                               std::none_of(pass->points.begin(), pass->points.end(), isEarlierCall);
      if (findsItGone && candidate.pass != nullptr) continue;
      candidate.isRequestGone = candidate.pass != nullptr;
      candidate.pass = &*pass;
      if (!findsItGone) return;
    }
  }

  void preferWrite(const ObjectKey& key, Candidate& candidate) {
    const auto writes = [&](const CodePoint& point) {
      const RunStep& step = run_.steps[point.step];
      return step.target == key && step.before != step.after;
    };
    for (const Pass& pass : passes_[candidate.thread->index]) {
      if (!pass.end || std::none_of(pass.points.begin(), pass.points.end(), writes)) continue;
      candidate.pass = &pass;
      candidate.isOfWrite = true;
    }
  }

  void noteCode(const Candidate& candidate, int from, Omission& omission) const {
    const Program& program = candidate.thread->program;
    const std::vector<bool> reachable = reachableFrom(program, from);
    std::set<SourceLine> lines;
    for (const int index : candidate.wanted) {
      if (reachable[index]) lines.insert(lineOf(program.code[index]));
    }
    for (const SourceLine line : lines) omission.code.push_back(placeOf(line));
  }

  bool follow(const Remedy& remedy, const Candidate& candidate, Omission& omission) {
    const Agent& agent = lowered_.agents[candidate.thread->agent];
    if (const Process* host = agent.queue ? &lowered_.processes[agent.process] : nullptr;
        host != nullptr && !state_.holds(host->isRunning)) {
      omission.reason = Omission::Reason::Stopped;
      noteCode(candidate, 0, omission);
      omission.turn.place = placeOf(host->line);
      for (std::size_t index = 0; index < run_.steps.size(); ++index) {
        if (run_.steps[index].verb == Verb::Stop && run_.steps[index].by.name == host->name) omission.step = index;
      }
      return true;
    }
    if (agent.queue && noteBusyWorker(candidate, omission)) return true;
    if (candidate.pass == nullptr) {
      omission.reason = Omission::Reason::NeverRuns;
      noteCode(candidate, 0, omission);
      const std::vector<Pass>& begun = passes_[candidate.thread->index];
      const bool hasBegun = !agent.queue && !begun.empty() && !begun.back().points.empty();
      omission.turn.place =
          placeOf(hasBegun ? lineOf(candidate.thread->program.code[begun.back().points.back().instruction])
                           : agent.declaration.name.where.line);
      if (agent.queue) omission.missed = missedChanges(lowered_, run_, *candidate.thread, nullptr);
      return true;
    }
    const Pass& pass = *candidate.pass;
    const auto passed = std::find_if(pass.points.rbegin(), pass.points.rend(), [&](const CodePoint& point) {
      if (!candidate.wanted.contains(point.instruction)) return false;
      if (std::holds_alternative<Call>(candidate.thread->program.code[point.instruction]))
        return run_.steps[point.step].target == omission.object;
      if (remedy.act == Act::Adopt) return point.value == remedy.object;
      return remedy.act == Act::Assign || point.value == 0 || point.value == remedy.key;
    });
    if (passed == pass.points.rend() ? !noteTurn(candidate, omission) : !noteAttempt(candidate, *passed, omission))
      return false;
    omission.result = run_.steps[*pass.end].returned.value_or(ErrorCode::None);
    if (agent.queue && omission.step == pass.end) noteSwallowedError(omission);
    if (candidate.isOfWrite) {
      omission.sequel = Omission::Sequel::BesideThePoint;
    } else if (candidate.isRequestGone) {
      omission.sequel = Omission::Sequel::RequestIsGone;
      noteUnseenDeletion(agent, omission);
    } else if (run_.loopStart && *pass.end >= *run_.loopStart) {
      omission.sequel = Omission::Sequel::Repeats;
    } else if (agent.queue) {
      omission.missed = missedChanges(lowered_, run_, *candidate.thread, &pass);
      // A crash has taken the retry, or has cut short a later reconcile.
      const bool isRetried = omission.result != ErrorCode::None && omission.result != ErrorCode::Terminal;
      if (isRetried || pass.isCutShort || &pass != &passes_[candidate.thread->index].back())
        omission.sequel = Omission::Sequel::Crash;
      if (state_.holds(agent.queue->timer(candidate.thread->request))) omission.sequel = Omission::Sequel::Sleeps;
    }
    return true;
  }

  /// Whether the thread has work, but ends no reconcile in the loop because one is under way for ever.
  bool noteBusyWorker(const Candidate& candidate, Omission& omission) {
    const Thread& thread = *candidate.thread;
    if (!run_.loopStart || (candidate.pass != nullptr && candidate.pass->end >= run_.loopStart)) return false;
    const bool isQueued = state_.holds(lowered_.agents[thread.agent].queue->queued(thread.request));
    for (const auto& [index, passes] : passes_) {
      const bool isInTheWay = index == thread.index || (isQueued && threadAt(lowered_, index).agent == thread.agent);
      if (!isInTheWay || passes.empty() || passes.back().end || passes.back().points.empty()) continue;
      omission.reason = Omission::Reason::Busy;
      omission.step = passes.back().points.back().step;
      omission.turn.place = run_.steps[*omission.step].place;
      noteCode(candidate, 0, omission);
      return true;
    }
    return false;
  }

  /// A reconcile is right to turn away from its cleanup while its object is not being deleted.
  void noteUnseenDeletion(const Agent& agent, Omission& omission) const {
    const std::string& condition = omission.turn.condition;
    if (!condition.ends_with(".terminating") || condition.find(' ') != std::string::npos) return;
    std::optional<std::size_t> removal;
    for (std::size_t index = 0; index < run_.steps.size(); ++index) {
      const RunStep& step = run_.steps[index];
      if (step.by.name == omission.by.name && step.seen && step.seen->terminating) return;
      if (step.target == omission.request && step.before && !step.after) removal = index;
    }
    if (!removal || omission.turn.isTrue != condition.starts_with('!')) return;
    omission.reason = Omission::Reason::GoneUnseen;
    omission.step = removal;
    omission.read.reset();
    omission.turn = {run_.steps[*removal].place};
    noteMissingFinalizer(agent, omission);
  }

  /// Why no finalizer of the controller's held the object until it had looked.
  void noteMissingFinalizer(const Agent& agent, Omission& omission) const {
    for (std::size_t index = 0; index < run_.steps.size(); ++index) {
      const RunStep& step = run_.steps[index];
      if (step.target != omission.request) continue;
      if (index > omission.step && !omission.finalizerStep && step.by.name == omission.by.name && isWrite(step.verb) &&
          step.reply == ErrorCode::NotFound)
        omission.finalizerStep = index;
      for (const int own : agent.finalizers) {
        const auto hasIt = [&](const std::optional<Object>& object) {
          return object && std::count(object->finalizers.begin(), object->finalizers.end(), catalog_.strings[own]) > 0;
        };
        if (index > omission.step || !hasIt(step.before) || hasIt(step.after) || infoOf(step.verb).deletes) continue;
        omission.finalizer = catalog_.strings[own];
        omission.finalizerStep = index;
      }
    }
  }

  /// A branch on an error is not the line to change. The `return` that hides the error is, since it ends the retries.
  void noteSwallowedError(Omission& omission) const {
    const RunStep& last = run_.steps[omission.step.value()];
    if (!hasFailed(last) || last.returned != ErrorCode::None || !last.returnedAt) return;
    if (omission.reason == Omission::Reason::NoEffect) omission.swallowedAt = last.returnedAt;
    if (omission.reason != Omission::Reason::TurnsAway || !omission.turn.isOnError()) return;
    omission.swallowedAt = last.returnedAt;
    omission.turn = last.returnedIf && !last.returnedIf->isOnError() ? *last.returnedIf : Branch();
    omission.turn.place = *last.returnedAt;
    omission.read.reset();
  }

  /// False if the attempt did what it should, so that something else has undone it.
  bool noteAttempt(const Candidate& candidate, const CodePoint& point, Omission& omission) const {
    if (omission.act == Act::Assign) return false;
    const std::vector<Instruction>& code = candidate.thread->program.code;
    const std::vector<CodePoint>& points = candidate.pass->points;
    const auto write =
        std::find_if(points.begin() + (&point - points.data()), points.end(), [&](const CodePoint& each) {
          const RunStep& step = run_.steps[each.step];
          const bool isSave = &each == &point || (isWrite(step.verb) && !infoOf(step.verb).deletes);
          return std::holds_alternative<Call>(code[each.instruction]) && isSave && step.target == omission.object;
        });
    if (write == points.end()) {
      omission.reason = candidate.pass->isCutShort ? Omission::Reason::CutShort : Omission::Reason::NotSaved;
      noteCode(candidate, point.instruction, omission);
      omission.step = point.step;
      omission.turn.place = placeOf(lineOf(code[point.instruction]));
      return true;
    }
    const RunStep& step = run_.steps[write->step];
    omission.reason = Omission::Reason::NoEffect;
    omission.step = write->step;
    omission.turn.place = step.place;
    return step.before == step.after ||
           (omission.act == Act::RemoveFinalizer && step.after &&
            std::count(step.after->finalizers.begin(), step.after->finalizers.end(), omission.name) > 0);
  }

  bool noteTurn(const Candidate& candidate, Omission& omission) const {
    const Program& program = candidate.thread->program;
    const std::vector<bool> leads = leadsTo(program, candidate.wanted);
    const std::vector<CodePoint>& points = candidate.pass->points;
    const auto last =
        std::find_if(points.rbegin(), points.rend(), [&](const CodePoint& point) { return leads[point.instruction]; });
    if (last == points.rend()) return false;
    noteCode(candidate, last->instruction, omission);
    const auto branchAt = [&](const CodePoint& point) {
      return factOf(program.code[point.instruction], Fact::Kind::Branched);
    };
    // In `if a && c.removeFinalizer(f)`, the turn comes before the `if` has its answer.
    const bool isInCondition = branchAt(*last) == nullptr && last != points.rbegin() &&
                               branchAt(*std::prev(last)) != nullptr &&
                               branchAt(*std::prev(last))->line == lineOf(program.code[last->instruction]);
    const CodePoint& turn = isInCondition ? *std::prev(last) : *last;
    const bool isCutShort = candidate.pass->isCutShort && last == points.rbegin();
    omission.reason = isCutShort ? Omission::Reason::CutShort : Omission::Reason::TurnsAway;
    omission.step = turn.step;
    omission.turn = {placeOf(lineOf(program.code[turn.instruction]))};
    if (isCutShort) omission.turn.place = run_.steps[turn.step].place;
    if (const Fact* branch = isCutShort ? nullptr : branchAt(turn)) {
      omission.turn.condition = conditionTextAt(lowered_.design.model.sources, branch->line, branch->subject);
      omission.turn.isTrue = turn.value != 0;
    }
    for (const CodePoint& point : points) {
      if (point.step <= turn.step && isRead(run_.steps[point.step].verb)) omission.read = point.step;
      const Fact* statement = factOf(program.code[point.instruction], Fact::Kind::Reached);
      if (statement != nullptr && statement->value.isTrue() && point.step == turn.step && &point < &turn)
        omission.innerReturn = placeOf(statement->line);
    }
    return true;
  }

  const LoweredModel& lowered_;
  const Catalog& catalog_;
  const Run& run_;
  Interpreter& state_;
  std::map<int, std::vector<Pass>> passes_;
};

/// A condition names a resource's spec beside what should follow it, and only the latter is the controller's job.
int unlikelinessOf(const Omission& omission, const Remedy& remedy) {
  if (omission.act == Act::RemoveFinalizer) return 0;
  if (omission.reason == Omission::Reason::NoCode) return 2;
  return omission.request == omission.object && remedy.section == Section::Main ? 1 : 0;
}

}  // namespace

std::vector<Omission> omissionsOf(const LoweredModel& lowered, const Path& path, const Run& run,
                                  const std::vector<Remedy>& remedies, Interpreter& state) {
  constexpr std::size_t mostExplained = 16;
  constexpr std::size_t mostTold = 3;
  OmissionFinder finder(lowered, path, run, state);
  std::map<int, std::vector<Omission>> byUnlikeliness;
  for (std::size_t index = 0; index < std::min(remedies.size(), mostExplained); ++index) {
    for (Omission& omission : finder.explain(remedies[index])) {
      std::vector<Omission>& alike = byUnlikeliness[unlikelinessOf(omission, remedies[index])];
      const auto isSame = [&](const Omission& each) {
        // Of two turns after one call, the second mostly follows from the first.
        return each.turn.place == omission.turn.place ? each.name == omission.name
                                                      : each.step && each.step == omission.step;
      };
      if (alike.size() < mostTold && std::none_of(alike.begin(), alike.end(), isSame))
        alike.push_back(std::move(omission));
    }
  }
  if (byUnlikeliness.empty()) return {};
  const std::vector<Omission>& likeliest = byUnlikeliness.begin()->second;
  // A reconcile that gives up was on its way, whichever branches it took before.
  std::vector<Omission> told;
  std::copy_if(likeliest.begin(), likeliest.end(), std::back_inserter(told), [&](const Omission& omission) {
    return omission.reason != Omission::Reason::TurnsAway || omission.givesUp() ||
           std::none_of(likeliest.begin(), likeliest.end(), [&](const Omission& each) {
             return each.givesUp() && each.by.name == omission.by.name && each.request == omission.request;
           });
  });
  return told;
}

}  // namespace probate
