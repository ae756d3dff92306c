#pragma once

#include <string>

#include "cluster/audit/data/finding.h"
#include "reports/formats/formats.h"

namespace probate::audit {

std::string formatAudit(const AuditResult& result, Format format, const Style& style);

/// "audit.log:42: warning: ...", with no line end.
std::string caveatText(const Caveat& caveat);

}  // namespace probate::audit
