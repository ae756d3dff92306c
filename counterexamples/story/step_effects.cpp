#include "counterexamples/story/step_effects.h"

#include <algorithm>

#include "counterexamples/story/cluster_state.h"
#include "model/tables/calls.h"

namespace probate {
namespace {

std::optional<Object> withoutVersion(std::optional<Object> object) {
  if (object) object->version.clear();
  return object;
}

bool waitsForDependents(const Object* owner) {
  return owner != nullptr && owner->terminating &&
         std::count(owner->finalizers.begin(), owner->finalizers.end(), "foregroundDeletion") > 0;
}

StepEffects effectsIn(const Run& run, const RunStep& step, const ClusterState& before) {
  StepEffects effects{step, step.before != step.after, withoutVersion(step.before) != withoutVersion(step.after)};
  if (step.before) {
    for (const Owner& owner : step.before->owners)
      effects.ownerWaits = effects.ownerWaits || waitsForDependents(before.resolve(owner));
  }
  if (step.target && (step.verb == Verb::Create || !step.before)) {
    const Object* space = before.find({"", step.target->space, {"Namespace"}});
    effects.namespaceIsTerminating = space != nullptr && space->terminating;
    for (const RunObject& known : run.objects) {
      const Object* definition =
          known.key == step.target && known.definition ? before.find(*known.definition) : nullptr;
      if (definition != nullptr && definition->terminating) effects.definitionIsTerminating = true;
    }
  }
  return effects;
}

/// The first write by somebody else to what was read, if the reader goes on to act after it.
std::optional<std::size_t> overtaker(const std::vector<StepEffects>& run, std::size_t read) {
  const RunStep& reader = run[read].step;
  std::optional<std::size_t> write;
  for (std::size_t index = read; index < run.size(); ++index) {
    const RunStep& later = run[index].step;
    const bool sameThread = isSameThread(later, reader);
    const bool acts = isWrite(later.verb) || !later.assignments.empty() || !later.mistakes.empty();
    if (sameThread && acts && write) return write;
    const bool crashed = infoOf(later.verb).crashes && later.by.process == reader.by.process;
    const bool readsAgain = index > read && isRead(later.verb) && later.target == reader.target;
    if (crashed || (sameThread && (later.returned || readsAgain))) break;
    if (sameThread || write || !run[index].wroteValues) continue;
    if (isList(reader.verb) ? later.target->kind == reader.target->kind : later.target == reader.target) write = index;
  }
  return std::nullopt;
}

bool changesOwners(const RunStep& write) {
  return write.before && write.after && write.before->owners != write.after->owners;
}

/// The collector decides in a step of its own only if its delete can come without a version precondition.
void noteIgnoredWrite(std::vector<StepEffects>& run, std::size_t collect) {
  std::optional<std::size_t> write;
  for (std::size_t index = collect; index-- > 0;) {
    StepEffects& earlier = run[index];
    if (earlier.step.target != run[collect].step.target) continue;
    if (earlier.step.verb == Verb::Collect) return;
    if (earlier.step.verb == Verb::Decide || earlier.step.verb == Verb::DecideEarly) {
      run[collect].isRetry = earlier.step.verb == Verb::DecideEarly;
      run[collect].ownerWaited = earlier.ownerWaits && !run[collect].ownerWaits;
      earlier.overtakenBy = run[collect].ignores = write;
      return;
    }
    if (!earlier.wroteValues || !isWrite(earlier.step.verb)) continue;
    // A change of owners says more than any other write.
    if (!write || !changesOwners(run[*write].step) || changesOwners(earlier.step)) write = index;
  }
}

std::size_t finalizerCount(const std::optional<Object>& object) { return object ? object->finalizers.size() : 0; }

std::optional<std::size_t> overtakenFinalizer(const std::vector<StepEffects>& run, std::size_t removal) {
  const RunStep& deletion = run[removal].step;
  if (deletion.after || finalizerCount(deletion.before) == 0) return std::nullopt;
  std::optional<std::size_t> write;
  for (std::size_t index = removal; index-- > 0;) {
    const RunStep& earlier = run[index].step;
    if (earlier.target != deletion.target) continue;
    const bool isOwn = isSameParticipant(earlier, deletion) && earlier.request == deletion.request;
    if (isOwn && beginsDelete(earlier.verb)) return write;
    // The caller of a late delete has gone on, and may even have added the finalizer.
    if (isOwn && earlier.verb != Verb::Send && !earlier.isLate && !deletion.isLate) break;
    if (finalizerCount(earlier.before) == 0 && finalizerCount(earlier.after) > 0 && !write) write = index;
  }
  return std::nullopt;
}

/// The latest that its caller sent to the same object, from the same line, and never got an answer to.
std::optional<std::size_t> sendingOf(const std::vector<StepEffects>& run, std::size_t late) {
  const RunStep& write = run[late].step;
  for (std::size_t index = late; index-- > 0;) {
    const RunStep& earlier = run[index].step;
    const bool isTaken =
        std::any_of(run.begin(), run.end(), [&](const StepEffects& each) { return each.sentIn == index; });
    if (earlier.verb == Verb::Send && !isTaken && isSameParticipant(earlier, write) && earlier.place == write.place &&
        earlier.target == write.target)
      return index;
  }
  return std::nullopt;
}

}  // namespace

std::vector<StepEffects> effectsOf(const Run& run) {
  std::vector<StepEffects> all;
  ClusterState state(run);
  std::map<ObjectKey, std::size_t> latestWrites;
  for (const RunStep& step : run.steps) {
    StepEffects& effects = all.emplace_back(effectsIn(run, step, state));
    if (step.reply == ErrorCode::Conflict && latestWrites.contains(step.target.value()))
      effects.conflictsWith = latestWrites.at(*step.target);
    if (effects.wrote) latestWrites[step.target.value()] = all.size() - 1;
    state.take(step);
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    const RunStep& step = all[index].step;
    if (isRead(step.verb) && step.loss == Loss::None && step.unseen.empty())
      all[index].overtakenBy = overtaker(all, index);
    if (step.verb == Verb::Collect && all[index].wrote) noteIgnoredWrite(all, index);
    if (infoOf(step.verb).deletes && all[index].wrote) all[index].overtakes = overtakenFinalizer(all, index);
    if (step.isLate) all[index].sentIn = sendingOf(all, index);
  }
  return all;
}

bool hasFailed(const RunStep& call) {
  return isWrite(call.verb) ? call.reply != ErrorCode::None : call.reply == ErrorCode::Unavailable;
}

}  // namespace probate
