#include "cluster/harness/model/mismatch.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/add_once.h"
#include "base/text.h"

namespace probate::harness {
namespace {

std::string lineTextOf(const MatchSystem& model, const probate::Step& step) {
  return model.sources().lineText(step.line);
}

/// "to delete password (line 18)".
std::string alternativesText(const MatchSystem& model, const std::vector<const probate::Step*>& steps) {
  constexpr std::size_t most = 3;
  std::vector<std::string> texts;
  for (const probate::Step* step : steps) {
    if (texts.size() < most) addOnce(texts, fmt::format("to {} ({})", model.callOf(*step), lineTextOf(model, *step)));
  }
  return enumerate(texts, "or");
}

std::string misfitText(const MatchSystem& model, const probate::Step& step, const Misfit& misfit) {
  const std::string call = fmt::format("The model can {} here ({})", model.callOf(step), lineTextOf(model, step));
  if (!misfit.differences.empty()) return fmt::format("{}, but afterwards {}.", call, join(misfit.differences, "; "));
  if (misfit.needsStaleCache) return call + ", but only with a stale cache, and that cache was up to date.";
  return fmt::format("{}, but with {}. The real request has none.", call,
                     misfit.lacking == Precondition::Uid ? "a precondition on the UID" : "an optimistic lock");
}

std::string unknownFinalizersText(const Binding& binding, const Stored& object) {
  std::vector<std::string> unknown = isBeingDeleted(object) ? finalizersOf(object) : std::vector<std::string>();
  std::erase_if(unknown, [&](const std::string& each) { return binding.mentions(each); });
  return unknown.empty() ? "" : fmt::format(" The model does not know that it is held by {}.", enumerate(unknown));
}

}  // namespace

Mismatch impossibleWrite(const Binding& binding, StateSet& states, const History& history, std::size_t step,
                         const StateSet::Commands& writers,
                         const std::function<Misfit(const StateSet::Move&)>& misfitOf) {
  const MatchSystem& model = binding.model();
  const Step& real = history.steps[step];
  const Name name = binding.nameOf(real.target);
  Mismatch mismatch{.summary = fmt::format("The model cannot {} {} as {} does.", infoOf(real.verb).word,
                                           real.target.text(), real.by.name),
                    .object = real.target,
                    .steps = step + 1};
  std::vector<const probate::Step*> others;
  const probate::Step* nearest = nullptr;
  Misfit least;
  const auto distanceOf = [](const Misfit& misfit) {
    return std::pair(misfit.differences.size(), misfit.needsStaleCache);
  };
  states.forEachWrite(writers, [&](const StateSet::Move& move) {
    const probate::Step& own = move.role.step;
    if (own.target != name || infoOf(own.verb).deletes != infoOf(real.verb).deletes) return addOnce(others, &own);
    Misfit misfit = misfitOf(move);
    if (nearest != nullptr && distanceOf(least) <= distanceOf(misfit)) return;
    nearest = &own;
    least = std::move(misfit);
  });
  std::vector<const probate::Step*> calls = real.operatorIndex ? model.calls() : std::vector<const probate::Step*>();
  std::erase_if(calls, [&](const probate::Step* call) {
    return call->target != name || infoOf(call->verb).deletes != infoOf(real.verb).deletes;
  });
  if (nearest != nullptr) {
    mismatch.reason = misfitText(model, *nearest, least);
  } else if (!others.empty()) {
    nearest = others.front();
    mismatch.reason = fmt::format("The model's next write here is {}.", alternativesText(model, others));
  } else if (!calls.empty()) {
    nearest = calls.front();
    mismatch.reason = fmt::format("The model makes no write here. It has code {}, but cannot get there now.",
                                  alternativesText(model, calls));
  } else {
    mismatch.reason = real.operatorIndex
                          ? "The model has no such call."
                          : "Neither Kubernetes' rules nor the model's reliable controllers do that here.";
  }
  if (nearest != nullptr) mismatch.modelPlace = model.sources().placeOf(nearest->line);
  mismatch.reason += unknownFinalizersText(binding, real.after);
  return mismatch;
}

Mismatch missingWrite(const Binding& binding, StateSet& states, const History& history) {
  const MatchSystem& model = binding.model();
  const CommandRole* owed = nullptr;
  // The states that were found last have gone furthest without a write.
  states.forEachWrite(
      [](const CommandRole& role) { return role.permit == Permit::Always && role.party != Party::Actor; },
      [&](const StateSet::Move& move) { owed = &move.role; });
  if (owed == nullptr) throw InternalError("a model can neither rest nor write");
  const ObjectKey& key = binding[owed->step.target].key;
  const std::string who =
      owed->step.agent >= 0 ? model.lowered().agents[owed->step.agent].declaration.name.text : "Kubernetes";
  Mismatch mismatch{
      .summary = fmt::format("The model must {} {}, and {} does not.", infoOf(owed->step.verb).word, key.text(),
                             owed->party == Party::Kubernetes ? "Kubernetes" : "the operator"),
      .reason = fmt::format("The model cannot come to rest here: {} goes on {}.", who,
                            alternativesText(model, {&owed->step})),
      .object = key,
      .steps = history.steps.size(),
      .isOmission = true,
      .modelPlace = model.sources().placeOf(owed->step.line)};
  const auto isMade = [&](const Step& step) { return step.target == key && step.after; };
  if (std::none_of(history.steps.begin(), history.steps.end(), isMade)) {
    if (const std::string others = undeclaredText(binding, owed->step.target, history); !others.empty())
      mismatch.reason += " " + others;
  }
  return mismatch;
}

std::string undeclaredText(const Binding& binding, Name name, const History& history) {
  std::vector<std::string> others;
  for (const Step& step : history.steps) {
    if (step.after && step.target.kind == binding[name].key.kind && binding.nameOf(step.target) == 0)
      addOnce(others, step.target.text());
  }
  return others.empty() ? ""
                        : fmt::format("The run has {}, which the model does not declare.", enumerateSome(others, 3));
}

}  // namespace probate::harness
