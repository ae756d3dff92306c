
#include "base/input_limits.h"
#include "cli/commands.h"
#include "cli/publishing.h"
#include "cli/watchdog.h"
#include "reports/results/shards.h"
#include "reports/saved/saved_results.h"

namespace probate {
namespace {

struct ReportArguments {
  std::vector<std::string> files;
  Publication publication;
  LimitArguments limits;
};

ExitStatus runReportCommand(const ReportArguments& arguments) {
  const Watchdog watchdog(arguments.limits);
  requirePublishable(arguments.publication, arguments.files, "file of results");
  std::vector<ShardReport> shards;
  shards.reserve(arguments.files.size());
  for (const std::string& path : arguments.files) shards.push_back(readResults(readInput(path, limits::resultsBytes)));
  return publish(arguments.publication, mergeShards(shards));
}

}  // namespace

Subcommand addReportCommand(CLI::App& app) {
  const auto arguments = std::make_shared<ReportArguments>();
  CLI::App& command = *app.add_subcommand("report", "Merge saved results into any format, without checking again");
  command.add_option("RESULTS", arguments->files, "A file from 'probate check --format json', or one for each shard")
      ->required()
      ->type_name("");
  addPublication(command, arguments->publication);
  addLimits(command, arguments->limits);
  return {&command, [arguments] { return runReportCommand(*arguments); }};
}

}  // namespace probate
