#pragma once

#include <iconv.h>

#include <optional>

#include "cluster/audit/input/byte_stream.h"

namespace probate::audit {

/// A file's lines as valid UTF-8, however it was saved, without ever holding more than a line and a block.
class TextLines {
 public:
  explicit TextLines(std::string_view path);

  /// The next line without its end, valid until the next call.
  std::optional<std::string_view> next();
  /// Of the line last given.
  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] bool isCutOff() const { return bytes_.isCutOff(); }

 private:
  bool readBlock();
  void chooseEncoding();
  /// Takes from `undecoded_` all but half a character at its end.
  std::string decodeWide();
  void appendWithLineFeeds(std::string_view block);

  ByteStream bytes_;
  Place place_;
  bool hasBegun_ = false;
  std::unique_ptr<void, int (*)(iconv_t)> fromWide_{nullptr, iconv_close};
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  bool isAfterReturn_ = false;
  std::string mended_;
};

}  // namespace probate::audit
