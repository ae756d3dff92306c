#pragma once

#include <functional>

#include "cluster/sandbox/sandbox.h"

namespace probate {

/// Deletes the namespaces and definitions that have the scene's label, with all in them, and waits until they are
/// gone. It takes off no finalizer that somebody else has added. Returns how many there were. Throws InputError.
std::size_t removeScene(Scene& scene);

struct SceneOptions {
  bool keep = false;
  std::function<bool()> isInterrupted;
  /// Told of what is going on, a line at a time.
  std::function<void(const std::string&)> note;
};

/// Runs `work` in a fresh scene, and removes the scene however that ends. If it cannot, the InputError says what is
/// left and how to remove it. Throws Stopped after an interrupt.
void inFreshScene(ApiClient& client, const SceneOptions& options, const std::function<void(Scene&)>& work);

}  // namespace probate
