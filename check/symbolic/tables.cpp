#include "check/symbolic/tables.h"

#include <algorithm>
#include <utility>

namespace probate::symbolic {

std::uint32_t SequenceTable::intern(Words words) {
  if (2 * size() >= slots_.size()) grow();
  std::uint64_t wide = words.size();
  for (const std::uint32_t word : words) {
    wide = (wide ^ word) * 0x9E3779B97F4A7C15U;
    wide ^= wide >> 29U;
  }
  const auto hash = static_cast<std::uint32_t>((wide * 0xBF58476D1CE4E5B9U) >> 32U);
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.entry == 0) {
      starts_.push_back(stored(words));
      slot = {hash, static_cast<std::uint32_t>(size())};
      return slot.entry - 1;
    }
    if (slot.hash == hash && std::ranges::equal((*this)[slot.entry - 1], words)) return slot.entry - 1;
  }
}

void SequenceTable::grow() {
  constexpr std::size_t fewestSlots = 64;
  constexpr std::size_t mostSlots = std::size_t{1} << 31U;
  if (slots_.size() == mostSlots) throw LimitReached(LimitReached::Kind::Memory);
  const std::size_t count = std::max(fewestSlots, 2 * slots_.size());
  memory_.charge((count - slots_.size()) * (sizeof(Slot) + sizeof(std::uint32_t*) / 2));
  starts_.reserve(count / 2);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(count))) {
    if (slot.entry == 0) continue;
    std::size_t place = slot.hash;
    while (slots_[place & (count - 1)].entry != 0) ++place;
    slots_[place & (count - 1)] = slot;
  }
}

const std::uint32_t* SequenceTable::stored(Words words) {
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() <= words.size()) {
    constexpr std::size_t smallest = 256;
    constexpr std::size_t mostDoublings = 12;
    const std::size_t room = std::max(words.size() + 1, smallest << std::min(blocks_.size(), mostDoublings));
    memory_.charge(room * sizeof(std::uint32_t));
    blocks_.emplace_back().reserve(room);
  }
  std::vector<std::uint32_t>& block = blocks_.back();
  const std::uint32_t* start = &block.emplace_back(static_cast<std::uint32_t>(words.size()));
  block.insert(block.end(), words.begin(), words.end());
  return start;
}

std::uint32_t ResultCache::add(const Key& key, std::uint32_t result) {
  constexpr std::size_t mostEntries = std::size_t{1} << 24U;
  if (3 * used_ >= 2 * entries_.size()) {
    if (entries_.size() == mostEntries) {
      std::fill(entries_.begin(), entries_.end(), Entry{});
      used_ = 0;
    } else {
      memory_.charge(entries_.size() * sizeof(Entry));
      for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.result != unknown) entries_[placeOf(entry.key)] = entry;
      }
    }
  }
  entries_[placeOf(key)] = {key, result};
  ++used_;
  return result;
}

}  // namespace probate::symbolic
