#include "cluster/audit/log/life.h"

#include <fmt/core.h>

#include "cluster/audit/data/well_known.h"
#include "counterexamples/story/run.h"

namespace probate::audit {

std::string LoggedCall::by() const {
  const std::string& user = caller->name;
  return isServiceAccount(user) ? user.substr(user.rfind(':') + 1) : user;
}

std::string LoggedCall::lineText(const LoggedCall& near) const {
  return fmt::format("line {}{}", place.line, place.path == near.place.path ? "" : fmt::format(" of {}", place.path));
}

Mention LoggedCall::told(const ObjectKey& object, std::string outcome) const {
  return {*this, object, std::move(outcome)};
}

void Life::tellDeletion(std::vector<Mention>& story) const {
  if (deleted) story.push_back(deleted->told(key, "Terminating"));
  if (!removed) return;
  if (container) {
    container->tellDeletion(story);
    story.push_back(removed->told(container->key, fmt::format("so {} is gone", key.text())));
    return;
  }
  std::string outcome = isRemovalPresumed ? "deleted" : "gone";
  if (removed->verb == Verb::Update || removed->verb == Verb::Patch) outcome = "last finalizer removed, gone";
  if (isRemovalIndirect) outcome = "it turns out to be gone";
  story.push_back(removed->told(key, outcome));
}

std::vector<Mention> inOrderOfEffect(std::vector<Mention> mentions) {
  std::stable_sort(mentions.begin(), mentions.end(),
                   [](const Mention& a, const Mention& b) { return a.call.turn < b.call.turn; });
  std::vector<Mention> merged;
  for (Mention& each : mentions) {
    if (!merged.empty() && merged.back().call.turn == each.call.turn && merged.back().object == each.object) {
      merged.back().outcome += "; " + each.outcome;
    } else {
      merged.push_back(std::move(each));
    }
  }
  return merged;
}

Story storyOf(const std::vector<Mention>& mentions) {
  Run run;
  for (const auto& [call, object, outcome] : mentions) {
    const Caller& caller = *call.caller;
    run.steps.push_back(
        {.by = {.name =
                    call.by() + (caller.impersonator.empty() ? "" : " (impersonated by " + caller.impersonator + ")"),
                .user = caller.name},
         .verb = call.verb,
         .place = call.place,
         .time = call.time,
         .target = object,
         .remark = outcome});
  }
  return tell(run);
}

}  // namespace probate::audit
