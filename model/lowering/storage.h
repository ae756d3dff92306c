#pragma once

#include <string>
#include <vector>

#include "model/kubernetes/store.h"
#include "model/lowering/design.h"
#include "model/lowering/program.h"

namespace probate {

/// Makes the variables that hold values: a thread's locals, or with noThread the model's `var`s.
class Storage {
 public:
  Storage(Design& design, System& system, Store& store, QualifiedName prefix, int thread);

  /// The type matters if it can keep a UID or a generated name in use.
  Expr scalar(const QualifiedName& label, const ValueSet& domain, TypeTag type = TypeTag::Void);
  /// A home for a copy whose name does not change.
  Value copyNamed(const QualifiedName& label, Expr name, int kind);
  /// One whose name is a variable of its own, as a `var` needs, and a copy that `create` will give a name.
  Value copyWithName(const QualifiedName& label, const ValueSet& names, int kind);
  /// A place for any value of the type. A list, whose items cannot be lists, gets room for at least `items`.
  Value variable(const QualifiedName& label, const Type& type, std::size_t items = 0);

  [[nodiscard]] const std::vector<Expr>& variables() const { return variables_; }
  /// The index that the system's next variable will have.
  [[nodiscard]] int nextIndex() const { return static_cast<int>(system_.variables.size()); }

 private:
  [[nodiscard]] QualifiedName uniqueName(const QualifiedName& label);

  Design& design_;
  System& system_;
  Store& store_;
  QualifiedName prefix_;
  int thread_;
  std::vector<Expr> variables_;
  std::map<std::string, int> uses_;
};

/// Assignments that change only the slots in which `edited` differs from the copy.
AssignAll changesTo(const Value& copy, const Record& edited);

/// The assignments that store a value in a place made by Storage::variable.
void store(const Value& place, const Value& value, AssignAll& assignments);

/// A list with no more than `room` items, and whether the given one has more than that.
std::pair<Value, Expr> compacted(const Value& list, std::size_t room);

}  // namespace probate
