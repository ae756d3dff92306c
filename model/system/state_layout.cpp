#include "model/system/state_layout.h"

#include <algorithm>
#include <bit>

#include "base/diagnostic.h"

namespace probate {

std::uint64_t hashOf(PackedState state) {
  std::uint64_t hash = 0;
  for (const StateWord word : state) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29U;
  }
  return hash * 0xBF58476D1CE4E5B9U;
}

bool StateLayout::storesRanks(const ValueSet& domain) {
  constexpr std::int64_t longestTable = 4096;
  const std::int64_t span = std::int64_t{domain.max()} - domain.min() + 1;
  return span == domain.size() || span <= longestTable;
}

StateLayout::StateLayout(const System& system) : system_(system) {
  constexpr std::uint32_t wordBits = 32;
  std::vector<std::uint32_t> used = {0};
  std::size_t firstOpen = 0;
  for (const Variable& variable : system.variables) {
    Field field{.low = variable.domain.min()};
    field.span = static_cast<std::uint32_t>(std::int64_t{variable.domain.max()} - field.low + 1);
    std::uint32_t codes = field.span;
    if (variable.domain.size() < field.span && storesRanks(variable.domain)) {
      const std::vector<int> values = variable.domain.values();
      codes = values.size();
      field.table = tables_.size();
      tables_.resize(tables_.size() + field.span, -1);
      for (int code = 0; code < std::ssize(values); ++code) tables_[field.table + (values[code] - field.low)] = code;
      tables_.insert(tables_.end(), values.begin(), values.end());
    }
    const std::uint32_t width = std::max(1U, static_cast<std::uint32_t>(std::bit_width(codes - 1)));
    while (firstOpen < used.size() && used[firstOpen] == wordBits) ++firstOpen;
    field.word = firstOpen;
    while (field.word < used.size() && used[field.word] + width > wordBits) ++field.word;
    if (field.word == used.size()) used.push_back(0);
    field.shift = used[field.word];
    field.mask = static_cast<StateWord>((std::uint64_t{1} << width) - 1);
    used[field.word] += width;

    fields_.push_back(field);
  }
  words_ = used.size();
}

void StateLayout::refuse(std::size_t variable) const {
  throw InternalError(system_.variables[variable].name + " left its domain");
}

}  // namespace probate
