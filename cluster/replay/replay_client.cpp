// Makes a model's calls on a real server, and throws Divergence at a reply that is not the model's. There are no real
// informers: `versions_` keeps each state that an object has had, and a cached read takes the one that is as far behind
// as the model's cache. A model has no resourceVersions, so `held` finds the real one for each copy that is sent. Start
// at `perform`.

#include "cluster/replay/replay_client.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cluster/sandbox/object_json.h"
#include "counterexamples/replay/model_objects.h"

namespace probate {
namespace {

std::string requestText(const HttpRequest& request) {
  return fmt::format("{} {}{}{}", request.method, request.path, request.body.empty() ? "" : " ", request.body);
}

std::string reasonOf(ErrorCode code) { return code == ErrorCode::None ? "Ok" : std::string(nameOf(code)); }

bool hasImmutableFields(const Catalog& catalog, Name name) {
  const std::vector<int>& fields = catalog.kindOf(name).fields;
  return std::any_of(fields.begin(), fields.end(), [&](int field) {
    return catalog.fields[field].isImmutable && catalog.fields[field].byDefault == 0;
  });
}

std::string replyText(const ObjectMapping& mapping, const SandboxReply& reply) {
  if (reply.object)
    return fmt::format("Ok: resourceVersion {}, {}", reply.object->version, mapping.describe(reply.object));
  return reply.message.empty() ? reply.reason : reply.reason + ": " + reply.message;
}

}  // namespace

std::string delayRanOut() {
  return fmt::format("the story needs a delete to wait for more than the {} seconds that a webhook can delay it",
                     DelayingWebhook::longestDelay.count());
}

void ReplayClient::createStartingState(Interpreter& start, const std::function<void(const RunStep&)>& show) {
  const Catalog& catalog = lowered_.catalog();
  std::vector<Name> present;
  std::set<std::string> undeclared;
  for (const Name name : mapping_.realNames()) {
    versions_[name] = {std::nullopt};
    if (!catalog.object(name).space.empty() && catalog.namespaceOf(name) == 0)
      undeclared.insert(catalog.object(name).space);
    if (start.holds(lowered_.live(name).exists()))
      present.insert(isNamespace(mapping_.realKey(name)) ? present.begin() : present.end(), name);
  }
  for (const std::string& space : undeclared) sandbox_.establish(sandbox_.namespaceKey(space));
  // Objects can name each other's UIDs in any order, so those are patched in once all exist.
  for (const Name name : present) {
    const Object wanted = mapping_.realOf(evaluate(lowered_.live(name), start));
    versions_[name] = {
        sandbox_.establish(mapping_.realKey(name), {.finalizers = wanted.finalizers, .fields = wanted.fields})};
    mapping_.bindUid(start.value(lowered_.live(name).uid()), versions_[name][0]->uid);
  }
  for (const Name name : present) {
    const ObjectKey& key = mapping_.realKey(name);
    const Object wanted = mapping_.realOf(evaluate(lowered_.live(name), start));
    SandboxReply reply = sandbox_.send(Verb::Patch, key, {wanted, *versions_[name][0]});
    if (reply.object && !key.kind.group.empty()) reply = sandbox_.send(Verb::PatchStatus, key, {wanted, *reply.object});
    if (!reply.object)
      throw InputError(fmt::format("{} refuses the starting state of {}: {}", sandbox_.client().server(),
                                   catalog.object(name).label, reply.message));
    versions_[name] = {reply.object};
    show({.by = {"start"},
          .verb = Verb::Create,
          .target = keyOf(catalog, name),
          .after = reply.object,
          .httpRequest = "POST, PATCH " + objectPath(key),
          .remark = replyText(mapping_, reply)});
  }
}

void ReplayClient::expect(const std::string& what, const Record& modelled, const Version& real) const {
  if (mapping_.matches(modelled, real)) return;
  throw Divergence(
      fmt::format("{} is {}, and in the model it is {}", what, mapping_.describe(real), mapping_.describe(modelled)));
}

void ReplayClient::noteCollectorWrites(Name name, int writes, const Version& now) {
  std::vector<Version>& versions = versions_.at(name);
  if (writes > 1 && versions.back() && !lowered_.processes.empty()) {
    // A cache can stop at any of the states in between, and only a watch shows those.
    const ObjectKey& key = mapping_.realKey(name);
    const std::vector<Json> changes =
        sandbox_.client().changesSince(collectionPath(key), key.name, versions.back()->version);
    for (int i = 0; i + 1 < writes && i < std::ssize(changes); ++i)
      versions.push_back(changes[i].is_null() ? Version() : decode(key, changes[i]));
  }
  if (writes > 0) versions.push_back(now);
}

ReplayClient::Version ReplayClient::cached(const Step& step, Name name, Interpreter& before) {
  const std::vector<Version>& versions = versions_.at(name);
  const int caches = lowered_.cachesOf(step.process, step.verb);
  if (before.holds(lowered_.caches->leavesOut(caches, name))) return std::nullopt;
  const auto behind = static_cast<std::size_t>(before.value(lowered_.caches->eventsBehind(caches, name)));
  if (behind >= versions.size())
    throw Divergence(
        fmt::format("the server has changed {} less often than the model", lowered_.catalog().object(name).label));
  const std::size_t index = versions.size() - 1 - behind;
  const Record modelled = evaluate(lowered_.caches->get(caches, name).object, before);
  Version version = versions[index];
  // R7: a Pod is Terminating for a moment before it goes, and no reply has shown that state.
  if (version && isPod(mapping_.realKey(name)) && behind > 0 && !versions[index + 1] && modelled.terminating().isTrue())
    version->terminating = true;
  expect("the cached " + lowered_.catalog().object(name).label, modelled, version);
  if (version) given_[{step.agent, step.request, name}] = {index, version->version};
  return version;
}

void ReplayClient::read(const Step& step, Interpreter& before, RunStep& taken) {
  const Name name = step.target;
  if (lowered_.readsCache(step.process, step.verb, lowered_.catalog().object(name).kind)) {
    const Version version = cached(step, name, before);
    const bool isStale = before.holds(lowered_.caches->eventsBehind(lowered_.cachesOf(step.process, step.verb), name));
    taken.seen = version;
    taken.remark = fmt::format("from the cache{}: {}{}", isStale ? ", STALE" : "",
                               version ? "resourceVersion " + version->version + ", " : "", mapping_.describe(version));
    return;
  }
  const SandboxReply reply = sandbox_.send(step.verb, mapping_.realKey(name));
  taken.httpRequest = requestText(reply.request);
  taken.remark = replyText(mapping_, reply);
  taken.before = taken.after = taken.seen = reply.object;
  expect("what the server returns", evaluate(lowered_.live(name), before), reply.object);
  if (reply.object) given_[{step.agent, step.request, name}] = {versions_.at(name).size() - 1, reply.object->version};
}

void ReplayClient::list(const Step& step, Interpreter& before, RunStep& taken) {
  const Catalog& catalog = lowered_.catalog();
  const bool fromCache = lowered_.readsCache(step.process, step.verb, step.kind);
  const std::string& space = catalog.strings[before.value(step.arguments->space)];
  std::map<std::string, std::string> labels;
  for (const auto& [key, value] : step.arguments->labels)
    labels[catalog.strings[before.value(key)]] = mapping_.realText(before.value(value));
  std::map<std::string, std::map<std::string, Object>> byCollection;
  std::vector<std::string> found;

  for (const Name name : catalog.names(step.kind)) {
    const ObjectKey& key = mapping_.realKey(name);
    if (!space.empty() && !key.space.empty() && space != catalog.object(name).space) continue;
    const bool listed = std::any_of(step.facts.begin(), step.facts.end(), [&](const Fact& fact) {
      return fact.kind == Fact::Kind::Listed && fact.subject == name && before.holds(fact.when);
    });
    if (listed) found.push_back(catalog.object(name).label);
    if (fromCache) {
      cached(step, name, before);
      continue;
    }
    const auto [items, isNew] = byCollection.try_emplace(collectionPath(key));
    if (isNew) {
      items->second = sandbox_.send(step.verb, key, {.labels = labels}).items;
      taken.httpRequest += (taken.httpRequest.empty() ? "GET " : ", ") + collectionPath(key);
    }
    const Version real = items->second.contains(key.name) ? Version(items->second.at(key.name)) : std::nullopt;
    expect("in the server's list, " + catalog.object(name).label,
           listed ? evaluate(lowered_.live(name), before) : Record(), real);
    if (real) given_[{step.agent, step.request, name}] = {versions_.at(name).size() - 1, real->version};
  }
  taken.remark = (fromCache ? "from the cache: " : "Ok: ") + (found.empty() ? "nothing" : enumerate(found));
}

Object ReplayClient::held(const Step& step, const Record& copy) {
  Object object = mapping_.realOf(copy);
  if (copy.exists().isFalse()) return object;
  const std::vector<Version>& versions = versions_.at(copy.name().constant());
  // The model knows only whether a copy is the latest. Mostly it is the one that its thread was given last.
  const auto fits = [&](std::size_t index) {
    return versions[index] && versions[index]->uid == object.uid &&
           (index + 1 == versions.size()) == copy[Part::Fresh].isTrue();
  };
  // The reply to the write that removes an object is of a state that was never stored. Any old version will do.
  object.version = "1";
  for (std::size_t index = 0; index < versions.size(); ++index) {
    if (fits(index)) object.version = versions[index]->version;
  }
  const auto given = given_.find({step.agent, step.request, copy.name().constant()});
  if (given != given_.end() && fits(given->second.first)) object.version = given->second.second;
  return object;
}

SandboxArguments ReplayClient::argumentsOf(const Step& step, Interpreter& before) {
  const Arguments& arguments = *step.arguments;
  SandboxArguments real{.object = held(step, evaluate(arguments.object, before)),
                        .from = held(step, evaluate(arguments.from, before)),
                        .lock = before.holds(arguments.lock),
                        .policy = static_cast<Policy>(before.value(arguments.policy)),
                        .force = before.holds(arguments.force),
                        .manager = lowered_.agents[step.agent].declaration.name.text,
                        .isStrategic = before.holds(arguments.isStrategic)};
  if (arguments.uid) real.uid = mapping_.realUid(before.value(*arguments.uid));
  for (const ListEdit& edit : arguments.edits)
    real.edits.push_back(
        {edit.kind, before.value(edit.index), lowered_.catalog().strings[before.value(edit.finalizer)]});
  // A Job is mapped to a custom kind, which has to be told its default.
  const Policy kindsDefault = defaultPolicy(lowered_.catalog().kindOf(step.target));
  if (real.policy == Policy::Default && kindsDefault != Policy::Background &&
      !before.holds(lowered_.live(step.target).finalizer(Strings::foregroundDeletion)))
    real.policy = kindsDefault;
  return real;
}

void ReplayClient::beginDelete(DelayingWebhook& webhook, const Step& step, Interpreter& before, RunStep& taken) {
  const ObjectKey& key = mapping_.realKey(step.target);
  DeleteUnderWay& begun = deletesUnderWay_[{step.agent, step.request}];
  begun.isUnderWay = step.arguments->isUnderWay;
  begun.write.emplace(webhook, sandbox_.client(), key, [this, &begun, key, real = argumentsOf(step, before)] {
    begun.reply = sandbox_.send(Verb::Delete, key, real);
  });
  taken.before = taken.after = latest(step.target);
  taken.httpRequest = "DELETE " + objectPath(key);
  taken.remark = "FAULT: the server has read the object, and the webhook delays the rest";
  if (!begun.write->isWaiting()) throw Unplayable("the server has not asked the webhook about the delete");
}

void ReplayClient::checkDeletesUnderWay(Interpreter& now) const {
  for (const auto& [thread, begun] : deletesUnderWay_) {
    if (!now.holds(begun.isUnderWay)) throw Unplayable("a delete that a real server has begun cannot be taken back");
    if (begun.write->hasExpired()) throw Unplayable(delayRanOut());
  }
}

SandboxReply ReplayClient::send(const Step& step, Interpreter& before) {
  if (before.holds(step.arguments->isUnderWay)) {
    auto begun = deletesUnderWay_.extract({step.agent, step.request});
    begun.mapped().write->finish();
    return begun.mapped().reply;
  }
  const SandboxArguments real = argumentsOf(step, before);
  if (rowOf(callTable, step.verb).method == ApiMethod::MergePatch && real.lock && real.from.version.empty())
    return {.reason = "Failed", .message = "the client has no version to lock with"};
  return sandbox_.send(step.verb, mapping_.realKey(step.target), real);
}

void ReplayClient::write(const Step& step, Interpreter& before, Interpreter& after, RunStep& taken) {
  const Name name = step.target;
  const SandboxReply reply = send(step, before);
  if (!reply.request.method.empty()) taken.httpRequest = requestText(reply.request);
  taken.remark = (step.isLate ? "LATE: " : "") + replyText(mapping_, reply) +
                 (step.loss == Loss::Reply ? "; FAULT, the reply is lost" : "");
  if (reply.reason == "Ok") taken.after = reply.object;
  const std::string expected =
      reasonOf(step.loss == Loss::Reply ? ErrorCode::None : static_cast<ErrorCode>(before.value(step.reply)));
  if (reply.reason != expected)
    throw Divergence(fmt::format("the server replies {}, and the model {}", reply.reason, expected));
  if (expected != "Ok") return;

  const Record was = evaluate(lowered_.live(name), before);
  const Record is = evaluate(lowered_.live(name), after);
  if (was.exists().isFalse() && reply.object) mapping_.bindUid(is.uid().constant(), reply.object->uid);
  // If it is gone, the next look at the cluster shows that.
  const Version stored = is.exists().isTrue() ? reply.object : std::nullopt;
  taken.after = stored;
  expect("what the server returns", is, stored);
  if (was != is) versions_.at(name).push_back(stored);
  if (step.verb != Verb::Delete && stored && step.loss == Loss::None && !step.isLate)
    given_[{step.agent, step.request, name}] = {versions_.at(name).size() - 1, stored->version};
}

void ReplayClient::perform(const Step& step, Interpreter& before, Interpreter& after, RunStep& taken) {
  if (versions_.contains(step.target)) taken.before = taken.after = latest(step.target);
  if (step.loss == Loss::Request) {
    taken.remark = "FAULT, the call fails, and nothing is sent";
  } else if (isList(step.verb) ? lowered_.catalog().kinds[step.kind].external : !mapping_.isReal(step.target)) {
    taken.remark = "outside Kubernetes, so in the model only";
  } else if (isWrite(step.verb) && hasImmutableFields(lowered_.catalog(), step.target) &&
             before.value(step.reply) == codeOf(ErrorCode::Invalid)) {
    taken.remark = "Invalid in the model, and not sent: the kind that stands in has no immutable fields";
  } else if (isList(step.verb)) {
    list(step, before, taken);
  } else if (isRead(step.verb)) {
    read(step, before, taken);
  } else {
    write(step, before, after, taken);
  }
}

}  // namespace probate
