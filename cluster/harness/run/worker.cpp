#include "cluster/harness/run/worker.h"

#include <fmt/core.h>

#include "base/json_access.h"
#include "base/text.h"
#include "cluster/harness/processes/procfs.h"

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view webhookPortMark = "{webhookPort}";

/// These are controller-runtime's defaults, with run/tmp as TMPDIR.
constexpr int usualWebhookPort = 9443;
constexpr std::string_view webhookCerts = "run/tmp/k8s-webhook-server/serving-certs";

bool isEstablished(const HttpReply& definition) {
  const Json object = Json::parse(definition.body, nullptr, false);
  const Json& conditions = memberAt(object, {"status", "conditions"});
  return std::any_of(conditions.begin(), conditions.end(), [](const Json& condition) {
    return textAt(condition, {"type"}) == "Established" && textAt(condition, {"status"}) == "True";
  });
}

}  // namespace

Worker::Worker(const Subject& subject, Limits& limits)
    : subject_(subject),
      manifests_(subject.manifests),
      hasWebhooks_(harness::hasWebhooks(manifests_)),
      loop_(keys_, limits),
      plane_(subject.programs, keys_, folder_, loop_),
      redactor_(manifests_.redactor),
      webhookPort_(mentions(subject.config, webhookPortMark) ? ownWebhookPort_.number() : usualWebhookPort),
      running_(operators()),
      clients_(operators() + 1) {
  installDefinitions();
  resolveManifests();
  store_.emplace(loop_, plane_.etcdPort());
  gate_.emplace(loop_, api(), *store_, redactor_, keys_.certificatePem());
  startControllers();
}

Participant Worker::participantOf(std::size_t client) const {
  if (client == operators()) return {"gc", Role::Collector};
  const std::string& name = config().operators[client].name;
  return {name, Role::Controller, name};
}

void Worker::create(const Manifest& manifest) {
  constexpr int conflict = 409;
  const HttpReply reply = api().client().call(
      strictly(api().creation(withLocalWebhooks(manifest.object, webhookPort_, webhookKeys_.certificatePem()))));
  const std::string kind = kindIn(manifest.object).name;
  // These often come twice, as with one folder for --crds and --setup.
  if (reply.status == conflict && (kind == "Namespace" || kind == "CustomResourceDefinition")) return;
  if (!reply.isSuccess()) throw manifest.error("the API server refuses it: " + redactor_.redacted(refusalIn(reply)));
}

void Worker::installDefinitions() {
  for (const Manifest& each : manifests_.definitions) create(each);
  for (const Manifest& each : manifests_.definitions) {
    const std::string path = api().pathOf(keyOf(each.object));
    const GroupKind kind{textAt(each.object, {"spec", "names", "kind"}), textAt(each.object, {"spec", "group"})};
    const Json& versions = memberAt(each.object, {"spec", "versions"});
    const bool isServed =
        std::any_of(versions.begin(), versions.end(), [](const Json& one) { return flagAt(one, {"served"}); });
    plane_.await("the CRD " + keyOf(each.object).name, [&] {
      if (api().find(kind) == nullptr && isEstablished(api().get(path))) api().discover();
      return api().find(kind) != nullptr || !isServed;
    });
  }
}

void Worker::resolveManifests() {
  std::set<std::string> spaces = {manifests_.space};
  for (std::vector<Manifest>* list : {&manifests_.setup, &manifests_.applied, &manifests_.edits}) {
    for (Manifest& each : *list) {
      const ObjectKey key = keyOf(each.object);
      const Resource* resource = api().find(key.kind);
      const std::string apiVersion = textAt(each.object, {"apiVersion"});
      if (resource == nullptr) {
        throw each.error(fmt::format("the API server has no such kind in {}", apiVersion),
                         "give its CustomResourceDefinition with --crds, or under crds in a test's file");
      }
      each.object["metadata"].erase("namespace");
      if (resource->isNamespaced)
        each.object["metadata"]["namespace"] = *spaces.insert(key.space.empty() ? manifests_.space : key.space).first;
    }
  }
  for (const Manifest& edit : manifests_.edits) {
    if (std::none_of(manifests_.applied.begin(), manifests_.applied.end(),
                     [&](const Manifest& each) { return keyOf(each.object) == keyOf(edit.object); }))
      throw edit.error("this edit is of no applied object", "an edit has the kind, namespace and name of one");
  }
  std::vector<Manifest>& setup = manifests_.setup;
  for (const std::string& space : spaces)
    setup.push_back(
        {{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", space}}}}, manifests_.applied[0].place});
  // Webhooks come last, since the operator that serves them is not running yet.
  const auto turnOf = [](const Manifest& each) {
    const GroupKind kind = kindIn(each.object);
    return std::pair(!kind.isCore("Namespace"), kind.group == "admissionregistration.k8s.io");
  };
  std::stable_sort(setup.begin(), setup.end(),
                   [&](const Manifest& a, const Manifest& b) { return turnOf(a) < turnOf(b); });
}

// The collector is at work once it wants to delete an object whose owner never was.
void Worker::startControllers() {
  clients_.back() = {.process = &plane_.startControllers(gate_->admit(operators(), "default")),
                     .started = Clock::now()};
  const Json owner = {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"name", "nobody"}, {"uid", "none"}};
  create(
      {{{"apiVersion", "v1"},
        {"kind", "ConfigMap"},
        {"metadata", {{"namespace", "default"}, {"name", "ownerless"}, {"ownerReferences", Json::array({owner})}}}}});
  plane_.await("the garbage collector", [this] {
    for (Watch& watch : gate_->watches()) {
      while (!watch.events().empty()) watch.deliver();
    }
    bool isAtWork = false;
    for (const HeldRequest& held : gate_->takeRequests()) {
      isAtWork = isAtWork || held.api.verb == Verb::Delete;
      held.incoming->answer(gate_->forward(held.incoming->request()));
    }
    return isAtWork;
  });
  settle();
  collectorWatches_ = gate_->watchesOf(operators());
}

bool Worker::reset() {
  for (std::size_t index = 0; index < operators(); ++index) {
    clients_[index] = {};
    running_[index].reset();
    gate_->dismiss(index);
  }
  ports_.clear();
  folder_.remove("run");
  folder_.write(fmt::format("{}/tls.crt", webhookCerts), webhookKeys_.certificatePem());
  folder_.write(fmt::format("{}/tls.key", webhookCerts), webhookKeys_.keyPem());
  plane_.requireRunning();
  loop_.runUntil([this] { return !gate_->isBusy(); }, 1min);
  redactor_ = manifests_.redactor;
  return store_->undo();
}

void Worker::createSetup() {
  for (const Manifest& each : manifests_.setup) create(each);
  store_->sync();
}

std::string Worker::expanded(std::string text, const std::string& kubeconfig,
                             const std::map<std::string, std::string>& marks) {
  constexpr std::string_view portMark = "{port}";
  for (std::size_t at = text.find(portMark); at != std::string::npos; at = text.find(portMark))
    text.replace(at, portMark.size(), std::to_string(ports_.emplace_back().number()));
  text = replaceAll(text, webhookPortMark, std::to_string(webhookPort_));
  text = replaceAll(text, "{webhookCerts}", fmt::format("{}/{}", folder_.path(), webhookCerts));
  text = replaceAll(replaceAll(text, "{kubeconfig}", kubeconfig), "{namespace}", manifests_.space);
  for (const auto& [mark, value] : marks) text = replaceAll(text, mark, value);
  return text;
}

void Worker::start(std::size_t index, const std::map<std::string, std::string>& marks) {
  const OperatorConfig& given = config().operators[index];
  const std::string home = fmt::format("run/home-{}", index);
  const std::string kubeconfig = folder_.write(home + "/.kube/config", gate_->admit(index, manifests_.space));
  std::map<std::string, std::string> variables = ambientEnvironment();
  // Each of these can lead a client to the user's own cluster. GOTRACEBACK can hide the stacks that give lines.
  std::erase_if(variables, [](const auto& entry) {
    return entry.first.starts_with("KUBERNETES_") || entry.first == "GOTRACEBACK" || entry.first == "PROBATE_FOLDER";
  });
  variables["HOME"] = folder_.path() + "/" + home;
  variables["KUBECONFIG"] = kubeconfig;
  variables["TMPDIR"] = folder_.path() + "/run/tmp";
  for (const char* name : {"NO_PROXY", "no_proxy"})
    variables[name] += variables[name].empty() ? "127.0.0.1" : ",127.0.0.1";
  for (const auto& [name, value] : given.environment) variables[name] = expanded(value, kubeconfig, marks);

  std::vector<std::string> environment = {folder_.marker()};
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
  std::vector<std::string> command = given.command;
  for (std::string& word : command) word = expanded(word, kubeconfig, marks);
  running_[index] = std::make_unique<ProcessGroup>(command, environment, config().directory);
  clients_[index] = {.process = running_[index].get(), .started = Clock::now()};
}

void Worker::kill(std::size_t index) {
  clients_[index] = {};
  running_[index].reset();
  gate_->dismiss(index);
  loop_.runUntil([this] { return !gate_->isBusy(); }, 1min);
  store_->dropLeases(gate_->takeLeasesOf(index));
}

bool Worker::servesWebhooks() {
  return std::any_of(running_.begin(), running_.end(), [this](const auto& each) {
    return each && listeningPorts(each->processes()).contains(webhookPort_);
  });
}

std::optional<int> Worker::fixedPort() {
  for (const auto& each : running_) {
    for (const int port : each ? listeningPorts(each->processes()) : std::set<int>()) {
      const auto isReserved = [&](const ReservedPort& reserved) { return reserved.number() == port; };
      if (!isReserved(ownWebhookPort_) && std::none_of(ports_.begin(), ports_.end(), isReserved)) return port;
    }
  }
  return std::nullopt;
}

InputError Worker::errorAbout(std::size_t index, const std::string& problem, const std::string& hint) {
  constexpr std::size_t lines = 12;
  for (const Change& change : store_->changes()) {
    if (change.after && change.key.kind.isCore("Secret")) redactor_.addSecret(*change.after);
  }
  return programError(
      config().operators[index].name + " " + problem,
      running_[index] ? redactor_.lastLines(running_[index]->output(), lines) : std::vector<std::string>(), hint);
}

// A cached read cannot be seen, so a client has finished reacting when all its threads sleep and none has a timer that
// is about to fire. That covers back-off, throttling, and an informer that starts at the first read.
Duration Worker::timeToLookAgain(std::size_t index) {
  Client& client = clients_[index];
  const std::optional<Clock::time_point> contact = gate_->lastContact(index);
  if (client.process == nullptr || (contact && contact == client.restsSince) || client.process->ending()) return 0s;
  if (!contact) return Clock::now() - client.started > 1s ? 0ms : 20ms;
  if (!client.isGo || !*client.isGo || client.tree.size() > 1) client.tree = client.process->processes();
  if (!client.isGo) client.isGo = std::any_of(client.tree.begin(), client.tree.end(), isGoProgram);

  const Duration silence = Clock::now() - *contact;
  const Activity activity = activityOf(client.tree);
  // Work queues tick twice a second, so a client that has a request waiting, or has many queues, gets less time.
  const bool isPatient = index < operators() && !gate_->hasRequestOf(index);
  const std::chrono::milliseconds near = isPatient ? 120ms : 12ms;
  Duration needed = *client.isGo && activity.showsTimers ? 0ms : 25ms;
  if (!activity.showsTimers && isPatient) needed = near;
  if (activity.nextTimer && *activity.nextTimer <= near) needed = 2 * near;
  if (activity.isRunning) needed = 10s;
  if (silence >= needed) return 0s;
  // A request ends the pause at once, so it delays only the finding that nothing comes.
  const Duration pause =
      activity.isRunning ? silence / 4 : std::min<Duration>(activity.nextTimer.value_or(near) / 3, needed - silence);
  return std::clamp<Duration>(pause, 400us, 20ms);
}

void Worker::settle() {
  const Clock::time_point end = Clock::now() + 40s;
  for (Duration pause = 0s; Clock::now() < end;) {
    loop_.turn(pause);
    pause = gate_->isBusy() ? 20ms : 0ms;
    if (pause > 0s) continue;
    // What the last turn has given the clients is sent in this one.
    loop_.turn(0s);
    const std::size_t traffic = loop_.traffic();
    for (std::size_t index = 0; pause == 0s && index < clients_.size(); ++index) pause = timeToLookAgain(index);
    if (pause > 0s) continue;
    loop_.turn(0s);
    if (loop_.traffic() == traffic && !gate_->isBusy()) break;
  }
  for (std::size_t index = 0; index < clients_.size(); ++index) clients_[index].restsSince = gate_->lastContact(index);
}

}  // namespace probate::harness
