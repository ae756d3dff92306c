#pragma once

// Each format of an audit's report, and the words that they share.

#include "cluster/audit/report/audit_report.h"

namespace probate::audit {

/// "Read 17 objects from 1 file: 4 errors and 1 warning."
std::string tallyText(const AuditResult& result);
/// All but the finding's heading.
std::string findingText(const Finding& finding, const Style& style);

std::string auditText(const AuditResult& result, const Style& style);
std::string auditJson(const AuditResult& result);
std::string auditSarif(const AuditResult& result);
std::string auditJunit(const AuditResult& result);
std::string auditMarkdown(const AuditResult& result);
std::string auditHtml(const AuditResult& result);

}  // namespace probate::audit
