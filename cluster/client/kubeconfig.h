#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/time.h"

namespace probate {

struct Credentials {
  std::string token;
  /// In PEM.
  std::string certificate;
  std::string key;
  std::optional<Time> expiry;
};

/// A program that prints credentials.
struct ExecPlugin {
  std::vector<std::string> command;
  /// As NAME=VALUE, with KUBERNETES_EXEC_INFO among them.
  std::vector<std::string> environment;
  std::string installHint;
};

/// One context of a kubeconfig, with its files read.
struct Kubeconfig {
  std::string path;
  std::string context;
  std::string server;
  /// In PEM. If empty, the machine's authorities are trusted.
  std::string authority;
  std::string serverName;
  std::string proxy;
  Credentials credentials;
  std::optional<ExecPlugin> plugin;
  /// Impersonate-User and the like.
  std::vector<std::string> headers;
  /// What is odd about the way that its files were saved.
  std::vector<Diagnostic> warnings;
  /// Every file that was read.
  std::vector<std::string> files;
};

/// Reads that file and no other configuration. An empty `context` is the current one. Throws InputError.
Kubeconfig loadKubeconfig(const std::string& path, const std::string& context = "");

/// Throws InputError.
Credentials runPlugin(const ExecPlugin& plugin);

}  // namespace probate
