#pragma once

#include <functional>

#include "cluster/sandbox/sandbox.h"

namespace probate {

/// Deletes the webhook, namespaces and definitions that have the sandbox's label, with all in them, and waits until
/// they are gone. It takes off no finalizer that somebody else has added. Returns how many there were. Throws
/// InputError.
std::size_t removeSandbox(Sandbox& sandbox);

struct SandboxOptions {
  bool keep = false;
  std::function<bool()> isInterrupted;
  /// Told of what is going on, a line at a time.
  std::function<void(const std::string&)> note;
};

/// Runs `work` in a fresh sandbox, and removes the sandbox however that ends. If it cannot, the InputError says what is
/// left and how to remove it. Throws Stopped after an interrupt.
void inFreshSandbox(ApiClient& client, const SandboxOptions& options, const std::function<void(Sandbox&)>& work);

}  // namespace probate
