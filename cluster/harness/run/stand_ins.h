#pragma once

// What a cluster with nodes would do, and a bare control plane does not: schedule, start and stop Pods, and bind
// claims. Namespaces are emptied here too, since the real controller first waits five seconds, and then polls.

#include "cluster/harness/plane/api.h"
#include "cluster/harness/run/history.h"

namespace probate::harness {

/// A request of Probate's own, with the step that it will be.
struct Write {
  Step step;
  HttpRequest request;
};

/// The writes that the objects call for now. A Pod becomes ready whether or not it `getsNode`.
std::vector<Write> standInWrites(const Api& api, const Store& store,
                                 const std::function<bool(const ObjectKey&)>& getsNode);

}  // namespace probate::harness
