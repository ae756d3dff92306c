#pragma once

#include <optional>

#include "base/decoder.h"
#include "cluster/audit/input/byte_stream.h"

namespace probate::audit {

/// A file's lines as valid UTF-8, without ever holding more than a line and a block.
class TextLines {
 public:
  explicit TextLines(std::string_view path);

  /// The next line without its end, valid until the next call.
  std::optional<std::string_view> next();
  /// Of the line last given.
  [[nodiscard]] InputLine place() const { return place_; }
  [[nodiscard]] bool isCutOff() const { return bytes_.isCutOff(); }
  /// About the invalid bytes so far.
  [[nodiscard]] std::optional<Warning> decodingWarning() const;

 private:
  /// False at the end.
  bool readBlock();

  ByteStream bytes_;
  Decoder decoder_;
  InputLine place_;
  bool hasBegun_ = false;
  bool hasEnded_ = false;
  std::string text_;
  std::size_t start_ = 0;
};

}  // namespace probate::audit
