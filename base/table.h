#pragma once

// A table is an array with one row for each enumerator of some type. A row has the enumerator as its `key`, and a
// `name`. Rows are found by key, so the order of the enumerators means nothing.

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace probate {

/// The row of a table that has nothing but names.
template <typename Key>
struct Named {
  Key key;
  std::string_view name;
};

template <typename Row, std::size_t Size>
constexpr const Row& rowOf(const std::array<Row, Size>& table, decltype(Row::key) key) {
  for (const Row& row : table) {
    if (row.key == key) return row;
  }
  throw std::logic_error("an enumerator has no row in its table");
}

/// For a table that says what the order of its rows means.
template <typename Row, std::size_t Size>
constexpr std::size_t positionOf(const std::array<Row, Size>& table, decltype(Row::key) key) {
  return &rowOf(table, key) - table.data();
}

template <typename Row, std::size_t Size>
constexpr std::optional<decltype(Row::key)> keyNamed(const std::array<Row, Size>& table, std::string_view name) {
  for (const Row& row : table) {
    if (row.name == name) return row.key;
  }
  return std::nullopt;
}

template <typename Row, std::size_t Size>
std::vector<std::string> namesIn(const std::array<Row, Size>& table) {
  std::vector<std::string> names;
  names.reserve(Size);
  for (const Row& row : table) names.emplace_back(row.name);
  return names;
}

template <typename Row, std::size_t Size>
constexpr std::array<decltype(Row::key), Size> keysIn(const std::array<Row, Size>& table) {
  std::array<decltype(Row::key), Size> keys{};
  for (std::size_t i = 0; i < Size; ++i) keys.at(i) = table.at(i).key;
  return keys;
}

/// An enumerator as a number, for where only numbers can be kept, as in a state. `static_cast` turns it back.
template <typename Enum>
constexpr int codeOf(Enum value) {
  return static_cast<int>(value);
}

}  // namespace probate
