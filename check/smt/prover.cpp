#include "check/smt/prover.h"

#include <algorithm>

namespace probate {

Prover::Prover(Session& session, const System& system, const std::vector<int>& commands, Samples& samples,
               Exploring exploring)
    : samples_(samples), exploring_(exploring), solver_(session, system, commands) {}

void Prover::suggest(const std::vector<Cube>& lemmas) {
  for (const Cube& cube : lemmas) {
    const bool known =
        std::any_of(alive_.begin(), alive_.end(), [&](std::size_t each) { return subsumes(lemmas_[each].cube, cube); });
    if (!known && !samples_.find(cube)) add(cube);
  }
}

void Prover::add(const Cube& cube) {
  alive_.push_back(lemmas_.size());
  switches_.push_back(lemmas_.emplace_back(Lemma{cube, solver_.newSwitch()}).on);
  solver_.exclude(cube, switches_.back());
}

void Prover::learnFrom(Samples::Id sample, int command) {
  const int walks = exploring_ == Exploring::WithWalks ? 20 : 0;
  constexpr int length = 40;
  samples_.addWalks(samples_.addStep(sample, command), walks, length);
  switches_.clear();
  std::erase_if(alive_, [this](std::size_t each) {
    Lemma& lemma = lemmas_[each];
    lemma.alive = !samples_.find(lemma.cube);
    if (!lemma.alive) solver_.retire(lemma.on);
    return !lemma.alive;
  });
  for (const std::size_t each : alive_) switches_.push_back(lemmas_[each].on);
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
  for (const std::size_t each : order) closure.push_back(lemmas_[each].cube);
  return std::nullopt;
}

Reachability Prover::decide(Expr bad) {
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
