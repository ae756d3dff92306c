#pragma once

#include <string>

#include "reports/formats/text_report.h"

namespace probate {

/// GitHub takes 65,536 characters. This many bytes leave room for a line or two of the poster's own.
inline constexpr std::size_t commentBytes = 65'000;

/// A pull request comment of at most `commentBytes`. It says what it has left out to fit.
std::string markdownReport(const Report& report, Stories stories);

}  // namespace probate
