#include "cli/cluster_options.h"

#include <csignal>
#include <iostream>

#include "base/text.h"
#include "cli/machine.h"

namespace probate {

CLI::Option* addClusterOptions(CLI::App& command, ClusterArguments& arguments, const std::string& help) {
  CLI::Option* kubeconfig = command.add_option("--kubeconfig", arguments.kubeconfig, help)->type_name("FILE");
  command.add_option("--context", arguments.context, "The kubeconfig's context (default: its current one)")
      ->type_name("NAME")
      ->needs(kubeconfig);
  command.add_flag("--keep", arguments.keep, "Leave what was created on the cluster, to look at with kubectl")
      ->needs(kubeconfig);
  return kubeconfig;
}

void note(const std::string& line) { std::cerr << printable(line) + "\n"; }

void onCluster(const ClusterArguments& arguments, const std::function<void(Sandbox&)>& work) {
  // A reader that goes away, such as `head`, must not end the process before it has cleaned up.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Kubeconfig config = loadKubeconfig(arguments.kubeconfig, arguments.context);
  for (const Diagnostic& warning : config.warnings) std::cerr << render(warning);
  ApiClient client(std::move(config));
  deferInterrupts();

  try {
    inFreshSandbox(client, {arguments.keep, wasInterrupted, note}, work);
  } catch (const Stopped&) {
    note("Interrupted.");
  }
}

}  // namespace probate
