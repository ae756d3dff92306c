#include <fmt/core.h>

#include <map>

#include "base/provenance.h"
#include "cluster/audit/report/writers.h"
#include "reports/formats/sarif_parts.h"

namespace probate::audit {
namespace {

Json codeFlowOf(const std::vector<StoryLine>& story) {
  Json steps = Json::array();
  for (const StoryLine& line : story) {
    Json location = sarifLocation(line.place.path, line.place.line);
    location["message"] = sarifMessage(line.by + ": " + line.text());
    steps.push_back({{"location", location}, {"executionTimeUtc", exactTimeText(line.time)}});
  }
  return {{"threadFlows", Json::array({{{"locations", steps}}})}};
}

Json resultOf(const Finding& finding, std::size_t ruleIndex) {
  Json location = sarifLocation(finding.place.path, finding.place.line);
  location["logicalLocations"].push_back({{"fullyQualifiedName", finding.subject()}, {"kind", "resource"}});
  Json json = {{"ruleId", nameOf(finding.rule)},
               {"ruleIndex", ruleIndex},
               {"level", nameOf(finding.severity)},
               {"message", sarifMessage(finding.message())},
               {"locations", Json::array({location})}};
  // A later dump has the same object on another line.
  json["partialFingerprints"]["probateAudit/v1"] =
      sha256(fmt::format("{} {} {}", finding.cause, finding.object.kind.group, finding.subject()));
  if (!finding.story.empty()) json["codeFlows"].push_back(codeFlowOf(finding.story));
  json["properties"]["cause"] = finding.cause;
  if (!finding.tree.empty()) json["properties"]["tree"] = finding.tree;
  return json;
}

}  // namespace

std::string auditSarif(const AuditResult& result) {
  Json rules = Json::array();
  Json results = Json::array();
  std::map<Rule, std::size_t> ruleIndices;
  for (const Finding& finding : result.findings) {
    const auto [entry, isNew] = ruleIndices.try_emplace(finding.rule, rules.size());
    if (isNew) rules.push_back(sarifRule(std::string(nameOf(finding.rule)), std::string(meaningOf(finding.rule))));
    results.push_back(resultOf(finding, entry->second));
  }
  Json invocation = {{"executionSuccessful", true}};
  for (const Caveat& caveat : result.caveats)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "warning"}, {"message", sarifMessage(caveatText(caveat))}});
  Json run = {{"tool", {{"driver", {{"name", "Probate"}, {"version", toolVersion()}, {"rules", rules}}}}},
              {"invocations", Json::array({invocation})}};
  run["results"] = std::move(results);
  return sarifDocument(std::move(run));
}

}  // namespace probate::audit
