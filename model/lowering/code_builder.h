#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/lowering/storage.h"

namespace probate {

/// Writes a Program. Code that nothing jumps or falls into is left out.
class CodeBuilder {
 public:
  explicit CodeBuilder(Storage storage);

  Storage& storage() { return storage_; }
  [[nodiscard]] bool reachable() const { return reachable_; }
  [[nodiscard]] std::size_t size() const { return program_.code.size(); }

  void emit(Instruction instruction);
  void assign(Expr variable, Expr value) { emit(AssignAll{{variable, value}}); }
  CodeLabel newLabel();
  void place(CodeLabel label);
  void jumpIf(Expr condition, CodeLabel target);
  /// Takes back the last instruction, the only jump to its label.
  void unjump();
  /// Takes back all code from a reachable point on. Its variables stay, and are never assigned.
  void rewindTo(std::size_t size);
  void repeat(CodeLabel head, SourceLine line);

  /// A mistake that ends the thread as a bare `return` would.
  void failIf(Expr condition, SourceLine line, const std::string& text);
  /// Ends the thread here, after making these assignments.
  void abandonIf(Expr condition, AssignAll assignments);

  /// The value as it is now, whatever later code changes. A copy stays the same pointer; a view gets a home.
  Expr save(Expr value, const std::string& label = "value", TypeTag type = TypeTag::Void);
  Value save(const Value& value, const Type& type, const std::string& label = "value");
  /// A separate copy with these contents.
  Value copyOf(const Record& contents, int kind, const std::string& label);

  Program finish(Expr result);

 private:
  Storage storage_;
  Program program_;
  std::vector<bool> jumpedTo_;
  /// Variables that `save` made, and which so need no saving.
  std::set<int> saved_;
  CodeLabel afterMistake_;
  bool reachable_ = true;
};

/// Where several paths, each with a value, meet again: the returns of a function, or the arms of a `?:`.
class Join {
 public:
  Join(CodeBuilder& builder, Type type) : builder_(builder), type_(std::move(type)), exit_(builder.newLabel()) {}

  [[nodiscard]] const Type& type() const { return type_; }
  /// Ends the current path.
  void arrive(const Value& value);
  Value finish();

 private:
  CodeBuilder& builder_;
  Type type_;
  CodeLabel exit_;
  Expr path_;
  std::vector<Value> values_;
};

}  // namespace probate
