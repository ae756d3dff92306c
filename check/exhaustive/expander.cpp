// Successors from a memo table. Commands are put in groups, such as those at one position of a thread, and each group
// has a mask of the state's bits that it reads. Under the group and those bits, the table holds each successor as bits
// to keep and bits to set. Only a miss runs the Stepper (`compute`). Start at the template `expand`; `planFor` builds
// the tables with which `gather` picks the groups that may apply to a state.

#include "check/exhaustive/expander.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "check/exhaustive/state_words.h"

namespace probate {
namespace {

constexpr unsigned slotBits = 17;
constexpr std::size_t mostMemoWords = std::size_t{1} << 21;

}  // namespace

LabelId LabelTable::intern(int command, const std::vector<int>& signals) {
  const std::lock_guard lock(mutex_);
  const auto [entry, added] = ids_.try_emplace({command, signals}, static_cast<LabelId>(labels_.size()));
  if (!added) return entry->second;
  EdgeLabel& label = labels_.emplace_back(EdgeLabel{.command = command, .signals = signals});
  if (command == EdgeLabel::noCommand) return entry->second;
  label.task = system_.commands[command].task;
  for (int task = 0; task < std::ssize(system_.tasks); ++task) {
    if (task == label.task || system_.tasks[task].isUnconstrained ||
        std::count(signals.begin(), signals.end(), system_.tasks[task].signal) > 0)
      label.turns.push_back(task);
  }
  return entry->second;
}

const EdgeLabel& LabelTable::catchUp(LabelId id) {
  const std::lock_guard lock(mutex_);
  while (known_.size() < labels_.size()) known_.push_back(&labels_[known_.size()]);
  return *known_[id];
}

std::size_t Expander::mostBytes() { return (mostMemoWords + (std::size_t{1} << slotBits)) * sizeof(StateWord); }

Expander::Expander(const System& system, LabelTable& labels)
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

Expander::GroupTest Expander::choiceOf(const std::vector<int>& commands, int dispatchedOn) {
  std::vector<Expr> reads;
  std::map<std::pair<int, int>, std::size_t> required;
  for (const int command : commands) {
    reads.push_back(system_.commands[command].guard);
    forEachEffect(system_.commands[command], [&](Expr effect) { reads.push_back(effect); });
    const auto values = requiredValues(system_.commands[command].guard);
    for (const auto& value : std::set(values.begin(), values.end())) ++required[value];
  }
  std::vector<StateWord> bits(words_);
  std::vector<StateWord> values(words_);
  for (const auto& [requirement, count] : required) {
    if (count < commands.size() || requirement.first == dispatchedOn) continue;
    bits[layout_.wordOf(requirement.first)] |= layout_.bitsOf(requirement.first);
    layout_.write(values.data(), requirement.first, requirement.second);
  }
  const auto fewerBits = [](StateWord a, StateWord b) { return std::popcount(a) < std::popcount(b); };
  const auto word = static_cast<std::uint32_t>(std::max_element(bits.begin(), bits.end(), fewerBits) - bits.begin());
  return {addGroup(commands, reads), word, bits[word], values[word]};
}

Expander::Plan Expander::planFor(bool faults) {
  std::map<int, std::map<int, std::vector<int>>> keyed;
  // By their first command, so that of equally short runs the story tells the one where controllers go first.
  std::map<int, GroupDispatch> dispatches;
  for (int command = 0; command < std::ssize(system_.commands); ++command) {
    if (system_.commands[command].isFault() != faults) continue;
    if (const auto key = dispatchKey(system_, system_.commands[command])) {
      keyed[key->first][key->second].push_back(command);
    } else {
      dispatches[command] = {.firstChoice = static_cast<std::uint32_t>(choices_.size())};
      choices_.push_back(choiceOf({command}, -1));
    }
  }
  for (const auto& [variable, byValue] : keyed) {
    const auto shift = static_cast<std::uint32_t>(std::countr_zero(layout_.bitsOf(variable)));
    const GroupDispatch dispatch{static_cast<std::uint32_t>(layout_.wordOf(variable)), shift,
                                 layout_.bitsOf(variable) >> shift, static_cast<std::uint32_t>(choices_.size())};
    choices_.resize(choices_.size() + dispatch.mask + 1);
    for (const auto& [value, commands] : byValue) {
      if (!system_.variables[variable].domain.contains(value)) continue;
      std::vector<StateWord> state(words_);
      layout_.write(state.data(), variable, value);
      choices_[dispatch.firstChoice + (state[dispatch.word] >> shift)] = choiceOf(commands, variable);
    }
    dispatches[byValue.rbegin()->second[0]] = dispatch;
  }
  Plan plan;
  for (const auto& entry : dispatches) plan.push_back(entry.second);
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
[[gnu::always_inline]] inline const StateWord* Expander::resultsOf(Count words, std::uint32_t group,
                                                                   const StateWord* state) {
  const StateWord* mask = &masks_[group * words];
  std::uint32_t& slot = slots_[(maskedHash(words, state, mask) + group * 0xBF58476D1CE4E5B9U) >> (64 - slotBits)];
  const StateWord* entry = &memo_[slot];
  const bool known = ((entry[0] ^ group) | differInMask(words, entry + 1, state, mask)) == 0;
  return known ? entry + words + 1 : remember(group, state, slot);
}

// Without a branch, since which groups apply cannot be predicted.
std::size_t Expander::gather(const Batch& batch) {
  const Plan& plan = batch.forFaults ? faults_ : steps_;
  const auto states = static_cast<std::uint32_t>(batch.states.size() / words_);
  lookups_.resize(std::max(lookups_.size(), states * plan.size()));
  Lookup* next = lookups_.data();
  const GroupTest* choices = choices_.data();
  const StateWord* state = batch.states.data();
  for (std::uint32_t index = 0; index < states; ++index, state += words_) {
    for (const GroupDispatch& dispatch : plan) {
      const GroupTest choice =
          choices[dispatch.firstChoice + ((state[dispatch.word] >> dispatch.shift) & dispatch.mask)];
      *next = {index, choice.group};
      next += (state[choice.word] & choice.bits) == choice.value ? 1 : 0;
    }
  }
  return next - lookups_.data();
}

template <typename Count>
void Expander::expand(Count words, Batch& batch) {
  const StateWord* states = batch.states.data();
  batch.ends.assign(batch.states.size() / words, 0);
  batch.conditions.resize(batch.forFaults ? 0 : batch.ends.size());
  for (std::size_t i = 0; i < batch.conditions.size(); ++i)
    batch.conditions[i] = *resultsOf(words, conditionsGroup_, states + i * words);
  std::size_t used = 0;
  const std::size_t lookups = gather(batch);
  for (const Lookup lookup : std::span(lookups_.data(), lookups)) {
    const StateWord* state = states + lookup.state * words;
    const StateWord* result = resultsOf(words, lookup.group, state);
    const std::size_t end = used + *result++;
    if (end > batch.steps.size()) {
      batch.steps.resize(2 * end);
      batch.successors.resize(2 * end * words);
    }
    for (; used < end; ++used, result += 2 * words + 1) {
      batch.steps[used] = {lookup.state, result[0]};
      overlay(words, &batch.successors[used * words], state, result + 1, result + 1 + words);
    }
    batch.ends[lookup.state] = static_cast<std::uint32_t>(used);
  }
  for (std::size_t i = 1; i < batch.ends.size(); ++i) batch.ends[i] = std::max(batch.ends[i], batch.ends[i - 1]);
}

void Expander::expand(Batch& batch) {
  loaded_ = nullptr;
  withWordCount(words_, [&](auto words) { expand(words, batch); });
  for (std::size_t i = 0; batch.symmetry != nullptr && i < batch.ends.back(); ++i)
    batch.symmetry->sort(&batch.successors[i * words_]);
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

    LastLabel& last = lastLabels_[command];
    if (!last.id || last.signals != stepper_.signals())
      last = {labels_.intern(command, stepper_.signals()), stepper_.signals()};
    memo_.push_back(*last.id);
    memo_.insert(memo_.end(), &keeps_[command * words_], &keeps_[command * words_] + words_);
    for (std::size_t word = 0; word < words_; ++word) memo_.push_back(next[word] & ~keeps_[command * words_ + word]);
  }
}

}  // namespace probate
