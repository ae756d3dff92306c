#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include <cstdio>
#include <memory>
#include <string>

#include "cluster/audit/data/input_line.h"

namespace probate::audit {

/// The bytes of a file or of standard input, unpacked where they are gzip's. Throws InputError.
class ByteStream {
 public:
  explicit ByteStream(std::string_view path);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream() { inflateEnd(&gzip_); }

  /// Some more, valid until the next call. Empty at the end.
  std::string_view read();
  /// Whether it ended in the middle of gzip's data.
  [[nodiscard]] bool isCutOff() const { return state_ == State::Packed; }

 private:
  enum class State { Between, Packed, Plain };

  /// Reads on, behind what is unread.
  void refill();
  std::string_view unpack();

  std::string_view path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string block_;
  std::string_view unread_;
  std::string unpacked_;
  z_stream gzip_{};
  State state_ = State::Between;
};

}  // namespace probate::audit
