// The scheduler's steps that deliver watch events, or hold them back.

#include <fmt/core.h>

#include "cluster/harness/run/scheduler.h"

namespace probate::harness {

void Scheduler::deliver(Watch& watch, bool isLate) {
  const Watch::Event& event = watch.events().front();
  const std::optional<std::size_t> write = isLate ? recorder_.stepAt(event.revision) : std::nullopt;
  if (write)
    recorder_.add(
        {.by = worker_.participantOf(watch.client()), .verb = Verb::Deliver, .target = event.key, .unseen = {*write}});
  watch.deliver();
  worker_.gate().noteContact(watch.client());
  sinceChange_.clear();
}

// As in a model, a cache that would be more than `lag` events behind for one object takes its oldest.
bool Scheduler::keepWithinLag(Watch& watch, WatchHold& hold) {
  std::map<ObjectKey, int> behind;
  for (const Watch::Event& event : watch.events()) {
    if (event.revision == 0) continue;
    if (++behind[event.key] <= job_.budgets[Fault::Lag]) continue;
    if (hold.perturbation.kind == PerturbationKind::Lag) {
      deliver(watch, missed_.contains({watch.id(), watch.events().front().revision}));
      return true;
    }
    // A model's expired watch lists again instead.
    if (hold.perturbation.kind == PerturbationKind::Relist && job_.model) {
      heldWatches_.erase(watch.id());
      expire(watch.id());
      return true;
    }
  }
  for (const Watch::Event& event : watch.events()) {
    const std::optional<std::size_t> write =
        event.revision > hold.noted ? recorder_.stepAt(event.revision) : std::nullopt;
    if (!write) continue;
    recorder_.add({.by = worker_.participantOf(watch.client()),
                   .verb = Verb::Miss,
                   .target = event.key,
                   .perturbation = hold.noted == 0 ? std::optional(hold.perturbation.kind) : std::nullopt,
                   .unseen = {*write}});
    hold.noted = event.revision;
    missed_.emplace(watch.id(), event.revision);
  }
  return false;
}

bool Scheduler::deliverEvent() {
  const auto turnOf = [](const Watch& watch) {
    return std::tuple(watch.events().front().revision, watch.client(), std::string_view(watch.subject()));
  };
  Watch* first = nullptr;
  for (Watch& watch : worker_.gate().watches()) {
    if (watch.events().empty()) continue;
    if (const auto hold = heldWatches_.find(watch.id()); hold != heldWatches_.end()) {
      if (keepWithinLag(watch, hold->second)) return true;
    } else if (first == nullptr || turnOf(watch) < turnOf(*first)) {
      first = &watch;
    }
  }
  if (first == nullptr) return false;

  const Watch::Event& event = first->events().front();
  // After a restart its events are on trial sooner than its requests, at which it may rightly give up starting.
  const std::size_t client = first->client();
  const bool isWatching = isOnTrial(client) || (recorder_.hasBegun() && !isWarm_ && job_.pace &&
                                                worker_.gate().watchesOf(client) >= job_.pace->watches.at(client));
  const bool isLate = missed_.contains({first->id(), event.revision});
  const std::optional<std::size_t> write = isWatching && !isLate ? recorder_.stepAt(event.revision) : std::nullopt;
  if (write) {
    const Step& step = recorder_.steps()[*write];
    const bool isCollectors = first->client() == worker_.operators();
    const StepName name = script_.name(fmt::format("{} sees {}", roleOf(first->client()),
                                                   stableName(step.target, step.after ? step.after : step.before)));
    const std::optional<Perturbation> perturbation = script_.perturbationAt(name);
    const auto is = [&](PerturbationKind kind) { return perturbation && perturbation->kind == kind; };
    if (isCollectors ? is(PerturbationKind::CollectorLag) : is(PerturbationKind::Lag) || is(PerturbationKind::Relist)) {
      script_.noteTaken(*perturbation);
      heldWatches_[first->id()] = {{perturbation->kind, name.name, std::max(perturbation->until, Until::Rest)}};
      return true;
    }
    // A cache that is late for the user's own write mostly makes the user seem late.
    const int weight = step.weight() + (step.by.role == Role::Actor ? 1 : 0);
    script_.noteOpportunities(name, isCollectors ? Moment::CollectorsEvent : Moment::Event, weight, false);
  }
  deliver(*first, isLate);
  return true;
}

void Scheduler::expire(std::size_t watchId) {
  std::list<Watch>& watches = worker_.gate().watches();
  const auto watch =
      std::find_if(watches.begin(), watches.end(), [&](const Watch& each) { return each.id() == watchId; });
  if (watch == watches.end()) return;
  Step step{.by = worker_.participantOf(watch->client()),
            .verb = Verb::Expire,
            .target = {"", "", watch->kind()},
            .perturbation = PerturbationKind::Relist};
  for (const Watch::Event& event : watch->events()) {
    if (const std::optional<std::size_t> write = recorder_.stepAt(event.revision)) step.unseen.push_back(*write);
  }
  recorder_.add(step);
  const std::size_t client = watch->client();
  const std::string subject = watch->subject();
  watch->expire();
  watches.erase(watch);
  // client-go waits a second or two before it lists again. A client whose list is held has come back too.
  const auto isBack = [&] {
    return worker_.gate().hasRequestOf(client) || std::any_of(watches.begin(), watches.end(), [&](const Watch& each) {
             return each.client() == client && each.subject() == subject;
           });
  };
  worker_.loop().runUntil(isBack, std::chrono::seconds(20));
}

}  // namespace probate::harness
