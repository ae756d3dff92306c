#include <fmt/core.h>

#include <map>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cluster/conformance.h"
#include "language/limits.h"
#include "language/text.h"

namespace probate {
namespace {

struct ConformArguments {
  std::vector<std::string> recordings;
};

ExitStatus runConformCommand(const ConformArguments& arguments) {
  using Kind = Conformance::Kind;
  std::vector<std::vector<Recording>> files;
  files.reserve(arguments.recordings.size());
  for (const std::string& path : arguments.recordings)
    files.push_back(parseRecordings(Source::read(path, limits::dataBytes)));

  const Style style = standardOutputStyle();
  std::map<Kind, std::vector<std::string>> cases;
  std::string text;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const Recording& recording : files[file]) {
      const Conformance outcome = conform(recording);
      const std::string place = fmt::format("{}:{}: {}", arguments.recordings[file], recording.line, recording.name);
      cases[outcome.kind].push_back(recording.name);
      if (outcome.kind == Kind::Skipped)
        text += style.paint(fmt::format("{}: skipped, as it needs {}", place, outcome.detail)) + "\n";
      if (outcome.kind == Kind::TooLarge)
        text += style.paint(fmt::format("{}: undecided, as the collector has too many interleavings before step {}",
                                        place, outcome.step + 1),
                            Tone::Caution) +
                "\n";
      if (outcome.kind != Kind::Unreachable) continue;
      const Operation& step = recording.steps[outcome.step];
      text += style.paint(fmt::format("{}: step {} ({}{}{}) cannot be reached: {}", place, outcome.step + 1,
                                      nameOf(step.kind), step.id.empty() ? "" : " ", step.id, outcome.detail),
                          Tone::Bad) +
              "\n";
    }
  }
  if (!cases[Kind::AmongOthers].empty())
    text += style.paragraph("The rules also allow another outcome of " + enumerate(cases[Kind::AmongOthers]) + ".");
  const std::size_t reachable = cases[Kind::Only].size() + cases[Kind::AmongOthers].size();
  text +=
      fmt::format("{} reachable ({} as the only outcome), {} unreachable, {} skipped{}.\n", counted(reachable, "case"),
                  cases[Kind::Only].size(), cases[Kind::Unreachable].size(), cases[Kind::Skipped].size(),
                  cases[Kind::TooLarge].empty() ? "" : fmt::format(", {} undecided", cases[Kind::TooLarge].size()));
  writeStandardOutput(text);
  if (!cases[Kind::Unreachable].empty()) return ExitStatus::Unexpected;
  return cases[Kind::TooLarge].empty() ? ExitStatus::AsExpected : ExitStatus::Undecided;
}

CLI::App& addConform(CLI::App& app, ConformArguments& arguments) {
  CLI::App& conform =
      *app.add_subcommand("conform", "Check Probate's Kubernetes rules against a real control plane's behaviour");
  conform.add_option("--recorded", arguments.recordings, "Recordings, one case a line")->required()->type_name("FILE");
  return conform;
}

}  // namespace

Subcommand addConformCommand(CLI::App& app) {
  const auto arguments = std::make_shared<ConformArguments>();
  return {&addConform(app, *arguments), [arguments] { return runConformCommand(*arguments); }};
}

}  // namespace probate
