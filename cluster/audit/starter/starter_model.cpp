// Writes the model that `probate init` prints. selection.h chooses the objects, roles.h derives a controller from each
// field manager, and identifiers.h turns the cluster's names into legal ones. Start at starterModelOf().

#include "cluster/audit/starter/starter_model.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "cluster/audit/starter/concerns.h"
#include "cluster/audit/starter/identifiers.h"
#include "cluster/audit/starter/roles.h"
#include "cluster/audit/starter/trial.h"
#include "model/kubernetes/catalog.h"
#include "reports/formats/style.h"

namespace probate::audit {
namespace {

std::string comment(const std::string& text, const std::string& indent = "") {
  constexpr std::size_t width = 115;
  std::string lines;
  for (const std::string& line : wrap(printable(text), width - indent.size()))
    lines += fmt::format("{}// {}\n", indent, line);
  return lines;
}

/// An owner that the input could not have held is taken to exist.
Snapshot withUnseenOwners(const Snapshot& snapshot) {
  const Ownership ownership(snapshot);
  std::vector<Dump> dumps = {{Dump::Packaging::Page}};
  std::vector<Metadata>& objects = dumps[0].objects;
  for (Index index = 0; index < snapshot.size(); ++index) {
    const Metadata& object = snapshot[index];
    objects.push_back(object);
    for (std::size_t i = 0; i < object.owners.size(); ++i) {
      const Reference& owner = object.owners[i];
      if (ownership.linksOf(index)[i].leads != Link::Leads::OutOfSight) continue;
      const std::string space = snapshot.isClusterScoped(owner.kind) == true ? "" : object.key.space;
      objects.push_back({.key = {space, owner.name, owner.kind}, .kindVersion = owner.version, .uid = owner.uid});
    }
  }
  return Snapshot(std::move(dumps));
}

class StarterWriter {
 public:
  StarterWriter(const Snapshot& snapshot, const Ownership& ownership, const Subgraph& selection,
                const std::vector<Finding>& errors)
      : snapshot_(snapshot), ownership_(ownership), selection_(selection), errors_(errors) {}

  std::string write() {
    const std::string root = snapshot_[selection_.root].key.text();
    const std::size_t leftOut = snapshot_.size() - selection_.objects.size();
    std::string text = comment(fmt::format("Does deleting {} leave anything behind, or hang?", root)) + "\n";
    text += comment(
        "A snapshot shows objects, owners and finalizers, and not what any controller does. So these "
        "controllers only let go of their finalizers, and a verdict says nothing of yours until you fill them in.");
    if (leftOut > 0)
      text += comment(
          fmt::format("It leaves out {} of the snapshot, as each makes a check slower. --root chooses another tree.",
                      counted(leftOut, "object")));
    text += errorsText();
    text += "\nfaults { lag: 1, restarts: 1, errors: 1 }\n\n";
    text += declareNames();
    for (const Index index : selection_.objects) text += objectText(index);
    for (const auto& [manager, role] : rolesOf(snapshot_, ownership_, selection_)) text += roleText(manager, role);
    text += fmt::format("\n// {} Try the other policies too: Background, Foreground and Orphan.\nactor user {{ {} }}\n",
                        snapshot_[selection_.root].deletion ? "As in the snapshot." : "As kubectl does.",
                        deleteText(selection_.root));
    std::vector<std::string> others;
    for (const Index index : selection_.objects) {
      if (index != selection_.root && wasDeletedDirectly(index)) others.push_back(deleteText(index));
    }
    if (others.empty()) return text;
    return text + fmt::format("\n// The deletions that are under way in the snapshot.\nactor {} {{\n  {}\n}}\n",
                              agents_.make("other-user", "user"), join(others, "\n  "));
  }

 private:
  [[nodiscard]] std::string errorsText() const {
    constexpr std::size_t mostTold = 10;
    if (errors_.empty()) return "";
    std::string text = "\n" + comment(fmt::format(
                                  "`probate audit` finds {} in this snapshot. The model may hold all the same, for the "
                                  "reasons below.",
                                  counted(errors_.size(), "error")));
    for (std::size_t i = 0; i < std::min(errors_.size(), mostTold); ++i) {
      const Finding& error = errors_[i];
      text += comment(fmt::format(
          "- {}{}", error.summary,
          selection_.has(snapshot_.find(error.object).value()) ? "" : " The model leaves this object out."));
      if (i + 1 == std::min(errors_.size(), mostTold) || whyUnseen(errors_[i + 1]) != whyUnseen(error))
        text += comment(std::string(whyUnseen(error)));
    }
    return errors_.size() > mostTold ? text + comment("The audit has the rest.") : text;
  }

  /// Whether it is Terminating, and not since an owner or its Namespace in the model is.
  [[nodiscard]] bool wasDeletedDirectly(Index index) const {
    const auto isGoing = [&](std::optional<Index> other) {
      return other && selection_.has(*other) && snapshot_[*other].deletion;
    };
    const std::vector<Link>& links = ownership_.linksOf(index);
    return snapshot_[index].deletion && !isGoing(snapshot_.find({"", snapshot_[index].key.space, {"Namespace"}})) &&
           std::none_of(links.begin(), links.end(),
                        [&](const Link& link) { return selection_.has(link) && isGoing(link.object); });
  }

  [[nodiscard]] std::string deleteText(Index index) const {
    const Metadata& object = snapshot_[index];
    std::string_view policy = "Background";
    if (object.hasFinalizer(foregroundFinalizer)) policy = "Foreground";
    if (object.hasFinalizer(orphanFinalizer)) policy = "Orphan";
    return fmt::format("delete({}, policy: {})", objects_.at(index), policy);
  }

  [[nodiscard]] bool isClusterScoped(const GroupKind& kind) const {
    return snapshot_.isClusterScoped(kind).value_or(false);
  }

  std::string declareNames() {
    std::string constants;
    std::string kinds;
    for (const Index index : selection_.objects) {
      const Metadata& object = snapshot_[index];
      const GroupKind& kind = object.key.kind;
      const bool isPredeclared = kind.group.empty() && KindInfo{kind.name}.isCore();
      if (kinds_.try_emplace(kind, kind.name).second && !isPredeclared) {
        kinds_[kind] = names_.make(kind.name, "Kind", true);
        kinds += fmt::format("kind {}{}\n", kinds_[kind], isClusterScoped(kind) ? " clusterScoped" : "");
      }
      objects_[index] = names_.make(object.key.name + "-" + kinds_[kind], "object");
      for (const Finalizer& finalizer : object.finalizers) {
        if (!isModelled(object, finalizer) || finalizers_.contains(finalizer.name)) continue;
        const std::string name =
            names_.make(finalizer.name.substr(finalizer.name.rfind('/') + 1) + "-finalizer", "the");
        finalizers_[finalizer.name] = name;
        constants += fmt::format("const {} = {}\n", name, quote(printable(finalizer.name)));
      }
    }
    return constants + (constants.empty() ? "" : "\n") + kinds + (kinds.empty() ? "" : "\n");
  }

  /// "shop/orders". No real name has the characters that mean something here.
  std::string pathOf(const ObjectKey& key) {
    const auto plain = [](const std::string& text) {
      std::string result = printable(text);
      std::replace_if(
          result.begin(), result.end(), [](char c) { return c == '/' || c == '{' || c == '}'; }, '-');
      return result;
    };
    std::string path =
        (isClusterScoped(key.kind) ? "" : (key.space.empty() ? "default" : plain(key.space)) + "/") + plain(key.name);
    while (!paths_.emplace(key.kind, path).second) path += "-2";
    return path;
  }

  std::string objectText(Index index) {
    const Metadata& object = snapshot_[index];
    std::string remarks;
    if (object.place.path.empty()) remarks += comment("The snapshot only refers to this one.");
    if (object.deletion) remarks += comment("In the snapshot this is Terminating. A model starts before that.");
    std::vector<std::string> statements;
    for (const Finalizer& finalizer : object.finalizers) {
      if (isModelled(object, finalizer))
        statements.push_back(fmt::format("self.addFinalizer({})", finalizers_.at(finalizer.name)));
      if (isBuiltInFinalizer(finalizer.name) && !isCollectorsFinalizer(finalizer.name))
        remarks +=
            comment(fmt::format("Its finalizer {} is left out, since Kubernetes itself removes that.", finalizer.name));
    }
    bool hasController = false;
    for (std::size_t i = 0; i < object.owners.size(); ++i) {
      const Reference& reference = object.owners[i];
      const Link& link = ownership_.linksOf(index)[i];
      if (!selection_.has(link)) {
        remarks += comment(fmt::format(
            "Its owner {} is {}.", reference.text(),
            link.leads == Link::Leads::ToOwner ? "left out" : "gone or out of its reach; see `probate audit`"));
        continue;
      }
      const std::string& owner = objects_.at(link.object.value());
      const bool controls = reference.isController && !std::exchange(hasController, true);
      statements.push_back(controls && reference.blocks
                               ? fmt::format("self.setController({})", owner)
                               : fmt::format("self.addOwner({}{}{})", owner, controls ? ", controller: true" : "",
                                             reference.blocks ? ", block: true" : ""));
    }
    if (object.key.kind.isCore("Secret") && object.owners.empty())
      remarks += comment("This has no owner. If it must not outlive something, add `belongsTo` and that object.");
    std::string block = statements.size() == 1 ? " { " + statements[0] + " }" : "";
    if (statements.size() > 1) block = " {\n  " + join(statements, "\n  ") + "\n}";
    return fmt::format("{}object {}: {} {}{}\n", remarks, objects_.at(index), kinds_.at(object.key.kind),
                       quote(pathOf(object.key)), block);
  }

  std::string roleText(const std::string& manager, const ManagerRole& role) {
    std::vector<std::string> written;
    written.reserve(role.written.size());
    for (const Index index : role.written) written.push_back(objects_.at(index));
    std::string text = "\n" + comment(manager + (written.empty() ? "." : " has written " + enumerate(written) + "."));
    if (role.isGuessed)
      text += comment(
          "That it removes these finalizers is a guess. A dump with --show-managed-fields says who added them.");
    const std::string name = agents_.make(manager, "manager");
    for (const auto& [kind, duty] : role.duties) {
      const bool shares = role.duties.size() > 1;
      text += fmt::format("controller {} for {}{} {{\n{}}}\n",
                          shares ? agents_.make(manager + "-" + kinds_.at(kind), "manager") : name, kinds_.at(kind),
                          shares ? " in " + name : "", dutyText(duty));
    }
    return text;
  }

  std::string dutyText(const ManagerRole::Duty& duty) {
    std::vector<std::string> finalizers;
    finalizers.reserve(duty.finalizers.size());
    for (const std::string& finalizer : duty.finalizers) finalizers.push_back(finalizers_.at(finalizer));
    std::string text = finalizers.empty() ? "" : "  finalizers " + join(finalizers, ", ") + "\n";
    for (const GroupKind& kind : duty.ownedKinds) text += fmt::format("  // owns {}\n", kinds_.at(kind));
    text += fmt::format("  filter {} // Take this out once it has more to do.\n",
                        finalizers.empty() ? "false" : "self.terminating");
    const std::string task = "    // Create and update what it needs here.\n";
    if (finalizers.empty()) return text + "  reconcile(req) {\n" + task + "  }\n";
    text +=
        "  reconcile(req) {\n    o, err := get(req)\n    if err != nil { return ignoreNotFound(err) }\n"
        "    if o.terminating {\n      // Clean up here.\n";
    for (const std::string& finalizer : finalizers)
      text += fmt::format("      if o.removeFinalizer({}) {{ return ignoreNotFound(update(o)) }}\n", finalizer);
    return text + "      return nil\n    }\n" + task + "  }\n";
  }

  const Snapshot& snapshot_;
  const Ownership& ownership_;
  const Subgraph& selection_;
  const std::vector<Finding>& errors_;
  Identifiers names_;
  Identifiers agents_;
  std::map<GroupKind, std::string> kinds_;
  std::map<Index, std::string> objects_;
  std::map<std::string, std::string> finalizers_;
  std::set<std::pair<GroupKind, std::string>> paths_;
};

}  // namespace

std::string starterModelOf(const Snapshot& snapshot, const std::string& root, std::vector<Warning>& warnings) {
  const Snapshot whole = withUnseenOwners(snapshot);
  const Ownership ownership(whole);
  std::vector<Index> wanted;
  std::vector<Finding> errors;
  for (Concern& concern : concernsOf(snapshot)) {
    for (const ObjectKey& key : concern.objects) wanted.push_back(whole.find(key).value());
    if (concern.finding.severity == Severity::Error) errors.push_back(std::move(concern.finding));
  }
  if (!errors.empty()) {
    warnings.push_back(
        {errors.front().place, fmt::format("the audit of this snapshot finds {}, and the model may hold all the same; "
                                           "its opening comments say why",
                                           counted(errors.size(), "error"))});
  }
  std::string largest;
  for (const Subgraph& selection : selectionsOf(whole, ownership, root, wanted)) {
    std::string model = StarterWriter(whole, ownership, selection, errors).write();
    if (!isQuickToCheck(model) && !largest.empty()) break;
    largest = std::move(model);
  }
  return largest;
}

}  // namespace probate::audit
