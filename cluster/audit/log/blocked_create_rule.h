#pragma once

#include "cluster/audit/log/life.h"

namespace probate::audit {

/// no-create-while-terminating, for one name and one user. It tells the first time, and counts the rest.
class BlockedCreates {
 public:
  /// `terminating` is null if the log has not shown the object.
  BlockedCreates(ObjectKey key, const LoggedCall& failed, const Life* terminating);

  [[nodiscard]] bool isOf(const LoggedCall& call) const { return call.caller == first_.caller; }
  void failsAgain(const LoggedCall& failed);
  void succeeds(const LoggedCall& created, const Life* previous);
  [[nodiscard]] Finding finding() const;

 private:
  ObjectKey key_;
  LoggedCall first_;
  LoggedCall last_;
  std::size_t failures_ = 1;
  std::vector<std::string> holders_;
  std::optional<LoggedCall> success_;
  bool isFailing_ = true;
  std::vector<Mention> story_;
};

}  // namespace probate::audit
