#include <fmt/core.h>

#include <algorithm>

#include "base/input_limits.h"
#include "base/json_input.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "generators/scripts/recording.h"

namespace probate {
namespace {

bool flag(const JsonInput& object, const std::string& key) {
  const std::optional<JsonInput> member = object.find(key);
  return member && member->boolean();
}

std::optional<std::string> optionalString(const JsonInput& object, const std::string& key) {
  const std::optional<JsonInput> member = object.find(key);
  return member ? std::optional(member->string()) : std::nullopt;
}

std::vector<JsonInput> optionalItems(const JsonInput& object, const std::string& key) {
  const std::optional<JsonInput> member = object.find(key);
  return member ? member->items() : std::vector<JsonInput>{};
}

/// Other members are allowed, but a slip in an optional one would silently change the case.
void refuseMisspelling(const JsonInput& object, const std::vector<std::string>& known) {
  for (const std::string& key : object.keys()) {
    if (std::count(known.begin(), known.end(), key) > 0) continue;
    if (const std::string hint = didYouMean(key, known); !hint.empty())
      object.fail("has the unknown member " + quote(key), hint);
  }
}

class CaseParser {
 public:
  Recording parse(const JsonInput& line, int number) {
    recording_ = {line["name"].string(), number};
    recording_.about = optionalString(line, "about").value_or("");
    if (const auto release = line.find("release")) recording_.release = release->integer(1, limits::largestInteger);
    const std::vector<JsonInput> steps = line["steps"].items();
    if (steps.empty() || steps.size() > limits::listLength)
      line["steps"].fail(fmt::format("should have from 1 to the limit of {} steps", limits::listLength));
    for (const JsonInput& step : steps) {
      const std::string op = step["op"].string();
      if ((op == "create" && !step.find("from")) || op == "apply") declare(step);
    }
    for (const JsonInput& step : steps) recording_.steps.push_back(operation(step));
    if (recording_.uses(Verb::Apply) && recording_.uses(Verb::JsonPatch))
      recording_.beyondCore = "the order in which an apply leaves finalizers";
    return std::move(recording_);
  }

 private:
  void declare(const JsonInput& create) {
    const GroupKind kind{create["kind"].string()};
    const std::string space = optionalString(create, "namespace").value_or("");
    const std::string id = create["id"].string();
    if (id.empty()) create["id"].fail("is empty");
    const ObjectKey key{space, id, kind};
    if (recording_.objects.try_emplace(id, key).first->second != key)
      create.fail(fmt::format("gives {} another kind or namespace than before", quote(id)));
    if (recording_.objects.size() > limits::objects)
      create.fail(fmt::format("is beyond the limit of {} objects", limits::objects));
    for (const auto& entry : recording_.objects) {
      if (entry.second.kind == kind && entry.second.space.empty() != space.empty())
        create.fail("has " + kind.name + " both with and without a namespace");
    }
  }

  [[nodiscard]] std::string knownId(const JsonInput& id) const {
    if (!recording_.objects.contains(id.string()))
      id.fail(fmt::format("is {}, which no step of the case creates", quote(id.string())));
    return id.string();
  }

  [[nodiscard]] Owner owner(const JsonInput& reference) const {
    refuseMisspelling(reference, {"id", "controller", "blockOwnerDeletion"});
    return {.key = {.name = knownId(reference["id"])},
            .isController = flag(reference, "controller"),
            .blocks = flag(reference, "blockOwnerDeletion")};
  }

  Object object(const JsonInput& fields) {
    Object result{.terminating = flag(fields, "terminating")};
    result.fields[dataField] = optionalString(fields, "data").value_or("");
    result.fields[immutableField] = flag(fields, "immutable");
    result.labels[recordedLabel] = optionalString(fields, "label").value_or("");
    result.fields[statusField] = optionalString(fields, "status").value_or("");
    const std::vector<std::string> pods = {"graceful", "unscheduled"};
    if (const auto pod = fields.find("pod")) result.fields[podField] = pods[pod->oneOf(pods)];
    if (const auto generation = fields.find("generation"))
      result.generation = generation->integer(1, limits::generation);
    recording_.hasGenerations = recording_.hasGenerations || result.generation > 0;
    for (const JsonInput& finalizer : optionalItems(fields, "finalizers"))
      result.finalizers.push_back(finalizer.string());
    for (const JsonInput& reference : optionalItems(fields, "owners")) result.owners.push_back(owner(reference));
    return inRecordedForm(result);
  }

  [[nodiscard]] Edit edit(const JsonInput& step) const {
    Edit result{optionalString(step, "addFinalizer"), optionalString(step, "removeFinalizer")};
    if (const auto added = step.find("addOwner")) result.addOwner = owner(*added);
    if (const auto removed = step.find("removeOwner")) result.removeOwner = knownId(*removed);
    result.data = optionalString(step, "data");
    if (const auto immutable = step.find("immutable")) result.immutable = immutable->boolean();
    result.label = optionalString(step, "label");
    result.status = optionalString(step, "status");
    return result;
  }

  /// The name of the saved copy that a member gives, or "".
  [[nodiscard]] std::string savedCopy(const JsonInput& step, const std::string& key) const {
    const std::optional<JsonInput> copy = step.find(key);
    if (copy && !copies_.contains(copy->string()))
      copy->fail(fmt::format("is {}, which no earlier get has saved", quote(copy->string())));
    return copy ? copy->string() : "";
  }

  RecordedState state(const JsonInput& objects) {
    RecordedState result;
    for (const std::string& id : objects.keys()) {
      if (!recording_.objects.contains(id))
        objects.fail(fmt::format("has {}, which no step of the case creates", quote(id)));
      if (const auto fields = objects.find(id)) result[id] = object(*fields);
    }
    return result;
  }

  void readCall(const JsonInput& step, Operation& result) {
    const bool needsCopy = result.isPatch() || result.isForStatus() || result.verb == Verb::JsonPatch ||
                           (result.verb == Verb::Update && !step.find("id"));
    if (needsCopy && step["from"].string().empty()) step["from"].fail("is empty");
    if (needsCopy || result.verb == Verb::Create || result.verb == Verb::Update) result.from = savedCopy(step, "from");
    result.id = result.editsCopy() ? copies_.at(result.from) : knownId(step["id"]);
    if (result.editsCopy()) result.edit = edit(step);
    if (result.sendsContent()) result.content = object(step);
    result.base = savedCopy(step, "base");
    if (!result.base.empty() && copies_.at(result.base) != result.id) step["base"].fail("is a copy of another object");
    result.uidOf = savedCopy(step, "preconditionUid");
    result.versionOf = savedCopy(step, "preconditionVersion");
    result.lock = flag(step, "optimisticLock");
    result.force = flag(step, "force");
    for (const JsonInput& each : optionalItems(step, "ops")) {
      const auto index = each.find("index");
      result.listEdits.push_back({each["op"].keyIn(listOperationTable),
                                  index ? index->integer(-limits::listLength, limits::listLength) : 0,
                                  optionalString(each, "finalizer").value_or("")});
    }
    if (result.verb == Verb::Apply) result.manager = step["manager"].string();
    if (const auto policy = step.find("policy")) {
      std::vector<std::string> policies = namesIn(policyTable);
      std::erase(policies, nameOf(Policy::Default));
      result.policy = keyNamed(policyTable, policies[policy->oneOf(policies)]).value();
    }
    if (result.verb == Verb::Delete) return;
    if (const auto returned = step.find("object")) result.returned = object(*returned);
    result.saveAs = result.verb == Verb::Get ? step["as"].string() : optionalString(step, "as").value_or("");
    if (result.result == "Ok" && !result.saveAs.empty()) copies_[result.saveAs] = result.id;
  }

  static Overlap overlapOf(const JsonInput& fields) {
    refuseMisspelling(fields, {"client", "delay", "sent", "replied"});
    const auto delay = fields.find("delay");
    const int sent = fields["sent"].integer(0, limits::largestInteger - 1);
    return {fields["client"].integer(1, mostClients), delay ? delay->keyIn(delayTable) : Delay::None, sent,
            fields["replied"].integer(sent + 1, limits::largestInteger)};
  }

  /// Holds a call against the earlier ones of its round.
  void checkOrder(const JsonInput& overlap, const Operation& call) const {
    if (call.overlap.delay != Delay::None && !isWrite(call.verb.value())) overlap["delay"].fail("is only for a write");
    for (auto other = recording_.steps.rbegin(); other != recording_.steps.rend() && other->isInRound(); ++other) {
      if (other->overlap.sent >= call.overlap.sent)
        overlap["sent"].fail("should be later than that of the step before");
      if (other->overlap.replied < call.overlap.sent) continue;
      if (other->overlap.client == call.overlap.client)
        overlap["sent"].fail("is before the reply to the same client's last call");
      for (const std::string& copy : {call.from, call.base, call.uidOf, call.versionOf}) {
        if (!copy.empty() && copy == other->saveAs && other->result == "Ok")
          overlap["sent"].fail(fmt::format("is before the reply that is saved as {}", quote(copy)));
      }
    }
  }

  Operation operation(const JsonInput& step) {
    refuseMisspelling(step, {"op",
                             "id",
                             "kind",
                             "namespace",
                             "finalizers",
                             "owners",
                             "immutable",
                             "data",
                             "result",
                             "as",
                             "from",
                             "addFinalizer",
                             "removeFinalizer",
                             "addOwner",
                             "removeOwner",
                             "optimisticLock",
                             "policy",
                             "preconditionUid",
                             "state",
                             "label",
                             "status",
                             "base",
                             "manager",
                             "preconditionVersion",
                             "object",
                             "items",
                             "ops",
                             "force",
                             "pod",
                             "overlap"});
    Operation result{step["op"].keyIn(operationTable)};
    if (const auto overlap = step.find("overlap")) {
      if (result.isSettle()) overlap->fail("cannot be given for a settle");
      result.overlap = overlapOf(*overlap);
    }
    if (result.isSettle()) {
      result.state = state(step["state"]);
      return result;
    }
    result.result = step["result"].string();
    if (result.verb == Verb::List) {
      result.listed = {.kind = {step["kind"].string()}};
      result.listed.space = optionalString(step, "namespace").value_or("");
      result.edit.label = optionalString(step, "label");
      result.state = state(step["items"]);
    } else {
      readCall(step, result);
    }
    if (result.isInRound()) checkOrder(step["overlap"], result);
    return result;
  }

  Recording recording_;
  std::map<std::string, std::string> copies_;
};

}  // namespace

std::vector<Recording> parseRecordings(const Source& source) {
  const std::string& text = source.text();
  std::vector<Recording> recordings;
  int line = 1;
  for (std::size_t start = 0; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (text.find_first_not_of(" \t", start) < end)
      recordings.push_back(CaseParser().parse(JsonInput::parse(source, start, end - start), line));
    start = end + 1;
  }
  if (recordings.empty())
    source.fail({.line = 1}, "the file has no recorded case",
                "a recording has one JSON object a line, with a name and steps");
  return recordings;
}

}  // namespace probate
