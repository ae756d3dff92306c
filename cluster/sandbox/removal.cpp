// Removes a sandbox, whose objects may be held by finalizers that no controller will take off. It works from what the
// server lists, so it can also remove what another process has left. Each `removalPass` takes off Probate's own
// finalizers and deletes the namespaces, or the definitions once no namespace is left. `removeSandbox` repeats it until
// nothing is found. Start at `inFreshSandbox`.

#include "cluster/sandbox/removal.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "base/text.h"
#include "cluster/sandbox/delaying_webhook.h"
#include "cluster/sandbox/object_json.h"

namespace probate {
namespace {

constexpr const char* namespacesPath = "/api/v1/namespaces";
/// Admission adds it, so it has no field manager.
constexpr const char* claimProtection = "kubernetes.io/pvc-protection";
constexpr const char* definitionsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

std::vector<Json> labelled(const Sandbox& sandbox, const std::string& path) {
  std::vector<Json> items = sandbox.client().list(path, fmt::format("{}={}", sandboxLabel, sandbox.id()));
  // A label can be copied, so the name has to agree.
  std::erase_if(items, [&](const Json& item) {
    const std::string name = textAt(item, {"metadata", "name"});
    return !name.starts_with(fmt::format("probate-{}-", sandbox.id())) && !name.ends_with("." + sandbox.group());
  });
  return items;
}

bool isOthers(const Json& object, const std::string& finalizer) {
  const Json& entries = memberAt(object, {"metadata", "managedFields"});
  return finalizer == claimProtection || std::any_of(entries.begin(), entries.end(), [&](const Json& entry) {
           return !textAt(entry, {"manager"}).starts_with("probate") &&
                  memberAt(entry, {"fieldsV1", "f:metadata", "f:finalizers"}).contains("v:" + Json(finalizer).dump());
         });
}

/// If the object has changed meanwhile the patch fails, and the next pass tries again.
void release(Sandbox& sandbox, ObjectKey key, const Json& item) {
  key.name = textAt(item, {"metadata", "name"});
  const Object held = decode(key, item);
  Object released = held;
  std::erase_if(released.finalizers, [&](const std::string& finalizer) { return !isOthers(item, finalizer); });
  if (released.finalizers != held.finalizers)
    sandbox.send(Verb::Patch, key, {.object = released, .from = held, .lock = true});
  // Its node does not exist, so no kubelet will end its grace period.
  if (isPod(key) && textAt(item, {"spec", "schedulerName"}) == "probate-none")
    sandbox.send(Verb::Delete, key, {.force = true});
}

/// Returns how many namespaces and definitions it found.
std::size_t removalPass(Sandbox& sandbox) {
  ApiClient& client = sandbox.client();
  const std::vector<Json> namespaces = labelled(sandbox, namespacesPath);
  const std::vector<Json> definitions = labelled(sandbox, definitionsPath);
  const auto isBeingDeleted = [](const Json& item) { return !textAt(item, {"metadata", "deletionTimestamp"}).empty(); };
  std::vector<ObjectKey> collections;
  for (const Json& space : namespaces) {
    const ObjectKey key{"", textAt(space, {"metadata", "name"}), {"Namespace"}};
    release(sandbox, key, space);
    for (const char* kind : {"Secret", "ConfigMap", "Pod", "PersistentVolumeClaim"})
      collections.push_back({key.name, "", {kind}});
  }
  for (const Json& definition : definitions) {
    collections.push_back({.kind = {textAt(definition, {"spec", "names", "kind"}), sandbox.group()}});
    // The namespace controller would fail on a kind that goes while it is at work.
    if (namespaces.empty() && !isBeingDeleted(definition))
      client.send({"DELETE", fmt::format("{}/{}", definitionsPath, textAt(definition, {"metadata", "name"}))});
  }
  for (ObjectKey& collection : collections) {
    for (const Json& item : client.list(collectionPath(collection))) {
      collection.space = textAt(item, {"metadata", "namespace"});
      const bool isInside =
          collection.space.empty() || collection.space.starts_with(fmt::format("probate-{}-", sandbox.id()));
      if (isInside) release(sandbox, collection, item);
    }
  }
  // Last, since a namespace controller that meets a Pod puts off its next try until the grace period may be over.
  for (const Json& space : namespaces) {
    if (!isBeingDeleted(space))
      sandbox.send(Verb::Delete, {"", textAt(space, {"metadata", "name"}), {"Namespace"}},
                   {.policy = Policy::Background});
  }
  return namespaces.size() + definitions.size();
}

std::string shellWord(const std::string& text) {
  if (text.find_first_of(" \t\"'\\$`*?()[]{}<>|&;#~!") == std::string::npos) return text;
  std::string word = "'";
  for (const char each : text) word += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return word + "'";
}

std::string whatIsLeft(const Sandbox& sandbox) {
  const Kubeconfig& config = sandbox.client().config();
  return fmt::format(
      "the namespaces probate-{0}-* and the kinds of {1}; to remove them, run: probate conform --kubeconfig {2} "
      "--context {3} --clean {0}",
      sandbox.id(), sandbox.group(), shellWord(config.path), shellWord(config.context));
}

}  // namespace

std::size_t removeSandbox(Sandbox& sandbox) {
  constexpr std::chrono::seconds patience(120);
  std::size_t most = removeWebhook(sandbox) ? 1 : 0;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  const auto hasProgressed = [&] {
    const std::size_t left = removalPass(sandbox);
    most = std::max(most, left);
    if (left > 0) sandbox.client().pause(std::chrono::milliseconds(500));
    return left < std::exchange(fewest, std::min(fewest, left));
  };
  while (fewest > 0) {
    if (!sandbox.client().waitUntil(hasProgressed, patience))
      throw InputError(
          fmt::format("{} has deleted nothing more in {} seconds", sandbox.client().server(), patience.count()));
  }
  return most;
}

void inFreshSandbox(ApiClient& client, const SandboxOptions& options, const std::function<void(Sandbox&)>& work) {
  Sandbox sandbox(client, Sandbox::freshId());
  client.isStopped = options.isInterrupted;
  try {
    // These are the requests with which it is removed, so nothing is made if they are refused.
    sandbox.release();
    removalPass(sandbox);
  } catch (const InputError& error) {
    Diagnostic diagnostic = error.diagnostics()[0];
    diagnostic.message += "; nothing was created";
    throw InputError({diagnostic});
  }

  std::exception_ptr failure;
  std::optional<Diagnostic> problem;
  try {
    options.note(fmt::format("Working on {} as {}. Its collector can take half a minute to notice new kinds.",
                             client.server(), sandbox.id()));
    work(sandbox);
  } catch (const InputError& error) {
    problem = error.diagnostics()[0];
  } catch (...) {
    failure = std::current_exception();
  }
  client.isStopped = nullptr;
  bool isLeft = options.keep;
  try {
    if (!options.keep && !problem) options.note("Cleaning up.");
    if (!options.keep) removeSandbox(sandbox);
    // Nothing answers the webhook once this process has ended.
    if (options.keep) removeWebhook(sandbox);
  } catch (const InputError& error) {
    isLeft = true;
    if (!problem) problem = error.diagnostics()[0];
  }
  if (problem && isLeft) problem->hint = "left behind: " + whatIsLeft(sandbox);
  if (problem && !isLeft) problem->message += "; nothing was left behind";
  if (problem) throw InputError({*problem});
  if (isLeft) options.note("Kept " + whatIsLeft(sandbox));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace probate
