#include "reports/formats.h"

#include "reports/html_report.h"
#include "reports/json_report.h"
#include "reports/junit_report.h"
#include "reports/markdown_report.h"
#include "reports/sarif_report.h"

namespace probate {

std::string formatReport(const Report& report, Format format, const TextOptions& options) {
  switch (format) {
    case Format::Json: return jsonReport(report);
    case Format::Junit: return junitReport(report);
    case Format::Sarif: return sarifReport(report);
    case Format::Markdown: return markdownReport(report, options.stories);
    case Format::Html: return htmlReport(report);
    case Format::Text: break;
  }
  return textReport(report, options);
}

}  // namespace probate
