#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "base/table.h"

namespace probate {

using Json = nlohmann::ordered_json;

/// A value in a user's JSON. Asking for what it is not gives an InputError that names the line and the member,
/// and does not show the line.
class JsonInput {
 public:
  /// Parses `length` bytes of the source from `offset` on. The source must outlive every part of the value.
  static JsonInput parse(const Source& source, std::size_t offset = 0, std::size_t length = std::string::npos);

  [[nodiscard]] const Json& json() const { return *value_; }
  /// A member that is null counts as missing.
  [[nodiscard]] std::optional<JsonInput> find(const std::string& key) const;
  JsonInput operator[](const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<JsonInput> items() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] int integer(int least, int most) const;
  /// Any integer from 0 that fits.
  [[nodiscard]] std::uint64_t natural() const;
  [[nodiscard]] std::vector<std::string> strings() const;
  /// Which of these strings it is.
  [[nodiscard]] int oneOf(const std::vector<std::string>& words) const;

  /// The key of the table's row that has this name.
  template <typename Table>
  [[nodiscard]] auto keyIn(const Table& table) const {
    return table.at(oneOf(namesIn(table))).key;
  }

  [[noreturn]] void fail(const std::string& problem, const std::string& hint = "") const;

 private:
  struct Document {
    const Source& source;
    std::size_t offset;
    std::size_t length;
    Json root;
  };

  JsonInput(std::shared_ptr<const Document> document, const Json& value, Json::json_pointer path)
      : document_(std::move(document)), value_(&value), path_(std::move(path)) {}

  std::shared_ptr<const Document> document_;
  const Json* value_;
  Json::json_pointer path_;
};

}  // namespace probate
