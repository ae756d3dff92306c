#pragma once

#include <map>
#include <vector>

#include "model/system/expr_walk.h"
#include "model/system/system.h"

namespace probate {

/// Numbers expressions, as they are or with variables exchanged, so that two with one number mean the same. The order
/// of operands does not count, and nor do the values of exchanged variables, only their ranks: each name has its own
/// UIDs.
class NormalForms {
 public:
  using FormId = int;

  /// `partners` pairs variables whose domains are of one size.
  NormalForms(const System& system, const std::vector<int>& partners) : system_(system), partners_(partners) {}

  FormId of(Expr expr, bool exchanged);
  FormId of(const Assignment& assignment, bool exchanged);
  /// Of some forms in no order.
  FormId ofSet(std::vector<FormId> members);
  FormId ofList(const std::vector<int>& items) { return intern(listTag, items); }

 private:
  static constexpr int constantTag = -1;
  static constexpr int rankTag = -2;
  static constexpr int listTag = -3;
  static constexpr int uniqueTag = -4;

  FormId intern(int tag, std::vector<int> parts);
  FormId constant(int value) { return intern(constantTag, {value}); }
  FormId unique() { return intern(uniqueTag, {static_cast<int>(keys_.size())}); }
  FormId connected(Op op, const std::vector<FormId>& operands);
  FormId combine(const Node& node, bool exchanged);
  [[nodiscard]] bool goesByRank(int variable) const;
  [[nodiscard]] bool goesByRank(Expr expr, int depthLeft) const;
  /// The condition that the expression has this value.
  FormId equalTo(Expr expr, int value, bool exchanged, int depthLeft);
  FormId known(Expr expr, bool exchanged) {
    return expr.isConstant() ? constant(expr.constant()) : (exchanged ? exchanged_ : plain_)[*expr.node()];
  }

  const System& system_;
  const std::vector<int>& partners_;
  /// A tag or an Op, and then its parts.
  std::map<std::vector<int>, FormId> forms_;
  std::vector<const std::vector<int>*> keys_;
  ExprWalk<FormId> plain_;
  ExprWalk<FormId> exchanged_;
};

}  // namespace probate
