#pragma once

// What `check`, `report` and `audit` share: the flags that shape a report, writing it, and its exit status.

#include "cli/commands.h"
#include "reports/formats/formats.h"

namespace probate {

struct Publication {
  Format format = Format::Text;
  std::string output;
  TextOptions text;
};

void addFormatAndOutput(CLI::App& command, Publication& publication);
/// Those two, and the flags for stories.
void addPublication(CLI::App& command, Publication& publication);

/// Throws InputError if the output cannot be written, or is one of the inputs, which are each a `noun`.
void requirePublishable(const Publication& publication, const std::vector<std::string>& inputs,
                        const std::string& noun);

ExitStatus publish(const Publication& publication, const Report& report);

}  // namespace probate
