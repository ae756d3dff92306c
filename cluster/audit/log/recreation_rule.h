#pragma once

// no-owned-secret-survives, for a Secret that is created again while its owner is being deleted.

#include <deque>
#include <functional>

#include "cluster/audit/log/life.h"

namespace probate::audit {

/// Where a Secret's owner may be found.
struct Surroundings {
  /// The latest life of each object that has a name in a namespace, whatever its kind.
  std::function<std::vector<SharedLife>(const std::string& space, const std::string& name)> livesNamed;
  /// The last few custom resources whose deletion began.
  const std::deque<SharedLife>& deleting;
};

struct Recreation {
  /// How its owners are known.
  enum class Attribution { Reference, Label, Name, Timing };

  SharedLife previous;
  std::vector<SharedLife> owners;
  Attribution attribution = Attribution::Reference;
  /// An owner's owner that was being deleted at the time.
  SharedLife ancestor;

  [[nodiscard]] bool isGuess() const { return attribution == Attribution::Name || attribution == Attribution::Timing; }
};

/// For a Secret that has just been created again. Null if the log shows no owner for it.
std::unique_ptr<Recreation> traceRecreation(const Life& secret, SharedLife previous,
                                            const std::vector<Reference>& formerOwners, const Surroundings& around);

/// For a Secret that came back without its owner, which is of a kind that the log never shows.
Finding unseenOwnerNote(const Life& secret, const GroupKind& kind);

/// At the Secret's removal or at `logEnd`.
std::optional<Finding> judgeRecreation(const Life& secret, const Recreation& recreation, Time logEnd,
                                       bool showsCollector);

}  // namespace probate::audit
