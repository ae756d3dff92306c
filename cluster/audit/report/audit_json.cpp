#include <fmt/core.h>

#include "base/provenance.h"
#include "cluster/audit/report/writers.h"
#include "reports/formats/json_output.h"

namespace probate::audit {
namespace {

Json findingJson(const Finding& finding) {
  Json json = {{"rule", nameOf(finding.rule)},     {"severity", nameOf(finding.severity)},
               {"kind", finding.object.kind.name}, {"namespace", finding.object.space},
               {"name", finding.object.name},      {"message", finding.message()},
               {"cause", finding.cause},           {"group", finding.object.kind.group},
               {"file", finding.place.path},       {"line", finding.place.line}};
  if (!finding.collector.empty()) json["collector"] = finding.collector;
  if (!finding.command.empty()) json["command"] = finding.command;
  if (!finding.tree.empty()) json["tree"] = finding.tree;
  for (const StoryLine& line : finding.story) {
    json["story"].push_back({{"by", line.by},
                             {"user", line.user},
                             {"time", exactTimeText(line.time)},
                             {"file", line.place.path},
                             {"line", line.place.line},
                             {"text", line.text()}});
  }
  return json;
}

}  // namespace

std::string auditJson(const AuditResult& result) {
  constexpr int auditFormat = 1;
  Json rest = {{"warnings", Json::array()}, {"files", result.paths}};
  for (const Caveat& caveat : result.caveats)
    rest["warnings"].push_back({{"file", caveat.place.path}, {"line", caveat.place.line}, {"message", caveat.message}});
  if (result.objects) rest["objects"] = *result.objects;
  if (result.events) rest["events"] = *result.events;
  // A finding at a time, since all of them as one value would take many times the memory.
  std::string text =
      fmt::format(R"({{"format": {}, "version": {}, "findings": [)", auditFormat, jsonText(toolVersion()));
  for (const Finding& finding : result.findings)
    text += (&finding == &result.findings.front() ? "\n" : ",\n") + jsonText(findingJson(finding), -1);
  text += "\n], " + jsonText(rest, -1).substr(1) + "\n";
  return text;
}

}  // namespace probate::audit
