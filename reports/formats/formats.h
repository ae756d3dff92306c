#pragma once

#include <array>
#include <string>
#include <string_view>

#include "reports/formats/text_report.h"

namespace probate {

enum class Format { Text, Json, Junit, Sarif, Markdown, Html };
inline constexpr auto formatNames =
    std::to_array<std::string_view>({"text", "json", "junit", "sarif", "markdown", "html"});

std::string formatReport(const Report& report, Format format, const TextOptions& options);

}  // namespace probate
