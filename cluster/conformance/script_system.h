#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/conformance/conformance.h"
#include "generators/scripts/recording.h"
#include "model/kubernetes/control_plane.h"
#include "model/system/interpreter.h"

namespace probate {

/// A recording's operations as commands beside those of the control plane, built by the same rules as any model's.
class ScriptSystem {
 public:
  ScriptSystem(const Recording& recording, Capacity capacity, const Allowances& allowances);

  [[nodiscard]] const System& system() const { return transitions_.system; }
  /// The collector's and the namespace controller's commands are those before this one.
  [[nodiscard]] int firstScriptCommand() const { return firstScriptCommand_; }
  /// Of a step that is neither a settle nor a list.
  [[nodiscard]] int commandOf(std::size_t step) const { return commands_.at(step); }
  /// The first half of a step that is a delete in a race (R1).
  [[nodiscard]] std::optional<int> beginningOf(std::size_t step) const;
  /// The state after a command, with any fault that has no limit given back.
  Valuation successor(Interpreter& interpreter, int command) const;
  [[nodiscard]] const Reply& replyOf(std::size_t step) const { return replies_.at(step); }

  Object observe(const Record& record, Interpreter& interpreter) const;
  RecordedState observe(Interpreter& interpreter) const;

 private:
  /// A recording's names, and all that its steps can put on them.
  struct Universe {
    explicit Universe(const Recording& recording);
    void allow(const Operation& step);

    Catalog catalog;
    Vocabulary vocabulary;
    std::map<std::string, Name> names;
    std::map<std::string, int> managers;
  };

  void takeUidsKnownTo(const Operation& operation);
  void addCall(std::size_t step, const Operation& operation);
  [[nodiscard]] Arguments argumentsOf(const Operation& operation, PendingUpdate& pending) const;
  [[nodiscard]] Record contentOf(const Operation& operation, PendingUpdate& pending) const;
  [[nodiscard]] Record edited(Record copy, const Edit& edit, PendingUpdate& pending) const;
  void addOwner(Record& copy, const Owner& owner, PendingUpdate& pending) const;

  Universe universe_;
  Transitions transitions_;
  ControlPlane plane_;
  /// The UID of each name's latest create, which outlives the object.
  std::map<Name, Expr> latestUids_;
  /// A create in a round gets a variable of its own, by its step. It becomes the latest only for calls that are sent
  /// after its reply, so until then it waits here, by the time of that reply.
  std::map<std::size_t, Expr> createdUids_;
  std::multimap<int, std::pair<Name, Expr>> unrepliedUids_;
  /// The variables of each reply that is saved, by its step, and the latest by the name that it is saved as.
  std::map<std::size_t, Record> saved_;
  std::map<std::string, Record> copies_;
  std::map<std::size_t, int> commands_;
  std::map<std::size_t, int> beginnings_;
  std::map<std::size_t, Reply> replies_;
  /// The variables of the budgets that have no limit.
  std::vector<int> unlimited_;
  int firstScriptCommand_ = 0;
};

}  // namespace probate
