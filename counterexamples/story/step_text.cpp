#include "counterexamples/story/step_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "counterexamples/story/omission_text.h"
#include "model/tables/calls.h"

namespace probate {
namespace {

std::string errorText(ErrorCode code) { return std::string(nameOf(code)); }
bool isTerminating(const std::optional<Object>& object) { return object && object->terminating; }

class StepText {
 public:
  StepText(const Run& run, const ObjectText& objects, const std::vector<StepEffects>& steps, std::size_t index)
      : run_(run), objects_(objects), steps_(steps), effects_(steps[index]), step_(effects_.step) {}

  /// What the step itself does, apart from the code that follows it.
  [[nodiscard]] std::string text() const {
    if (step_.loss == Loss::Request)
      return followsItsSending() ? "Unavailable: FAULT, the call times out" : "Unavailable: FAULT, the request is lost";
    const std::string unseen = numbersOf(step_.unseen);
    const std::string whyCollected = effects_.ownerWaits ? "its owner is being deleted with Foreground" : "";
    switch (step_.verb) {
      case Verb::Start:
      case Verb::Reorder:
      case Verb::Pause:
      case Verb::Crash:
      case Verb::Loop: return "";
      case Verb::Await: return "the wait is over";
      case Verb::Reconcile:
        if (step_.isTimed) return "woken by its timer";
        return step_.wokenBy ? "woken by " + numbersOf({*step_.wokenBy}) : "";
      case Verb::Deliver: return "the event of " + unseen;
      case Verb::Miss: return "STALE: it has not seen " + unseen;
      case Verb::DeliverTerminating: return "it becomes Terminating, the first of the two events of " + unseen;
      case Verb::Relist: return mergedEventsText(objects_, steps_, step_);

      case Verb::Get:
      case Verb::GetLive:
      case Verb::List:
      case Verb::GetMetadata:
      case Verb::ListMetadata:
      case Verb::ListLive: return readText();

      case Verb::Restart:
        return "FAULT: loses its reconciles and queues" + (unseen.empty() ? "" : ", and the event of " + unseen);
      case Verb::Rewind:
        return "FAULT: restarts" + (unseen.empty() ? "" : ", with caches that have not seen " + unseen);
      case Verb::Resync: return "FAULT: an update event for all that it has cached";
      case Verb::Launch: return "it starts with empty memory, and lists what exists";
      case Verb::Stop: return "it loses its reconciles, queues and timers";
      case Verb::Elect: return "its controllers start, and reconcile what exists";
      case Verb::LoseLease: return "FAULT: another may lead now, while its reconciles go on";
      case Verb::Exit: return "it notices that it has lost the lease, and starts again without it";
      case Verb::PassDeadline: return "its time is up";
      case Verb::BeginDelete:
      case Verb::BeginCollect:
      case Verb::BeginPurge:
      case Verb::BeginCleanUp: return "FAULT: the server finds no finalizer, and will not look again";
      case Verb::Send: return "FAULT: the server receives it, and is slow to carry it out";
      case Verb::Shuffle: return "FAULT: the next list comes in another order";
      case Verb::Expire:
        return "FAULT: it has to list again" +
               (unseen.empty()
                    ? ""
                    : fmt::format(", so of {} it gets {}", unseen, mergedEventsText(objects_, steps_, step_)));
      case Verb::FallBehind:
        return "FAULT: its graph of owners " + (unseen.empty() ? "stands still" : "misses " + unseen);
      case Verb::CatchUp: return "its graph of owners is current again";

      case Verb::Examine: return "nothing to do for now";
      case Verb::Decide:
        return "decides to delete it, as " + (effects_.ownerWaits ? whyCollected : "it has no owner left");
      case Verb::DecideEarly:
        return "FAULT: decides to delete it, as " + (effects_.ownerWaits ? whyCollected : "it has no owner left") +
               ", and is slow to do so";
      case Verb::Collect:
        if (effects_.ignores && !effects_.overtakes) {
          return fmt::format("{}, in spite of {}: {} checks only the UID", writeText(), numbersOf({*effects_.ignores}),
                             effects_.isRetry ? "after a Conflict that left the owners alone, its second delete"
                                              : "before Kubernetes 1.34 this delete");
        }
        if (effects_.ownerWaited) return writeText() + " (its owner was being deleted with Foreground when it decided)";
        return fmt::format("{} ({})", writeText(), effects_.ownerWaits ? whyCollected : "it had no owner left");
      case Verb::Purge: return writeText() + " (its namespace is Terminating)";
      case Verb::CleanUp: return writeText() + " (its CustomResourceDefinition is Terminating)";
      case Verb::FinishDefinition: return writeText() + " (none of its objects is left)";
      case Verb::ReleaseClaim: return writeText() + " (no scheduled Pod mounts it)";
      case Verb::Orphan: return writeText() + " (orphaned)";

      case Verb::Create:
      case Verb::Update:
      case Verb::UpdateStatus:
      case Verb::Patch:
      case Verb::PatchStatus:
      case Verb::Apply:
      case Verb::JsonPatch:
      case Verb::Delete:
      case Verb::DeleteCollection:
      case Verb::StripOwners:
      case Verb::Unblock:
      case Verb::FinishForeground:
      case Verb::FinishOrphan:
      case Verb::FinishNamespace:
      case Verb::ProtectClaim:
      case Verb::ObservedChange: break;
    }
    return writeText();
  }

 private:
  [[nodiscard]] bool followsItsSending() const {
    for (auto earlier = steps_.begin() + (&effects_ - steps_.data()); earlier != steps_.begin();) {
      if (isSameThread((--earlier)->step, step_)) return earlier->step.verb == Verb::Send;
    }
    return false;
  }

  [[nodiscard]] std::string numbersOf(const std::vector<std::size_t>& indices) const {
    std::vector<std::string> numbers;
    for (const std::size_t index : indices) {
      if (steps_[index].number != 0) numbers.push_back(std::to_string(steps_[index].number));
    }
    const std::size_t folded = indices.size() - numbers.size();
    if (!numbers.empty()) numbers[0].insert(0, numbers.size() == 1 ? "step " : "steps ");
    if (folded > 0) numbers.push_back(folded == 1 ? "a folded step" : counted(folded, "folded step"));
    return enumerate(numbers);
  }

  /// What a read that decides a branch saw: the values that the condition names, or else all that are set.
  [[nodiscard]] std::string seenText() const {
    constexpr std::size_t mostValues = 4;
    if (!effects_.decides || !step_.seen) return "";
    ObjectReading named;
    for (const auto& field : step_.seen->fields) {
      if (effects_.condition.find("." + field.first) != std::string::npos) named.fields.insert(field.first);
    }
    const std::vector<std::string> values = named.fields.empty() ? objects_.valuesOf(*step_.target, *step_.seen)
                                                                 : objects_.valuesOf(*step_.target, *step_.seen, named);
    return values.empty() ? "" : ", with " + enumerateSome(values, mostValues);
  }

  [[nodiscard]] std::string foundText() const {
    if (step_.reply != ErrorCode::None) return errorText(step_.reply);
    if (isList(step_.verb)) {
      std::vector<std::string> labels;
      labels.reserve(step_.listed.size());
      for (const ObjectKey& key : step_.listed) labels.push_back(objects_.labelOf(key));
      return labels.empty() ? "finds nothing" : "finds " + enumerate(labels);
    }
    if (isTerminating(step_.seen)) return "found, Terminating";
    return isTerminating(effects_.overtakenBy ? steps_[*effects_.overtakenBy].step.after : step_.before)
               ? "found, not yet Terminating"
               : "found";
  }

  [[nodiscard]] std::string readText() const {
    std::string found = foundText() + seenText();
    if (!step_.unselected.empty()) found += " (" + unselectedText(run_, step_) + ")";
    if (!step_.unseen.empty())
      return fmt::format("{}: STALE, the cache has not seen {}", found, numbersOf(step_.unseen));
    return effects_.overtakenBy ? fmt::format("{}: outdated by {}", found, numbersOf({*effects_.overtakenBy})) : found;
  }

  [[nodiscard]] std::string refusalText() const {
    std::string error = errorText(step_.reply);
    if (!step_.refusal.empty() && !effects_.namespaceIsTerminating) return error + ": " + step_.refusal;
    if (step_.reply == ErrorCode::Forbidden && effects_.definitionIsTerminating)
      return error + ": its CustomResourceDefinition is Terminating";
    if (step_.reply == ErrorCode::Forbidden)
      return error + (effects_.namespaceIsTerminating ? ": its namespace is Terminating"
                                                      : ": " + rulesText(run_, step_.rules) + " refuses it");
    if (step_.reply == ErrorCode::AlreadyExists && isTerminating(step_.before))
      return error + ": it is still Terminating";
    return effects_.conflictsWith ? fmt::format("{}: it was changed by {}", error, numbersOf({*effects_.conflictsWith}))
                                  : error;
  }

  [[nodiscard]] std::string writeText() const {
    const bool isRefused = step_.reply != ErrorCode::None && step_.loss == Loss::None;
    std::string text = isRefused ? refusalText() : objects_.changeText(step_);
    if (effects_.sentIn) text = fmt::format("LATE, as sent in {}: {}", numbersOf({*effects_.sentIn}), text);
    if (step_.sharesSecond) text += "; in the same second as the one before";
    if (step_.decidedBefore) text += "; decided on before " + numbersOf({*step_.decidedBefore});
    if (effects_.overtakes) text += ", in spite of the finalizer from " + numbersOf({*effects_.overtakes});
    return text + (step_.loss == Loss::Reply ? "; Unavailable: FAULT, the reply is lost" : "");
  }

  const Run& run_;
  const ObjectText& objects_;
  const std::vector<StepEffects>& steps_;
  const StepEffects& effects_;
  const RunStep& step_;
};

std::string choiceText(const CodeEvent& choice, const std::string& homePath) {
  const std::string line = choice.place.lineText(homePath);
  return choice.text == "maybe" ? fmt::format("maybe on {} is {}", line, choice.alternative != 0)
                                : fmt::format("oneOf on {} takes its argument {}", line, choice.alternative + 1);
}

}  // namespace

std::string participantText(const Participant& by) {
  if (by.isBuiltIn) return by.name;
  switch (by.role) {
    case Role::Controller: return by.name + " controller";
    case Role::Actor: return "actor " + by.name;
    case Role::Process: return by.name + " process";
    case Role::Clock: return "deadline " + by.name;
    case Role::NamespaceController: return "namespace controller";
    case Role::ClaimProtection: return "claim protection controller";
    case Role::DefinitionController: return "CustomResourceDefinition controller";
    case Role::Collector: break;
  }
  return "garbage collector";
}

std::string mergedEventsText(const ObjectText& objects, const std::vector<StepEffects>& steps, const RunStep& relist) {
  std::map<ObjectKey, std::pair<const RunStep*, const RunStep*>> firstAndLast;
  for (const std::size_t write : relist.unseen) {
    const RunStep& step = steps[write].step;
    firstAndLast.try_emplace(step.target.value(), &step, &step).first->second.second = &step;
  }
  std::vector<std::string> events;
  for (const auto& [key, writes] : firstAndLast) {
    const std::optional<Object>& cached = writes.first->before;
    const std::optional<Object>& listed = writes.second->after;
    std::string_view event = cached ? "one delete event" : "no event";
    if (listed) event = cached ? "one update event" : "one create event";
    events.push_back(fmt::format("{} for {}", event, objects.labelOf(key)));
  }
  return enumerate(events);
}

std::string outcomeText(const Run& run, const ObjectText& objects, const std::vector<StepEffects>& steps,
                        std::size_t index) {
  const RunStep& step = steps[index].step;
  std::vector<std::string> parts = {step.remark ? *step.remark : StepText(run, objects, steps, index).text()};
  // A choice that leads to a call shows in that call.
  if (step.returned || !step.assignments.empty() || !step.mistakes.empty()) {
    for (const CodeEvent& choice : step.choices) parts.push_back(choiceText(choice, run.path));
  }
  for (const auto& [variable, text] : step.assignments) {
    if (isAgent(step.by)) parts.push_back(run.variablesAtStart.at(variable).name + " = " + text);
  }
  for (const CodeEvent& mistake : step.mistakes)
    parts.push_back(fmt::format("on {} {}", mistake.place.lineText(run.path), mistake.text));
  const std::optional<Place>& turn = steps[index].turn;
  const bool tellsResult = step.returned && step.by.role == Role::Controller &&
                           (*step.returned != ErrorCode::None || hasFailed(step) || turn);
  if (turn && turn != step.place && !(tellsResult && step.returnedAt == turn))
    parts.push_back("turns away on " + turn->lineText(run.path));
  if (tellsResult) {
    const bool hasOwnLine = step.returnedAt && step.returnedAt != step.place;
    parts.push_back("returns " + errorText(*step.returned) +
                    (hasOwnLine ? " on " + step.returnedAt->lineText(run.path) : ""));
  }
  std::erase(parts, "");
  return join(parts, "; ");
}

}  // namespace probate
