#include "cli/publishing.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/options.h"

namespace probate {

void addFormatAndOutput(CLI::App& command, Publication& publication) {
  addChoice(
      command, "--format", {formatNames.begin(), formatNames.end()},
      [&publication](std::size_t index) { publication.format = static_cast<Format>(index); },
      "The report's format (default text)");
  command.add_option("--output", publication.output, "Write the report to a file")->type_name("FILE");
}

void addPublication(CLI::App& command, Publication& publication) {
  addFormatAndOutput(command, publication);
  addChoice(
      command, "--stories", {"none", "one", "all"},
      [&publication](std::size_t index) { publication.text.stories = static_cast<Stories>(index); },
      "How many different stories to tell for each property (default one)");
  command.add_flag("--all-steps", publication.text.everyStep, "Show the steps that a story folds away");
}

void requirePublishable(const Publication& publication, const std::vector<std::string>& inputs,
                        const std::string& noun) {
  if (publication.output.empty()) return;
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, publication.output, ignored))
      throw fileError(input, "--output would overwrite this " + noun);
  }
  requireWritableFile(publication.output);
}

ExitStatus publish(const Publication& publication, const Report& report) {
  TextOptions options = publication.text;
  if (publication.output.empty()) {
    options.style = standardOutputStyle();
    writeStandardOutput(formatReport(report, publication.format, options));
  } else {
    writeFile(publication.output, formatReport(report, publication.format, options));
  }
  for (const std::string& contradiction : report.contradictions)
    fmt::print(stderr, "probate: internal error: {}\n", printable(contradiction));
  if (!report.contradictions.empty()) return ExitStatus::Internal;
  switch (standingOf(report)) {
    case Standing::AsExpected: return ExitStatus::AsExpected;
    case Standing::Open: return ExitStatus::Undecided;
    case Standing::Unexpected: break;
  }
  return ExitStatus::Unexpected;
}

}  // namespace probate
