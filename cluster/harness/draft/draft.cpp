// A first model of an operator, from what its runs have shown. The writes are known, and when each is made is not. So
// each stands behind a `maybe`, and a reconcile may always come again: the draft allows every order that was seen, and
// many more. Start at `Drafter::text`.

#include "cluster/harness/draft/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/add_once.h"
#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "cluster/audit/starter/identifiers.h"
#include "cluster/harness/draft/model_text.h"
#include "cluster/harness/draft/observations.h"
#include "cluster/harness/draft/user_actor.h"
#include "cluster/harness/run/user.h"
#include "model/tables/properties.h"

namespace probate::harness {
namespace {

bool isOfPodsLibrary(const GroupKind& kind) { return kind.isCore("Pod") || kind.isCore("PersistentVolumeClaim"); }

bool needsNoDeclaration(const GroupKind& kind) {
  return kind.isCore("Secret") || kind.isCore("ConfigMap") || kind.isCore("Namespace") || isOfPodsLibrary(kind);
}

class Drafter {
 public:
  Drafter(Observations seen, std::string title, std::size_t runs, std::set<std::string> violated)
      : seen_(std::move(seen)), title_(std::move(title)), runs_(runs), violated_(std::move(violated)) {
    for (const char* local :
         {"o", "err", "req", "before", "user", "fullUser", "left", "policy", "hold", "name", "isHeld"})
      names_.make(local, "");
    chooseObjects();
    generalise();
  }

  [[nodiscard]] bool hasApplied() const { return !applied_.empty(); }

  std::string text() {
    std::string model =
        commentOf(fmt::format("A first model of {}, drafted from {} of its binary.", title_, counted(runs_, "run"))) +
        "\n" +
        commentOf(
            "Each write below was seen. When the operator makes it was not, so replace each `maybe` with the condition "
            "that the Go has, and add the "
            "fields that those conditions read. To see that the model still fits, run the same test with --model and "
            "this file.") +
        (leftOut_.empty() ? "" : commentOf("Left out: " + enumerateSome(leftOut_, 12) + ".")) + "\n" + kindsText();
    for (const ObservedObject* object : objects_) model += objectText(*object);
    for (std::size_t index = 0; index < seen_.operators.size(); ++index) model += "\n" + controllerText(index);
    return model + "\n" + userActorOf(seen_, labels_, names_) + "\n" + ignoresText();
  }

 private:
  [[nodiscard]] std::vector<Owner> ownersOf(const ObservedObject& object) const {
    std::vector<Owner> owners(object.atStart.owners.begin(), object.atStart.owners.end());
    for (const ObservedWrite& write : seen_.writes) {
      if (write.target == object.key) owners.insert(owners.end(), write.added.owners.begin(), write.added.owners.end());
    }
    return owners;
  }

  /// Why the model cannot have it, or "".
  std::string obstacleTo(const ObservedObject& object) {
    constexpr std::size_t mostObjects = 12;
    const GroupKind& kind = object.key.kind;
    if (object.origin == Origin::Kubernetes) return "Kubernetes makes it";
    if (object.key.name.ends_with('*')) return "its name is generated";
    if (objects_.size() >= mostObjects) return "a first model should be small";
    const std::vector<Owner> owners = ownersOf(object);
    if (std::any_of(owners.begin(), owners.end(), [this](const Owner& owner) { return !labels_.contains(owner.key); }))
      return "so is one of its owners";
    if (needsNoDeclaration(kind) || kinds_.contains(kind)) return "";
    if (kind.name == "CustomResourceDefinition" || names_.make(kind.name, "Kind", true) != kind.name)
      return "the language has another use for its kind's name";
    kinds_[kind] = object.key.space.empty();
    return "";
  }

  void chooseObjects() {
    const std::set<ObjectKey> spaces = deletedNamespaces(seen_);
    for (const Origin origin : {Origin::Applied, Origin::Setup, Origin::Operator, Origin::Kubernetes}) {
      for (const ObservedObject& object : seen_.objects) {
        const auto concerns = [&](const ObservedWrite& write) {
          return write.target == object.key || std::any_of(write.added.owners.begin(), write.added.owners.end(),
                                                           [&](const Owner& owner) { return owner.key == object.key; });
        };
        const bool isSpace = spaces.contains(object.key);
        if (object.origin != origin ||
            (origin != Origin::Applied && !isSpace && std::none_of(seen_.writes.begin(), seen_.writes.end(), concerns)))
          continue;
        if (const std::string obstacle = obstacleTo(object); !obstacle.empty()) {
          leftOut_.push_back(fmt::format("{} ({})", object.key.text(), obstacle));
          continue;
        }
        const auto isNamesake = [&](const ObservedObject& other) { return other.key.name == object.key.name; };
        const bool isShared = std::count_if(seen_.objects.begin(), seen_.objects.end(), isNamesake) > 1;
        labels_[object.key] = names_.make(object.key.name + (isShared ? "-" + object.key.kind.name : ""), "object");
        objects_.push_back(&object);
        if (origin == Origin::Applied) applied_.push_back(&object);
      }
    }
  }

  /// Runs that were not made would have shown these too, so a draft from a short test must not rule them out.
  void generalise() {
    std::vector<ObservedWrite> more;
    for (const ObservedObject* object : objects_) {
      std::set<Owner> others;
      const ObservedWrite* adoption = nullptr;
      for (const Owner& owner : ownersOf(*object)) others.insert(owner);
      for (ObservedWrite& write : seen_.writes) {
        if (write.target != object->key || write.creates || infoOf(write.verb).deletes) continue;
        // A dependent can be deleted by itself.
        if (object->origin != Origin::Applied) write.isOnlyInDeletion = false;
        if (write.added.owners.size() != 1) continue;
        adoption = &write;
        others.erase(*write.added.owners.begin());
      }
      // Which of several owners comes first is a matter of chance.
      for (const Owner& owner : adoption == nullptr ? std::set<Owner>() : others)
        more.emplace_back(*adoption).added.owners = {owner};
    }
    seen_.writes.insert(seen_.writes.end(), more.begin(), more.end());
  }

  [[nodiscard]] bool hasKind(const GroupKind& kind) const {
    return std::any_of(objects_.begin(), objects_.end(),
                       [&](const ObservedObject* each) { return each->key.kind == kind; });
  }

  [[nodiscard]] std::string kindsText() const {
    std::string text = hasKind({"Pod"}) || hasKind({"PersistentVolumeClaim"}) ? "import \"kubernetes/pods\"\n\n" : "";
    for (const auto& [kind, isClusterScoped] : kinds_)
      text += fmt::format("kind {}{}\n", kind.name, isClusterScoped ? " clusterScoped" : "");
    return text + (kinds_.empty() ? "" : "\n");
  }

  [[nodiscard]] std::vector<std::string> startOf(const ObservedObject& object, const std::string& copy) const {
    return additions(copy, object.atStart, [this](const ObjectKey& owner) { return labels_.at(owner); });
  }

  [[nodiscard]] std::string objectText(const ObservedObject& object) const {
    const ObjectKey& key = object.key;
    std::string text = fmt::format("object {}: {} {}", labels_.at(key), key.kind.name,
                                   quote((key.space.empty() ? "" : key.space + "/") + key.name));
    if (object.origin == Origin::Operator)
      text += " absent" + (applied_.size() == 1 ? " belongsTo " + labels_.at(applied_[0]->key) : "");
    const std::vector<std::string> lines = startOf(object, "self");
    if (lines.size() == 1) text += " { " + lines[0] + " }";
    if (lines.size() > 1) text += " {\n" + indented(lines, "  ") + "}";
    return text + "\n";
  }

  /// The first of the model's kinds that the operator has an informer for.
  [[nodiscard]] std::optional<GroupKind> mainKindOf(const ObservedOperator& program) const {
    for (const ObservedObject* object : objects_) {
      if (object->origin != Origin::Operator && program.informers.contains(object->key.kind)) return object->key.kind;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string watchesText(const ObservedOperator& program, const std::optional<GroupKind>& main) const {
    std::string text;
    for (const GroupKind& kind : program.informers) {
      if (kind == main || !hasKind(kind)) continue;
      const auto isOwned = [&](const ObservedObject* object) {
        const std::vector<Owner> owners = ownersOf(*object);
        return object->key.kind != kind || std::any_of(owners.begin(), owners.end(), [&](const Owner& each) {
                 return each.isController && each.key.kind == main;
               });
      };
      text += std::all_of(objects_.begin(), objects_.end(), isOwned)
                  ? "  owns " + kind.name + "\n"
                  : fmt::format("  watches {}{}\n", kind.name, main ? " -> " + main->name : "");
    }
    return text.empty()
               ? ""
               : commentOf("It has an informer for each of these. Take out those that only fill its cache.", "  ") +
                     text;
  }

  [[nodiscard]] std::string readOf(const ObservedOperator& program, const ObjectKey& key) const {
    return fmt::format("{}({})", program.informers.contains(key.kind) ? "get" : "getLive", labels_.at(key));
  }

  /// The name of the copy that a reconcile reads at its start.
  std::string copyOf(const ObjectKey& key) {
    addOnce(copies_, key);
    if (!copyNames_.contains(key)) copyNames_[key] = names_.make(labels_.at(key) + "-copy", "copy");
    return copyNames_.at(key);
  }

  std::string writeText(const ObservedWrite& write, const std::string& indent) {
    const std::string& label = labels_.at(write.target);
    const std::string place = Place{std::filesystem::path(write.place.path).filename(), write.place.line}.text();
    std::string text =
        write.place.line == 0 ? "" : commentOf(place + (write.code.empty() ? "" : ": " + write.code), indent);
    if (infoOf(write.verb).deletes) {
      const bool isDefault = write.policy == Policy::Background && write.target.kind.name != "Job";
      return text + fmt::format("{}if maybe {{ try ignoreNotFound(delete({}{})) }}\n", indent, label,
                                isDefault ? "" : fmt::format(", policy: {}", nameOf(write.policy)));
    }
    const std::string others = enumerateSome({write.otherChanges.begin(), write.otherChanges.end()}, 6);
    if (!write.creates && write.added.empty() && write.removed.empty())
      return others.empty()
                 ? ""
                 : text + commentOf(fmt::format("This {} changes only {} of {}, which the model does not have yet.",
                                                nameOf(write.verb), others, label),
                                    indent);
    if (!others.empty()) text += commentOf(fmt::format("It also changes {}.", others), indent);
    std::string condition = write.creates ? ""
                                          : fmt::format("o, err := {}; err == nil && ",
                                                        readOf(seen_.operators[write.operatorIndex], write.target));
    for (const Owner& owner : write.added.owners) condition += copyOf(owner.key) + ".exists && ";
    const bool isUpdate = write.verb == Verb::Update && write.isLocked;
    std::vector<std::string> lines;
    if (write.creates || !isUpdate)
      lines.push_back(write.creates ? fmt::format("o := new({})", label) : "before := o.deepCopy()");
    for (const std::string& each : write.removed.finalizers)
      lines.push_back(fmt::format("o.removeFinalizer({})", quote(each)));
    for (const Owner& each : write.removed.owners) {
      if (labels_.contains(each.key)) lines.push_back(fmt::format("o.removeOwner({})", labels_.at(each.key)));
    }
    for (std::string& line : additions("o", write.added, [this](const ObjectKey& owner) { return copyOf(owner); }))
      lines.push_back(std::move(line));
    if (write.creates) lines.emplace_back(write.verb == Verb::Apply ? "try apply(o)" : "try create(o)");
    if (!write.creates)
      lines.push_back(isUpdate ? "try update(o)"
                               : fmt::format("try patch(o, from: before{})", write.isLocked ? ", lock: true" : ""));
    return text + fmt::format("{0}if {1}maybe {{\n{2}{0}}}\n", indent, condition, indented(lines, indent + "  "));
  }

  std::string controllerText(std::size_t index) {
    const ObservedOperator& program = seen_.operators[index];
    const std::optional<GroupKind> main = mainKindOf(program);
    copies_.clear();
    std::string always;
    std::string inDeletion;
    std::vector<std::string> finalizers;
    for (const ObservedWrite& write : seen_.writes) {
      if (write.operatorIndex != index || !labels_.contains(write.target)) continue;
      const bool isGuarded = write.isOnlyInDeletion && applied_.size() == 1;
      (write.isOnlyInDeletion ? inDeletion : always) += writeText(write, isGuarded ? "      " : "    ");
      for (const std::string& each : write.added.finalizers) {
        if (!audit::isBuiltInFinalizer(each) && each != thirdPartyFinalizer) addOnce(finalizers, quote(each));
      }
      // As in a test, one from the user's manifests is taken for the operator's own.
      for (const ObservedObject* object : objects_) {
        for (const std::string& each : object->atStart.finalizers) {
          if (write.removed.finalizers.contains(each) && !audit::isBuiltInFinalizer(each))
            addOnce(finalizers, quote(each));
        }
      }
    }
    if (!inDeletion.empty() && applied_.size() == 1)
      inDeletion =
          fmt::format("    if {0}.terminating || !{0}.exists {{\n{1}    }}\n", copyOf(applied_[0]->key), inDeletion);
    if (!inDeletion.empty())
      inDeletion = commentOf("These were seen only once the user had begun to delete.", "    ") + inDeletion;
    std::string reads;
    for (const ObjectKey& key : copies_)
      reads += fmt::format("    {}, _ := {}\n", copyNames_.at(key), readOf(program, key));
    std::vector<std::string> paragraphs = {
        reads, always, inDeletion,
        commentOf("Whether it asks to be run again was not seen.", "    ") + "    if maybe { return Requeue }\n"};
    std::erase(paragraphs, "");
    const std::string clauses =
        (finalizers.empty() ? "" : "  finalizers " + join(finalizers, ", ") + "\n") + watchesText(program, main);
    return fmt::format("controller {}{} {{\n{}{}  reconcile({}) {{\n{}  }}\n}}\n", names_.make(program.name, "manager"),
                       main ? " for " + main->name : "", clauses, clauses.empty() ? "" : "\n", main ? "req" : "",
                       join(paragraphs, "\n"));
  }

  [[nodiscard]] std::string ignoresText() const {
    using enum BuiltInProperty;
    std::string text = commentOf(
        "A `maybe` can skip a cleanup or repeat a write, so these would be violated whatever the operator does. Take "
        "them out once no `maybe` is left.");
    for (const BuiltInProperty property :
         {NoOwnedSecretSurvives, NoOwnedObjectSurvives, NoForeignFinalizerRemoved, DeletionCompletes, Converges}) {
      const std::string name(infoOf(property).name);
      text += violated_.contains(name) ? commentOf(fmt::format("The binary violates {}, so that is checked.", name))
                                       : fmt::format("ignore {} because \"the model is still a draft\"\n", quote(name));
    }
    return text;
  }

  Observations seen_;
  std::string title_;
  std::size_t runs_;
  std::set<std::string> violated_;
  audit::Identifiers names_;
  /// Whether each is cluster-scoped.
  std::map<GroupKind, bool> kinds_;
  std::vector<const ObservedObject*> objects_;
  std::vector<const ObservedObject*> applied_;
  std::map<ObjectKey, std::string> labels_;
  std::vector<std::string> leftOut_;
  std::vector<ObjectKey> copies_;
  std::map<ObjectKey, std::string> copyNames_;
};

}  // namespace

// Only results have a "request" among their first members. If a tool has sorted those, a test's still have a member
// that nothing else has. They may be in UTF-16.
bool looksLikeResults(const std::string& path) {
  constexpr std::size_t firstMembers = 1024;
  constexpr std::size_t mostBytes = std::size_t{4} << 20U;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(mostBytes, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  std::erase_if(start, [](unsigned char c) { return c <= ' ' || c > '~'; });
  return (start.starts_with(R"({"format":)") && start.find(R"("request":{)") < firstMembers) ||
         (start.starts_with('{') && start.find(R"("untriedActions":[)") != std::string::npos);
}

std::vector<Schedule> schedulesIn(const Source& results) {
  const JsonInput file = JsonInput::parse(results);
  if (!file.find("results")) return {};
  std::vector<Schedule> schedules = observationsIn(file, results.path()).schedules;
  if (schedules.empty()) throw fileError(results.path(), "these results have no run");
  return schedules;
}

std::string draftModel(const Source& results) {
  const JsonInput file = JsonInput::parse(results);
  Observations seen = observationsIn(file, results.path());
  const JsonInput test = file["test"];
  std::set<std::string> violated;
  for (const JsonInput& result : file["results"].items()) {
    if (result["verdict"].string() == "violated") violated.insert(result["property"].string());
  }

  if (seen.writes.empty())
    throw fileError(results.path(), "the operator made no write in this test, so there is nothing to draft");
  Drafter drafter(std::move(seen), test["path"].string(), test["runs"].natural(), std::move(violated));
  if (!drafter.hasApplied())
    throw fileError(results.path(), "a model can have none of the applied objects of this test");
  return drafter.text();
}

}  // namespace probate::harness
