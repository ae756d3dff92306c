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

/// Runs `work` in a fresh sandbox on the cluster. Ctrl-C cuts it short, and the sandbox is removed then too.
void onCluster(const ClusterArguments& arguments, const std::function<void(Sandbox&)>& work);

/// A line on standard error.
void note(const std::string& line);

}  // namespace probate
