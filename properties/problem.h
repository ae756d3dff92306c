#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/lowering/lowered_model.h"
#include "model/system/abstraction.h"
#include "model/system/goal.h"
#include "model/system/levels.h"
#include "model/tables/blind_spots.h"
#include "model/tables/properties.h"

namespace probate {

/// An object that is at fault in the states where `when` is true.
struct Culprit {
  Name name = 0;
  Expr when;
};

struct Property {
  std::string name;
  /// One of these two, unless it is a `blindSpot`.
  std::optional<BuiltInProperty> builtIn;
  const PropertyDeclaration* declaration = nullptr;
  /// A `possible` holds if all its goals are found. Any other property has one goal, and holds if that cannot be.
  bool isPossible = false;
  std::vector<int> goals;
  std::vector<Culprit> culprits;
  /// A declared property's condition.
  Expr condition;
  std::optional<BlindSpot> blindSpot;
  /// The actor that a blind spot is about, if it is about one.
  int actor = noAgent;
  /// Of a declared one: whether the variant's options alone make it true, and else the goal of meeting its premise.
  bool isSwitchedOff = false;
  std::optional<int> premise;
};

/// Probes that tell whether a leak property has anything to check.
struct OwnershipProbe {
  Name owner = 0;
  /// The goals of having a dependent, and of going.
  int owns = 0;
  int goes = 0;
};

/// One variant and some of its properties, ready for an engine.
struct Problem {
  std::unique_ptr<LoweredModel> lowered;
  std::vector<Property> properties;
  std::vector<Goal> goals;
  /// The goal of reaching each line.
  std::map<SourceLine, int> lineProbes;
  /// By the name of a leak property.
  std::map<std::string, std::vector<OwnershipProbe>> ownershipProbes;
  /// The goal of a mistake that ends a thread, unless `assertions` is among the properties.
  std::optional<int> mistakeProbe;
  /// The goal of running out of each of the lowered model's scarcities. No other goal is met after that.
  std::vector<int> scarcityGoals;

  /// As lowered. Runs are replayed on this.
  [[nodiscard]] System& system() const { return lowered->transitions.system; }

  /// Of the system with all its goals. Throws SystemTooLarge.
  [[nodiscard]] Abstraction abstraction() const;
  /// Nothing if it is too large.
  [[nodiscard]] std::optional<Abstraction> abstractionIfAny() const;
  /// The abstraction for a symbolic search. Throws SystemTooLarge.
  [[nodiscard]] LevelledSystem unorderedAbstraction() const;

  int addGoal(Goal::Kind kind, std::optional<Expr> condition, int signal = Goal::none);
  /// A signal that each command raises when `raises(command, step)` is true.
  int addSignal(const std::function<Expr(const Command&, const Step&)>& raises) const;
  /// A signal for steps in which any fact passes `matches`.
  int addFactSignal(const std::function<Expr(const Step&, const Fact&)>& matches) const;
};

/// Lowers a variant and states the named properties over it. Throws InputError and SystemTooLarge.
Problem buildProblem(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                     Capacity capacity = {}, const Meter& meter = {});

Property& addProperty(Problem& problem, const std::string& name);
Property addBuiltIn(Problem& problem, BuiltInProperty which);
Property addDeclared(Problem& problem, const PropertyDeclaration& declaration);

/// The objects that a leak property is about, or none for any other property.
std::vector<Name> leakCandidates(const Catalog& catalog, std::optional<BuiltInProperty> which);

/// Runs `work(capacity)`, and again with more room for as long as it throws Overflow. Turns a system that is too large
/// into an InputError.
void withEnoughRoom(const Model& model, const std::function<void(Capacity)>& work);

}  // namespace probate
