#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct UConverter;

namespace probate {

/// About all the invalid bytes of a file. It quotes none of the text, which may hold a Secret.
struct DecodingWarning {
  /// The first line that has one.
  int line = 0;
  std::string message;
};

/// Turns a file's bytes, given in pieces of any size, into valid UTF-8 with "\n" line ends and no byte order mark.
///
/// The bytes are UTF-8, unless a byte order mark says UTF-16 or UTF-32. An invalid byte becomes U+FFFD and its two hex
/// digits, so that strings that differ only in such bytes still differ. Zero bytes are left for the caller to judge.
class Decoder {
 public:
  /// Appends to `text` all but an unfinished character.
  void decode(std::string_view bytes, std::string& text);
  /// Appends the rest, at the end of the file.
  void finish(std::string& text);

  [[nodiscard]] std::optional<DecodingWarning> warning() const;

 private:
  struct CloseConverter {
    void operator()(UConverter* converter) const;
  };

  void start(std::string& text);
  void decodeBlock(std::string_view bytes, std::string& text);
  void convert(std::string_view bytes, bool isLast, std::string& text);
  void replaceInvalidBytes(std::string& text);
  void append(std::string_view valid, std::string& text);

  /// The first bytes, until they are enough to show a byte order mark.
  std::string head_;
  std::string_view encoding_;
  std::unique_ptr<UConverter, CloseConverter> converter_;
  bool hasText_ = false;
  bool isAfterReturn_ = false;
  std::int64_t line_ = 1;
  std::int64_t firstInvalidLine_ = 0;
  std::int64_t lastInvalidLine_ = 0;
  std::size_t invalidLines_ = 0;
};

struct DecodedText {
  std::string text;
  std::optional<DecodingWarning> warning;
};

/// Decodes a whole file. Throws InputError, which names `path`, if the text has a zero byte.
DecodedText decodeText(const std::string& path, std::string_view bytes);

}  // namespace probate
