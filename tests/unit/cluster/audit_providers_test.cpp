#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/audit/log/causal_order.h"
#include "tests/support/auditing.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const char* const someTime = "2026-12-25T10:20:00.000Z";

Json cloudWatchRecord(const Json& event) {
  return {{"logStreamName", "kube-apiserver-audit-1"}, {"timestamp", 1}, {"message", event.dump()}, {"eventId", "1"}};
}

Json azureRecord(const Json& event) {
  return {
      {"category", "kube-audit"}, {"resourceId", "/A"}, {"properties", {{"log", event.dump()}}}, {"time", someTime}};
}

/// The Azure CLI gives every column as a string.
Json azureRow(const Json& event) {
  const auto column = [&](const char* key) { return event.contains(key) ? event[key].dump() : "None"; };
  return {{"AuditId", event["auditID"]},
          {"Level", event["level"]},
          {"Stage", event["stage"]},
          {"Verb", event["verb"]},
          {"RequestUri", event["requestURI"]},
          {"User", event.value("impersonatedUser", event["user"]).dump()},
          {"ObjectRef", column("objectRef")},
          {"ResponseStatus", column("responseStatus")},
          {"RequestObject", column("requestObject")},
          {"ResponseObject", column("responseObject")},
          {"RequestReceivedTime", event["requestReceivedTimestamp"]},
          {"StageReceivedTime", event["stageTimestamp"]},
          {"TableName", "PrimaryResult"}};
}

Json googleEntry(const Json& event) {
  const Json& ref = event["objectRef"];
  std::string name = ref.value("apiGroup", "core") + "/v1";
  if (ref.contains("namespace")) name += "/namespaces/" + ref.value("namespace", "");
  for (const char* part : {"resource", "name", "subresource"})
    name += ref.contains(part) ? "/" + ref.value(part, "") : "";
  const std::map<int, int> codes = {{200, 0}, {201, 0}, {404, 5}, {409, 10}};
  Json log = {{"@type", "type.googleapis.com/google.cloud.audit.AuditLog"},
              {"serviceName", "k8s.io"},
              {"methodName", "io.k8s.core.v1." + ref.value("resource", "") + "." + event.value("verb", "")},
              {"resourceName", name},
              {"authenticationInfo", {{"principalEmail", event.value("impersonatedUser", event["user"])["username"]}}},
              {"status",
               {{"code", codes.at(event["responseStatus"]["code"])},
                {"message", event["responseStatus"].value("message", "")}}}};
  for (const std::string body : {"request", "response"}) {
    if (!event.contains(body + "Object")) continue;
    if (event[body + "Object"].is_object()) log[body] = event[body + "Object"];
    log[body]["@type"] = "k8s.io/Patch";
  }
  return {{"insertId", event["auditID"]},
          {"protoPayload", log},
          {"timestamp", event["stageTimestamp"]},
          {"operation", {{"first", true}, {"last", true}}},
          {"resource", {{"labels", {{"cluster_name", "a"}}}}}};
}

/// As in older logs, a failure's message is the name of its code. The object is named only where it is authorised.
Json sparseGoogleEntry(const Json& event) {
  Json entry = googleEntry(event);
  Json& log = entry["protoPayload"];
  log["authorizationInfo"] = Json::array({{{"permission", log["methodName"]}, {"resource", log["resourceName"]}}});
  log.erase("resourceName");
  if (log["status"]["code"] != 0) log["status"]["message"] = "ABORTED";
  return entry;
}

std::vector<Json> sampleAs(Json (*wrap)(const Json&)) {
  std::vector<Json> records;
  for (const Json& event : eventsOf(sample("audit.jsonl"))) records.insert(records.begin(), wrap(event));
  return records;
}

std::string withPrefix(const std::string& prefix, const std::vector<Json>& events) {
  std::string text;
  for (const Json& event : events) text += prefix + event.dump() + "\n";
  return text;
}

TEST(AuditProviders, EachOnesLogGivesTheSameFindingsAndNoSecret) {
  const std::string plain = sample("audit.jsonl");
  const std::vector<Json> events = eventsOf(plain);
  const std::vector<Json> watched = sampleAs(cloudWatchRecord);
  const Json probe = {
      {"id", ""}, {"timestamp", 1}, {"message", "CWL CONTROL MESSAGE: Checking health of destination."}};
  std::string firehose = Json{{"messageType", "CONTROL_MESSAGE"}, {"logEvents", {probe}}}.dump();
  std::string gcloudYaml;
  for (const Json& record : watched) firehose += Json{{"messageType", "DATA_MESSAGE"}, {"logEvents", {record}}}.dump();
  for (const Json& entry : sampleAs(googleEntry))
    gcloudYaml += "---\n" + replaced(entry.dump(1), "{\n \"insertId\"", "{\n insertId") + "\n";
  const Texts forms = {Json{{"events", watched}, {"searchedLogStreams", Json::array()}}.dump(4),
                       Json{{"events", watched}}.dump(),
                       firehose,
                       Json(sampleAs([](const Json& event) {
                         return Json{{"@timestamp", someTime}, {"@message", event}};
                       })).dump(2),
                       withPrefix(someTime + std::string(" "), events),
                       withPrefix("2026-12-25T10:20:00.000000+00:00 kube-apiserver-audit-1 ", events),
                       linesOf(sampleAs(azureRecord)),
                       Json{{"records", sampleAs(azureRecord)}}.dump(),
                       Json(sampleAs(azureRow)).dump(2),
                       Json(sampleAs([](const Json& event) {
                         return Json{{"Category", "kube-audit"}, {"log_s", event.dump()}};
                       })).dump(2),
                       Json(sampleAs(googleEntry)).dump(2),
                       linesOf(sampleAs(googleEntry)),
                       linesOf(sampleAs(sparseGoogleEntry)),
                       gcloudYaml,
                       withPrefix("master-0.example.com ", events)};
  const Texts expected = Audited({plain}).found();
  for (const std::string& form : forms) {
    const Audited audit({form});
    EXPECT_EQ(audit.found(), expected) << form.substr(0, 100);
    EXPECT_EQ(audit.run.err, "") << form.substr(0, 100);
    EXPECT_THAT(audit.run.out, AllOf(Not(HasSubstr("CANARY")), Not(HasSubstr("Q0FOQVJ"))));
  }
}

TEST(AuditProviders, SaysWhatItLeavesOutAndWhatItCannotRead) {
  std::vector<Json> records = sampleAs(cloudWatchRecord);
  const std::string cut = R"({"kind":"Event","apiVersion":"audit.k8s.io/v1","data":"CANARY)";
  for (const std::string& message : {cut, std::string("level=info msg=CANARY"), std::string("{}")})
    records.push_back({{"timestamp", 1}, {"message", message}});
  const Audited mixed({linesOf(records)});
  EXPECT_EQ(mixed.found().size(), 3);
  EXPECT_THAT(
      mixed.run.err,
      testing::MatchesRegex(
          ".*0:43: warning: this audit event is cut off.*0:44: warning: .*no Kubernetes audit event.*1 more\n"));
  EXPECT_THAT(mixed.run.out + mixed.run.err, Not(HasSubstr("CANARY")));

  std::vector<Json> twoClusters = sampleAs(googleEntry);
  twoClusters[4]["resource"]["labels"]["cluster_name"] = "b";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {linesOf(twoClusters), "0:5: error: this event is of another cluster"},
      {linesOf({records[0], sampleAs(azureRecord)[0]}), "0:2: error: this is a record of Azure Monitor, but"},
      {sample("audit.jsonl") + linesOf(records), "0:43: error: this is a record of CloudWatch Logs, but"},
      {linesOf({records.back()}), "0:1: error: this record of the log holds no"},
      {R"({"events": []})", "holds no objects and no audit events"},
      {R"({"records": [{"text": "CANARY"}]})", "not one of EKS, AKS or GKE"},
      {"EVENTS\t1\t2\tCANARY\n", "0:1: error: this is the AWS CLI's text output"},
      {"\nTimeGenerated [UTC],AuditId,CANARY\n", "0:2: error: this is the heading of a CSV file"},
      {"<html>CANARY", "HTML"},
      {R"({"Records": [{"eventName": "CANARY"}]})", "CloudTrail"},
      {R"({"tables": [{"rows": [["CANARY"]]}]})", "Azure's query API"},
      {R"({"results": [[{"value": "CANARY"}]], "statistics": {}})", "Logs Insights"},
      {"kind: Config\nclusters: []\ncontexts: []\nusers: CANARY\n", "it is a kubeconfig"},
      {"kind: Policy\nrules: []\n", "it is an audit policy"},
      {"Name:  key\nData:  CANARY\n", "kubectl describe"}};
  for (const auto& [text, says] : cases) {
    const Finished run = Audited({text}).run;
    EXPECT_EQ(run.status, 2) << says;
    EXPECT_THAT(run.err, AllOf(HasSubstr(says), Not(HasSubstr("CANARY"))));
  }
}

TEST(AuditProvidersSlow, OneServersLogMayFollowAnothersHoweverLongThatIs) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Log log =
      Log().create("app-operator", app).update("bob", "App ns/app").wait(60).create("bob", "ConfigMap ns/@");
  const std::string filler = withPrefix("master-0 ", {log.events[2]});
  std::string text = withPrefix("master-0 ", {log.events[1]});
  for (std::size_t i = 0; i <= audit::CausalOrder::heldRequests; ++i) {
    for (const char c : filler) text += c == '@' ? std::to_string(i) : std::string(1, c);
  }
  EXPECT_THAT(Audited({text + withPrefix("master-1 ", {log.events[0]})}).found(),
              ElementsAre("error foreign-finalizer-removed App ns/app"));
}

}  // namespace
}  // namespace probate::test
