#pragma once

#include "cluster/replay/object_mapping.h"
#include "cluster/sandbox/delaying_webhook.h"

namespace probate {

/// Keeps the real collector's deletes waiting at the webhook, so that a replay can put its writes where a race has
/// them.
class CollectorDelays {
 public:
  CollectorDelays(DelayingWebhook& webhook, Sandbox& sandbox, const ObjectMapping& mapping)
      : webhook_(webhook), sandbox_(sandbox), mapping_(mapping) {}

  /// From now on its deletes of this object wait, or go through.
  void delay(Name name);
  void letThrough(Name name) { holds_.erase(name); }
  /// If the delete that waits would meet a Conflict and be sent again with no version (R2), this makes that happen, and
  /// returns once the second delete waits.
  void bringOnSecondDelete(Name name);

  [[nodiscard]] bool isDelayingAny() const { return !holds_.empty(); }
  [[nodiscard]] bool hasExpired() const;

 private:
  DelayingWebhook& webhook_;
  Sandbox& sandbox_;
  const ObjectMapping& mapping_;
  std::map<Name, DelayingWebhook::Hold> holds_;
};

}  // namespace probate
