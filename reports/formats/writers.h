#pragma once

// One writer for each format. docs/architecture.md says how to add one.

#include <string>

#include "reports/formats/style.h"
#include "reports/results/results.h"

namespace probate {

enum class Stories { None, One, All };

struct TextOptions {
  Style style;
  /// How many different stories each property gets.
  Stories stories = Stories::One;
  bool everyStep = false;
};

/// For each model its matrix, stories and warnings; each finding; and then how it all stands.
std::string textReport(const Report& report, const TextOptions& options);

/// The formats of docs/command-line.md and docs/audit.md. Members may be added, but none may change.
std::string jsonReport(const Report& report, const TextOptions& options = {});

/// A test suite for each model, and a test case for each verdict or finding.
std::string junitReport(const Report& report, const TextOptions& options);

/// SARIF 2.1.0: a result for each violation, surprise, finding and warning, with stories as code flows.
std::string sarifReport(const Report& report, const TextOptions& options);

/// GitHub takes 65,536 characters. This many bytes leave room for a line or two of the poster's own.
inline constexpr std::size_t commentBytes = 65'000;

/// A pull request comment of at most `commentBytes`. It says what it has left out to fit.
std::string markdownReport(const Report& report, const TextOptions& options);

/// One page that needs no other file. Everything but the stepper works without scripts.
std::string htmlReport(const Report& report, const TextOptions& options);

struct Format {
  std::string_view name;
  std::string (*write)(const Report&, const TextOptions&);
};

/// The first is the default.
inline constexpr auto formatTable = std::to_array<Format>({{"text", textReport},
                                                           {"json", jsonReport},
                                                           {"junit", junitReport},
                                                           {"sarif", sarifReport},
                                                           {"markdown", markdownReport},
                                                           {"html", htmlReport}});

}  // namespace probate
