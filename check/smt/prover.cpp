#include "check/smt/prover.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/add_once.h"

namespace probate {

Prover::Prover(Session& session, const System& system, const std::vector<int>& commands, Samples& samples,
               Exploring exploring, const SharedUpdate& shared)
    : samples_(samples), exploring_(exploring), solver_(session, system, commands, shared) {
  alive_.push_back(0);
  switches_.push_back(lemmas_.emplace_back(Lemma{.on = solver_.newSwitch()}).on);
  lemmas_[0].support.emplace();
}

void Prover::assume(const std::vector<Cube>& proved) {
  for (const Cube& cube : std::span(proved).subspan(assumed_.size())) {
    solver_.exclude(cube, lemmas_[0].on);
    assumed_.push_back(cube);
  }
  // Z3 pays for each switch in every query. What rested on these now rests on the first.
  retire([&](Lemma& lemma) {
    if (std::find(proved.begin(), proved.end(), lemma.cube) == proved.end()) return false;
    lemma.support = std::vector<std::size_t>{0};
    return true;
  });
}

void Prover::retire(const std::function<bool(Lemma&)>& isOver) {
  std::erase_if(alive_, [&](std::size_t each) {
    if (each == 0 || !isOver(lemmas_[each])) return false;
    solver_.retire(lemmas_[each].on);
    return true;
  });
  switches_.clear();
  for (const std::size_t each : alive_) switches_.push_back(lemmas_[each].on);
}

void Prover::add(const Cube& cube) {
  alive_.push_back(lemmas_.size());
  switches_.push_back(lemmas_.emplace_back(Lemma{cube, solver_.newSwitch()}).on);
  solver_.exclude(cube, switches_.back());
}

void Prover::learnFrom(Samples::Id sample, int command) {
  constexpr int walks = 20;
  constexpr int length = 40;
  // About as much work as the queries that a wrong lemma wastes.
  constexpr std::size_t neighbours = 2000;
  const Samples::Id firstNew = samples_.size();
  const Samples::Id reached = samples_.addStep(sample, command);
  if (exploring_ == Exploring::WithWalks) {
    samples_.addWalks(reached, walks, length);
    samples_.addNeighbours(firstNew, neighbours);
  }
  retireRefuted();
}

void Prover::retireRefuted() {
  const Samples::Id firstNew = std::exchange(samplesSeen_, samples_.size());
  retire([&](Lemma& lemma) {
    lemma.alive = !samples_.find(lemma.cube, firstNew);
    return !lemma.alive;
  });
}

std::vector<std::size_t> Prover::lastSupport() {
  std::vector<std::size_t> support = solver_.neededOf(switches_);
  for (std::size_t& each : support) each = alive_[each];
  return support;
}

bool Prover::allAlive(const std::vector<std::size_t>& lemmas) const {
  return std::all_of(lemmas.begin(), lemmas.end(), [this](std::size_t each) { return lemmas_[each].alive; });
}

std::optional<std::size_t> Prover::firstUnsupported(const std::vector<std::size_t>& roots,
                                                    std::vector<Cube>& closure) const {
  std::vector<bool> seen(lemmas_.size());
  std::vector<std::size_t> order;
  const auto follow = [&](const std::vector<std::size_t>& support) {
    for (const std::size_t each : support) {
      if (!seen[each]) order.push_back(each);
      seen[each] = true;
    }
  };
  follow(roots);
  for (std::size_t next = 0; next < order.size(); ++next) {
    const Lemma& lemma = lemmas_[order[next]];
    if (!lemma.support || !allAlive(*lemma.support)) return order[next];
    follow(*lemma.support);
  }
  if (seen[0]) closure = assumed_;
  for (const std::size_t each : order) {
    if (each != 0) addOnce(closure, lemmas_[each].cube);
  }
  return std::nullopt;
}

Reachability Prover::decide(Expr bad) {
  retireRefuted();
  std::optional<std::vector<std::size_t>> roots;
  while (true) {
    if (!roots || !allAlive(*roots)) {
      const std::optional<Cube> states = solver_.findState(bad, switches_);
      if (!states) {
        roots = lastSupport();
      } else if (const std::optional<Samples::Id> sample = samples_.find(*states)) {
        return {.run = samples_.runTo(*sample)};
      } else {
        add(samples_.generalise(*states));
      }
      continue;
    }
    std::vector<Cube> invariant;
    const std::optional<std::size_t> open = firstUnsupported(*roots, invariant);
    if (!open) return {.invariant = invariant};
    const std::optional<StepSolver::Predecessor> before = solver_.findPredecessor(lemmas_[*open].cube, switches_);
    if (!before) {
      lemmas_[*open].support = lastSupport();
    } else if (const std::optional<Samples::Id> sample = samples_.find(before->cube)) {
      learnFrom(*sample, before->command);
    } else {
      add(samples_.generalise(before->cube));
    }
  }
}

}  // namespace probate
