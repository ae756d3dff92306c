#include <fmt/core.h>

#include "base/text.h"
#include "counterexamples/story/object_text.h"
#include "counterexamples/story/step_effects.h"

namespace probate {
namespace {

std::string errorText(ErrorCode code) { return std::string(errorNames.at(codeOf(code))); }

std::string numbersOf(const std::vector<Moment>& moments, const std::vector<std::size_t>& indices) {
  std::vector<std::string> numbers;
  numbers.reserve(indices.size());
  for (const std::size_t index : indices)
    numbers.push_back(moments[index].number == 0 ? "a folded step" : std::to_string(moments[index].number));
  return enumerate(numbers);
}

std::string foundText(const LoweredModel& lowered, const std::vector<Moment>& moments, const Moment& read) {
  if (read.reply != ErrorCode::None) return errorText(read.reply);
  if (isList(read.step.verb)) {
    std::vector<std::string> labels;
    for (const Name name : read.listed) labels.push_back(lowered.catalog().object(name).label);
    return labels.empty() ? "finds nothing" : "finds " + enumerate(labels);
  }
  if (read.seen.terminating().isTrue()) return "found, Terminating";
  const Record& newer = read.overtakenBy ? moments[*read.overtakenBy].after : read.before;
  return newer.terminating().isTrue() ? "found, not yet Terminating" : "found";
}

std::string readText(const LoweredModel& lowered, const std::vector<Moment>& moments, const Moment& read) {
  const std::string found = foundText(lowered, moments, read);
  if (!read.unseen.empty())
    return fmt::format("{}: STALE, the cache has not seen {}", found, numbersOf(moments, read.unseen));
  return read.overtakenBy ? fmt::format("{}: outdated by {}", found, moments[*read.overtakenBy].number) : found;
}

std::string refusalText(const std::vector<Moment>& moments, std::size_t index) {
  const Moment& write = moments[index];
  std::string error = errorText(write.reply);
  if (write.reply == ErrorCode::Forbidden)
    return error + (write.namespaceIsTerminating ? ": its namespace is Terminating" : ": a deny rule refuses it");
  if (write.reply == ErrorCode::AlreadyExists && write.before.terminating().isTrue())
    return error + ": it is still Terminating";
  return write.conflictsWith
             ? fmt::format("{}: it was changed by {}", error, numbersOf(moments, {*write.conflictsWith}))
             : error;
}

std::string controlPlaneText(const std::vector<Moment>& moments, const Moment& moment, const std::string& change) {
  const std::string cause = moment.ownerWaits ? "its owner is being deleted with Foreground" : "it has no owner left";
  if (moment.ignores) {
    return fmt::format("{}, in spite of {}: before Kubernetes 1.34 this delete checks only the UID", change,
                       numbersOf(moments, {*moment.ignores}));
  }
  switch (moment.step.verb) {
    case Verb::Examine: return "nothing to do for now";
    case Verb::Decide: return "decides to delete it, as " + cause;
    case Verb::Collect: return fmt::format("{} ({})", change, moment.ownerWaits ? cause : "it had no owner left");
    case Verb::Purge: return change + " (its namespace is Terminating)";
    case Verb::ReleaseClaim: return change + " (no scheduled Pod mounts it)";
    case Verb::Orphan: return change + " (orphaned)";
    default: return change;
  }
}

std::string mainText(const LoweredModel& lowered, const std::vector<Moment>& moments, std::size_t index) {
  const Moment& moment = moments[index];
  const Verb verb = moment.step.verb;
  const std::string unseen = numbersOf(moments, moment.unseen);
  if (moment.step.loss == Loss::Request) return "Unavailable: FAULT, the request is lost";
  if (isRead(verb)) return readText(lowered, moments, moment);
  switch (verb) {
    case Verb::Start:
    case Verb::Loop: return "";
    case Verb::Await: return "the wait is over";
    case Verb::Reconcile: return moment.wokenBy ? "woken by " + numbersOf(moments, {*moment.wokenBy}) : "";
    case Verb::Deliver: return "the event of " + unseen;
    case Verb::Restart:
      return "FAULT: loses its reconciles and queues" + (unseen.empty() ? "" : ", and the event of " + unseen);
    case Verb::Rewind: return "FAULT: restarts" + (unseen.empty() ? "" : ", with caches that have not seen " + unseen);
    case Verb::Resync: return "FAULT: an update event for all that it has cached";
    default: break;
  }
  if (moment.reply != ErrorCode::None && moment.step.loss == Loss::None) return refusalText(moments, index);
  const bool byDelete = verb == Verb::Delete || verb == Verb::Collect || verb == Verb::Purge;
  const std::string change = changeText(lowered, moment.step.target, moment.before, moment.after, byDelete);
  if (moment.step.loss == Loss::Reply) return change + "; Unavailable: FAULT, the reply is lost";
  return controlPlaneText(moments, moment, change);
}

}  // namespace

std::string outcomeText(const LoweredModel& lowered, const std::vector<Moment>& moments, std::size_t index) {
  const Moment& moment = moments[index];
  std::vector<std::string> parts = {mainText(lowered, moments, index)};
  // A choice that leads to a call shows in that call.
  const bool choiceShows = !moment.returned && moment.assignments.empty() && moment.mistakes.empty();
  if (!choiceShows) parts.insert(parts.end(), moment.choices.begin(), moment.choices.end());
  if (moment.step.agent >= 0) parts.insert(parts.end(), moment.assignments.begin(), moment.assignments.end());
  for (const Fact* mistake : moment.mistakes)
    parts.push_back(fmt::format("on {} {}", lowered.design.model.source.lineText(mistake->line), mistake->text));
  if (moment.returned && lowered.agents[moment.step.agent].queue) {
    const bool swallowsError =
        isWrite(moment.step.verb) ? moment.reply != ErrorCode::None : moment.reply == ErrorCode::Unavailable;
    if (*moment.returned != ErrorCode::None || swallowsError) parts.push_back("returns " + errorText(*moment.returned));
  }
  std::erase(parts, "");
  return join(parts, "; ");
}

}  // namespace probate
