#pragma once

// What `check`, `report` and `audit` share: the flags that shape a report, writing it, and its exit status.

#include "cli/commands.h"
#include "reports/formats/writers.h"

namespace probate {

struct Publication {
  Format format = formatTable.front();
  std::string output;
  TextOptions text;
};

void addFormatAndOutput(CLI::App& command, Publication& publication);
/// Those two, and the flags for stories.
void addPublication(CLI::App& command, Publication& publication);

/// Throws InputError if the output cannot be written, or is one of the inputs, which are each a `noun`.
void requirePublishable(const Publication& publication, const std::vector<std::string>& inputs,
                        const std::string& noun);

/// On standard error.
void printWarnings(const std::vector<Source>& files);
void printWarnings(const std::vector<Warning>& warnings);

/// Reads a file of data, and prints its warnings.
Source readInput(const std::string& path, std::size_t maxBytes);

ExitStatus publish(const Publication& publication, const Report& report);

}  // namespace probate
