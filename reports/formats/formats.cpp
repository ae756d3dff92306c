#include "reports/formats/formats.h"

#include "reports/formats/html_report.h"
#include "reports/formats/json_report.h"
#include "reports/formats/junit_report.h"
#include "reports/formats/markdown_report.h"
#include "reports/formats/sarif_report.h"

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
