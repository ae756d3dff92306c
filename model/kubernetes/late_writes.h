#pragma once

#include <map>
#include <vector>

#include "model/kubernetes/api_server.h"
#include "model/kubernetes/faults_left.h"

namespace probate {

/// Writes that the server has received and not yet carried out: R3 of docs/kubernetes.md.
///
/// A `lateWrites` fault, just before a call, puts its request here. If the call then fails or its process dies, the
/// request is abandoned, and takes effect in a later step of its own. If the call is answered, the request is dropped.
class LateWrites {
 public:
  LateWrites(Transitions& transitions, Store& store, const ApiServer& server, const FaultsLeft& faults, int budget);

  /// It takes a second fault to abandon a request.
  [[nodiscard]] bool arePossible() const;
  /// Adds the late step of one call, and returns a number that stands for the call.
  int addCall(const Step& call);
  /// `command` says when its thread is about to make it.
  void addFault(int call, Command command) const;
  /// The call ends, with its request lost or not.
  void finish(PendingUpdate& pending, int call, bool isLost) const;
  void crash(PendingUpdate& pending, int process) const;
  [[nodiscard]] Expr idle() const;

 private:
  struct Request {
    /// Zero if there is none.
    Expr call;
    Expr isAbandoned;
    Record object;
    Record from;
    Expr uid;
    int task = noTask;
    /// For each call, the variables that keep its arguments, and their values.
    std::map<int, std::vector<std::pair<Expr, Expr>>> kept;
  };

  Arguments keep(Request& request, int call, const Arguments& given);
  static void drop(PendingUpdate& pending, const Request& request, int call, Expr when);

  Transitions& transitions_;
  const ApiServer& server_;
  const FaultsLeft& faults_;
  std::vector<Request> requests_;
  /// The first has the number 1.
  std::vector<Step> calls_;
};

}  // namespace probate
