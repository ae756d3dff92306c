#include <fmt/core.h>

#include "base/text.h"
#include "cluster/audit/snapshot/ownership_tree.h"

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
  const WaitGraph::Waiter& node = waits.at(index);
  if (node.roots.empty()) {
    finding.cause = "circular-wait";
    finding.summary +=
        fmt::format(" It waits for {}, and that chain of blocking owner references leads round in a circle.",
                    survey.objects[node.waitsFor.front()].key.text());
    return;
  }
  const bool isPassing = waits.at(node.roots.front().object).isPassing;
  finding.cause = isPassing ? "deletion-under-way" : "held";
  if (survey.fates[node.roots.front().object].awaitsUnseen) finding.cause = "blocker-out-of-sight";
  finding.severity = isPassing ? Severity::Warning : Severity::Error;
  for (const WaitGraph::Root& root : node.roots) {
    finding.summary +=
        fmt::format(" It {}{}.", &root == &node.roots.front() ? "" : "also ", chainText(survey, waits, index, root));
    if (finding.command.empty()) finding.command = waits.at(root.object).command;
  }
}

}  // namespace

void auditTerminating(const Survey& survey, std::vector<Finding>& findings) {
  const WaitGraph waits(survey);
  std::size_t innerTrees = 0;
  for (Index index = 0; index < survey.objects.size(); ++index) {
    const Metadata& object = survey.objects[index];
    if (!object.deletion) continue;
    Finding finding{.rule = Rule::DeletionCompletes,
                    .object = object.key,
                    .place = object.place,
                    .summary = fmt::format("{} has been Terminating since {}.", object.key.text(),
                                           timeText(*object.deletion - object.grace)),
                    .collector = survey.forecastText(index)};
    // Nobody reads this many, and the tree of the owner has the way to the cause.
    constexpr std::size_t mostInnerTrees = 1000;
    const std::vector<Link>& links = survey.ownership.linksOf(index);
    const auto ownerTerminates = [&](const Link& link) {
      return link.leads == Link::Leads::ToOwner && survey.objects[link.object.value()].deletion;
    };
    if (std::none_of(links.begin(), links.end(), ownerTerminates) || ++innerTrees <= mostInnerTrees)
      finding.tree = drawTree(survey, waits, index);
    if (waits.find(index) != nullptr) {
      explainHeld(survey, waits, index, finding);
    } else {
      finding.cause = "deletion-under-way";
      finding.severity = Severity::Warning;
      finding.summary +=
          " It waits only for the garbage collector. If this lasts, see that kube-controller-manager runs.";
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace probate::audit
