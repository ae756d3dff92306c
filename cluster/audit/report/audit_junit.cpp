#include <fmt/core.h>

#include "cluster/audit/report/writers.h"
#include "reports/formats/junit_cases.h"
#include "reports/formats/markup.h"

namespace probate::audit {

std::string auditJunit(const AuditResult& result) {
  TestCases cases;
  for (const Finding& finding : result.findings) {
    // A finding that does not fail the audit is still no pass.
    cases.add(std::string(finding.place.path), fmt::format("{} ({})", nameOf(finding.rule), finding.subject()),
              result.fails(finding) ? "failure" : "skipped",
              fmt::format("{}: {}", nameOf(finding.severity), finding.summary),
              finding.place.text() + "\n" + findingText(finding, {}));
  }
  // CI takes a file with no tests for a fault.
  if (!result.fails()) cases.add(std::string(result.paths.front()), "audit", "system-out", "", tallyText(result));
  std::string warnings;
  for (const Caveat& caveat : result.caveats) warnings += xmlText(caveatText(caveat)) + "\n";
  return cases.document(cases.suite("audit", "", warnings));
}

}  // namespace probate::audit
