#include <fmt/core.h>

#include <functional>

#include "base/text.h"
#include "cluster/audit/data/kubectl.h"
#include "cluster/audit/snapshot/survey.h"
#include "model/tables/definitions.h"

namespace probate::audit {
namespace {

std::string shortUid(const std::string& uid) { return uid.substr(0, std::string_view("01234567").size()); }

/// What follows the dependent's name in a sentence.
std::string faultText(const Snapshot& objects, const Reference& reference, const Link& link) {
  const std::string found = link.object ? objects[*link.object].key.text() : reference.text();
  switch (link.leads) {
    case Link::Leads::ToSuccessor:
      return fmt::format("is owned by a {} that is gone (UID {}). That name was created again, with UID {}.", found,
                         shortUid(reference.uid), shortUid(objects[link.object.value()].uid));
    case Link::Leads::AcrossNamespaces:
      return fmt::format(
          "is owned by {}, in another namespace. An owner is looked for only in its dependent's "
          "namespace, so this one counts as gone.",
          found);
    case Link::Leads::IntoNamespace:
      return fmt::format("is cluster-scoped, but is owned by {}, which is namespaced.", found);
    case Link::Leads::ToOtherName:
      return fmt::format("names {} as its owner, but with the UID of {}, so the owner counts as gone.",
                         reference.text(), found);
    case Link::Leads::ToUnknownKind:
      return fmt::format("names its owner's kind as {} of the group \"{}\", but has the UID of {} of the group \"{}\".",
                         reference.kind.name, reference.kind.group, found, objects[link.object.value()].key.kind.group);
    case Link::Leads::ToUnserved:
      return fmt::format("names its owner as {} in {}, which is not served. {}{}", reference.text(),
                         reference.apiVersion(), objects.kinds().servingOf(reference).reason,
                         link.object ? " The UID is that of " + found + "." : "");
    case Link::Leads::Nowhere:
      return fmt::format("has an owner reference with no {}, which the API server refuses.", reference.lacks);
    case Link::Leads::ToNothing:
      return fmt::format("is owned by {}, which is gone{}.", found,
                         objects.isClusterScoped(reference.kind) == true ? "" : " or was never in that namespace");
    case Link::Leads::ToOwner:
    case Link::Leads::OutOfSight: break;
  }
  throw InternalError("a sound owner reference was reported as faulty");
}

std::string_view causeOf(const Snapshot& objects, const Reference& reference, const Link& link) {
  switch (link.leads) {
    case Link::Leads::ToUnserved:
      return link.object && objects[*link.object].key.kind != reference.kind ? "misnamed-owner" : "unserved-owner";
    case Link::Leads::ToSuccessor: return "replaced-owner";
    case Link::Leads::AcrossNamespaces: return "owner-in-another-namespace";
    case Link::Leads::IntoNamespace: return "namespaced-owner";
    case Link::Leads::ToOtherName:
    case Link::Leads::ToUnknownKind: return "misnamed-owner";
    case Link::Leads::Nowhere: return "incomplete-reference";
    case Link::Leads::ToNothing: return "dangling-owner";
    case Link::Leads::ToOwner:
    case Link::Leads::OutOfSight: break;
  }
  throw InternalError("a sound owner reference was reported as faulty");
}

/// One finding for all of an object's references that are `faulty`, if it has any.
std::optional<Finding> findingOn(const Survey& survey, Index index, bool (Link::*faulty)() const) {
  const Metadata& object = survey.objects[index];
  const std::vector<Link>& links = survey.ownership.linksOf(index);
  std::optional<Finding> finding;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!(links[i].*faulty)()) continue;
    if (!finding) {
      finding = Finding{.cause = std::string(causeOf(survey.objects, object.owners[i], links[i])),
                        .object = object.key,
                        .place = object.place,
                        .summary = object.key.text()};
      if (links[i].leads != Link::Leads::Nowhere) finding->collector = survey.forecastText(index);
    } else {
      finding->summary += " It also";
    }
    const Reference& reference = object.owners[i];
    finding->summary += " " + faultText(survey.objects, reference, links[i]);
    if (links[i].leads == Link::Leads::ToUnserved) {
      finding->advice = links[i].object
                            ? "Correct the reference, and the code that writes it."
                            : "If the owner is gone, delete the object yourself. If not, correct the reference.";
      finding->command = kubectlGetKinds(reference.apiVersion());
    }
    if (links[i].leads != Link::Leads::ToNothing) continue;
    // No dump says what it was asked for, and a selector or a list of names would look the same.
    finding->command = links[i].mayBeUnserved ? kubectlGetKinds(reference.apiVersion())
                                              : kubectl("get", {object.key.space, reference.name, reference.kind});
    if (survey.objects.coverageOf(reference.kind, index) == Snapshot::Completeness::Inferred)
      finding->summary +=
          fmt::format(" That takes the {} objects in the input for all that there are.", reference.kind.name);
  }
  return finding;
}

void auditObject(const Survey& survey, Index index, std::vector<Finding>& findings) {
  const Metadata& object = survey.objects[index];
  if (std::optional<Finding> invalid = findingOn(survey, index, &Link::isInvalid)) {
    invalid->rule = Rule::ValidOwnerReferences;
    findings.push_back(std::move(*invalid));
  }
  std::vector<std::string> controllers;
  for (const Reference& reference : object.owners) {
    if (reference.isController) controllers.push_back(reference.text());
  }
  if (controllers.size() > 1) {
    findings.push_back({Rule::ValidOwnerReferences, "two-controllers", Severity::Error, object.key, object.place,
                        fmt::format("{} has more than one controller, {}, which the API server refuses.",
                                    object.key.text(), enumerate(controllers))});
  }
  // The collector has done its part for a Terminating object, which has a finding of its own.
  if (object.deletion) return;
  if (std::optional<Finding> dangling = findingOn(survey, index, &Link::dangles)) {
    const std::vector<Link>& links = survey.ownership.linksOf(index);
    dangling->rule = ruleOf(leakPropertyOf(object.key.kind.isCore("Secret")));
    if (std::any_of(links.begin(), links.end(), std::mem_fn(&Link::mayLeadToOwner))) {
      dangling->rule = Rule::NoDanglingReference;
      dangling->severity = Severity::Warning;
    }
    findings.push_back(std::move(*dangling));
  }
}

/// The references to one kind that the input cannot settle.
struct Unseen {
  InputLine place;
  std::set<std::string> spaces;
  std::set<std::string> names;
  std::size_t references = 0;
  bool mayBeUnserved = false;
};

Finding unseenNote(const Snapshot& objects, const GroupKind& kind, const Unseen& unseen) {
  const bool isClusterScoped = objects.isClusterScoped(kind) == true;
  const std::string space = unseen.spaces.size() == 1 && !isClusterScoped ? *unseen.spaces.begin() : "";
  const std::string where = space.empty() ? " for some namespaces" : " for " + space;
  const std::string remedy =
      objects.kinds().discovery()
          ? ""
          : fmt::format(" Audit the list together with these files; if it is empty, add --complete {}.", kind.name);
  return {.cause = "owner-out-of-sight",
          .severity = Severity::Note,
          .object = {space, "", kind},
          .place = unseen.place,
          .summary = fmt::format(
              "The input has no list of {} objects{}, so it cannot show whether these owners exist: {}. That leaves {} "
              "unchecked.{}{}",
              kind.name, isClusterScoped ? "" : where, enumerateSome({unseen.names.begin(), unseen.names.end()}, 5),
              counted(unseen.references, "owner reference"), remedy,
              unseen.mayBeUnserved
                  ? " If the cluster does not serve the kind, the garbage collector never deletes their dependents."
                  : ""),
          .command = kubectl("get", {space, "", kind}, space.empty() && !isClusterScoped ? "-A -o yaml" : "-o yaml")};
}

/// For references to owners that exist, in a version that the input does not show to be served.
Finding versionNote(const GroupKind& kind, const std::string& apiVersion, const Unseen& unseen) {
  return {.cause = "owner-version-unknown",
          .severity = Severity::Note,
          .object = {"", "", kind},
          .place = unseen.place,
          .summary = fmt::format(
              "The input cannot tell whether the cluster still serves {} in {}, as {} it. If not, the garbage "
              "collector will never delete these dependents: {}. Audit the kind's CRD together with these files.",
              kind.name, apiVersion,
              counted(unseen.references, "owner reference") + (unseen.references == 1 ? " has" : " have"),
              enumerateSome({unseen.names.begin(), unseen.names.end()}, 5)),
          .command = kubectlGetKinds(apiVersion)};
}

}  // namespace

void auditReferences(const Survey& survey, std::vector<Finding>& findings) {
  std::map<GroupKind, Unseen> unseenKinds;
  std::map<std::pair<GroupKind, std::string>, Unseen> unseenVersions;
  for (Index index = 0; index < survey.objects.size(); ++index) {
    if (!survey.objects.isAudited(index)) continue;
    const Metadata& object = survey.objects[index];
    auditObject(survey, index, findings);
    for (std::size_t i = 0; i < object.owners.size(); ++i) {
      const Link& link = survey.ownership.linksOf(index)[i];
      const Reference& owner = object.owners[i];
      if (link.leads == Link::Leads::ToOwner && link.mayBeUnserved) {
        Unseen& unseen =
            unseenVersions.try_emplace({owner.kind, owner.apiVersion()}, Unseen{object.place}).first->second;
        unseen.names.insert(object.key.text());
        ++unseen.references;
      }
      if (link.leads != Link::Leads::OutOfSight) continue;
      Unseen& unseen = unseenKinds.try_emplace(owner.kind, Unseen{object.place}).first->second;
      unseen.spaces.insert(object.key.space);
      unseen.names.insert(owner.name);
      unseen.mayBeUnserved = unseen.mayBeUnserved || link.mayBeUnserved;
      ++unseen.references;
    }
  }
  for (const auto& [kind, unseen] : unseenKinds) findings.push_back(unseenNote(survey.objects, kind, unseen));
  for (const auto& [type, unseen] : unseenVersions) findings.push_back(versionNote(type.first, type.second, unseen));
}

}  // namespace probate::audit
