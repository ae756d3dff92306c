#include "cli/cluster_options.h"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "base/files.h"
#include "base/signals.h"
#include "base/streams.h"
#include "base/text.h"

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

void requireSeparateOutputs(const Outputs& outputs, const std::vector<std::string>& inputs, const std::string& noun) {
  for (const auto& [flag, path] : outputs) {
    if (path.empty()) continue;
    requireNoInput(flag, path, inputs, noun);
    requireWritableFile(path);
    for (const auto& [otherFlag, other] : outputs) {
      if (otherFlag != flag && isSameFile(path, other))
        throw fileError(path, fmt::format("{} and {} would overwrite each other", flag, otherFlag));
    }
  }
}

std::string besideInputs(const std::string& path, const std::vector<std::string>& inputs) {
  std::filesystem::path free = path;
  const auto isFree = [&](const std::string& input) { return !isSameFile(free, input); };
  for (int number = 2; !std::all_of(inputs.begin(), inputs.end(), isFree); ++number) {
    free = path;
    free.replace_extension(std::to_string(number) + free.extension().string());
  }
  return free;
}

void note(const std::string& line) { writeStandardError(printable(line) + "\n"); }

void noteWebhook(const std::string& name) {
  note("Registered the validating webhook " + name + ", which only delays writes to the sandbox.");
}

void onCluster(const ClusterArguments& arguments, const std::function<void(Sandbox&)>& work, const Outputs& outputs) {
  // A reader that goes away, such as `head`, must not end the process before it has cleaned up.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Kubeconfig config = loadKubeconfig(arguments.kubeconfig, arguments.context);
  for (const Diagnostic& warning : config.warnings) writeStandardError(render(warning));
  for (const auto& [flag, path] : outputs) requireNoInput(flag, path, config.files, "file of credentials");
  ApiClient client(std::move(config));
  deferInterrupts();

  try {
    inFreshSandbox(client, {arguments.keep, wasInterrupted, note}, work);
  } catch (const Stopped&) {
    note("Interrupted.");
  }
}

}  // namespace probate
