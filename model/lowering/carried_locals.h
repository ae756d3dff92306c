#pragma once

#include <string>
#include <vector>

#include "model/lowering/storage.h"

namespace probate {

/// Keeps the lists and copies that a `for COND` loop assigns to locals, from the end of one round to the next.
///
/// Each round fills the same variables, so a copy that a round has made moves to variables of its own when the round
/// ends. Two pointers to one copy still point to one afterwards, and a copy from before the loop stays where it is.
/// How long a list can be and what can point where is learned from `carry`. If that grows after `values` has been used,
/// the loop must be translated again.
class CarriedLocals {
 public:
  /// Make it just before the loop, since copies that have their variables by then never move.
  CarriedLocals(Storage& storage, const Model& model, std::vector<int> locals);

  [[nodiscard]] const std::vector<int>& locals() const { return locals_; }
  /// The assignments that keep these values, one for each local.
  AssignAll carry(const std::vector<Value>& values);
  /// What was last kept for each local.
  [[nodiscard]] std::vector<Value> values() const;

 private:
  /// The variables for one local, or for one item of a list.
  struct Cell {
    std::string label;
    Type type;
    /// Unless it is a list: its scalar, or the copy that has moved here.
    Value own;
    Expr present = 1;
    /// A pointer is to `own` if this is 0, and otherwise to one of `others`, counting from 1.
    Expr target;
    std::vector<Record> others;
    std::vector<Cell> items;
  };
  /// A copy that moves into `place` if `when` is true.
  struct Move {
    Expr when;
    std::vector<Value::Home> from;
    Record place;
  };

  Cell newCell(const std::string& label, const Type& type);
  void carry(Cell& cell, const Value& value, Expr present, std::vector<Move>& moves, AssignAll& assignments);
  void carryCopy(Cell& cell, const Value& copy, Expr present, std::vector<Move>& moves, AssignAll& assignments) const;
  static Value valueOf(const Cell& cell);

  Storage& storage_;
  std::vector<int> locals_;
  int firstVariable_;
  std::vector<Cell> cells_;
};

}  // namespace probate
