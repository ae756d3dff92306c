#include "reports/formats/junit_report.h"

#include <fmt/core.h>

#include <map>

#include "reports/formats/junit_cases.h"
#include "reports/formats/markup.h"
#include "reports/wording/evidence.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

/// What is left open is an error and not a skip, since CI would show a skip as green.
std::string elementFor(Standing standing) {
  if (standing == Standing::AsExpected) return "system-out";
  return standing == Standing::Open ? "error" : "failure";
}

TestCases casesOf(const Report& report, std::size_t model) {
  TestCases cases;
  const std::string& path = report.models[model].model.source.path();
  for (const Entry& entry : entriesOf(report, model)) {
    cases.add(path, entry.result().property + variantSuffix(entry.model(), entry.variant().variant),
              elementFor(entry.result().standing()), verdictText(entry.result()), evidenceText(entry));
  }
  for (const Ignore& ignore : report.models[model].ignored)
    cases.add(path, ignore.property.text, "skipped", "ignored, because " + ignore.reason, "");
  for (std::size_t i = 0; model == 0 && i < report.contradictions.size(); ++i)
    cases.add(path, fmt::format("the engines agree ({})", i + 1), "error", report.contradictions[i], "");
  return cases;
}

std::string propertiesXml(const Report& report, const Model& model) {
  const std::map<std::string, std::string> values = {{"engine", report.engine},
                                                     {"seed", std::to_string(report.request.seed)},
                                                     {"sha256", sha256(model.source.text())},
                                                     {"shard", report.request.shard.text()},
                                                     {"version", report.version}};
  std::string xml;
  for (const auto& [name, value] : values)
    xml += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, xmlText(value));
  return "    <properties>\n" + xml + "    </properties>\n";
}

}  // namespace

std::string junitReport(const Report& report) {
  TestCases all;
  std::string suites;
  for (std::size_t index = 0; index < report.models.size(); ++index) {
    const ModelResult& checked = report.models[index];
    TestCases cases = casesOf(report, index);
    all.addCounts(cases);
    std::string warnings;
    for (const Warning& warning : checked.warnings)
      warnings += xmlText(placeOf(checked.model, warning) + ": warning: " + warning.message) + "\n";
    suites += cases.suite(checked.model.source.path(), propertiesXml(report, checked.model), warnings);
  }
  return all.document(suites);
}

}  // namespace probate
