#include <fmt/core.h>

#include <optional>
#include <utility>

#include "model/language/checker.h"

namespace probate {
namespace {

struct Restriction {
  std::string_view subject;
  std::string_view hint;
};

/// The rule that forbids an effect in a place, if there is one.
std::optional<Restriction> ruleAgainst(Effect effect, CodeContext place) {
  const bool computesOnly = effect != Effect::Step && effect != Effect::ServerStep && effect != Effect::Choice &&
                            effect != Effect::Statement && effect != Effect::Assertion;
  if (place == CodeContext::Function) return std::nullopt;
  if (effect == Effect::StepPredicate && place != CodeContext::StepProperty) {
    return Restriction{"only a 'never' property can", "old, by, created, deleted and gone describe one step"};
  }
  if (effect == Effect::Enqueue && place != CodeContext::Controller)
    return Restriction{"only a controller can", "others wake a controller by writing an object"};
  if (effect == Effect::ProcessControl && place != CodeContext::Actor)
    return Restriction{"only an actor can", "write: actor admin { stop(operator); start(operator) }"};
  switch (place) {
    case CodeContext::Constant:
    case CodeContext::Verdict:
      return Restriction{"a constant expression cannot", "it may use literals, options and constants"};
    case CodeContext::Predicate:
      return Restriction{"a predicate cannot", "it reads only the event (self, oldSelf, event) and constants"};
    case CodeContext::Selector: return Restriction{"a cache's selector cannot", "it reads only self and constants"};
    case CodeContext::Mapping:
      if (effect == Effect::Step || effect == Effect::Statement) return std::nullopt;
      return Restriction{"a mapping cannot", "it reads the event, constants, and the cache through get and list"};
    case CodeContext::Denial:
      if (effect == Effect::LiveRead || effect == Effect::VariableRead) return std::nullopt;
      return Restriction{"a 'deny' rule cannot",
                         "it reads the request (self, oldSelf, event), live state and variables"};
    case CodeContext::StepProperty:
      if (effect == Effect::Idle)
        return Restriction{"a 'never' property cannot", "use 'always' for a condition on states"};
      [[fallthrough]];
    case CodeContext::StateProperty:
      if (computesOnly) return std::nullopt;
      return Restriction{"a property cannot",
                         "read through the name, as in db.exists; a function used here must only return an expression"};
    case CodeContext::ObjectBlock:
      if (effect != Effect::Step && effect != Effect::Choice && effect != Effect::Idle) return std::nullopt;
      return Restriction{"an object's block cannot", "it sets one starting state; use an option for several"};
    case CodeContext::Controller:
      if (effect != Effect::LiveRead && effect != Effect::Idle) return std::nullopt;
      return Restriction{"a controller cannot", "a controller knows only what it has read: get(name) gives it a copy"};
    case CodeContext::Actor:
    case CodeContext::Function: break;
  }
  return std::nullopt;
}

}  // namespace

void Checker::note(Effect effect, Span where, const std::string& what) {
  if (const auto rule = ruleAgainst(effect, context_.place)) {
    fail(where, fmt::format("{} {}", rule->subject, what), std::string(rule->hint));
  }
  context_.effects.try_emplace(effect, EffectSite{where, what});
}

void Checker::noteCall(const Expression& call, const Effects& effects) {
  for (const auto& [effect, site] : effects) {
    if (const auto rule = ruleAgainst(effect, context_.place)) {
      fail(site.where,
           fmt::format("{} {} (reached through the call of '{}' on {})", rule->subject, site.what, call.text,
                       model_.sources.lineText(call.where.line)),
           std::string(rule->hint));
    }
    context_.effects.try_emplace(effect, site);
  }
}

Effects Checker::effectsOf(const std::function<void()>& check) {
  Effects before = std::exchange(context_.effects, {});
  check();
  Effects found = std::exchange(context_.effects, std::move(before));
  context_.effects.insert(found.begin(), found.end());
  return found;
}

void Checker::refuse(const Effects& effects, Effect effect, const std::string& rule) {
  const auto found = effects.find(effect);
  if (found == effects.end()) return;
  fail(found->second.where, fmt::format("{} cannot {}", rule, found->second.what),
       "do that in a statement of its own, and use the result here");
}

}  // namespace probate
