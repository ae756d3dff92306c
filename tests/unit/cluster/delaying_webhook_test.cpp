#include "cluster/sandbox/delaying_webhook.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/base64.h"
#include "tests/support/mock_server.h"

namespace probate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Against a server that stores nothing but the webhook's configuration.
class WebhookOnMock : public testing::Test {
 protected:
  std::string whyUnavailable(Kubeconfig config = {}) {
    config.server = server_.url();
    ApiClient other(config);
    Sandbox elsewhere(other, sandbox.id());
    try {
      const DelayingWebhook webhook(elsewhere, std::chrono::seconds(0));
    } catch (const WebhookUnavailable& why) {
      return why.what();
    }
    return "it is available";
  }

  /// Asks the webhook as an API server would.
  bool allows(const std::string& operation, const ObjectKey& key, const std::string& user) {
    const Json& address = configuration["webhooks"][0]["clientConfig"];
    ApiClient caller({.server = address["url"], .authority = fromBase64(address["caBundle"]).value()});
    Json request = {{"uid", "7"}, {"operation", operation}, {"namespace", key.space}, {"name", key.name}};
    request["kind"] = {{"kind", key.kind.name}, {"group", key.kind.group}};
    request["userInfo"]["username"] = user;
    const Json answer = caller.require({"POST", "/", Json{{"request", request}}.dump()});
    return textAt(answer, {"response", "uid"}) == "7" && flagAt(answer, {"response", "allowed"});
  }

  [[nodiscard]] std::string url() const { return server_.url(); }

  bool callsWebhook = true;
  bool forbidsWebhooks = false;
  Json configuration;
  std::vector<std::string> methodsOnWebhooks;

 private:
  void answer(const httplib::Request& request, httplib::Response& response) {
    if (request.path.find("validatingwebhookconfigurations") != std::string::npos) {
      methodsOnWebhooks.push_back(request.method);
      if (forbidsWebhooks) return respond(response, 403, R"({"reason": "Forbidden", "message": "no right"})");
      if (request.method == "POST") configuration = Json::parse(request.body);
    }
    if (callsWebhook && request.path.ends_with("/configmaps"))
      allows("CREATE", sandbox.keyFor("ConfigMap", "0-webhook", "probe"), "us");
    respond(response, 200, request.method == "POST" ? request.body : "{}");
  }

  MockServer server_{[this](const auto& request, auto& response) { answer(request, response); }};

 protected:
  ApiClient client{{.server = server_.url()}};
  Sandbox sandbox{client, Sandbox::freshId()};
};

TEST_F(WebhookOnMock, IsForTheSandboxAloneAndCannotBlockTheServer) {
  const DelayingWebhook webhook(sandbox);
  const Json& registered = configuration["webhooks"][0];
  EXPECT_EQ(registered["failurePolicy"], "Ignore");
  EXPECT_EQ(registered["namespaceSelector"]["matchLabels"]["probate.test/scene"], sandbox.id());
  ASSERT_FALSE(registered["rules"].empty());
  for (const Json& rule : registered["rules"])
    EXPECT_TRUE(rule["scope"] == "Namespaced" || rule["apiGroups"] == Json::array({sandbox.group()})) << rule;
}

TEST_F(WebhookOnMock, DelaysOnlyTheRequestThatItIsToldToAndThenAllowsIt) {
  DelayingWebhook webhook(sandbox);
  const ObjectKey key = sandbox.keyFor("Secret", "ns", "key");
  bool wasAllowed = false;
  DelayedWrite write(webhook, client, key, [&] { wasAllowed = allows("DELETE", key, "us"); });
  EXPECT_TRUE(allows("UPDATE", key, "us"));
  EXPECT_TRUE(allows("DELETE", key, "collector"));
  EXPECT_TRUE(write.isWaiting());
  write.finish();
  EXPECT_TRUE(wasAllowed);

  const DelayingWebhook::Hold hold(webhook, key, DelayingWebhook::Hold::Of::ControlPlanesDeletes);
  EXPECT_TRUE(allows("DELETE", key, "us"));
  EXPECT_TRUE(allows("UPDATE", key, "collector"));
  EXPECT_TRUE(allows("DELETE", sandbox.keyFor("ConfigMap", "ns", "key"), "collector"));
  EXPECT_FALSE(hold.hasExpired());
}

TEST_F(WebhookOnMock, IsNotRegisteredWithAServerBehindAProxy) {
  EXPECT_THAT(whyUnavailable({.proxy = url()}), HasSubstr("is not reached over loopback"));
  EXPECT_THAT(methodsOnWebhooks, ElementsAre());
}

TEST_F(WebhookOnMock, IsRemovedAgainIfTheServerNeverCallsIt) {
  callsWebhook = false;
  EXPECT_THAT(whyUnavailable(), HasSubstr("has not called a webhook on loopback"));
  EXPECT_THAT(methodsOnWebhooks, ElementsAre("POST", "GET", "DELETE"));
}

TEST_F(WebhookOnMock, AUserWithNoRightToItIsToldAndCanStillCleanUp) {
  forbidsWebhooks = true;
  EXPECT_THAT(whyUnavailable(), HasSubstr("no right"));
  EXPECT_FALSE(removeWebhook(sandbox));
}

}  // namespace
}  // namespace probate::test
