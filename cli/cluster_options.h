#pragma once

#include "cli/commands.h"
#include "cluster/sandbox/removal.h"

namespace probate {

struct ClusterArguments {
  std::string kubeconfig;
  std::string context;
  bool keep = false;
};

/// `--kubeconfig`, which it returns, `--context` and `--keep`.
CLI::Option* addClusterOptions(CLI::App& command, ClusterArguments& arguments, const std::string& help);

/// Each flag that writes a file, and its file.
using Outputs = std::vector<std::pair<std::string, std::string>>;

/// Throws InputError if an output that is given cannot be written, is another of them, or is one of the inputs, which
/// are each a `noun`.
void requireSeparateOutputs(const Outputs& outputs, const std::vector<std::string>& inputs, const std::string& noun);

/// The path, with a number before its extension if it would be one of the inputs.
std::string besideInputs(const std::string& path, const std::vector<std::string>& inputs);

/// Runs `work` in a fresh sandbox on the cluster. Ctrl-C cuts it short, and the sandbox is removed then too. Throws
/// InputError at once if an output is the kubeconfig, or a file that it names.
void onCluster(const ClusterArguments& arguments, const std::function<void(Sandbox&)>& work,
               const Outputs& outputs = {});

/// A line on standard error.
void note(const std::string& line);
void noteWebhook(const std::string& name);

}  // namespace probate
