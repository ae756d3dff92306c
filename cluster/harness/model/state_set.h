#pragma once

// The states that a model can be in after the writes that a real run has made so far: a subset construction, made as
// the run goes. A step is *silent* if it changes nothing that the server shows. The set is always closed under the
// silent steps that need no permit, such as cached reads, deliveries and refused writes.

#include <cstdint>
#include <unordered_map>

#include "cluster/harness/model/match_system.h"

namespace probate::harness {

struct TooManyStates : std::exception {};

/// Each method that adds states can throw TooManyStates and Overflow.
class StateSet {
 public:
  static constexpr std::size_t mostStates = 400'000;

  using Commands = std::function<bool(const CommandRole&)>;
  /// One bit for each of the model's goals.
  using Goals = std::uint32_t;

  /// Whose turns a fair run must take. Each includes those before it.
  enum class Owed { Controllers, Timers, Actors };

  /// It is valid only during the call that is given it.
  struct Move {
    const CommandRole& role;
    PackedState before;
    PackedState after;
    /// In the state before, and with the move's signals.
    const Stepper& stepper;

    [[nodiscard]] bool raises(int signal) const;
  };

  explicit StateSet(const MatchSystem& model);

  /// Each step that is not silent.
  void forEachWrite(const Commands& which, const std::function<void(const Move&)>& visit);
  /// Keeps only what the accepted writes lead to, and notes them as the real `step`. With none it returns false, and
  /// nothing changes.
  bool write(const Commands& which, const std::function<bool(const Move&)>& accepts, std::size_t step);
  /// Every state takes one of these silent steps.
  void force(const Commands& which);
  /// Every state may take one, or with `repeatedly` any number. Returns whether any can.
  bool allow(const Commands& which, bool repeatedly = false);
  /// Keeps only the states whose runs have met the goal, if there are any. Returns whether there are.
  bool requireGoal(std::size_t goal);

  /// Whether some fair run makes no more writes. Given a goal, it asks for one that does not meet it. rest.cpp has
  /// this.
  bool canRest(Owed owed, std::optional<std::size_t> avoidedGoal = {});
  /// Those that every state's run has met once, and the cycle goals that all of them meet now or met with the last
  /// write.
  [[nodiscard]] Goals metByAll() const;
  /// Whether a command that writes has been enabled at any time.
  [[nodiscard]] bool wasEnabled(const Commands& which) const;
  /// The writes of one of the runs, each with its real step.
  [[nodiscard]] std::vector<std::pair<std::size_t, const CommandRole*>> witness() const;
  /// It changes whenever the set does.
  [[nodiscard]] std::size_t version() const { return version_; }

 private:
  /// The last word has the goals that the run met before this state.
  using State = std::vector<StateWord>;
  struct Hash {
    std::size_t operator()(const State& state) const { return hashOf(state); }
  };
  struct Member {
    const State* state = nullptr;
    /// Its run's last write, from 1.
    std::size_t link = 0;
    /// With those whose conditions are true of it.
    Goals met = 0;
  };
  struct Link {
    std::size_t previous = 0;
    std::size_t step = 0;
    const CommandRole* role = nullptr;
  };
  struct Successor {
    State state;
    std::size_t link = 0;
  };

  /// `visit` gets the command too, and whether the step is silent.
  void expand(std::size_t member, const Commands& which, const std::function<void(int, const Move&, bool)>& visit);
  [[nodiscard]] Goals goalsRaisedBy(const Move& move) const;
  [[nodiscard]] State stateAfter(std::size_t member, const Move& move) const;
  std::vector<Successor> silentSuccessors(const Commands& which);
  void add(Successor successor);
  void replaceWith(std::vector<Successor> successors);
  void close(std::size_t first, const Commands& also = nullptr);

  const MatchSystem& model_;
  Stepper stepper_;
  /// Those that a run meets once and for all.
  Goals safetyGoals_ = 0;
  Goals raisedByLastWrite_ = 0;
  std::unordered_map<State, std::size_t, Hash> indices_;
  std::vector<Member> members_;
  std::vector<Link> links_;
  std::vector<bool> wasEnabled_;
  std::size_t version_ = 0;
};

}  // namespace probate::harness
