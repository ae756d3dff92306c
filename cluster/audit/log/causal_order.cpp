#include "cluster/audit/log/causal_order.h"

namespace probate::audit {
namespace {

/// How many of one object's requests are compared with each other.
constexpr int reach = 16;

/// The write that removes an object is answered with the version before it.
int rankWithinVersion(const Request& request) {
  if (request.outcome == Request::Outcome::Removed) return 2;
  return request.verb == Verb::Get || request.verb == Verb::DeleteCollection ? 1 : 0;
}

/// Whether a request that was answered later took effect before one that was answered earlier.
bool overtakes(const Request& later, const Request& earlier) {
  using Outcome = Request::Outcome;
  // No two servers' clocks are this far apart, and versions start again when etcd is restored.
  if (later.ended - earlier.ended > std::chrono::minutes(1)) return false;
  const bool isSameObject = !later.uid.empty() && later.uid == earlier.uid;
  if (later.version() != 0 && earlier.version() != 0) {
    if (later.version() != earlier.version()) return later.version() < earlier.version();
    return isSameObject && rankWithinVersion(later) < rankWithinVersion(earlier);
  }
  if (isSameObject) return earlier.outcome == Outcome::Removed && later.outcome == Outcome::Done;
  if (later.began > earlier.ended) return false;
  if (later.outcome == Outcome::Removed) return earlier.creates || earlier.outcome == Outcome::NotFound;
  if (later.outcome == Outcome::MetTerminating) return earlier.creates || earlier.outcome == Outcome::Removed;
  return later.deletes() && earlier.outcome == Outcome::MetTerminating;
}

}  // namespace

void CausalOrder::add(Request request) {
  const auto queue = queues_.try_emplace(request.target).first;
  const Time time = request.ended;
  auto same = queue->second.lower_bound(time);
  for (int i = 0; i < reach && same != queue->second.end() && same->first == time; ++i, ++same) {
    const Request& other = same->second;
    if (request.id != 0 && other.id == request.id && other.version() == request.version() &&
        other.verb == request.verb && other.outcome == request.outcome)
      return;
  }
  queue->second.emplace(time, std::move(request));
  turns_.push({time, arrivals_++, queue});
}

Request CausalOrder::take() {
  const auto entry = turns_.top().queue;
  turns_.pop();
  Queue& queue = entry->second;
  auto first = queue.begin();
  auto other = std::next(first);
  for (int i = 0; i < reach && other != queue.end(); ++i, ++other) {
    if (overtakes(other->second, first->second)) first = other;
  }
  Request request = std::move(first->second);
  queue.erase(first);
  if (queue.empty()) queues_.erase(entry);
  return request;
}

}  // namespace probate::audit
