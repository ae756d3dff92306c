// Generates scripts of API calls for conformance testing. A script picks a theme, creates a few objects, and then takes
// random steps on them, avoiding what the model is known to leave out. Every choice is a draw from RapidCheck, so
// adding or reordering a draw changes the scripts of every seed. Start at `ScriptGenerator::generate`.

#include "generators/scripts/script_generator.h"

#include <set>

#include "generators/scripts/draws.h"

namespace probate {
namespace {

using namespace draws;

/// Generates one script. It does not know how its steps will go, so some fail, and some are dropped for want of a copy.
class ScriptGenerator {
 public:
  Recording generate() {
    theme_ = among<Theme>({Theme::Owners, Theme::Owners, Theme::Owners, Theme::Owners, Theme::Versions, Theme::Versions,
                           Theme::Versions, Theme::Apply, Theme::Apply, Theme::Namespace, Theme::Order, Theme::Pods});
    if (theme_ == Theme::Namespace) {
      script_.objects["space"] = {"", "space", {"Namespace"}};
      create("space");
    }
    const int count =
        theme_ == Theme::Versions || theme_ == Theme::Apply || theme_ == Theme::Order ? 2 + below(2) : 2 + below(4);
    for (int i = 0; i < count; ++i) {
      const std::string id(1, static_cast<char>('a' + i));
      const std::string kind =
          theme_ == Theme::Pods
              ? (i == 0 ? "PersistentVolumeClaim" : word({"Pod", "Pod", "Pod", "Widget"}))
              : word({"Secret", "Secret", "Secret", "Widget", "Widget", "Widget", "Widget", "ConfigMap", "Platform"});
      const std::string home = theme_ == Theme::Namespace ? "space" : "ns1";
      script_.objects[id] = {kind == "Platform" ? "" : percent(88) ? home : "ns2", id, {kind}};
      if (theme_ == Theme::Apply && percent(50))
        apply(id);
      else
        create(id);
    }
    const int steps = 4 + below(theme_ == Theme::Namespace ? 4 : 9);
    const int namespaceGoes = theme_ == Theme::Namespace ? below(steps) : -1;
    for (int i = 0; i < steps; ++i) {
      if (i == namespaceGoes) remove("space");
      addStep(among(ids_));
    }
    if (!script_.steps.back().isSettle()) script_.steps.emplace_back();
    return std::move(script_);
  }

 private:
  enum class Theme { Owners, Versions, Apply, Namespace, Order, Pods };

  [[nodiscard]] const std::string& kindOf(const std::string& id) const { return script_.objects.at(id).kind.name; }
  [[nodiscard]] bool isCustom(const std::string& id) const {
    return kindOf(id) == "Widget" || kindOf(id) == "Platform";
  }

  /// The model leaves out two changes of version: the namespace controller's reports on a Terminating namespace, and
  /// the server's rewrite of a Pod or claim at a write that changes nothing.
  [[nodiscard]] bool hasSteadyVersion(const std::string& id) const {
    if (kindOf(id) == "Pod" || kindOf(id) == "PersistentVolumeClaim") return false;
    return kindOf(id) != "Namespace" || !namespaceIsDeleted_;
  }

  /// The model's collector sees every write at once, and a real one a moment later. So a step that can give it work is
  /// followed by a settle; other steps may race with it.
  void add(Operation step, bool concernsCollector) {
    const bool reads = step.verb == Verb::Get || step.verb == Verb::List;
    if (step.verb != Verb::Delete && step.verb != Verb::List && (reads || percent(35))) {
      step.saveAs = fmt::format("{}{}", step.id, copies_[step.id].size() + 1);
      copies_[step.id].push_back(step.saveAs);
    }
    script_.steps.push_back(std::move(step));
    if (concernsCollector) script_.steps.emplace_back();
  }

  std::string copyOf(const std::string& id) {
    if (copies_[id].empty() || percent(theme_ == Theme::Versions ? 35 : 75)) add({Verb::Get, id}, false);
    return percent(70) ? copies_[id].back() : among(copies_[id]);
  }

  static std::string finalizer() {
    return percent(88) ? word({"example.com/a", "example.com/b"}) : word({"orphan", "foregroundDeletion", "plain"});
  }
  Owner owner() { return {.key = {.name = among(ids_)}, .isController = percent(30), .blocks = percent(55)}; }

  Object content(const std::string& id) {
    Object object;
    for (int i = 0; i < 2 && percent(kindOf(id) == "Namespace" ? 15 : 40); ++i)
      object.finalizers.push_back(finalizer());
    if (percent(35)) object.labels[recordedLabel] = word({"gold", "silver"});
    if (kindOf(id) == "Namespace") return inRecordedForm(object);
    std::set<std::string> owners;
    for (int i = 0; i < 3 && !ids_.empty() && percent(theme_ == Theme::Versions || i > 0 ? 35 : 80); ++i) {
      const Owner next = owner();
      if (owners.insert(next.key.name).second) object.owners.push_back(next);
    }
    object.fields[dataField] = word({"", "v1", "v2"});
    object.fields[immutableField] = percent(15);
    if (kindOf(id) == "Pod") {
      object.fields[dataField] = word({"", "a", "a", "a"});
      object.fields[podField] = word({"", "graceful", "graceful", "unscheduled"});
    }
    if (theme_ == Theme::Order && percent(60))
      object.finalizers.insert(object.finalizers.end(), {"example.com/b", "example.com/c"});
    if (isCustom(id) && percent(15)) object.fields[statusField] = std::string("early");
    return inRecordedForm(object);
  }

  void declare(Operation step) {
    const std::string id = step.id;
    add(std::move(step), true);
    if (std::count(ids_.begin(), ids_.end(), id) == 0) ids_.push_back(id);
  }
  void create(const std::string& id) { declare({.verb = Verb::Create, .id = id, .content = content(id)}); }
  void apply(const std::string& id) {
    if (theme_ == Theme::Order || theme_ == Theme::Pods || kindOf(id) == "Namespace" || neverApplied_.contains(id))
      return create(id);
    const bool known = std::count(ids_.begin(), ids_.end(), id) > 0;
    Operation step{.verb = Verb::Apply, .id = id, .manager = word({"one", "one", "two"})};
    step.content = applied_.contains(id) && percent(35) ? applied_.at(id) : content(id);
    // An object with no manager at all is given one by its next apply, which the model leaves out.
    if (!step.content.fields.contains(dataField) && step.content.labels.empty())
      step.content.labels[recordedLabel] = "gold";
    applied_[id] = step.content;
    if (known && percent(20)) step.uidOf = copyOf(id);
    declare(std::move(step));
  }

  void remove(const std::string& id) {
    Operation step{.verb = Verb::Delete, .id = id};
    step.policy =
        among<Policy>({Policy::Default, Policy::Background, Policy::Foreground, Policy::Foreground, Policy::Orphan});
    step.force = theme_ == Theme::Pods && percent(35);
    if (percent(15)) step.uidOf = copyOf(id);
    if (percent(12) && hasSteadyVersion(id)) step.versionOf = copyOf(id);
    namespaceIsDeleted_ = namespaceIsDeleted_ || kindOf(id) == "Namespace";
    add(std::move(step), true);
  }

  Edit edit(const std::string& id) {
    Edit change;
    switch (below(kindOf(id) == "Namespace" ? 4 : theme_ == Theme::Pods ? 7 : theme_ == Theme::Owners ? 8 : 12)) {
      case 0: change.addFinalizer = finalizer(); break;
      case 1:
      case 2: change.removeFinalizer = finalizer(); break;
      case 3: change.label = word({"", "gold", "silver"}); break;
      case 4:
      case 5: change.addOwner = owner(); break;
      case 6: change.removeOwner = among(ids_); break;
      case 7:
      case 8: change.data = word({"", "v1", "v2"}); break;
      case 9: change.immutable = percent(50); break;
      case 10:
        if (isCustom(id)) change.status = "ignored";
        break;
      default: break;
    }
    return change;
  }

  /// The server ignores metadata in a status write, and yet notes its sender as that metadata's manager. The model
  /// leaves this out, so such a write here changes the status too, and is of an object that nobody applies.
  void aimAtStatus(Operation& step) {
    if (applied_.contains(step.id) || percent(60)) {
      step.edit = {.status = word({"", "ready", "failed"})};
      step.base.clear();
    } else {
      step.edit.status = fmt::format("step-{}", script_.steps.size());
      neverApplied_.insert(step.id);
    }
  }

  void write(const std::string& id, Verb verb) {
    Operation step{.verb = verb, .id = id, .from = copyOf(id), .edit = edit(id)};
    step.lock = step.isPatch() && percent(35) && hasSteadyVersion(id);
    if (step.isPatch() && percent(12) && theme_ != Theme::Pods) step.base = among(copies_[id]);
    if (step.isForStatus()) aimAtStatus(step);
    const bool onlyValues = step.isForStatus() || (step.base.empty() && (step.edit.data || step.edit.label));
    add(std::move(step), !onlyValues);
  }

  void editList(const std::string& id) {
    Operation step{.verb = Verb::JsonPatch, .id = id, .from = copyOf(id)};
    const int index = among<int>({0, 0, 0, 1, 1, 2, -1});
    if (percent(35)) {
      // With this test, what the copy lacks is not there already.
      step.listEdits = {{ListOperation::TestAll}, {ListOperation::Add, 0, finalizer()}};
      if (percent(50))
        step.listEdits = {{ListOperation::Add, 0, fmt::format("example.com/step-{}", script_.steps.size())}};
    } else {
      if (percent(60))
        step.listEdits = {percent(70) ? FinalizerEdit{ListOperation::Test, index, finalizer()}
                                      : FinalizerEdit{ListOperation::TestAll}};
      step.listEdits.push_back({ListOperation::Remove, index});
    }
    if (percent(20)) step.uidOf = among(copies_[id]);
    add(std::move(step), true);
  }

  void addStep(const std::string& id) {
    if (theme_ == Theme::Order && percent(50)) return editList(id);
    // A whole real Pod is more than a script says, so it is only patched.
    if (theme_ == Theme::Pods) return percent(55) ? remove(id) : percent(35) ? create(id) : write(id, Verb::Patch);
    if (percent(theme_ == Theme::Apply ? 45 : 3)) return apply(id);
    if (percent(theme_ == Theme::Owners ? 38 : 20)) return remove(id);
    const int choice = below(100);
    if (choice < 18) return create(id);
    if (choice < 21) return add({.verb = Verb::Create, .id = id, .from = copyOf(id)}, true);
    if (choice < 26) return add({.verb = Verb::Update, .id = id, .content = content(id)}, true);
    if (choice < 32 && kindOf(id) != "Namespace") {
      Operation list{.verb = Verb::List, .listed = {script_.objects.at(id).space, "", {kindOf(id)}}};
      if (percent(50)) list.edit.label = word({"", "gold"});
      return add(std::move(list), false);
    }
    if (choice < 46 && isCustom(id)) return write(id, percent(50) ? Verb::UpdateStatus : Verb::PatchStatus);
    write(id, percent(45) && hasSteadyVersion(id) ? Verb::Update : Verb::Patch);
  }

  Recording script_;
  Theme theme_ = Theme::Owners;
  bool namespaceIsDeleted_ = false;
  /// Those that some step has created.
  std::vector<std::string> ids_;
  std::map<std::string, std::vector<std::string>> copies_;
  std::map<std::string, Object> applied_;
  std::set<std::string> neverApplied_;
};

/// A race that came by chance seldom comes again, unless the right call of its round is delayed.
std::optional<Recording> withDelayed(Recording script, std::size_t step) {
  Operation& call = script.steps[step];
  if (!call.isInRound() || !isWrite(call.verb.value()) || call.overlap.delay != Delay::None) return std::nullopt;
  std::set<int> clients;
  for (const Operation& other : script.steps) clients.insert(other.overlap.client);
  call.overlap = {*clients.rbegin() + 1, Delay::Call};
  return call.overlap.client > mostClients ? std::nullopt : std::optional(std::move(script));
}

}  // namespace

std::vector<Recording> generateScripts(std::uint64_t seed, int count) {
  return scriptsOf<ScriptGenerator>(seed, count, "run");
}

std::vector<Recording> shorterScripts(const Recording& script) {
  std::vector<std::size_t> starts;
  for (std::size_t step = 0; step < script.steps.size(); ++step) {
    if (!script.steps[step].isSettle()) starts.push_back(step);
  }
  std::vector<Recording> shorter;
  rc::seq::forEach(rc::shrink::removeChunks(starts), [&](const std::vector<std::size_t>& kept) {
    if (kept.empty() || starts.size() - kept.size() > 4) return;
    Recording& candidate = shorter.emplace_back(script);
    candidate.steps.clear();
    // A settle stays with the step that it follows, or with what is left of a round.
    bool keeps = false;
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
      const Operation& step = script.steps[index];
      if (!step.isSettle()) keeps = std::binary_search(kept.begin(), kept.end(), index);
      const bool endsRound = step.isSettle() && !candidate.steps.empty() && candidate.steps.back().isInRound();
      if (keeps || endsRound) candidate.steps.push_back(step);
    }
  });
  // Without a finalizer, the steps that wait for it and remove it can go too, and without an owner its create.
  for (std::size_t step : starts) {
    if (!script.steps[step].content.finalizers.empty())
      shorter.emplace_back(script).steps[step].content.finalizers.clear();
    if (!script.steps[step].content.owners.empty()) shorter.emplace_back(script).steps[step].content.owners.clear();
    if (std::optional<Recording> delayed = withDelayed(script, step)) shorter.push_back(std::move(*delayed));
  }
  return shorter;
}

}  // namespace probate
