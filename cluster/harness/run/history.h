#pragma once

// What a run did, and what was wrong with it.

#include "cluster/harness/gate/api_request.h"
#include "cluster/harness/plane/store.h"
#include "counterexamples/story/run.h"
#include "generators/schedules/schedule.h"

namespace probate::harness {

/// A step's name in a schedule.
struct StepName {
  std::size_t phase = 0;
  std::string name;

  auto operator<=>(const StepName&) const = default;
};

/// Other steps are named by their index.
struct Step {
  Participant by;
  Verb verb = Verb::Start;
  ObjectKey target;
  Place place;
  /// For an operator's request.
  std::optional<std::size_t> operatorIndex;
  StepName name;

  Stored before;
  Stored after;
  /// Zero unless it has changed its target.
  Revision revision = 0;
  ErrorCode reply = ErrorCode::None;
  /// The server's words, redacted.
  std::string refusal;
  Loss loss = Loss::None;
  bool isLate = false;
  /// Whether it is a write that a model's actor has asked for.
  bool isAct = false;
  std::optional<PerturbationKind> perturbation;
  /// For a restart, whether the operator stays down meanwhile.
  bool staysDown = false;
  /// How many steps there were when a request was made, which may be long before it is served.
  std::optional<std::size_t> madeAt;
  /// The writes whose events a cache misses or now gets.
  std::vector<std::size_t> unseen;
  std::optional<std::string> remark;
  /// Since the run began to be prepared.
  Duration time{};
  Precondition precondition = Precondition::None;

  /// Whether it makes or removes its target, starts its deletion, or changes its finalizers or owners.
  [[nodiscard]] bool isStructural() const;
  /// How little a perturbation of it promises, from 0.
  [[nodiscard]] int weight() const;
};

struct History {
  std::map<ObjectKey, Stored> atStart;
  std::vector<Step> steps;
};

struct Failure {
  BuiltInProperty property = BuiltInProperty::Assertions;
  std::vector<ObjectKey> culprits;
  /// How many steps lead up to it, and for a loop the first of its last round.
  std::size_t steps = 0;
  std::optional<std::size_t> loopStart;
  std::size_t repeats = 0;
  /// What is wrong, where the culprits do not say it all.
  std::string summary;
  /// Some of the operator's output, redacted.
  std::vector<std::string> output;
  /// For what is stuck or leaked, how long nothing happened to it.
  Duration waited{};
  /// For a mismatch with a model, which is no built-in property: the steps that its story must show.
  std::optional<std::vector<std::size_t>> matched;

  /// Whether it is of the same property, and has a culprit of the same name if it has any.
  [[nodiscard]] bool isLike(const Failure& other) const;
};

/// The `generateName` from which the server has made the name, or "".
std::string generatedPrefix(const ObjectKey& key, const Stored& object);
/// "Secret password-*": the kind and the name, with "*" for each part that looks generated, so that the next run has
/// the same.
std::string stableName(const ObjectKey& key, const Stored& object = nullptr);

/// The fields that differ, such as "status.phase", without their values.
std::vector<std::string> changedPaths(const Json& before, const Json& after);
/// The owner references as they are written, so with no namespace.
std::vector<Owner> referencesOf(const Stored& object);

}  // namespace probate::harness
