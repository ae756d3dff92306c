#include <fmt/core.h>

#include "base/text.h"
#include "cluster/audit/report/writers.h"

namespace probate::audit {

std::string formatAudit(const AuditResult& result, Format format, const Style& style) {
  switch (format) {
    case Format::Json: return auditJson(result);
    case Format::Junit: return auditJunit(result);
    case Format::Sarif: return auditSarif(result);
    case Format::Markdown: return auditMarkdown(result);
    case Format::Html: return auditHtml(result);
    case Format::Text: break;
  }
  return auditText(result, style);
}

std::string caveatText(const Caveat& caveat) {
  return printable(
      fmt::format("{}: warning: {}", caveat.place.path.empty() ? "probate" : caveat.place.text(), caveat.message));
}

std::string tallyText(const AuditResult& result) {
  std::vector<std::string> read;
  if (result.objects) read.push_back(counted(*result.objects, "object"));
  if (result.events) read.push_back(counted(*result.events, "audit event"));
  std::array<std::size_t, severityNames.size()> counts{};
  for (const Finding& finding : result.findings) ++counts.at(static_cast<std::size_t>(finding.severity));
  const auto [errors, warnings, notes] = counts;
  std::vector<std::string> found;
  if (errors > 0) found.push_back(counted(errors, "error"));
  if (warnings > 0) found.push_back(counted(warnings, "warning"));
  if (found.empty()) found.emplace_back(notes > 0 ? "nothing wrong in what could be checked" : "nothing wrong");
  return fmt::format(
      "Read {} from {}, and found {}.{}", enumerate(read), counted(result.paths.size(), "file"), enumerate(found),
      notes == 0
          ? ""
          : fmt::format(" {} what could not be checked.", counted(notes, "note") + (notes == 1 ? " says" : " say")));
}

}  // namespace probate::audit
