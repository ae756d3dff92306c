// Nobody can tell beforehand which way of searching suits a large model, so they take turns, with more work in each
// round. The symbolic search proves goals, and says which others are worth looking for. The search of states one by one
// proves goals too, and gives the cheapest runs. Where they may be called in, random runs find deep violations, and Z3
// gets a turn if all else is slow. Start at `Rounds::run`.

#include "check/rounds.h"

#include <algorithm>
#include <new>
#include <utility>

#include "check/exhaustive/exhaustive.h"
#include "check/state_cost.h"
#include "check/symbolic/symbolic_search.h"
#include "check/z3_proofs.h"
#include "generators/runs/random_engine.h"

namespace probate {
namespace {

constexpr std::size_t growthOfARound = 4;
/// So much work on sets takes a few times as long as a visit to one state, and usually gets much further.
constexpr std::size_t symbolicWorkForAState = 150;
constexpr std::size_t statesForARun = 100;
constexpr int firstRoundOfZ3 = 3;

class Rounds {
 public:
  Rounds(const Query& query, const RoundOptions& options, Limits& limits)
      : query_(query),
        goals_(query.goals),
        options_(options),
        limits_(limits),
        result_{std::vector<GoalOutcome>(goals_.size())},
        isSettled_(goals_.size()) {}

  Exploration run() {
    try {
      if (!isLargeSystem(query_.system)) visitStates(options_.firstStates, true);
      std::size_t states = options_.firstStates;
      for (int round = 0; !isDone(); ++round, states = std::min(states * growthOfARound, mostStates)) {
        searchSets(states * symbolicWorkForAState);
        visitStates(statesToVisit(states / costOfAState(query_.system)), round > 0 || !isLargeSystem(query_.system));
        if (options_.callsIn) generateRuns(round, runsFor(states));
        const bool isStuck = outOfMemory_ && !hasSetsToSearch_;
        if (options_.callsIn && (round >= firstRoundOfZ3 || isStuck)) askZ3();
        if (isStuck && !isDone()) throw LimitReached(*outOfMemory_);
      }
    } catch (const LimitReached& limit) {
      result_.stopAt(limit);
    } catch (const std::bad_alloc&) {
      result_.stopAt(LimitReached(LimitReached::Kind::Memory));
    }
    return std::move(result_);
  }

 private:
  static constexpr std::size_t mostStates = std::size_t{1} << 40U;

  [[nodiscard]] bool isOpen(std::size_t goal) const { return !goals_[goal].isProbe && !isSettled_[goal]; }
  [[nodiscard]] bool lacksOutcome(std::size_t goal) const { return isOpen(goal) && !isFound(result_.outcomes[goal]); }

  template <typename Test>
  [[nodiscard]] std::vector<std::size_t> goalsThat(Test test) const {
    std::vector<std::size_t> chosen;
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (test(goal)) chosen.push_back(goal);
    }
    return chosen;
  }

  [[nodiscard]] std::vector<Goal> goalsAt(const std::vector<std::size_t>& indexes) const {
    std::vector<Goal> goals;
    goals.reserve(indexes.size());
    for (const std::size_t index : indexes) goals.push_back(goals_[index]);
    return goals;
  }

  /// With the other engines called in, a run need not be the cheapest, unless the search for that is known to be short.
  [[nodiscard]] bool isDone() const {
    if (lacksProbes_ && !result_.finished && hasSetsToSearch_) return false;
    const bool takesAnyRun =
        options_.callsIn && hasTriedSets_ && (statesForCheapestRuns() == 0 || hasSoughtCheapestRuns_);
    return goalsThat([&](std::size_t goal) { return takesAnyRun ? lacksOutcome(goal) : isOpen(goal); }).empty();
  }

  [[nodiscard]] std::size_t statesForCheapestRuns() const {
    constexpr double mostValuesInSets = 4e8;
    constexpr std::size_t mostValues = 200'000'000;
    const std::size_t variables = query_.system.variables.size() + 1;
    const bool isShort = result_.statesInSets > 0 && result_.statesInSets * variables <= mostValuesInSets;
    return isShort ? mostValues / variables : 0;
  }

  std::size_t statesToVisit(std::size_t ofRound) {
    if (!options_.callsIn) return hasSetsToSearch_ ? ofRound : Limits::unlimited;
    if (hasSetsToSearch_ || statesForCheapestRuns() == 0) return ofRound;
    hasSoughtCheapestRuns_ = true;
    return std::max(ofRound, statesForCheapestRuns());
  }

  void settle(std::size_t goal, GoalOutcome outcome) {
    result_.outcomes[goal] = std::move(outcome);
    result_.decidedBy.erase(goal);
    isSettled_[goal] = true;
  }

  std::optional<Abstraction> abstraction() {
    if (!std::exchange(hasTriedAbstraction_, true)) abstraction_ = query_.abstraction();
    return abstraction_;
  }

  void visitStates(std::size_t states, bool abstracts) {
    if (outOfMemory_ || goalsThat([&](std::size_t goal) { return isOpen(goal); }).empty()) return;
    const std::vector<std::size_t> asked = goalsThat([&](std::size_t goal) { return !isSettled_[goal]; });
    std::optional<Abstraction> smaller = abstracts ? abstraction() : std::nullopt;
    Limits own(limits_, std::nullopt, states);
    Exploration found = searchExhaustively(query_.system, std::move(smaller), goalsAt(asked), own, options_.threads);
    result_.states += found.states;
    result_.finished = result_.finished || found.finished;
    for (std::size_t i = 0; i < asked.size(); ++i) takeIn(asked[i], std::move(found.outcomes[i]), !found.limit);
    if (!found.limit) return;
    lacksProbes_ =
        !goalsThat([&](std::size_t goal) { return std::holds_alternative<Proved>(result_.outcomes[goal]); }).empty();
    limits_.poll();
    if (found.limit->kind == LimitReached::Kind::Memory) outOfMemory_ = found.limit;
  }

  void takeIn(std::size_t goal, GoalOutcome outcome, bool isCheapest) {
    const bool takesAnyRun = goals_[goal].isProbe || goals_[goal].isWitness;
    if (std::holds_alternative<Proved>(outcome) || (isFound(outcome) && (isCheapest || takesAnyRun)))
      return settle(goal, std::move(outcome));
    if (!isFound(outcome)) return;
    for (Proposal& proposal : std::get<RunFound>(outcome).proposals) proposal.isShortest = false;
    result_.outcomes[goal] = std::move(outcome);
    result_.decidedBy.erase(goal);
  }

  void searchSets(std::size_t work) {
    if (!hasSetsToSearch_) return;
    hasTriedSets_ = true;
    std::vector<bool> wanted(goals_.size());
    for (std::size_t goal = 0; goal < goals_.size(); ++goal)
      wanted[goal] = !isSettled_[goal] && !isFound(result_.outcomes[goal]);
    try {
      if (!sets_) sets_.emplace(unordered_.emplace(query_.unordered()), goals_, limits_);
      hasSetsToSearch_ = !sets_->advance(wanted, work);
    } catch (const SystemTooLarge&) {
      hasSetsToSearch_ = false;
    } catch (const std::bad_alloc&) {
      hasSetsToSearch_ = false;
    } catch (const LimitReached&) {
      hasSetsToSearch_ = false;
    }
    if (sets_) takeInSets();
    if (hasSetsToSearch_) return;
    sets_.reset();
    unordered_.reset();
    // The search one by one now has the memory to itself.
    outOfMemory_.reset();
    if (!isDone()) limits_.poll();
  }

  void takeInSets() {
    result_.statesInSets = sets_->states().value_or(0);
    bool hasAllProbes = sets_->states().has_value();
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (isSettled_[goal]) continue;
      const std::optional<bool> isMet = sets_->isMet(goal);
      if (isMet == false) settle(goal, Proved{});
      if (isMet == true && goals_[goal].isProbe) settle(goal, RunFound{});
      hasAllProbes = hasAllProbes && (isMet || !goals_[goal].isProbe);
    }
    result_.finished = result_.finished || hasAllProbes;
  }

  void takeInFrom(Engine engine, const std::vector<std::size_t>& asked, Exploration found) {
    for (std::size_t i = 0; i < asked.size(); ++i) {
      GoalOutcome& outcome = found.outcomes[i];
      if (!isFound(outcome) && !std::holds_alternative<Proved>(outcome)) continue;
      if (auto* runs = std::get_if<RunFound>(&outcome)) {
        // Minimising takes long in a large model, so only the most promising run is kept.
        const auto isCheaper = [&](const Proposal& a, const Proposal& b) {
          return costOf(query_.system, a.run) < costOf(query_.system, b.run);
        };
        runs->proposals = {*std::min_element(runs->proposals.begin(), runs->proposals.end(), isCheaper)};
      }
      takeIn(asked[i], std::move(outcome), false);
      result_.decidedBy[asked[i]] = nameOf(engine);
    }
    if (!isDone()) limits_.poll();
  }

  /// A run of a large system is long and its steps are slow, so later rounds would go on little else.
  [[nodiscard]] std::size_t runsFor(std::size_t states) const {
    return std::max(options_.firstStates, states / costOfAState(query_.system)) / statesForARun;
  }

  void generateRuns(int round, std::size_t runs) {
    const std::vector<std::size_t> asked = goalsThat([&](std::size_t goal) { return lacksOutcome(goal); });
    if (asked.empty()) return;
    constexpr std::size_t mostRuns = 1'000'000;
    const RandomOptions options{
        .seed = RandomOptions().seed + round,
        .runs = static_cast<int>(std::clamp<std::size_t>(runs, 1, mostRuns)),
        .depth = std::max(RandomOptions().depth, static_cast<int>(query_.system.variables.size())),
        .threads = options_.threads};
    takeInFrom(Engine::Random, asked, testRandomly(query_.system, goalsAt(asked), limits_, options));
  }

  /// The time of a call to Z3 cannot be foreseen, so its turn is measured in time.
  void askZ3() {
    const std::vector<std::size_t> asked = goalsThat([&](std::size_t goal) { return lacksOutcome(goal); });
    if (asked.empty()) return;
    const Limits::Clock::time_point now = Limits::Clock::now();
    Limits own(limits_, now + std::max<Limits::Clock::duration>((now - start_) / 2, std::chrono::seconds(1)));
    const std::vector<Goal> goals = goalsAt(asked);
    takeInFrom(Engine::Smt, asked, proveWithZ3({query_.system, goals, {}, query_.unordered}, {}, own));
  }

  const Query& query_;
  const std::vector<Goal>& goals_;
  RoundOptions options_;
  Limits& limits_;
  Limits::Clock::time_point start_ = Limits::Clock::now();
  Exploration result_;
  /// Whether a goal's outcome is final. One that is not may have a run already, though perhaps not the cheapest.
  std::vector<bool> isSettled_;
  bool hasSoughtCheapestRuns_ = false;
  /// A goal is proved, and the search was stopped before its probes could show whether that is vacuous.
  bool lacksProbes_ = false;

  bool hasTriedAbstraction_ = false;
  std::optional<Abstraction> abstraction_;
  /// Set once the search one by one has run out of memory.
  std::optional<LimitReached> outOfMemory_;

  bool hasTriedSets_ = false;
  bool hasSetsToSearch_ = true;
  std::optional<LevelledSystem> unordered_;
  std::optional<SymbolicSearch> sets_;
};

}  // namespace

Exploration searchInRounds(const Query& query, const RoundOptions& options, Limits& limits) {
  return Rounds(query, options, limits).run();
}

}  // namespace probate
