#include "reports/formats/html_page.h"

#include <fmt/core.h>

#include "embedded/report.css.h"
#include "reports/formats/markup.h"

namespace probate {

std::string htmlPage(std::string_view title, std::string_view body) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Probate: {}</title>
<style>
{}</style>
</head>
<body>
{}</body>
</html>
)",
      xmlText(title), reportCss, body);
}

}  // namespace probate
