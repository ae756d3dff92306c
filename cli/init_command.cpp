#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/input_limits.h"
#include "base/streams.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/go_test_file.h"
#include "cli/publishing.h"
#include "cli/watchdog.h"
#include "cluster/audit/audit.h"
#include "cluster/harness/draft/draft.h"
#include "embedded/starter.probate.h"

namespace probate {
namespace {

struct InitArguments {
  std::vector<std::string> from;
  std::string root;
  std::string output;
  LimitArguments limits;
  bool isGoTest = false;
};

std::string modelFor(const InitArguments& arguments) {
  if (arguments.from.empty()) return std::string(starterModel);
  if (const auto results = std::find_if(arguments.from.begin(), arguments.from.end(), harness::looksLikeResults);
      results != arguments.from.end()) {
    if (arguments.from.size() > 1 || !arguments.root.empty())
      throw fileError(*results, "saved results make a model by themselves", "leave out --root and the other files");
    return harness::draftModel(readInput(*results, limits::resultsBytes));
  }
  audit::Starter starter = audit::starterFromFiles(arguments.from, arguments.root);
  printWarnings(starter.warnings);
  return std::move(starter.model);
}

ExitStatus runInitCommand(const InitArguments& arguments) {
  const Watchdog watchdog(arguments.limits);
  const std::string& output = arguments.output;
  if (arguments.isGoTest) {
    writeGoTest(output);
    return ExitStatus::AsExpected;
  }
  if (output.empty()) {
    writeStandardOutput(modelFor(arguments));
    return ExitStatus::AsExpected;
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(output, ignored))
    throw fileError(output, "this file exists already", "remove it, or choose another name");
  requireWritableFile(output);
  writeFile(output, modelFor(arguments));
  writeStandardError(fmt::format("Wrote a starter model. Try: probate check {}\n", printable(shellWord(output))));
  return ExitStatus::AsExpected;
}

}  // namespace

Subcommand addInitCommand(CLI::App& app) {
  const auto arguments = std::make_shared<InitArguments>();
  CLI::App& command = *app.add_subcommand("init", "Print a commented starter model");
  CLI::Option* from =
      command
          .add_option("--from", arguments->from,
                      "Make it from 'kubectl get -o yaml' (- is standard input), or a test's JSON results")
          ->type_name("FILE");
  command
      .add_option("--root", arguments->root,
                  "The object to delete; the model then has only its tree (default: the one that owns most)")
      ->type_name("KIND/NAME")
      ->needs(from);
  command.add_option("--output", arguments->output, "Write it to a new file")->type_name("FILE");
  command.add_flag("--go-test", arguments->isGoTest, "Write probate_test.go, with which 'go test' runs your models")
      ->excludes(from);
  addLimits(command, arguments->limits);
  return {&command, [arguments] { return runInitCommand(*arguments); }};
}

}  // namespace probate
