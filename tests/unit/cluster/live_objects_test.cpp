// What the server does with patches, names, timestamps and selectors, on the control plane of `scripts/test --live`.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/cluster_live.h"

namespace probate::test {
namespace {

// Each of these models asserts what the rules give, and its story is the run that comes to its end.
TEST_F(ClusterLive, StrategicMergePatchesSecretTypesListFieldsAndUidLabelsAgreeWithTheModel) {
  const std::map<std::string, std::string> properties = {{"strategic-merge", "unfinished"},
                                                         {"secret-type", "unfinished"},
                                                         {"list-fields", "short"},
                                                         {"uid-in-label", "unadopted"}};
  for (const auto& [model, property] : properties) {
    SCOPED_TRACE(model);
    expectEnd(replay("tests/litmus/" + model + ".probate", property, {}), 0, "\nreproduced: ");
  }
}

TEST_F(ClusterLive, GeneratedNamesTimestampsAndSelectorsAreAsTheRulesSay) {
  ApiClient client(loadKubeconfig(kubeconfig));
  const Json space = client.require({"POST", "/api/v1/namespaces", R"({"metadata": {"name": "probate-pfacts"}})"});
  const std::string spacePath = "/api/v1/namespaces/" + textAt(space, {"metadata", "name"});
  const std::string secrets = spacePath + "/secrets";
  const HttpRequest create{"POST", secrets, R"({"metadata": {"generateName": "key-", "labels": {"app": "db"}}})"};
  const Json first = client.require(create);
  const Json second = client.require(create);
  const std::string name = textAt(second, {"metadata", "name"});
  EXPECT_NE(textAt(first, {"metadata", "name"}), name);
  EXPECT_THAT(textAt(second, {"metadata", "creationTimestamp"}), testing::ContainsRegex("T[0-9]{2}(:[0-9]{2}){2}Z$"));

  const std::string path = secrets + "/" + name;
  for (const char* patch :
       {R"({"metadata": {"labels": {"app": "web"}}})", R"({"metadata": {"labels": {"app": "db"}}})"})
    client.require({"PATCH", path, patch, "application/merge-patch+json"});
  const std::string watch = "?watch=1&timeoutSeconds=2&labelSelector=app%3Ddb&resourceVersion=";
  std::istringstream lines(
      client.exchange({"GET", secrets + watch + textAt(second, {"metadata", "resourceVersion"})}).body);
  std::vector<std::string> events;
  for (std::string line; std::getline(lines, line);) {
    const Json event = parseMessage(line);
    events.push_back(textAt(event, {"type"}) + " " + textAt(event, {"object", "metadata", "labels", "app"}));
  }
  EXPECT_THAT(events, testing::ElementsAre("DELETED db", "ADDED db"));
  client.require({"DELETE", spacePath});
}

}  // namespace
}  // namespace probate::test
