#include "reports/junit_report.h"

#include <fmt/core.h>

#include <map>

#include "reports/evidence.h"
#include "reports/markup.h"
#include "reports/phrases.h"

namespace probate {
namespace {

/// Test cases, and how many have each kind of child element.
class TestCases {
 public:
  void add(const std::string& path, const std::string& name, const std::string& element, const std::string& message,
           const std::string& body) {
    const std::string attribute = element == "system-out" ? "" : fmt::format(R"( message="{}")", xmlText(message));
    xml_ += fmt::format(
        "    <testcase classname=\"{0}\" name=\"{1}\" file=\"{0}\">\n      <{2}{3}>{4}</{2}>\n    </testcase>\n",
        xmlText(path), xmlText(name), element, attribute, escapeLines(body, xmlText));
    ++counts_[element];
    ++counts_["all"];
  }

  void addCounts(const TestCases& other) {
    for (const auto& [element, count] : other.counts_) counts_[element] += count;
  }

  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", counts_["all"], counts_["failure"],
                       counts_["error"], counts_["skipped"]);
  }
  [[nodiscard]] const std::string& xml() const { return xml_; }

 private:
  std::string xml_;
  std::map<std::string, std::size_t> counts_;
};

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
    suites += fmt::format("  <testsuite name=\"{}\" {}>\n{}{}    <system-err>{}</system-err>\n  </testsuite>\n",
                          xmlText(checked.model.source.path()), cases.attributes(),
                          propertiesXml(report, checked.model), cases.xml(), warnings);
  }
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"probate\" {}>\n{}</testsuites>\n",
                     all.attributes(), suites);
}

}  // namespace probate
