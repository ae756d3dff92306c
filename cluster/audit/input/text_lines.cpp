#include "cluster/audit/input/text_lines.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <cerrno>
#include <utility>

#include "base/input_limits.h"
#include "base/source.h"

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
  if (simdjson::validate_utf8(line)) return line;
  // Some Windows code page. Nothing that an audit reads is beyond ASCII in practice, so it need not know which.
  mended_ = line;
  for (char& byte : mended_) byte = static_cast<unsigned char>(byte) < 0x80 ? byte : '?';
  return mended_;
}

bool TextLines::readBlock() {
  if (!bytes_.read(undecoded_)) return false;
  if (!std::exchange(hasBegun_, true)) chooseEncoding();
  if (fromWide_) {
    appendWithLineFeeds(decodeWide());
  } else {
    appendWithLineFeeds(undecoded_);
    undecoded_.clear();
  }
  return true;
}

void TextLines::chooseEncoding() {
  constexpr std::size_t enoughToTell = 64;
  if (const char* encoding = wideEncodingOf(undecoded_)) {
    fromWide_.reset(iconv_open("UTF-8", encoding));
  }
  const std::string_view head = std::string_view(undecoded_).substr(0, enoughToTell);
  if (head.find(std::string_view("\0\0\0", fromWide_ ? 3 : 1)) != std::string_view::npos) {
    throw errorAt({place_.path, 1}, "this is neither text nor gzip",
                  std::string("unpack it if it is an archive, or ") + dumpAdvice);
  }
}

std::string TextLines::decodeWide() {
  std::string text(undecoded_.size() * 2, '\0');
  char* input = undecoded_.data();
  char* output = text.data();
  std::size_t inputLeft = undecoded_.size();
  std::size_t outputLeft = text.size();
  if (iconv(fromWide_.get(), &input, &inputLeft, &output, &outputLeft) == std::size_t(-1) && errno != EINVAL) {
    const auto linesBefore = static_cast<int>(std::count(text.data(), output, '\n'));
    throw errorAt({place_.path, place_.line + linesBefore + 1}, "the file starts as UTF-16, but this is not");
  }
  undecoded_.erase(0, undecoded_.size() - inputLeft);
  text.resize(text.size() - outputLeft);
  return text;
}

void TextLines::appendWithLineFeeds(std::string_view block) {
  while (!block.empty()) {
    if (isAfterReturn_ && block.starts_with('\n')) block.remove_prefix(1);
    const std::size_t end = block.find('\r');
    text_ += block.substr(0, end);
    isAfterReturn_ = end != std::string_view::npos;
    if (!isAfterReturn_) return;
    text_ += '\n';
    block.remove_prefix(end + 1);
  }
}

}  // namespace probate::audit
