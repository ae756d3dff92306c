#include "search/expander.h"

#include <algorithm>
#include <utility>

namespace probate {
namespace {

constexpr unsigned slotBits = 17;
constexpr std::size_t mostMemoWords = std::size_t{1} << 20;

}  // namespace

LabelId Labels::intern(int command, const std::vector<int>& signals) {
  const std::lock_guard lock(mutex_);
  const auto [entry, added] = ids_.try_emplace({command, signals}, static_cast<LabelId>(labels_.size()));
  if (!added) return entry->second;
  EdgeLabel& label = labels_.emplace_back(EdgeLabel{.command = command, .signals = signals});
  if (command == EdgeLabel::noCommand) return entry->second;
  label.task = system_.commands[command].task;
  for (int task = 0; task < std::ssize(system_.tasks); ++task) {
    if (task == label.task || system_.tasks[task].isExcused ||
        std::count(signals.begin(), signals.end(), system_.tasks[task].signal) > 0)
      label.turns.push_back(task);
  }
  return entry->second;
}

const EdgeLabel& Labels::catchUp(LabelId id) {
  const std::lock_guard lock(mutex_);
  while (known_.size() < labels_.size()) known_.push_back(&labels_[known_.size()]);
  return *known_[id];
}

std::size_t Expander::mostBytes() { return (mostMemoWords + (std::size_t{1} << slotBits)) * sizeof(StateWord); }

Expander::Expander(const System& system, Labels& labels)
    : system_(system),
      labels_(labels),
      layout_(system),
      words_(layout_.words()),
      stepper_(system),
      keeps_(system.commands.size() * words_, ~StateWord{0}),
      lastLabels_(system.commands.size()),
      conditionsGroup_(addGroup({}, system.conditions)),
      steps_(planFor(false)),
      faults_(planFor(true)),
      memo_(words_ + 1, noGroup),
      slots_(std::size_t{1} << slotBits) {
  for (std::size_t command = 0; command < system.commands.size(); ++command) {
    for (const Assignment& each : system.commands[command].assignments) {
      keeps_[command * words_ + layout_.wordOf(each.variable)] &= ~layout_.bitsOf(each.variable);
    }
  }
}

Expander::Plan Expander::planFor(bool faults) {
  const auto groupOf = [this](const std::vector<int>& commands) {
    std::vector<Expr> reads;
    for (const int command : commands) {
      reads.push_back(system_.commands[command].guard);
      forEachEffect(system_.commands[command], [&](Expr effect) { reads.push_back(effect); });
    }
    return addGroup(commands, reads);
  };
  Plan plan;
  std::map<int, std::map<int, std::vector<int>>> keyed;
  for (int command = 0; command < std::ssize(system_.commands); ++command) {
    if (system_.commands[command].isFault() != faults) continue;
    if (const auto key = dispatchKey(system_, system_.commands[command])) {
      keyed[key->first][key->second].push_back(command);
    } else {
      plan.always.push_back(groupOf({command}));
    }
  }
  for (const auto& [variable, byValue] : keyed) {
    Dispatch dispatch{variable, std::vector<std::uint32_t>(byValue.rbegin()->first + 2, noGroup)};
    for (const auto& [value, commands] : byValue) dispatch.byValue[value] = groupOf(commands);
    plan.dispatches.push_back(std::move(dispatch));
  }
  // In the order of the model, so that of equally short runs the story tells the one where controllers go first.
  const auto firstCommand = [this](const Dispatch& dispatch) {
    return groups_[*std::next(dispatch.byValue.rbegin())][0];
  };
  std::sort(plan.dispatches.begin(), plan.dispatches.end(),
            [&](const Dispatch& a, const Dispatch& b) { return firstCommand(a) < firstCommand(b); });
  return plan;
}

std::uint32_t Expander::addGroup(std::vector<int> commands, const std::vector<Expr>& reads) {
  const std::size_t mask = masks_.size();
  masks_.resize(mask + words_);
  reader_.forget();
  for (const Expr expr : reads) {
    forEachVariable(expr, reader_,
                    [&](int variable) { masks_[mask + layout_.wordOf(variable)] |= layout_.bitsOf(variable); });
  }
  groups_.push_back(std::move(commands));
  return static_cast<std::uint32_t>(groups_.size() - 1);
}

template <typename Count>
const StateWord* Expander::resultsOf(Count words, std::uint32_t group, const StateWord* state) {
  const StateWord* mask = &masks_[group * words];
  std::uint64_t hash = group * 0xBF58476D1CE4E5B9U;
  for (std::size_t word = 0; word < words; ++word) hash += (state[word] & mask[word]) * multiplierOf(word);
  std::uint32_t& slot = slots_[hash >> (64 - slotBits)];
  const StateWord* entry = &memo_[slot];
  StateWord differences = entry[0] ^ group;
  for (std::size_t word = 0; word < words; ++word) differences |= entry[word + 1] ^ (state[word] & mask[word]);
  return differences == 0 ? entry + words + 1 : remember(group, state, slot);
}

template <typename Count>
void Expander::expand(Count words, Batch& batch) {
  const Plan& plan = batch.forFaults ? faults_ : steps_;
  std::vector<std::uint32_t> groups(plan.dispatches.size());
  std::size_t used = 0;
  const auto addSuccessors = [&](std::uint32_t group, const StateWord* state) {
    const StateWord* result = resultsOf(words, group, state);
    const std::size_t count = *result++;
    if ((used + count) * (words + 1) > batch.successors.size())
      batch.successors.resize(2 * (used + count) * (words + 1));
    StateWord* out = batch.successors.data() + used * (words + 1);
    used += count;
    for (std::size_t i = 0; i < count; ++i, result += words + 2, out += words + 1) {
      const StateWord* keep = &keeps_[result[0] * words];
      out[0] = result[1];
      for (std::size_t word = 0; word < words; ++word) out[word + 1] = (state[word] & keep[word]) | result[word + 2];
    }
  };
  for (const StateWord* state = batch.states.data(); state != batch.states.data() + batch.states.size();
       state += words) {
    if (!batch.forFaults) batch.conditions.push_back(*resultsOf(words, conditionsGroup_, state));
    // The groups are gathered without a branch, since which ones apply cannot be predicted.
    std::size_t applying = 0;
    for (const Dispatch& dispatch : plan.dispatches) {
      const auto value = static_cast<std::size_t>(layout_.read(state, dispatch.variable));
      groups[applying] = dispatch.byValue[std::min(value, dispatch.byValue.size() - 1)];
      applying += groups[applying] != noGroup ? 1 : 0;
    }
    for (std::size_t i = 0; i < applying; ++i) addSuccessors(groups[i], state);
    for (const std::uint32_t group : plan.always) addSuccessors(group, state);
    batch.ends.push_back(static_cast<std::uint32_t>(used));
  }
}

void Expander::expand(Batch& batch) {
  batch.conditions.clear();
  batch.ends.clear();
  loaded_ = nullptr;
  withWordCount(words_, [&](auto words) { expand(words, batch); });
  for (std::size_t i = 0; batch.symmetry != nullptr && i < batch.ends.back(); ++i)
    batch.symmetry->sort(&batch.successors[i * (words_ + 1) + 1]);
}

const StateWord* Expander::remember(std::uint32_t group, const StateWord* state, std::uint32_t& slot) {
  const std::size_t words = words_;
  const StateWord* mask = &masks_[group * words];
  if (memo_.size() > mostMemoWords / 2) {
    memo_.resize(words + 1);
    std::fill(slots_.begin(), slots_.end(), 0);
  }
  const std::size_t start = memo_.size();
  memo_.push_back(group);
  for (std::size_t word = 0; word < words; ++word) memo_.push_back(state[word] & mask[word]);
  compute(group, state);
  slot = static_cast<std::uint32_t>(start);
  return &memo_[start + words + 1];
}

void Expander::compute(std::uint32_t group, const StateWord* state) {
  if (std::exchange(loaded_, state) != state) stepper_.moveTo({state, words_});
  if (group == conditionsGroup_) {
    std::vector<int> holding;
    for (int condition = 0; condition < std::ssize(system_.conditions); ++condition) {
      if (stepper_.holds(condition)) holding.push_back(condition);
    }
    memo_.push_back(labels_.intern(EdgeLabel::noCommand, holding));
    return;
  }
  const std::size_t count = memo_.size();
  memo_.push_back(0);
  for (const int command : groups_[group]) {
    if (!std::binary_search(stepper_.enabled().begin(), stepper_.enabled().end(), command)) continue;
    const PackedState next = stepper_.successor(command);
    ++memo_[count];
    memo_.push_back(command);
    LastLabel& last = lastLabels_[command];
    if (!last.id || last.signals != stepper_.signals())
      last = {labels_.intern(command, stepper_.signals()), stepper_.signals()};
    memo_.push_back(*last.id);
    for (std::size_t word = 0; word < words_; ++word) memo_.push_back(next[word] & ~keeps_[command * words_ + word]);
  }
}

}  // namespace probate
