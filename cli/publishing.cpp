#include "cli/publishing.h"

#include "base/files.h"
#include "base/streams.h"
#include "base/text.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "reports/wording/evidence.h"

namespace probate {

constexpr auto storiesTable =
    std::to_array<Named<Stories>>({{Stories::None, "none"}, {Stories::One, "one"}, {Stories::All, "all"}});

void addFormatAndOutput(CLI::App& command, Publication& publication) {
  addChoice(
      command, "--format", namesIn(formatTable),
      [&publication](std::size_t index) { publication.format = formatTable.at(index); },
      "The report's format (default text)");
  command.add_option("--output", publication.output, "Write the report to a file")->type_name("FILE");
}

void addPublication(CLI::App& command, Publication& publication) {
  addFormatAndOutput(command, publication);
  addChoice(
      command, "--stories", namesIn(storiesTable),
      [&publication](std::size_t index) { publication.text.stories = storiesTable.at(index).key; },
      "How many different stories to tell for each property (default one)");
  command.add_flag("--all-steps", publication.text.everyStep, "Show the steps that a story folds away");
}

void requirePublishable(const Publication& publication, const std::vector<std::string>& inputs,
                        const std::string& noun) {
  if (publication.output.empty()) return;
  requireNoInput("--output", publication.output, inputs, noun);
  requireWritableFile(publication.output);
}

// Messages are written together, so that a blocked standard error is waited for only once.
void printWarnings(const std::vector<Source>& files) {
  std::string text;
  for (const Source& file : files) {
    for (const Diagnostic& warning : file.warnings()) text += render(warning);
  }
  writeStandardError(text);
}

void printWarnings(const std::vector<Warning>& warnings) {
  std::string text;
  for (const Warning& warning : warnings) text += printable(warning.text()) + "\n";
  writeStandardError(text);
}

Source readInput(const std::string& path, std::size_t maxBytes) {
  Source source = Source::read(path, maxBytes);
  for (const Diagnostic& warning : source.warnings()) writeStandardError(render(warning));
  return source;
}

ExitStatus publish(const Publication& publication, const Report& report) {
  printWarnings(warningsOf(report));
  TextOptions options = publication.text;
  if (publication.output.empty()) {
    options.style = standardOutputStyle();
    writeStandardOutput(publication.format.write(report, options));
  } else {
    writeFile(publication.output, publication.format.write(report, options));
  }
  for (const std::string& contradiction : report.contradictions)
    writeStandardError("probate: internal error: " + printable(contradiction) + "\n");
  if (!report.contradictions.empty()) return ExitStatus::Internal;
  switch (standingOf(report)) {
    case Standing::AsExpected: return ExitStatus::AsExpected;
    case Standing::Open: return ExitStatus::Undecided;
    case Standing::Unexpected: break;
  }
  return ExitStatus::Unexpected;
}

}  // namespace probate
