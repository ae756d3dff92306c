#pragma once

// What a run needs of a model, and learns from it. cluster/harness/model/ knows how.

#include "base/diagnostic.h"
#include "cluster/harness/run/stand_ins.h"

namespace probate::harness {

/// Where a run stops being a run of the model.
struct Mismatch {
  std::string summary;
  /// What the model can do there instead.
  std::string reason;
  ObjectKey object;
  /// How many steps lead up to it. The last of them is the write at fault, unless a write is missing.
  std::size_t steps = 0;
  bool isOmission = false;
  /// Of the model's call that comes nearest, if any does.
  Place modelPlace;
  Duration waited{};
  /// The missing write is owed only once a timer has run out, and a model does not say how long that takes.
  bool awaitsTimer = false;
};

/// A real write, and the model's step that is the same.
struct MatchedWrite {
  std::size_t step = 0;
  /// Such as "delete password". Only the steps of controllers and actors have a place.
  std::string call;
  Place place;
  /// Its object, and what it makes of that.
  std::string effect;
};

struct Match {
  /// Given if the cluster never got to the model's starting state.
  std::optional<Diagnostic> refusal;
  /// Why the run could not be followed to its end, though the operator is not at fault.
  std::string departure;
  /// If it was for lack of room in the model's state, an Overflow's reason.
  int shortage = 0;
  std::optional<Mismatch> mismatch;
  std::vector<MatchedWrite> writes;
  /// The model's properties that the run violates; and those that it does if nothing more happens.
  std::set<std::string> violated;
  std::set<std::string> violatedAtEnd;
  /// By phase, what the actors could do at rest.
  std::map<std::size_t, std::set<std::string>> acts;
};

/// Follows one run on a model.
class Follower {
 public:
  virtual ~Follower() = default;

  /// Whether it is for an actor to create this applied object, so that it is not there at the start.
  [[nodiscard]] virtual bool startsWithout(const ObjectKey& key) const = 0;
  /// Whether the model has this Pod, and never gives it a node.
  [[nodiscard]] virtual bool leavesUnscheduled(const ObjectKey& key) const = 0;
  [[nodiscard]] virtual std::optional<Diagnostic> differenceFromStart() = 0;
  /// The model's run starts after the steps so far, with operators that are just starting.
  virtual void begin() = 0;
  /// Takes in the steps that it has not seen yet.
  virtual void follow() = 0;
  /// There is a mismatch or a departure.
  [[nodiscard]] virtual bool isOver() const = 0;

  /// The names of the writes that an actor can make now, and the request for one of them.
  [[nodiscard]] virtual std::vector<std::string> acts() = 0;
  [[nodiscard]] virtual std::optional<Write> writeFor(const std::string& act) = 0;

  /// Whether the model cannot come to rest without another write.
  [[nodiscard]] virtual bool owesWrite() = 0;
  /// Nothing is held back, and nothing has happened for this long.
  virtual void noteRest(Duration waited) = 0;
  /// The properties that are violated if the run stays at rest, or else goes on with the loop that it is in.
  [[nodiscard]] virtual std::set<std::string> violatedAtEnd(bool loops) = 0;
  [[nodiscard]] virtual Match result() const = 0;
};

}  // namespace probate::harness
