#pragma once

#include <optional>

#include "model/kubernetes/event.h"
#include "model/kubernetes/store.h"

namespace probate {

struct Reply {
  /// An ErrorCode.
  Expr error;
  /// After a read, or a write that succeeds.
  Record object;

  [[nodiscard]] Expr succeeded() const { return equal(error, codeOf(ErrorCode::None)); }
};

struct DeleteOptions {
  /// A Policy.
  Expr policy;
  std::optional<Expr> uid;
  /// Whether there is a resourceVersion precondition, and whether that version is the server's.
  Expr lock;
  Expr isFresh;
  /// No grace period.
  Expr force;
  /// It has already found that it `removesAtOnce`, and other steps have come since.
  Expr isUnderWay;

  static DeleteOptions of(const Arguments& call) {
    return {call.policy, call.uid, call.lock, call.object[Part::Fresh], call.force, call.isUnderWay};
  }
};

/// The API server's rules, the As and Ss of docs/kubernetes.md.
class ApiServer {
 public:
  explicit ApiServer(const Store& store) : store_(store), catalog_(store.catalog()) {}

  /// Answers a call by the rule for its method. `manager` is who applies. A list has no name, and so
  /// is answered by `list`.
  Reply serve(PendingUpdate& pending, const CallInfo& call, Name name, const Arguments& arguments, int manager) const;

  [[nodiscard]] Reply get(Name name) const;
  /// Only the error: its caller reads each name.
  [[nodiscard]] Reply list(int kind) const;
  Reply create(PendingUpdate& pending, Name name, const Record& copy) const;
  Reply update(PendingUpdate& pending, Name name, const Record& copy, Section section) const;
  Reply patch(PendingUpdate& pending, Name name, const Record& copy, const Record& from, Expr lock, Section section,
              Expr isStrategic = 0) const;
  /// A zero `uid` is no precondition.
  Reply apply(PendingUpdate& pending, Name name, const Record& copy, Expr uid, int manager) const;
  /// The copy says only which list the client saw. A zero `uid` is no test.
  Reply jsonPatch(PendingUpdate& pending, Name name, const Record& copy, const std::vector<ListEdit>& edits,
                  Expr uid) const;
  Reply remove(PendingUpdate& pending, Name name, const DeleteOptions& options) const;
  /// The first half of a delete finds no finalizer, so its second half will remove whatever has the name by then (R1).
  [[nodiscard]] Expr removesAtOnce(Name name, const DeleteOptions& options) const;
  /// Whether any delete of this name can lose a finalizer in that way.
  [[nodiscard]] bool canRace(Name name) const;
  /// False once the kind's CustomResourceDefinition is gone (R6).
  [[nodiscard]] Expr isServed(int kind) const;
  /// Whether a CustomResourceDefinition is Terminating, and its objects are being deleted.
  [[nodiscard]] Expr isBeingCleanedUp(Name definition) const;

  /// A write by the control plane, which is always valid.
  void rewrite(PendingUpdate& pending, Name name, const Record& object) const;

  /// With what admission adds to a new object.
  [[nodiscard]] Record admitted(Name name, Record object) const;
  /// Whether the model's `deny` rules refuse a request.
  std::function<Expr(const Event&)> denies = [](const Event&) { return Expr(); };

  /// What A3 refuses in any object.
  [[nodiscard]] Expr isMalformed(Name name, const Record& object) const;

 private:
  class Refusals;

  [[nodiscard]] bool isIn(Section section, Slot slot) const;
  [[nodiscard]] Expr isForbiddenEdit(Name name, const Record& object) const;
  [[nodiscard]] Record withGeneration(Name name, Record object) const;
  [[nodiscard]] Record withDefaults(Name name, Record object) const;
  void checkAdmission(Refusals& refusals, Name name, const Record& object) const;
  void checkNamespace(Refusals& refusals, Name name, Expr creates) const;
  void checkDefinition(Refusals& refusals, Name name, Expr creates) const;
  [[nodiscard]] Refusals checkDelete(Name name, const DeleteOptions& options) const;
  [[nodiscard]] Record markedForDeletion(Name name, const DeleteOptions& options) const;
  Reply finishWrite(PendingUpdate& pending, Name name, Refusals refusals, const Record& wanted) const;
  void storeOrRemove(PendingUpdate& pending, Name name, Expr accepted, const Record& object) const;

  const Store& store_;
  const Catalog& catalog_;
};

}  // namespace probate
