#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

/// These two throw InputError, before a long check has started, if its results could not be written.
void requireWritableFile(const std::string& path);
void requireWritableDirectory(const std::string& path);

/// Replaces the file all at once, so that a failure leaves the old one. A symbolic link stays one.
void writeFile(const std::string& path, const std::string& text);

/// Throws InputError if the text does not arrive.
void writeStandardOutput(const std::string& text);

struct Saved {
  std::size_t traces = 0;
  std::size_t certificates = 0;
};

/// Writes each counterexample's trace and each proof's certificate, named after its model, variant and property. It
/// records the certificates' paths in the report.
Saved saveEvidence(Report& report, const std::string& directory);

}  // namespace probate
