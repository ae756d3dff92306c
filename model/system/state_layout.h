#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/system/system.h"

namespace probate {

using StateWord = std::uint32_t;
using PackedState = std::span<const StateWord>;

std::uint64_t hashOf(PackedState state);

/// Packs each variable into as few bits as its domain needs.
class StateLayout {
 public:
  explicit StateLayout(const System& system);

  /// Whether a variable with this domain is stored as the rank of its value.
  static bool storesRanks(const ValueSet& domain);

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] std::size_t wordOf(std::size_t variable) const { return fields_[variable].word; }
  [[nodiscard]] StateWord bitsOf(std::size_t variable) const {
    return fields_[variable].mask << fields_[variable].shift;
  }

  [[nodiscard]] int read(const StateWord* state, std::size_t variable) const {
    const Field& field = fields_[variable];
    const auto code = static_cast<int>((state[field.word] >> field.shift) & field.mask);
    return field.table == noTable ? field.low + code : tables_[field.table + field.span + code];
  }

  void write(StateWord* state, std::size_t variable, int value) const {
    const Field& field = fields_[variable];
    auto code = static_cast<StateWord>(value) - static_cast<StateWord>(field.low);
    if (code < field.span && field.table != noTable) code = static_cast<StateWord>(tables_[field.table + code]);
    if (code >= field.span) refuse(variable);
    state[field.word] = (state[field.word] & ~(field.mask << field.shift)) | (code << field.shift);
  }

 private:
  static constexpr std::uint32_t noTable = ~0U;

  struct Field {
    std::uint32_t word = 0;
    std::uint32_t shift = 0;
    StateWord mask = 0;
    int low = 0;
    std::uint32_t span = 0;
    /// For a domain with gaps: where its `span` codes start in `tables_`, followed by its values.
    std::uint32_t table = noTable;
  };

  [[noreturn]] void refuse(std::size_t variable) const;

  const System& system_;
  std::vector<Field> fields_;
  std::vector<int> tables_;
  std::size_t words_ = 1;
};

}  // namespace probate
