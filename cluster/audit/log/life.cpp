#include "cluster/audit/log/life.h"

#include <fmt/core.h>

#include "cluster/audit/data/well_known.h"

namespace probate::audit {

std::string LoggedCall::by() const {
  const std::string& user = caller->name;
  return isServiceAccount(user) ? user.substr(user.rfind(':') + 1) : user;
}

std::string LoggedCall::lineText(const LoggedCall& near) const {
  return fmt::format("line {}{}", place.line, place.path == near.place.path ? "" : fmt::format(" of {}", place.path));
}

StoryLine LoggedCall::told(const ObjectKey& object, std::string outcome) const {
  return {place,
          time,
          by() + (caller->impersonator.empty() ? "" : " (impersonated by " + caller->impersonator + ")"),
          caller->name,
          fmt::format("{} {} {}", methodNames.at(static_cast<std::size_t>(method)), object.kind.name, object.name),
          std::move(outcome),
          turn};
}

void Life::tellDeletion(std::vector<StoryLine>& story) const {
  if (deleted) story.push_back(deleted->told(key, "Terminating"));
  if (!removed) return;
  if (container) {
    container->tellDeletion(story);
    story.push_back(removed->told(container->key, fmt::format("so {} is gone", key.text())));
    return;
  }
  std::string outcome = isRemovalPresumed ? "deleted" : "gone";
  if (removed->method == Method::Update || removed->method == Method::Patch) outcome = "last finalizer removed, gone";
  if (isRemovalIndirect) outcome = "it turns out to be gone";
  story.push_back(removed->told(key, outcome));
}

void putInOrder(std::vector<StoryLine>& story) {
  std::stable_sort(story.begin(), story.end(), [](const StoryLine& a, const StoryLine& b) { return a.turn < b.turn; });
  std::vector<StoryLine> merged;
  for (StoryLine& line : story) {
    if (!merged.empty() && merged.back().turn == line.turn && merged.back().action == line.action) {
      merged.back().outcome += "; " + line.outcome;
    } else {
      merged.push_back(std::move(line));
    }
  }
  story = std::move(merged);
}

}  // namespace probate::audit
