#pragma once

#include <map>
#include <queue>

#include "cluster/audit/data/request.h"

namespace probate::audit {

/// Puts nearby lines of a log in the order in which they took effect. A line is written when its reply has been sent,
/// and by then a watcher may have reacted and been logged. So objects take their turns by time, and the requests for
/// one object go by its resourceVersion.
class CausalOrder {
 public:
  /// Drops a request that it holds already, as where rotated logs overlap.
  void add(Request request);
  [[nodiscard]] bool isFull() const { return turns_.size() >= heldRequests; }
  [[nodiscard]] bool isEmpty() const { return turns_.empty(); }
  Request take();

  static constexpr std::size_t heldRequests = 10'000;

 private:
  using Queue = std::multimap<Time, Request>;
  using Queues = std::map<Target, Queue>;

  struct DueRequest {
    Time time;
    std::size_t arrival = 0;
    Queues::iterator queue;

    bool operator>(const DueRequest& other) const {
      return time != other.time ? time > other.time : arrival > other.arrival;
    }
  };

  Queues queues_;
  std::priority_queue<DueRequest, std::vector<DueRequest>, std::greater<>> turns_;
  std::size_t arrivals_ = 0;
};

}  // namespace probate::audit
