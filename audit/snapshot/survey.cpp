#include "audit/snapshot/survey.h"

#include <fmt/core.h>

#include "audit/data/well_known.h"
#include "language/text.h"

namespace probate::audit {
namespace {

constexpr std::size_t mostNamedDependents = 3;

std::string keptText(const Survey& survey, Index object) {
  const std::vector<Link>& links = survey.ownership.linksOf(object);
  std::vector<std::string> cut;
  std::vector<std::string> unseen;
  bool hasOwnerInSight = false;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const std::string owner = survey.objects[object].owners[i].text();
    if (links[i].leads == Link::Leads::IntoNamespace)
      return "The garbage collector cannot look that owner up, and will never delete it.";
    if (links[i].leads == Link::Leads::ToUnknownKind)
      return "If the cluster has no such kind, the garbage collector cannot look that owner up, and will never delete "
             "it.";
    if (survey.fates[object].ties[i] == Fate::Tie::Cut) {
      cut.push_back(owner);
    } else if (links[i].leads == Link::Leads::OutOfSight) {
      unseen.push_back(owner);
    } else {
      hasOwnerInSight = true;
    }
  }
  if (cut.empty()) return "The garbage collector will leave it.";
  const std::string deed = "will keep it, and drop its reference to " + enumerateSome(cut, mostNamedDependents);
  if (unseen.empty() || hasOwnerInSight) return fmt::format("The garbage collector {}.", deed);
  return fmt::format("If {} exists, the garbage collector {}; if not, it will delete it.", enumerate(unseen, "or"),
                     deed);
}

}  // namespace

std::vector<std::string> finalizerTexts(const Object& object) {
  std::vector<std::string> texts;
  for (const Finalizer& finalizer : object.finalizers) {
    if (isCollectorsFinalizer(finalizer.name)) continue;
    texts.push_back("finalizer " + finalizer.name +
                    (finalizer.managers.empty() ? "" : " (added by " + enumerate(finalizer.managers) + ")"));
  }
  return texts;
}

std::string Survey::forecastText(Index object) const {
  const Fate& fate = fates[object];
  const bool isTerminating = objects[object].deletion.has_value();
  if (!isTerminating && !fate.isDeleted) return keptText(*this, object);
  std::vector<std::string> deleted;
  for (const Dependent& dependent : ownership.dependentsOf(object)) {
    if (fates[dependent.object].isDeleted && dependent.object != object)
      deleted.push_back(objects[dependent.object].key.text());
  }
  std::vector<std::string> deeds;
  if (!isTerminating) deleted.insert(deleted.begin(), "it");
  if (!deleted.empty()) deeds.push_back("delete " + enumerateSome(deleted, mostNamedDependents));
  if (fate.orphansDependents) deeds.emplace_back("orphan its dependents");
  for (const auto& [finalizer, stays] : {std::pair(foregroundFinalizer, fate.condition.hasForeground),
                                         std::pair(orphanFinalizer, fate.condition.hasOrphan)}) {
    if (isTerminating && !stays && objects[object].hasFinalizer(finalizer))
      deeds.push_back(fmt::format("remove {}", finalizer));
  }
  if (deeds.empty() && fate.awaitsUnseen) return "If nothing else blocks it, the garbage collector will let it go.";
  if (deeds.empty()) return "The garbage collector has nothing to do for it.";
  std::string text = fmt::format("The garbage collector will {}.", join(deeds, ", and "));
  if (isTerminating && fate.condition.exists) return text + " It will still be Terminating then.";
  if (isTerminating) {
    const bool mayBeBlocked = objects[object].hasFinalizer(foregroundFinalizer);
    return text + " It will be gone then" +
           (mayBeBlocked ? ", unless something that is not in the input blocks it." : ".");
  }
  const std::vector<std::string> holders = finalizerTexts(objects[object]);
  if (fate.condition.isHeld && !holders.empty()) text += fmt::format(" It will then wait for {}.", enumerate(holders));
  return text;
}

}  // namespace probate::audit
