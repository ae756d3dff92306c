#include "cluster/sandbox/delaying_webhook.h"

#include <fmt/core.h>

#include "base/base64.h"
#include "cluster/sandbox/object_json.h"

namespace probate {
namespace {

constexpr const char* webhooksPath = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

Json webhookRule(const std::string& group, const std::vector<std::string>& resources, const std::string& scope) {
  return {{"apiGroups", Json::array({group})},
          {"apiVersions", Json::array({"v1"})},
          {"operations", Json::array({"CREATE", "UPDATE", "DELETE"})},
          {"resources", resources},
          {"scope", scope}};
}

Json configurationOf(const Sandbox& sandbox, const LoopbackServer& server) {
  // If this process dies, the server goes on without the webhook.
  Json webhook = {{"name", "delay." + sandbox.group()},
                  {"admissionReviewVersions", Json::array({"v1"})},
                  {"sideEffects", "None"},
                  {"failurePolicy", "Ignore"},
                  {"timeoutSeconds", 30}};
  webhook["clientConfig"] = {{"url", server.url()}, {"caBundle", toBase64(server.certificate())}};
  // The selector lets every cluster-scoped object through, so the rules name only the sandbox's own such kinds.
  webhook["namespaceSelector"]["matchLabels"][sandboxLabel] = sandbox.id();
  webhook["rules"] =
      Json::array({webhookRule("", {"secrets", "configmaps", "pods", "persistentvolumeclaims"}, "Namespaced"),
                   webhookRule(sandbox.group(), {"*/*"}, "*")});
  Json configuration = {{"apiVersion", "admissionregistration.k8s.io/v1"}, {"kind", "ValidatingWebhookConfiguration"}};
  configuration["metadata"]["name"] = sandbox.group();
  configuration["metadata"]["labels"][sandboxLabel] = sandbox.id();
  configuration["webhooks"] = Json::array({webhook});
  return configuration;
}

}  // namespace

struct DelayingWebhook::Hold::State {
  ObjectKey key;
  Of requests = Of::OurNextWrite;
  std::optional<HeldRequest> request;
  std::size_t arrivals = 0;
  std::size_t releases = 0;
  bool hasExpired = false;
};

DelayingWebhook::DelayingWebhook(Sandbox& sandbox, std::chrono::seconds patience)
    : sandbox_(sandbox),
      probe_(sandbox.keyFor("ConfigMap", "0-webhook", "probe")),
      server_([this](const std::string& body) { return review(body); }) {
  ApiClient& client = sandbox.client();
  if (!client.isOnLoopback())
    throw WebhookUnavailable(client.server() + " is not reached over loopback, so it cannot call a webhook there");
  enrol();
  const auto isCalled = [this] {
    sandbox_.send(Verb::Create, probe_);
    const std::lock_guard lock(mutex_);
    return ourUser_.has_value();
  };
  if (client.waitUntil(isCalled, patience)) return;
  removeWebhook(sandbox);
  throw WebhookUnavailable(client.server() +
                           " has not called a webhook on loopback, which it cannot do from a container or through a "
                           "tunnel, and the webhook was removed again");
}

void DelayingWebhook::enrol() {
  sandbox_.establish(sandbox_.namespaceKey("0-webhook"));
  try {
    sandbox_.client().require({"POST", webhooksPath, configurationOf(sandbox_, server_).dump()});
  } catch (const InputError& error) {
    throw WebhookUnavailable(error.diagnostics()[0].message);
  }
}

std::string DelayingWebhook::review(const std::string& body) {
  const Json question = parseMessage(body);
  delay(memberAt(question, {"request"}));
  Json answer = {{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}};
  answer["response"] = {{"uid", textAt(question, {"request", "uid"})}, {"allowed", true}};
  return answer.dump();
}

void DelayingWebhook::delay(const Json& request) {
  const ObjectKey key{textAt(request, {"namespace"}),
                      textAt(request, {"name"}),
                      {textAt(request, {"kind", "kind"}), textAt(request, {"kind", "group"})}};
  const std::string user = textAt(request, {"userInfo", "username"});
  const bool deletes = textAt(request, {"operation"}) == "DELETE";
  std::unique_lock lock(mutex_);
  if (key == probe_ && !ourUser_) ourUser_ = user;
  // A request that finds its object changed is reviewed again, and the second review of our own goes through.
  const auto found = std::find_if(holds_.begin(), holds_.end(), [&](const auto& hold) {
    if (hold->key != key || hold->request) return false;
    return hold->requests == Hold::Of::OurNextWrite ? user == ourUser_ && hold->arrivals == 0
                                                    : user != ourUser_ && deletes;
  });
  if (found == holds_.end()) return;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list may change while this waits.
  const std::shared_ptr<Hold::State> hold = *found;
  hold->request = {!textAt(request, {"options", "preconditions", "resourceVersion"}).empty(),
                   decode(key, memberAt(request, {"oldObject"}))};
  const std::size_t number = ++hold->arrivals;
  if (released_.wait_for(lock, longestDelay, [&] { return hold->releases >= number; })) return;
  hold->request.reset();
  hold->hasExpired = true;
}

DelayingWebhook::Hold::Hold(DelayingWebhook& webhook, const ObjectKey& key, Of requests)
    : webhook_(webhook), state_(std::make_shared<State>(State{key, requests})) {
  const std::lock_guard lock(webhook.mutex_);
  webhook.holds_.push_back(state_);
}

DelayingWebhook::Hold::~Hold() {
  {
    const std::lock_guard lock(webhook_.mutex_);
    webhook_.holds_.remove(state_);
  }
  release();
}

std::optional<HeldRequest> DelayingWebhook::Hold::request() const {
  const std::lock_guard lock(webhook_.mutex_);
  return state_->request;
}

void DelayingWebhook::Hold::release() {
  const std::lock_guard lock(webhook_.mutex_);
  state_->request.reset();
  state_->releases = state_->arrivals;
  webhook_.released_.notify_all();
}

bool DelayingWebhook::Hold::hasExpired() const {
  const std::lock_guard lock(webhook_.mutex_);
  return state_->hasExpired;
}

DelayedWrite::DelayedWrite(DelayingWebhook& webhook, ApiClient& client, const ObjectKey& key,
                           std::function<void()> send)
    : hold_(webhook, key, DelayingWebhook::Hold::Of::OurNextWrite) {
  reply_ = std::async(std::launch::async, std::move(send));
  client.waitUntil(
      [this] { return isWaiting() || reply_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; },
      DelayingWebhook::longestDelay);
}

void DelayedWrite::finish() {
  hold_.release();
  reply_.get();
}

bool removeWebhook(const Sandbox& sandbox) {
  const std::string path = fmt::format("{}/{}", webhooksPath, sandbox.group());
  ApiClient& client = sandbox.client();
  // A user who has no rights to webhooks has not registered one.
  return client.mayGet(path) && client.send({"DELETE", path}).ok();
}

}  // namespace probate
