#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/table.h"

namespace probate {

/// The values that something can have, or more. Zero is kept apart, as most things are either unset or within a
/// narrow band. A band of up to 64 values is exact; a wider one is taken to be full.
class ValueSet {
 public:
  ValueSet() = default;

  static ValueSet of(int value) { return value == 0 ? ofTruth(true, false) : ValueSet(false, value, value, 1); }
  /// Both ends are included.
  static ValueSet between(int low, int high);
  static ValueSet ofTruth(bool canBeFalse, bool canBeTrue) {
    return {canBeFalse, 1, canBeTrue ? 1 : 0, canBeTrue ? 1U : 0U};
  }
  static ValueSet boolean() { return ofTruth(true, true); }

  [[nodiscard]] bool empty() const { return !zero_ && !hasNonZero(); }
  [[nodiscard]] bool hasNonZero() const { return low_ <= high_; }
  [[nodiscard]] bool contains(int value) const;
  [[nodiscard]] bool isBoolean() const { return !hasNonZero() || (low_ == 1 && high_ == 1); }
  [[nodiscard]] std::optional<int> single() const;
  [[nodiscard]] int min() const;
  [[nodiscard]] int max() const;
  [[nodiscard]] std::int64_t size() const;
  /// In ascending order.
  [[nodiscard]] std::vector<int> values() const;

  ValueSet operator|(const ValueSet& other) const;
  ValueSet operator&(const ValueSet& other) const;
  bool operator==(const ValueSet& other) const = default;

 private:
  ValueSet(bool zero, int low, int high, std::uint64_t bits) : zero_(zero), low_(low), high_(high), bits_(bits) {}

  [[nodiscard]] bool isExact() const { return std::int64_t{high_} - low_ < 64; }
  /// The non-zero members among the 64 values from `base` on.
  [[nodiscard]] std::uint64_t bitsFrom(int base) const;
  static ValueSet fromBits(bool zero, int base, std::uint64_t bits);

  bool zero_ = false;
  int low_ = 1;
  int high_ = 0;
  std::uint64_t bits_ = 0;
};

/// The codes of those of a table's keys that `includes` accepts.
template <typename Table, typename Filter>
ValueSet codesIn(const Table& table, Filter includes) {
  ValueSet codes;
  for (const auto& row : table) {
    if (includes(row.key)) codes = codes | ValueSet::of(codeOf(row.key));
  }
  return codes;
}

template <typename Table>
ValueSet codesIn(const Table& table) {
  return codesIn(table, [](auto) { return true; });
}

}  // namespace probate
