#pragma once

#include "cluster/conformance/conformance.h"
#include "cluster/sandbox/delaying_webhook.h"
#include "cluster/sandbox/quiescence.h"

namespace probate {

struct LiveCase {
  /// What the cluster did.
  Recording recording;
  Conformance outcome;
};

/// Runs scripts on a real cluster, side by side, and holds the model to what it does.
class LiveConformance {
 public:
  /// Sets the sandbox for these scripts, and for shorter versions of them.
  LiveConformance(Sandbox& sandbox, const std::vector<Recording>& scripts, Allowances allowances);

  /// Lets the scripts from now on delay their calls. Throws WebhookUnavailable.
  void installWebhook() { webhook_.emplace(sandbox_); }
  /// Counts the scripts in `done`.
  std::vector<LiveCase> run(const std::vector<Recording>& scripts, std::atomic<std::size_t>& done);
  /// Takes steps out of a mismatch for as long as the cluster and the model still differ.
  LiveCase shrink(LiveCase mismatch);

  [[nodiscard]] int release() const { return release_; }

 private:
  Sandbox& sandbox_;
  int release_;
  Allowances allowances_;
  QuiescenceDetector quiescence_;
  std::optional<DelayingWebhook> webhook_;
  std::atomic<std::size_t> tags_ = 0;
};

}  // namespace probate
