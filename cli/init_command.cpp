#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/files.h"
#include "embedded/starter.probate.h"
#include "language/text.h"
#include "reports/phrases.h"

namespace probate {
namespace {

ExitStatus runInitCommand(const std::string& output) {
  if (output.empty()) {
    writeStandardOutput(std::string(starterModel));
    return ExitStatus::AsExpected;
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(output, ignored))
    throw fileError(output, "this file exists already", "remove it, or choose another name");
  requireWritableFile(output);
  writeFile(output, std::string(starterModel));
  fmt::print(stderr, "Wrote a starter model. Try: probate check {}\n", printable(shellWord(output)));
  return ExitStatus::AsExpected;
}

}  // namespace

Subcommand addInitCommand(CLI::App& app) {
  const auto output = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("init", "Print a commented starter model");
  command.add_option("--output", *output, "Write it to a new file")->type_name("FILE");
  return {&command, [output] { return runInitCommand(*output); }};
}

}  // namespace probate
