#include <fmt/core.h>

#include "audit/data/well_known.h"
#include "audit/snapshot/ownership_tree.h"
#include "language/text.h"

namespace probate::audit {
namespace {

std::string chainText(const Survey& survey, const WaitGraph& waits, Index from, const WaitGraph::Root& root) {
  constexpr std::size_t mostLinks = 4;
  std::string text;
  Index at = from;
  for (std::size_t link = 1; link < std::min(root.distance, mostLinks); ++link) {
    at = waits.nextTowards(at, root.object);
    text += fmt::format("waits for {}, which ", survey.objects[at].key.text());
  }
  if (root.distance > 0) {
    text += fmt::format(
        "waits{} for {}, which ",
        root.distance > mostLinks ? ", through " + counted(root.distance - mostLinks, "more object") + "," : "",
        survey.objects[root.object].key.text());
  }
  return text + waits.at(root.object).hold;
}

void explainHeld(const Survey& survey, const WaitGraph& waits, Index index, Finding& finding) {
  const WaitGraph::Node& node = waits.at(index);
  if (node.roots.empty()) {
    finding.cause = "circular-wait";
    finding.summary +=
        fmt::format(" It waits for {}, and that chain of blocking owner references leads round in a circle.",
                    survey.objects[node.waitsFor.front()].key.text());
    return;
  }
  const bool isPassing = waits.at(node.roots.front().object).isPassing;
  finding.cause = isPassing ? "deletion-under-way" : "held";
  finding.severity = isPassing ? Severity::Warning : Severity::Error;
  for (const WaitGraph::Root& root : node.roots) {
    finding.summary +=
        fmt::format(" It {}{}.", &root == &node.roots.front() ? "" : "also ", chainText(survey, waits, index, root));
    if (finding.command.empty()) finding.command = waits.at(root.object).command;
  }
}

/// By the input, only the collector has work left. A dependent of a kind that was not dumped may still block it.
void explainUnheld(const Survey& survey, Index index, Finding& finding) {
  const Object& object = survey.objects[index];
  const std::vector<Dependent>& dependents = survey.ownership.dependentsOf(index);
  const bool isBlockedInSight = std::any_of(dependents.begin(), dependents.end(), [&](const Dependent& each) {
    return survey.objects[each.object].owners[each.reference].blocks;
  });
  if (isBlockedInSight || !object.hasFinalizer(foregroundFinalizer)) {
    finding.cause = "deletion-under-way";
    finding.severity = Severity::Warning;
    finding.summary +=
        " It waits only for the garbage collector. If this lasts, see that kube-controller-manager runs.";
    return;
  }
  finding.cause = "blocker-out-of-sight";
  finding.summary += fmt::format(
      " It is held by {}, but nothing in the input blocks it. Either a dependent of another kind does, or the garbage "
      "collector has not come to it.",
      foregroundFinalizer);
  finding.collector = "If there is no such dependent, the collector will let it go.";
  finding.command = kubectlGetEverything(object.key.space);
}

}  // namespace

void auditTerminating(const Survey& survey, std::vector<Finding>& findings) {
  const WaitGraph waits(survey);
  for (Index index = 0; index < survey.objects.size(); ++index) {
    const Object& object = survey.objects[index];
    if (!object.deletion) continue;
    Finding finding{.rule = Rule::DeletionCompletes,
                    .object = object.key,
                    .place = object.place,
                    .summary = fmt::format("{} has been Terminating since {}.", object.key.text(),
                                           timeText(*object.deletion - object.grace)),
                    .collector = survey.forecastText(index),
                    .tree = drawTree(survey, waits, index)};
    if (waits.find(index) != nullptr) {
      explainHeld(survey, waits, index, finding);
    } else {
      explainUnheld(survey, index, finding);
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace probate::audit
