#pragma once

#include "cluster/audit/log/life.h"

namespace probate::audit {

/// no-create-while-terminating, for one name and one user. It tells the first time, and counts the rest.
class BlockedCreates {
 public:
  /// `terminating` is null if the log has not shown the object.
  BlockedCreates(ObjectKey key, const Deed& failed, const Life* terminating);

  [[nodiscard]] bool isOf(const Deed& deed) const { return deed.caller == first_.caller; }
  void failsAgain(const Deed& failed);
  void succeeds(const Deed& created, const Life* previous);
  [[nodiscard]] Finding finding() const;

 private:
  ObjectKey key_;
  Deed first_;
  Deed last_;
  std::size_t failures_ = 1;
  std::vector<std::string> holders_;
  std::optional<Deed> success_;
  bool isFailing_ = true;
  std::vector<StoryLine> story_;
};

}  // namespace probate::audit
