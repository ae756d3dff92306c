#include "counterexamples/story/blind_spot_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "counterexamples/story/step_text.h"

namespace probate {
namespace {

template <typename Steps, typename Matches>
const RunStep& firstOf(const Steps& begin, const Steps& end, Matches&& matches) {
  const Steps found = std::find_if(begin, end, matches);
  if (found == end) throw InternalError("a run does not show its blind spot");
  return *found;
}

std::pair<std::string, Place> lostOwnerText(const Run& run, const Violation& violation) {
  const ObjectKey& object = violation.culprits.at(0);
  const auto shown = std::make_reverse_iterator(run.steps.begin() + static_cast<std::ptrdiff_t>(violation.stepsBefore));
  const RunStep& loss = firstOf(shown, run.steps.rend(), [&](const RunStep& step) {
    return step.target == object && step.before && !step.before->owners.empty();
  });
  std::vector<std::string> owners;
  for (const Owner& owner : loss.before->owners) owners.push_back(owner.key.text());
  if (!loss.after) {
    const RunStep& creation = firstOf(shown, run.steps.rend(), [&](const RunStep& step) {
      return step.target == object && !step.before && step.after;
    });
    return {fmt::format("The {} makes {} again with no owner reference, and it then outlives {}.",
                        participantText(creation.by), object.text(), enumerate(owners)),
            creation.place};
  }
  return {fmt::format("The {} takes the last owner reference off {}, which then outlives {}.", participantText(loss.by),
                      object.text(), enumerate(owners)),
          loss.place};
}

}  // namespace

std::pair<std::string, Place> blindSpotText(const Run& run, const Violation& violation) {
  switch (violation.blindSpot.value()) {
    case BlindSpot::LostOwner: return lostOwnerText(run, violation);
    case BlindSpot::RefusedForEver: {
      const RunStep& write =
          firstOf(run.steps.begin() + static_cast<std::ptrdiff_t>(run.loopStart.value()), run.steps.end(),
                  [](const RunStep& step) { return isRefusal(step.verb, step.reply); });
      return {
          fmt::format("The {} tries to {} {} for ever, and is refused with {} each time.", participantText(write.by),
                      infoOf(write.verb).word, write.target->text(), nameOf(write.reply)),
          write.place};
    }
    case BlindSpot::ActorHangs:
      return {fmt::format("On some runs the actor {} never reaches its end: it is stuck on {}.", violation.actor,
                          violation.actorPlace.lineText(run.path)),
              violation.actorPlace};
    case BlindSpot::CancelledOrphan: {
      const RunStep& deletion = run.steps.back();
      return {fmt::format(
                  "The {} {} {}, so the collector no longer spares its dependents.", participantText(deletion.by),
                  deletion.before->terminating ? "cancels the Orphan delete of" : "overrides the finalizer 'orphan' on",
                  deletion.target->text()),
              deletion.place};
    }
    case BlindSpot::CutShort: break;
  }
  const RunStep& last = run.steps.back();
  for (const CodeEvent& mistake : last.mistakes) {
    if (!mistake.isFatal) continue;
    return {
        fmt::format("On {}, {}. That violates 'assertions', and cuts the {} short.", mistake.place.lineText(run.path),
                    mistake.text, last.by.role == Role::Controller ? "reconcile" : "actor"),
        mistake.place};
  }
  throw InternalError("a run is cut short, and has no mistake");
}

}  // namespace probate
