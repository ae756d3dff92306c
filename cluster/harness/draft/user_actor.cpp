// The user of a test as an actor: a loop that makes one write in each round, of those that the schedules have, and
// then ends as every run does. Start at `UserDrafter::actor`.

#include "cluster/harness/draft/user_actor.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/add_once.h"
#include "base/text.h"
#include "cluster/harness/draft/model_text.h"
#include "cluster/harness/run/user.h"

namespace probate::harness {
namespace {

ObjectKey namespaceOf(const Observations& seen, const Action& action) {
  return {"", action.target.empty() ? seen.space : action.target, {"Namespace"}};
}

class UserDrafter {
 public:
  UserDrafter(const Observations& seen, const std::map<ObjectKey, std::string>& labels) : seen_(seen), labels_(labels) {
    for (const Schedule& schedule : seen.schedules) {
      for (auto phase = schedule.phases.begin() + 1; phase != schedule.phases.end(); ++phase) takeIn(phase->action);
    }
  }

  std::string actor(audit::Identifiers& names) {
    std::string functions;
    std::vector<std::string> ending;
    for (const ObservedObject* object : targetsOf({ActionKind::Delete}))
      ending.push_back(fmt::format("if !{0}.terminating {{ delete({0}) }}", labels_.at(object->key)));
    addDeletes();
    for (const ObservedObject* object : created_) {
      const std::string& label = labels_.at(object->key);
      std::vector<std::string> lines =
          additions("o", object->atStart, [this](const ObjectKey& owner) { return labels_.at(owner); });
      lines.insert(lines.begin(), fmt::format("o := new({})", label));
      lines.emplace_back("create(o)");
      cases_.emplace_back("create " + label, std::move(lines));
    }
    std::map<GroupKind, std::string> setters;
    for (const ObservedObject* object : held_) {
      const GroupKind& kind = object->key.kind;
      const std::string& label = labels_.at(object->key);
      if (!setters.contains(kind))
        functions += setterText(setters[kind] = names.make("hold-" + kind.name, "hold"), kind);
      for (const bool isHeld : {true, false})
        cases_.push_back(
            {(isHeld ? "hold " : "release ") + label, {fmt::format("{}({}, {})", setters[kind], label, isHeld)}});
      ending.push_back(fmt::format("for {1}.hasFinalizer(hold) {{ {0}({1}, false) }}", setters[kind], label));
    }
    if (!held_.empty()) functions = fmt::format("const hold = {}\n\n{}", quote(thirdPartyFinalizer), functions);
    return constantsText() + functions +
           commentOf("What the test's user did, in any order. An edit changes only fields, so it has no place yet.") +
           "actor user {\n" + (held_.empty() ? "" : "  finalizers hold\n") + loopText() + indented(ending, "  ") +
           "}\n";
  }

 private:
  using Objects = std::vector<const ObservedObject*>;

  [[nodiscard]] Objects targetsOf(const Action& action) const {
    Objects targets;
    for (const ObservedObject& object : seen_.objects) {
      const bool isNamed = action.target.empty()
                               ? object.origin == Origin::Applied
                               : object.key.text() == action.target || stableName(object.key) == action.target;
      const bool isIt = action.kind == ActionKind::DeleteNamespace ? object.key == namespaceOf(seen_, action) : isNamed;
      if (isIt && labels_.contains(object.key)) targets.push_back(&object);
    }
    return targets;
  }

  void takeIn(const Action& action) {
    const Objects targets = targetsOf(action);
    const auto addTo = [&](Objects& objects) {
      for (const ObservedObject* target : targets) addOnce(objects, target);
    };
    switch (action.kind) {
      case ActionKind::Create: return addTo(created_);
      case ActionKind::DeleteForeground: mayUseForeground_ = true; return addTo(deleted_);
      case ActionKind::DeleteOrphan: mayOrphan_ = true; return addTo(deleted_);
      case ActionKind::Delete: return addTo(deleted_);
      case ActionKind::DeleteDependent:
      case ActionKind::DeleteNamespace: return addTo(others_);
      case ActionKind::AddFinalizer: return addTo(held_);
      case ActionKind::RemoveFinalizer:
      case ActionKind::Edit:
      case ActionKind::Act: break;
    }
  }

  [[nodiscard]] bool hasPolicy() const { return !deleted_.empty() && (mayUseForeground_ || mayOrphan_); }

  void addDeletes() {
    const auto add = [this](const Objects& objects, const char* policy) {
      for (const ObservedObject* object : objects) {
        const std::string& label = labels_.at(object->key);
        cases_.push_back({"delete " + label, {fmt::format("delete({}, policy: {})", label, policy)}});
      }
    };
    add(deleted_, hasPolicy() ? "policy" : "Background");
    add(others_, "Background");
  }

  static std::string setterText(const std::string& name, const GroupKind& kind) {
    return fmt::format(R"(func {}(name: ref {}, isHeld: bool) error {{
  o := try get(name)
  if isHeld {{ o.addFinalizer(hold) }} else {{ o.removeFinalizer(hold) }}
  return update(o)
}}

)",
                       name, kind.name);
  }

  [[nodiscard]] std::string constantsText() const {
    return commentOf(fmt::format("With --set fullUser=true the user makes any number of writes{}. Use that to --replay "
                                 "the runs that this was drafted from.",
                                 mayOrphan_ ? ", and may delete with Orphan, which leaves objects on purpose" : "")) +
           "const fullUser = false\n\n";
  }

  [[nodiscard]] std::string loopText() const {
    if (cases_.empty()) return "";
    // Without a step of its own, the choice would be lowered again after each write.
    std::vector<std::string> lines = {"await true // It takes its time to choose.", "if !fullUser { left = left - 1 }"};
    if (hasPolicy()) {
      lines.push_back(fmt::format("policy := oneOf(Background{}{})", mayUseForeground_ ? ", Foreground" : "",
                                  mayOrphan_ ? ", fullUser ? Orphan : Background" : ""));
    }
    // One choice for them all, since the choices of one step multiply.
    lines.emplace_back("switch oneOf(");
    for (const auto& [name, statements] : cases_) {
      constexpr std::size_t width = 110;
      const bool isLast = &name == &cases_.back().first;
      if (lines.back().ends_with('(') || lines.back().size() + name.size() > width) lines.emplace_back(" ");
      lines.back() += " " + quote(name) + (isLast ? ") {" : ",");
    }
    for (const auto& [name, statements] : cases_) {
      lines.push_back("case " + quote(name) + (statements.size() == 1 ? ": " + statements[0] : ":"));
      for (std::size_t index = 0; statements.size() > 1 && index < statements.size(); ++index)
        lines.push_back("  " + statements[index]);
    }
    return "  left := 2\n  for left > 0 && maybe {\n" + indented(lines, "    ") + "    }\n  }\n";
  }

  const Observations& seen_;
  const std::map<ObjectKey, std::string>& labels_;
  /// The applied objects that it creates again and deletes, the others that it deletes, and those that it holds.
  Objects created_;
  Objects deleted_;
  Objects others_;
  Objects held_;
  bool mayUseForeground_ = false;
  bool mayOrphan_ = false;
  /// The name and the statements of each write that the loop can make.
  std::vector<std::pair<std::string, std::vector<std::string>>> cases_;
};

}  // namespace

std::set<ObjectKey> deletedNamespaces(const Observations& seen) {
  std::set<ObjectKey> keys;
  for (const Schedule& schedule : seen.schedules) {
    for (const Phase& phase : schedule.phases) {
      if (phase.action.kind == ActionKind::DeleteNamespace) keys.insert(namespaceOf(seen, phase.action));
    }
  }
  return keys;
}

std::string userActorOf(const Observations& seen, const std::map<ObjectKey, std::string>& labels,
                        audit::Identifiers& names) {
  return UserDrafter(seen, labels).actor(names);
}

}  // namespace probate::harness
