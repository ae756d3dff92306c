#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/system/expr_walk.h"
#include "model/system/system.h"

namespace probate {

using Register = std::uint32_t;

/// Expressions as straight-line code over registers, of which the first hold the variables. Nearly every instruction
/// is the same branch-free selection, so the processor has no dispatch to mispredict.
class RegisterCode {
 public:
  struct CodeBlock {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  explicit RegisterCode(const System& system) : registers_(system.variables.size()) {}

  void beginBlock();
  /// The register that holds the value once the current block has run.
  Register compile(Expr expr);
  [[nodiscard]] CodeBlock endBlock() const { return {begin_, static_cast<std::uint32_t>(instructions_.size())}; }

  void run(CodeBlock block) {
    int* r = registers_.data();
    for (const RegisterOp* at = instructions_.data() + block.begin; at != instructions_.data() + block.end; ++at) {
      if (at->op == Op::Choose) [[likely]] {
        const int same = -static_cast<int>(r[at->left] == r[at->right]);
        r[at->result] = (r[at->ifSame] & same) | (r[at->ifNot] & ~same);
      } else {
        r[at->result] = compute(at->op, r[at->left], r[at->right], 0);
      }
    }
  }

  int& operator[](Register index) { return registers_[index]; }
  int operator[](Register index) const { return registers_[index]; }

 private:
  struct RegisterOp {
    Op op = Op::Choose;
    Register result = 0;
    Register left = 0;
    Register right = 0;
    Register ifSame = 0;
    Register ifNot = 0;
  };

  /// A value that is `ifSame` if two registers are equal and `ifNot` otherwise. It is emitted only if some instruction
  /// needs it in a register; a condition is usually folded into the selection that tests it.
  struct Lazy {
    RegisterOp instruction;
    bool emitted = false;
  };

  Lazy translate(const Node& node);
  Lazy select(Expr condition, Register then, Register otherwise);
  Register materialize(Expr expr);
  Register constant(int value);

  std::vector<int> registers_;
  std::map<int, Register> constants_;
  std::vector<RegisterOp> instructions_;
  ExprWalk<Lazy> walk_;
  /// A node keeps one register in all blocks: its value depends only on the variables.
  std::map<int, Register> registerOfNode_;
  std::uint32_t begin_ = 0;
};

}  // namespace probate
