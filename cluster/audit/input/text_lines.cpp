#include "cluster/audit/input/text_lines.h"

#include <fmt/core.h>

#include <utility>

#include "base/input_limits.h"

namespace probate::audit {

TextLines::TextLines(std::string_view path) : bytes_(path), place_{path} {}

std::optional<std::string_view> TextLines::next() {
  std::size_t end = text_.find('\n', start_);
  while (end == std::string::npos) {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t searched = text_.size();
    if (searched > limits::heldTextBytes) {
      throw errorAt({place_.path, place_.line + 1},
                    fmt::format("the line is longer than the limit of {} MiB", limits::heldTextBytes >> 20U));
    }
    if (!readBlock()) {
      if (text_.empty()) return std::nullopt;
      text_ += '\n';
    }
    end = text_.find('\n', searched);
  }
  std::string_view line = std::string_view(text_).substr(start_, end - start_);
  start_ = end + 1;
  ++place_.line;

  // Each of several appended files may have brought its own.
  constexpr std::string_view byteOrderMark = "\uFEFF";
  while (line.starts_with(byteOrderMark)) line.remove_prefix(byteOrderMark.size());
  return line;
}

std::optional<Warning> TextLines::decodingWarning() const {
  const std::optional<DecodingWarning> warning = decoder_.warning();
  if (!warning) return std::nullopt;
  return Warning{InputLine{place_.path, warning->line}, warning->message};
}

bool TextLines::readBlock() {
  if (hasEnded_) return false;
  const std::string_view bytes = bytes_.read();
  decoder_.decode(bytes, text_);
  hasEnded_ = bytes.empty();
  if (hasEnded_) decoder_.finish(text_);
  // Only the start is looked at, since a crash can leave zeros at the end of a log.
  constexpr std::size_t enoughToTell = 256;
  if (!text_.empty() && !std::exchange(hasBegun_, true) && text_.find('\0') < enoughToTell) {
    throw errorAt({place_.path, 1}, "this is neither text nor gzip, or it is UTF-16 without a byte order mark",
                  std::string("unpack it if it is an archive, convert it to UTF-8 if it is text, or ") + dumpAdvice);
  }
  return true;
}

}  // namespace probate::audit
