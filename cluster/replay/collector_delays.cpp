#include "cluster/replay/collector_delays.h"

#include <algorithm>

namespace probate {

void CollectorDelays::delay(Name name) {
  holds_.try_emplace(name, webhook_, mapping_.realKey(name), DelayingWebhook::Hold::Of::ControlPlanesDeletes);
}

void CollectorDelays::bringOnSecondDelete(Name name) {
  const auto hold = holds_.find(name);
  const std::optional<HeldRequest> first = hold == holds_.end() ? std::nullopt : hold->second.request();
  if (!first || !first->checksVersion) return;
  const std::optional<Object> now = sandbox_.send(Verb::Get, mapping_.realKey(name)).object;
  if (!now || now->uid != first->read.uid || now->version == first->read.version || now->owners != first->read.owners)
    return;
  hold->second.release();
  sandbox_.client().waitUntil([&] { return hold->second.request().has_value(); }, DelayingWebhook::longestDelay);
}

bool CollectorDelays::hasExpired() const {
  return std::any_of(holds_.begin(), holds_.end(), [](const auto& entry) { return entry.second.hasExpired(); });
}

}  // namespace probate
