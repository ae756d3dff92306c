#pragma once

#include "cluster/harness/input/manifests.h"
#include "cluster/harness/run/follower.h"
#include "cluster/harness/run/stand_ins.h"

namespace probate::harness {

inline constexpr const char* thirdPartyFinalizer = "third-party.example/hold";

inline bool isKubernetesOwn(const std::string& space) { return space == "default" || space.starts_with("kube-"); }

/// What actions call an applied object.
std::string appliedName(const Manifest& manifest);

/// Turns the actions of the user and the third party into requests.
class User {
 public:
  /// With a `follower`, the user is its model's actors.
  User(const Manifests& manifests, const Api& api, const Store& store, Follower* follower)
      : manifests_(manifests), api_(api), store_(store), follower_(follower) {}

  /// None if the action cannot be taken now. `made` is what the operators have made.
  [[nodiscard]] std::vector<Write> writesFor(const Action& action, const std::vector<ObjectKey>& made) const;
  /// Learns what came of one of those.
  void note(const Step& step, const Action& action);

  /// Whether an object that the user has created is still there, if only Terminating.
  [[nodiscard]] bool hasObjects() const;
  [[nodiscard]] bool isThirdPartyHolding() const;

 private:
  struct Created {
    std::string uid;
    /// As it was last applied.
    const Json* manifest = nullptr;
  };

  [[nodiscard]] Stored own(const ObjectKey& key) const;
  [[nodiscard]] std::vector<Write> editWrites(const Action& action) const;
  [[nodiscard]] Write finalizerWrite(const ObjectKey& key, bool adds) const;

  const Manifests& manifests_;
  const Api& api_;
  const Store& store_;
  Follower* follower_;
  std::map<ObjectKey, Created> created_;
};

}  // namespace probate::harness
