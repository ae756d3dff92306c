#include "check/stress.h"

#include <algorithm>
#include <exception>
#include <mutex>

#include "base/parallel.h"
#include "check/check_variant.h"
#include "model/lowering/design.h"
#include "properties/problem.h"

namespace probate {
namespace {

/// One variant's trials. The first round raises each budget alone, which is cheap and finds most breaches. Later rounds
/// keep what has been raised, so that the budgets reported as proved have all been in one search.
class StressSchedule {
 public:
  StressSchedule(const Model& model, VariantResult& outcome)
      : model_(model), outcome_(outcome), cost_(workOf(outcome)) {
    for (const Result& result : outcome.results) {
      // More faults only add runs, so what is possible stays possible.
      if (result.verdict == Verdict::Holds && !result.isPossible) outcome.stress[result.property] = {outcome.budgets};
    }
  }

  [[nodiscard]] bool isFinished() const { return outcome_.stress.empty() || trial_ == (stressRounds + 1) * faults; }
  /// The size of its last search, as a guess at that of the next.
  [[nodiscard]] std::size_t cost() const { return cost_; }

  void runNextTrial(const SearchMethod& method, Limits& limits) {
    const int round = trial_ / faults;
    const Fault fault = faultsInSentenceOrder.at(trial_++ % faults);
    const int amount = outcome_.budgets[fault] + std::max(round, 1);
    if (amount > infoOf(fault).most || !canMeet(model_, fault)) return;
    std::map<Budgets, std::vector<std::string>> trials;
    for (const Result& result : outcome_.results) {
      const auto found = outcome_.stress.find(result.property);
      if (found == outcome_.stress.end() || !mayRise(found->second, fault, amount)) continue;
      Budgets raised = round == 0 ? outcome_.budgets : found->second.proved;
      raised[fault] = amount;
      trials[raised].push_back(result.property);
    }
    for (const auto& [budgets, properties] : trials) tryOut(fault, budgets, properties, method, limits);
  }

 private:
  static constexpr int faults = allFaults.size();

  static std::size_t workOf(const VariantResult& outcome) {
    return outcome.queries > 0 ? outcome.queries : outcome.states;
  }

  static bool mayRise(const Stress& stress, Fault fault, int amount) {
    return stress.proved[fault] < amount && !stress.undecided.contains(fault) &&
           std::none_of(stress.breaches.begin(), stress.breaches.end(),
                        [&](const Breach& breach) { return breach.fault == fault; });
  }

  /// If no step is such a fault, as with `shuffles` and no list, the trial would repeat one that is proved already.
  [[nodiscard]] bool canHappen(Fault fault, const Variant& variant, Limits& limits) const try {
    return buildProblem(model_, variant, {}, {}, [&](std::size_t /*bytes*/) { limits.poll(); })
        .lowered->transitions.has(fault);
  } catch (const LimitReached&) {
    return true;
  } catch (const SystemTooLarge&) {
    return true;
  }

  void tryOut(Fault fault, const Budgets& budgets, const std::vector<std::string>& properties,
              const SearchMethod& method, Limits& limits) {
    const Variant variant = withBudgets(outcome_, budgets);
    const auto leaveOpen = [&](const std::string& reason) {
      for (const std::string& property : properties) outcome_.stress[property].undecided[fault] = reason;
    };
    try {
      limits.poll();
      if (isSkipped(model_, variant)) return leaveOpen("the model skips it");
      if (isCounted(fault) && !canHappen(fault, variant, limits)) {
        for (const std::string& property : properties) record(fault, budgets, {property, Verdict::Holds});
        return;
      }
      VariantResult trial = checkVariant(model_, variant, properties, method, limits);
      cost_ = workOf(trial);
      for (Result& result : trial.results) {
        if (result.verdict == Verdict::Unknown && trial.limit) result.reason = causeOf(*trial.limit, limits);
        record(fault, budgets, std::move(result));
      }
    } catch (const LimitReached& limit) {
      leaveOpen(causeOf(limit, limits));
    } catch (const InputError& error) {
      // The larger system can exceed a limit on input, which must not cost the verdicts already reached.
      leaveOpen(error.diagnostics()[0].message);
    }
  }

  void record(Fault fault, const Budgets& budgets, Result result) {
    Stress& stress = outcome_.stress[result.property];
    if (result.verdict == Verdict::Violated) {
      result.expectedNeeds.reset();
      result.expectedViolated = false;  // A breach is not judged against the model's expectations.
      stress.breaches.push_back({fault, budgets, std::move(result)});
    } else if (result.verdict != Verdict::Holds) {
      stress.undecided[fault] = result.reason;
    } else if (std::all_of(allFaults.begin(), allFaults.end(),
                           [&](Fault each) { return budgets[each] >= stress.proved[each]; })) {
      stress.proved = budgets;
    }
  }

  const Model& model_;
  VariantResult& outcome_;
  std::size_t cost_;
  int trial_ = 0;
};

}  // namespace

void stress(const std::vector<Model>& models, std::vector<ModelResult>& checked, const SearchMethod& method,
            Limits& limits, int threads) {
  // The cheapest trial goes first, so that one large variant does not take all the time.
  std::multimap<std::size_t, StressSchedule> waiting;
  for (std::size_t model = 0; model < checked.size(); ++model) {
    for (VariantResult& outcome : checked[model].variants) {
      const StressSchedule schedule(models[model], outcome);
      if (!schedule.isFinished()) waiting.emplace(schedule.cost(), schedule);
    }
  }
  std::mutex mutex;
  bool hasFailed = false;
  const auto work = [&](std::size_t /*worker*/) {
    for (std::unique_lock lock(mutex); !waiting.empty() && !hasFailed;) {
      StressSchedule schedule = waiting.extract(waiting.begin()).mapped();
      lock.unlock();
      schedule.runNextTrial(method, limits);
      lock.lock();
      if (!schedule.isFinished()) waiting.emplace(schedule.cost(), schedule);
    }
  };
  parallelFor(std::min<std::size_t>(threads, waiting.size()), threads, work, [&] {
    limits.abandon();
    const std::lock_guard lock(mutex);
    hasFailed = true;
  });
}

}  // namespace probate
