#include "model/system/value_set.h"

#include <algorithm>
#include <bit>

namespace probate {
namespace {

/// The non-zero members of `low..high` among the 64 values from `base` on.
std::uint64_t bandBits(std::int64_t low, std::int64_t high, std::int64_t base) {
  const std::int64_t first = std::max<std::int64_t>(low - base, 0);
  const std::int64_t last = std::min<std::int64_t>(high - base, 63);
  if (first > last) return 0;
  const std::uint64_t bits = (~std::uint64_t{0} >> (63 - last)) & (~std::uint64_t{0} << first);
  return base <= 0 && base > -64 ? bits & ~(std::uint64_t{1} << -base) : bits;
}

}  // namespace

ValueSet ValueSet::between(int low, int high) {
  ValueSet set;
  set.zero_ = low <= 0 && high >= 0;
  if (low > high || (low == 0 && high == 0)) return set;
  set.low_ = low == 0 ? 1 : low;
  set.high_ = high == 0 ? -1 : high;
  if (set.isExact()) set.bits_ = bandBits(set.low_, set.high_, set.low_);
  return set;
}

ValueSet ValueSet::fromBits(bool zero, int base, std::uint64_t bits) {
  ValueSet set;
  set.zero_ = zero;
  if (bits == 0) return set;
  set.low_ = base + std::countr_zero(bits);
  set.high_ = base + (63 - std::countl_zero(bits));
  set.bits_ = bits >> std::countr_zero(bits);
  return set;
}

std::uint64_t ValueSet::bitsFrom(int base) const {
  if (!isExact()) return bandBits(low_, high_, base);
  const std::int64_t shift = std::int64_t{low_} - base;
  if (shift >= 64 || shift <= -64) return 0;
  return shift >= 0 ? bits_ << shift : bits_ >> -shift;
}

bool ValueSet::contains(int value) const {
  if (value == 0) return zero_;
  return value >= low_ && value <= high_ && (!isExact() || ((bits_ >> (value - low_)) & 1U) != 0);
}

std::optional<int> ValueSet::single() const {
  if (zero_ ? hasNonZero() : low_ != high_) return std::nullopt;
  return zero_ ? 0 : low_;
}

int ValueSet::min() const {
  if (!hasNonZero()) return 0;
  return zero_ ? std::min(low_, 0) : low_;
}

int ValueSet::max() const {
  if (!hasNonZero()) return 0;
  return zero_ ? std::max(high_, 0) : high_;
}

std::int64_t ValueSet::size() const {
  const std::int64_t band = std::int64_t{high_} - low_ + (low_ < 0 && high_ > 0 ? 0 : 1);
  return (zero_ ? 1 : 0) + (isExact() ? std::popcount(bits_) : band);
}

std::vector<int> ValueSet::values() const {
  std::vector<int> result;
  for (std::int64_t value = low_; value <= high_; ++value) {
    if (value != 0 && contains(static_cast<int>(value))) result.push_back(static_cast<int>(value));
  }
  if (zero_) result.insert(std::lower_bound(result.begin(), result.end(), 0), 0);
  return result;
}

ValueSet ValueSet::operator|(const ValueSet& other) const {
  ValueSet set = hasNonZero() ? *this : other;
  set.zero_ = zero_ || other.zero_;
  if (!hasNonZero() || !other.hasNonZero()) return set;
  set.low_ = std::min(low_, other.low_);
  set.high_ = std::max(high_, other.high_);
  set.bits_ = set.isExact() ? bitsFrom(set.low_) | other.bitsFrom(set.low_) : 0;
  return set;
}

ValueSet ValueSet::operator&(const ValueSet& other) const {
  ValueSet set;
  set.zero_ = zero_ && other.zero_;
  set.low_ = std::max(low_, other.low_);
  set.high_ = std::min(high_, other.high_);
  if (!set.isExact()) return set;
  return fromBits(set.zero_, set.low_, set.hasNonZero() ? bitsFrom(set.low_) & other.bitsFrom(set.low_) : 0);
}

}  // namespace probate
