// Generates scripts whose calls overlap. A script creates a few objects, and then has rounds in which two or three
// clients call at once, mostly on one object. In some the webhook delays one call, or the collector's delete, while the
// others are made. Start at `ConcurrentGenerator::generate`.

#include "generators/scripts/draws.h"
#include "generators/scripts/script_generator.h"

namespace probate {
namespace {

using namespace draws;

class ConcurrentGenerator {
 public:
  Recording generate() {
    for (int count = 1 + below(3); std::ssize(ids_) < count;) {
      const std::string id(1, static_cast<char>('a' + ids_.size()));
      const std::string kind = word({"Secret", "Secret", "ConfigMap", "Widget", "Widget", "Widget", "Platform"});
      script_.objects[id] = {kind == "Platform" ? "" : "ns1", id, {kind}};
      alone(creation(id));
      ids_.push_back(id);
    }
    for (int rounds = 1 + below(3); rounds > 0; --rounds) {
      const std::string focus = among(ids_);
      if (percent(15)) alone(deletion(focus));
      if (hasHadRound_ && percent(50)) alone(creation(focus));
      if (percent(20) && ids_.size() > 1) {
        roundAgainstCollector(focus);
      } else {
        roundOfClients(focus);
      }
      hasHadRound_ = true;
    }
    return std::move(script_);
  }

 private:
  [[nodiscard]] bool isCustom(const std::string& id) const {
    const std::string& kind = script_.objects.at(id).kind.name;
    return kind == "Widget" || kind == "Platform";
  }

  void alone(Operation step) {
    script_.steps.push_back(std::move(step));
    script_.steps.emplace_back();
  }

  std::string nextCopy(const std::string& id) { return fmt::format("{}{}", id, ++copies_); }

  /// A copy that the client reads for itself, or one that is read before the round.
  std::string copyOf(const std::string& id, int client) {
    if (client == 0 && readBefore_.contains(id)) return readBefore_.at(id);
    const Operation get{.verb = Verb::Get, .id = id, .saveAs = nextCopy(id), .overlap = {.client = client}};
    if (client == 0) readBefore_[id] = get.saveAs;
    (client == 0 ? script_.steps : round_).push_back(get);
    return get.saveAs;
  }

  static std::string finalizer() { return word({"example.com/a", "example.com/a", "example.com/b"}); }
  static Owner referenceTo(const std::string& id) {
    return {.key = {.name = id}, .isController = percent(20), .blocks = percent(55)};
  }

  Object content(const std::string& id) {
    Object object{.labels = {{recordedLabel, word({"gold", "silver"})}}};
    object.fields[dataField] = word({"", "v1", "v2"});
    if (percent(25)) object.finalizers = {finalizer()};
    for (const std::string& owner : ids_) {
      if (owner != id && percent(45)) object.owners.push_back(referenceTo(owner));
    }
    return inRecordedForm(object);
  }

  Operation creation(const std::string& id) { return {.verb = Verb::Create, .id = id, .content = content(id)}; }

  static Operation deletion(const std::string& id) {
    return {.verb = Verb::Delete,
            .id = id,
            .policy = among<Policy>(
                {Policy::Default, Policy::Default, Policy::Background, Policy::Foreground, Policy::Orphan})};
  }

  Edit edit() {
    const int choice = below(100);
    if (choice < 40) return {.addFinalizer = finalizer()};
    if (choice < 55) return {.removeFinalizer = finalizer()};
    if (choice < 70) return {.addOwner = referenceTo(among(ids_))};
    if (choice < 78) return {.removeOwner = among(ids_)};
    if (choice < 90) return {.data = word({"", "v1", "v2"})};
    return {.label = word({"gold", "silver"})};
  }

  static Operation write(const std::string& id, const std::string& copy, const Edit& change) {
    const bool isPatch = percent(60);
    return {.verb = isPatch ? Verb::Patch : Verb::Update,
            .id = id,
            .from = copy,
            .edit = change,
            .lock = isPatch && percent(35)};
  }

  /// `reader` is the client that reads any copy that the call needs, or 0.
  Operation anyWrite(const std::string& id, int reader) {
    const int choice = below(100);
    if (choice < 30) {
      Operation step = deletion(id);
      if (percent(20)) step.uidOf = copyOf(id, reader);
      if (percent(12)) step.versionOf = copyOf(id, reader);
      return step;
    }
    if (choice < 40) return creation(id);
    if (choice < 48) return {.verb = Verb::Apply, .id = id, .content = content(id), .manager = word({"one", "two"})};
    const std::string copy = copyOf(id, reader);
    if (choice < 55 && isCustom(id)) {
      return {.verb = among<Verb>({Verb::UpdateStatus, Verb::PatchStatus}),
              .id = id,
              .from = copy,
              .edit = {.status = word({"ready", "failed"})}};
    }
    return write(id, copy, edit());
  }

  Operation anyRead(const std::string& id) {
    const ObjectKey& key = script_.objects.at(id);
    if (percent(25)) return {.verb = Verb::List, .listed = {key.space, "", key.kind}};
    return {.verb = Verb::Get, .id = id, .saveAs = nextCopy(id)};
  }

  void inRound(Operation step, int client, Delay delay = Delay::None) {
    step.overlap = {client, delay};
    round_.push_back(std::move(step));
  }

  void roundOfClients(const std::string& focus) {
    const bool delaysOne = percent(65);
    if (delaysOne) inRound(percent(45) ? deletion(focus) : anyWrite(focus, 0), 1, Delay::Call);
    for (int client = delaysOne ? 2 : 1, clients = 2 + below(2); client <= clients; ++client) {
      for (int calls = 1 + below(2); calls > 0; --calls) {
        const std::string id = percent(75) ? focus : among(ids_);
        inRound(percent(15) ? anyRead(id) : anyWrite(id, percent(30) ? client : 0), client);
      }
    }
    endRound();
  }

  /// One client deletes an object's owner, and another writes to the object while the collector is deleting it.
  void roundAgainstCollector(const std::string& dependent) {
    std::vector<std::string> others = ids_;
    std::erase(others, dependent);
    const std::string owner = among(others);
    Object owned = content(dependent);
    owned.owners = {referenceTo(owner)};
    alone({.verb = Verb::Delete, .id = dependent, .policy = Policy::Background});
    alone({.verb = Verb::Create, .id = dependent, .content = owned});
    if (percent(20)) return roundThatCancels(owner, dependent);
    inRound({.verb = Verb::Delete, .id = owner, .policy = among<Policy>({Policy::Default, Policy::Foreground})}, 1);
    for (int calls = 1 + below(2), call = 0; call < calls; ++call) {
      // The collector's second delete comes only after a write that leaves the owners alone.
      Edit change = percent(50) ? Edit{.addOwner = referenceTo(among(others))} : edit();
      if (call + 1 < calls) change = {.data = "changed"};
      inRound({.verb = Verb::Patch, .id = dependent, .from = copyOf(dependent, 0), .edit = change}, 2,
              Delay::Collector);
    }
    endRound();
  }

  /// The owner's Foreground delete is cancelled, and a patch that changes nothing then shows the dependent still there.
  void roundThatCancels(const std::string& owner, const std::string& dependent) {
    alone({.verb = Verb::Patch, .id = owner, .from = copyOf(owner, 0), .edit = {.addFinalizer = finalizer()}});
    for (const Policy policy : {Policy::Foreground, Policy::Background})
      inRound({.verb = Verb::Delete, .id = owner, .policy = policy}, 1);
    inRound({.verb = Verb::Patch, .id = dependent, .from = copyOf(dependent, 0)}, 1, Delay::Collector);
    endRound();
  }

  /// The model leaves out that the write which takes off a last finalizer is two steps too. So once an object can be
  /// Terminating, such a write overlaps only with calls that change nothing in a Terminating object.
  [[nodiscard]] bool isLeftOut(const Operation& step) const {
    const auto deletes = [](const Operation& other) { return other.verb == Verb::Delete; };
    const auto comesBetween = [&](const Operation& other) {
      const bool leavesItAlone = !isWrite(other.verb.value()) || other.verb == Verb::Create ||
                                 (deletes(other) && other.policy == Policy::Default);
      return other.id == step.id && other.overlap.client != step.overlap.client && !leavesItAlone;
    };
    return (step.edit.removeFinalizer || step.verb == Verb::Apply) &&
           (script_.uses(Verb::Delete) || std::any_of(round_.begin(), round_.end(), deletes)) &&
           std::any_of(round_.begin(), round_.end(), comesBetween);
  }

  void endRound() {
    for (Operation step : round_) {
      const bool keepsAFinalizer = isLeftOut(step);
      if (keepsAFinalizer && step.verb == Verb::Apply) step.content.finalizers = {finalizer()};
      if (keepsAFinalizer && step.verb != Verb::Apply) step.edit = {.label = "silver"};
      script_.steps.push_back(std::move(step));
    }
    script_.steps.emplace_back();
    round_.clear();
    readBefore_.clear();
  }

  Recording script_;
  std::vector<std::string> ids_;
  std::vector<Operation> round_;
  std::map<std::string, std::string> readBefore_;
  int copies_ = 0;
  bool hasHadRound_ = false;
};

}  // namespace

std::vector<Recording> generateConcurrentScripts(std::uint64_t seed, int count) {
  return scriptsOf<ConcurrentGenerator>(seed, count, "concurrent");
}

}  // namespace probate
