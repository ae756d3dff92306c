
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publishing.h"
#include "cli/watchdog.h"
#include "cluster/audit/audit.h"

namespace probate {
namespace {

struct AuditArguments {
  audit::AuditOptions options;
  Publication publication;
  LimitArguments limits;
};

ExitStatus runAuditCommand(const AuditArguments& arguments) {
  const Watchdog watchdog(arguments.limits);
  std::vector<std::string> inputs = arguments.options.paths;
  std::replace(inputs.begin(), inputs.end(), std::string("-"), std::string("/dev/stdin"));
  requirePublishable(arguments.publication, inputs, "input");
  return publish(arguments.publication, {.audit = audit::auditFiles(arguments.options)});
}

}  // namespace

Subcommand addAuditCommand(CLI::App& app) {
  const auto arguments = std::make_shared<AuditArguments>();
  audit::AuditOptions& options = arguments->options;
  CLI::App& command =
      *app.add_subcommand("audit", "Find leaks and stuck deletions in a real cluster's dumps and audit logs");
  command
      .add_option("FILE", options.paths,
                  "Output of 'kubectl get -o yaml' or '-o json', or an audit log; - is standard input")
      ->required()
      ->type_name("");
  addPairs(
      command, "--owner", "FINALIZER=USER",
      [&options](const std::string& finalizer, const std::string& user) {
        if (user.empty()) throw InputError("--owner " + finalizer + "=: expected FINALIZER=USER");
        options.owners.emplace(finalizer, user);
      },
      "Who may remove a finalizer (default: whoever added it)");
  command
      .add_option("--complete", options.completeKinds, "The files hold every object of this kind, even if that is none")
      ->type_name("KIND")
      ->allow_extra_args(false);
  addChoice(
      command, "--fail-on", namesIn(severityTable),
      [&options](std::size_t index) { options.failOn = severityTable.at(index).key; },
      "Exit with 1 on a finding of this severity or worse (default error)");
  addFormatAndOutput(command, arguments->publication);
  addLimits(command, arguments->limits);
  return {&command, [arguments] { return runAuditCommand(*arguments); }};
}

}  // namespace probate
