// Forgets in which order a cache will take the events of different names: a place in its queue becomes a flag. Each
// command is rewritten as if the event that it takes, its *pivot*, were first in the queue. A step that takes other
// events on the way is then those events' own steps followed by this one. That needs the steps to be independent, which
// `requireIndependence` checks from their reads and writes. A cache for which any check fails keeps its order.
// docs/search.md has the argument. Start at `withUnorderedEvents`, at the end.

#include "model/abstraction/unordered_events.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/add_once.h"
#include "model/system/expr_walk.h"

namespace probate {
namespace {

/// Thrown with the index of a cache that must keep its order.
struct KeepsOrder : std::exception {
  explicit KeepsOrder(int index) : cache(index) {}
  int cache;
};

constexpr int noCache = -1;

struct PendingEvent {
  int cache = 0;
  Name name = 0;
  /// The place of the name's event before this one, or 0.
  Expr older;
};

/// For an expression: the cache in whose queue it is a place, and a cache on whose order its value depends otherwise.
struct UseOfOrder {
  int placeIn = noCache;
  int dependsOn = noCache;
};

/// Of the steps in which one cache takes an event: what they can change, and what they need.
struct Deliveries {
  /// Places and past versions, each with the name that it belongs to.
  std::map<int, Name> own;
  /// Flags that are only ever set.
  std::set<int> wakes;
  /// What they need besides their event. A step that stands for some of them must need it too.
  std::vector<Expr> conditions;
};

class Unordering {
 public:
  Unordering(const System& original, const std::vector<Backlog>& caches)
      : system_(original), caches_(caches), deliveries_(caches.size()) {
    for (int cache = 0; cache < std::ssize(caches); ++cache) {
      const std::vector<Backlog::Item>& items = caches[cache].events;
      for (std::size_t i = 0; i < items.size(); ++i) {
        const bool hasOlder = i + 1 < items.size() && items[i + 1].name == items[i].name;
        events_[items[i].place.variable()] = {cache, items[i].name, hasOlder ? items[i + 1].place : 0};
      }
    }
  }

  /// Throws KeepsOrder.
  System run() {
    for (const Backlog& cache : caches_) {
      if (!cache.isExpired.isFalse()) splitByExpiry(cache.isExpired);
    }
    for (const Command& command : system_.commands) deliverers_.push_back(findDeliverer(command));
    for (const Command& command : system_.commands) noteConditions(command);
    for (Command& command : system_.commands) pivots_.push_back(rewrite(command));
    for (Expr& condition : system_.conditions) {
      requireOrderless(condition);
      condition = rewritten(condition);
    }
    dropNeedlessClearing();
    for (std::size_t command = 0; command < pivots_.size(); ++command) noteDelivery(command);
    for (std::size_t command = 0; command < pivots_.size(); ++command) requireIndependence(command);
    weakenTasks();
    splitTasks();
    return std::move(system_);
  }

 private:
  /// By cache, the place variable of the event that a command takes.
  using Pivots = std::map<int, Expr>;

  [[nodiscard]] const PendingEvent* eventOf(Expr expr) const {
    const auto found = expr.is(Op::Variable) ? events_.find(expr.variable()) : events_.end();
    return found == events_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] int cacheDeliveredBy(const Command& command) const {
    return deliverers_[&command - system_.commands.data()];
  }

  /// The cache that takes its first event in this step, or half of it.
  [[nodiscard]] int findDeliverer(const Command& command) const {
    for (const Expr conjunct : conjunctsOf(command.guard)) {
      const bool isFirst = conjunct.is(Op::Equal) && conjunct.operand(1) == Expr(1);
      const PendingEvent* event = isFirst ? eventOf(conjunct.operand(0)) : nullptr;
      if (event != nullptr && caches_[event->cache].task == command.task) return event->cache;
    }
    return noCache;
  }

  /// A cache whose watch has expired takes no event, so a write is then another step altogether.
  void splitByExpiry(Expr isExpired) {
    for (std::size_t index = 0, count = system_.commands.size(); index < count; ++index) {
      system_.pool->account();
      const Command whole = system_.commands[index];
      const auto where = [&](int value) {
        Command part = whole;
        rewriter_.forget();
        forEachEffect(part, [&](Expr& effect) {
          effect = rewriter_.substitute(effect, [&](Expr read) { return read == isExpired ? value : read; });
        });
        part.guard = whole.guard && (value == 0 ? !isExpired : isExpired);
        return part;
      };
      bool readsIt = false;
      forEachEffect(whole, [&](Expr effect) {
        forEachRead(effect, [&](int read) { readsIt = readsIt || read == isExpired.variable(); });
      });
      if (!readsIt) continue;
      system_.commands[index] = where(0);
      system_.commands.push_back(where(1));
    }
  }

  /// False for the step in which a cache takes the first half of a Pod's event. No write ever stands for that step.
  [[nodiscard]] bool movesQueue(const Command& command) const {
    return std::any_of(command.assignments.begin(), command.assignments.end(),
                       [this](const Assignment& each) { return events_.contains(each.variable); });
  }

  /// `taken < place ? place - taken : 0`, by which an event moves up.
  [[nodiscard]] bool isMoveUp(Expr expr) const {
    if (!expr.is(Op::Choose) || !expr.operand(2).isFalse()) return false;
    const Expr stays = expr.operand(0);
    const Expr moved = expr.operand(1);
    return stays.is(Op::Less) && moved.is(Op::Subtract) && eventOf(stays.operand(1)) != nullptr &&
           moved.operand(0) == stays.operand(1) && moved.operand(1) == stays.operand(0);
  }

  /// `place - taken == 0`, which is left over when folding has asked whether an event that moved up is still there.
  [[nodiscard]] std::optional<Expr> asSamePlace(Expr expr) const {
    if (!expr.is(Op::Equal) || !expr.operand(1).isFalse() || !expr.operand(0).is(Op::Subtract)) return std::nullopt;
    const Expr place = expr.operand(0).operand(0);
    const Expr taken = expr.operand(0).operand(1);
    const PendingEvent* event = eventOf(place);
    if (event == nullptr) return std::nullopt;
    if (taken == Expr(1) && event->cache == delivered_ && current_.contains(delivered_))
      return place == current_.at(delivered_);
    if (eventOf(taken) == nullptr || eventOf(taken)->cache != event->cache) return std::nullopt;
    return !nonZero(place) && !nonZero(taken);
  }

  /// Whether it compares places in one of the two ways that a step takes an event by. If so, it notes the pivot.
  bool notePivot(Expr comparison) {
    const Expr a = comparison.operand(0);
    const Expr b = comparison.operand(1);
    const bool isFirst = comparison.is(Op::Equal) && b == Expr(1);
    const bool isAhead = comparison.is(Op::Less) && eventOf(b) != nullptr;
    if (isAhead && a == Expr(1)) return eventOf(b)->cache == delivered_;
    const PendingEvent* event = eventOf(a);
    if (event == nullptr || !(isFirst ? event->cache == delivered_
                                      : isAhead && eventOf(b)->cache == event->cache && event->older.isFalse()))
      return false;
    return current_.try_emplace(event->cache, a).first->second == a;
  }

  /// Apart from taking an event, a command may only pass a place on, or ask whether it is 0.
  UseOfOrder useOf(Expr expr) {
    const auto known = [&](Expr part) { return part.isConstant() ? UseOfOrder{} : uses_[*part.node()]; };
    const auto leaf = [&](const Node& node) -> std::optional<UseOfOrder> {
      const Expr part(node);
      if (const PendingEvent* event = eventOf(part)) return UseOfOrder{event->cache};
      if (node.op == Op::Variable || asSamePlace(part)) return UseOfOrder{};
      const Expr comparison = isMoveUp(part) ? part.operand(0) : part;
      if (!notePivot(comparison)) return std::nullopt;
      const int cache = eventOf(comparison.operand(comparison.is(Op::Less) ? 1 : 0))->cache;
      return UseOfOrder{part.values().isBoolean() ? noCache : cache, cache == delivered_ ? noCache : cache};
    };
    uses_.visit(expr, leaf, [&](const Node& node) {
      UseOfOrder use;
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        const UseOfOrder operand = known(node.operands[i]);
        use.dependsOn = std::max(use.dependsOn, operand.dependsOn);
        if (operand.placeIn == noCache || (node.op == Op::Equal && node.operands[1].isFalse())) continue;
        if (node.op != Op::Choose || i == 0) throw KeepsOrder(operand.placeIn);
        use.placeIn = operand.placeIn;
      }
      return use;
    });
    return known(expr);
  }

  void requireOrderless(Expr expr) {
    const UseOfOrder use = useOf(expr);
    if (const int cache = std::max(use.placeIn, use.dependsOn); cache != noCache) throw KeepsOrder(cache);
  }

  /// With each place as 0 or 1, and each pivot first. `useOf` must have accepted it.
  Expr rewritten(Expr expr) {
    return rewriter_.rewrite(expr, [&](const Node& node) -> std::optional<Expr> {
      const Expr part = isMoveUp(Expr(node)) ? node.operands[0] : Expr(node);
      if (node.op == Op::Variable) return eventOf(part) != nullptr ? nonZero(part) : part;
      if (const std::optional<Expr> same = asSamePlace(part)) return same;
      if (part.is(Op::Less) && eventOf(part.operand(1)) != nullptr)
        return part.operand(1) != current_.at(eventOf(part.operand(1))->cache) && nonZero(part.operand(1));
      if (const PendingEvent* event = eventOf(part.operand(0)); event != nullptr && part.operand(1) == Expr(1))
        return nonZero(part.operand(0)) && !nonZero(event->older);
      return std::nullopt;
    });
  }

  void noteConditions(const Command& command) {
    const int cache = cacheDeliveredBy(command);
    if (cache == noCache || !movesQueue(command)) return;
    for (const Expr conjunct : conjunctsOf(command.guard)) {
      if (!conjunct.is(Op::Equal) || conjunct.operand(1) != Expr(1) || eventOf(conjunct.operand(0)) == nullptr)
        addOnce(deliveries_[cache].conditions, conjunct);
    }
  }

  Pivots rewrite(Command& command) {
    system_.pool->account();
    uses_.forget();
    rewriter_.forget();
    current_.clear();
    delivered_ = cacheDeliveredBy(command);
    requireOrderless(command.guard);
    const std::vector<Expr> conjuncts = conjunctsOf(command.guard);
    requireOrderless(command.overflow);
    for (const Signal& signal : command.signals) requireOrderless(signal.when);
    std::vector<std::pair<int, int>>& ordered = orderedTargets_.emplace_back();
    for (const auto& [variable, value] : command.assignments) {
      const UseOfOrder use = useOf(value);
      if (use.placeIn != noCache && !events_.contains(variable)) throw KeepsOrder(use.placeIn);
      if (use.dependsOn != noCache) ordered.emplace_back(variable, use.dependsOn);
    }
    for (const auto& entry : current_) {
      for (const Expr needed : deliveries_[entry.first].conditions) {
        if (std::count(conjuncts.begin(), conjuncts.end(), needed) == 0) throw KeepsOrder(entry.first);
      }
    }
    command.guard = rewritten(command.guard);
    forEachEffect(command, [&](Expr& effect) { effect = rewritten(effect); });
    std::erase_if(command.assignments, [&](Assignment& each) {
      if (system_.variables[each.variable].domain == each.value.values() && each.value.isConstant()) return true;
      if (!events_.contains(each.variable)) return each.value == system_.variable(each.variable);
      each.value = nonZero(each.value);
      return each.value == nonZero(system_.variable(each.variable));
    });
    delivered_ = noCache;
    return std::exchange(current_, {});
  }

  Expr withOwnValue(const Assignment& assignment, int value) {
    rewriter_.forget();
    return rewriter_.substitute(assignment.value,
                                [&](Expr read) { return read.variable() == assignment.variable ? value : read; });
  }

  template <typename Visit>
  void forEachRead(Expr expr, Visit&& visit) {
    const auto leaf = [&](const Node& node) -> std::optional<bool> {
      // Which unused number a new UID gets makes no difference to anything.
      if (node.op == Op::WhileLive) return true;
      if (node.op != Op::Variable) return std::nullopt;
      visit(Expr(node).variable());
      return true;
    };
    seen_.forget();
    seen_.visit(expr, leaf, [](const Node&) { return true; });
  }

  /// Each step that moves a queue clears all past versions that no cache needs. One whose own events it has not touched
  /// is clear already, or still needed.
  void dropNeedlessClearing() {
    std::map<int, Expr> needless;
    for (const Command& command : system_.commands) {
      if (cacheDeliveredBy(command) == noCache) continue;
      for (const Assignment& each : command.assignments) {
        if (events_.contains(each.variable) || needless.contains(each.variable)) continue;
        const Name pivot = eventOf(pivots_[&command - system_.commands.data()].begin()->second)->name;
        bool isUntouched = true;
        bool readsPlace = false;
        forEachRead(each.value, [&](int read) {
          if (read == each.variable) return;
          readsPlace = true;
          isUntouched = isUntouched && events_.contains(read) && events_.at(read).name != pivot;
        });
        if (isUntouched && readsPlace && withOwnValue(each, 0).isFalse()) needless[each.variable] = each.value;
      }
    }
    for (Command& command : system_.commands) {
      std::erase_if(command.assignments, [&](const Assignment& each) {
        const auto found = needless.find(each.variable);
        return found != needless.end() && found->second == each.value;
      });
    }
  }

  /// Taking an event may set flags, and clear what belongs to the event's own name.
  void noteDelivery(std::size_t index) {
    const Command& command = system_.commands[index];
    const int cache = cacheDeliveredBy(command);
    if (cache == noCache || !movesQueue(command)) return;
    const Name name = eventOf(pivots_[index].at(cache))->name;
    for (const Assignment& each : command.assignments) {
      if (!events_.contains(each.variable) && isWake(each)) {
        deliveries_[cache].wakes.insert(each.variable);
        forEachRead(each.value, [&](int read) {
          if (events_.contains(read)) throw KeepsOrder(cache);
        });
      } else if (!withOwnValue(each, 0).isFalse() ||
                 deliveries_[cache].own.try_emplace(each.variable, name).first->second != name) {
        throw KeepsOrder(cache);
      }
    }
  }

  bool isWake(const Assignment& assignment) {
    return system_.variables[assignment.variable].domain.isBoolean() && withOwnValue(assignment, 1).isTrue();
  }

  /// The steps of other names' events must make no difference to a command that takes one, and nor may it to them.
  void requireIndependence(std::size_t index) {
    const Command& command = system_.commands[index];
    system_.pool->account();
    for (const auto& [variable, cache] : orderedTargets_[index]) {
      if (!deliveries_[cache].own.contains(variable) && !deliveries_[cache].wakes.contains(variable))
        throw KeepsOrder(cache);
    }
    for (const auto& [each, pivot] : pivots_[index]) {
      const int cache = each;
      const Name name = eventOf(pivot)->name;
      const Deliveries& others = deliveries_[cache];
      const auto requireApart = [&](int variable) {
        const auto owner = others.own.find(variable);
        if (others.wakes.contains(variable) || (owner != others.own.end() && owner->second != name))
          throw KeepsOrder(cache);
      };
      forEachRead(command.guard, requireApart);
      forEachRead(command.overflow, requireApart);
      for (const Signal& signal : command.signals) forEachRead(signal.when, requireApart);
      for (const Assignment& assignment : command.assignments) {
        const bool wakes = others.wakes.contains(assignment.variable) && isWake(assignment);
        if (!wakes) requireApart(assignment.variable);
        forEachRead(wakes ? withOwnValue(assignment, 0) : assignment.value, requireApart);
      }
    }
  }

  /// Whether the condition is still true after the command, as far as folding shows.
  bool keeps(const Command& command, Expr condition) {
    Rewriter known;
    for (const Expr conjunct : conjunctsOf(command.guard)) {
      if (conjunct.is(Op::Equal) && conjunct.operand(1).isConstant())
        known.assume(conjunct.operand(0), conjunct.operand(1));
    }
    if (known.substitute(condition, [](Expr same) { return same; }).isFalse()) return true;
    const std::vector<Expr> conjuncts = conjunctsOf(condition);
    return std::all_of(conjuncts.begin(), conjuncts.end(),
                       [&](Expr conjunct) { return cannotFall(command, conjunct); });
  }

  bool cannotFall(const Command& command, Expr condition) {
    bool isTouched = false;
    forEachRead(condition, [&](int read) { isTouched = isTouched || command.assignmentTo(read) != nullptr; });
    if (!isTouched) return true;
    if (condition.is(Op::Or))
      return cannotFall(command, condition.operand(0)) && cannotFall(command, condition.operand(1));
    return condition.is(Op::Variable) && isWake(*command.assignmentTo(condition.variable()));
  }

  /// A run now also passes through the states between those events. A strong task that may be possible only there would
  /// be owed a turn that it is not owed in the model.
  void weakenTasks() {
    for (const Command& waiting : system_.commands) {
      if (waiting.isFault()) continue;
      bool& isStrong = system_.tasks[waiting.task].strong;
      for (std::size_t index = 0; isStrong && index < pivots_.size(); ++index) {
        const Command& command = system_.commands[index];
        if (!pivots_[index].empty() && !command.isFault() && cacheDeliveredBy(command) == noCache)
          isStrong = keeps(command, waiting.guard);
      }
    }
  }

  /// A cache that takes its events in order comes to each of them, so every name is owed its turns.
  void splitTasks() {
    for (int cache = 0; cache < std::ssize(caches_); ++cache) {
      const Task whole = system_.tasks[caches_[cache].task];
      std::map<Name, int> tasks;
      for (const Backlog::Item& event : caches_[cache].events) {
        if (!tasks.contains(event.name))
          tasks[event.name] = system_.addTask(whole.name + " for " + QualifiedName("one name", event.name));
      }
      for (std::size_t index = 0; index < pivots_.size(); ++index) {
        Command& command = system_.commands[index];
        const auto pivot = pivots_[index].find(cache);
        for (const Signal& signal : std::vector(command.signals)) {
          if (signal.id != whole.signal) continue;
          for (const auto& [name, task] : tasks) {
            if (pivot == pivots_[index].end() || eventOf(pivot->second)->name == name)
              command.signals.push_back({system_.tasks[task].signal, signal.when});
          }
        }
        if (cacheDeliveredBy(command) == cache) command.task = tasks.at(eventOf(pivot->second)->name);
      }
    }
  }

  System system_;
  const std::vector<Backlog>& caches_;
  /// By the variable of its place.
  std::map<int, PendingEvent> events_;
  std::vector<Deliveries> deliveries_;
  /// For each command: the cache that it is a step of, its pivots, and each variable whose new value depends on the
  /// order of a cache.
  std::vector<int> deliverers_;
  std::vector<Pivots> pivots_;
  std::vector<std::vector<std::pair<int, int>>> orderedTargets_;
  /// Of the command that is being rewritten: its pivots, and the cache whose own step it is.
  Pivots current_;
  int delivered_ = noCache;
  ExprWalk<UseOfOrder> uses_;
  ExprWalk<bool> seen_;
  Rewriter rewriter_;
};

}  // namespace

System withUnorderedEvents(LoweredModel& lowered) {
  std::vector<Backlog> caches = lowered.caches->backlogs();
  std::erase_if(caches, [](const Backlog& each) {
    return each.events.empty() || each.events.front().name == each.events.back().name;
  });
  while (true) {
    try {
      return Unordering(lowered.transitions.system, caches).run();
    } catch (const KeepsOrder& refusal) {
      caches.erase(caches.begin() + refusal.cache);
    }
  }
}

}  // namespace probate
