// ICU reads the byte order mark and converts. It is told to stop at each invalid sequence, so that its bytes can be
// replaced and its line noted. Start at decodeBlock(); all valid text then passes through append(), which ends and
// counts the lines.

#include "base/decoder.h"

#include <fmt/core.h>
#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/diagnostic.h"
#include "base/text.h"

namespace probate {
namespace {

constexpr std::string_view utf8 = "UTF-8";

void requireSuccess(UErrorCode status) {
  if (U_FAILURE(status)) throw InternalError(fmt::format("cannot decode text: {}", u_errorName(status)));
}

std::string_view encodingOf(std::string_view head) {
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(head.data(), static_cast<int32_t>(head.size()), nullptr, &status);
  const std::string_view name = marked == nullptr ? "" : marked;
  // ICU knows more marks. That of UTF-7 is "+/v8", with which a token may start.
  return name.starts_with("UTF-16") || name.starts_with("UTF-32") ? name : utf8;
}

}  // namespace

void Decoder::CloseConverter::operator()(UConverter* converter) const { ucnv_close(converter); }

void Decoder::decode(std::string_view bytes, std::string& text) {
  if (!converter_) {
    constexpr std::size_t longestMark = 4;
    const std::string_view more = bytes.substr(0, longestMark - head_.size());
    head_ += more;
    bytes.remove_prefix(more.size());
    if (head_.size() < longestMark) return;
    start(text);
  }
  constexpr std::size_t blockBytes = std::size_t{1} << 15;
  for (std::size_t at = 0; at < bytes.size(); at += blockBytes) decodeBlock(bytes.substr(at, blockBytes), text);
}

void Decoder::finish(std::string& text) {
  if (!converter_) start(text);
  convert("", true, text);
}

void Decoder::start(std::string& text) {
  encoding_ = encodingOf(head_);
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(std::string(encoding_).c_str(), &status));
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  requireSuccess(status);
  decodeBlock(head_, text);
}

void Decoder::decodeBlock(std::string_view bytes, std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const bool isWithinCharacter = ucnv_toUCountPending(converter_.get(), &status) > 0;
  // Valid UTF-8 would come out as it is, and checking it takes a tenth of the time.
  if (encoding_ == utf8 && !isWithinCharacter && simdjson::validate_utf8(bytes)) return append(bytes, text);
  convert(bytes, false, text);
}

void Decoder::convert(std::string_view bytes, bool isLast, std::string& text) {
  // A byte gives at most one unit, but the last of a character that began in an earlier block may give two.
  std::u16string units(bytes.size() + 2, u'\0');
  std::string valid;
  for (const char* next = bytes.data();;) {
    UErrorCode status = U_ZERO_ERROR;
    char16_t* end = units.data();
    ucnv_toUnicode(converter_.get(), &end, units.data() + units.size(), &next, bytes.data() + bytes.size(), nullptr,
                   static_cast<UBool>(isLast), &status);
    valid.clear();
    append(icu::UnicodeString(units.data(), static_cast<int32_t>(end - units.data())).toUTF8String(valid), text);
    if (status != U_ILLEGAL_CHAR_FOUND && status != U_TRUNCATED_CHAR_FOUND) return requireSuccess(status);
    replaceInvalidBytes(text);
  }
}

void Decoder::replaceInvalidBytes(std::string& text) {
  std::array<char, INT8_MAX> invalid{};
  int8_t size = INT8_MAX;
  UErrorCode status = U_ZERO_ERROR;
  ucnv_getInvalidChars(converter_.get(), invalid.data(), &size, &status);
  requireSuccess(status);
  for (const char byte : std::string_view(invalid.data(), size))
    append(fmt::format("\uFFFD{:02X}", static_cast<unsigned char>(byte)), text);
  if (invalidLines_ == 0) firstInvalidLine_ = line_;
  if (std::exchange(lastInvalidLine_, line_) != line_) ++invalidLines_;
}

void Decoder::append(std::string_view valid, std::string& text) {
  // A tool that adds a mark may not see that there is one.
  constexpr std::string_view byteOrderMark = "\uFEFF";
  while (!hasText_ && valid.starts_with(byteOrderMark)) valid.remove_prefix(byteOrderMark.size());
  const std::size_t before = text.size();
  while (!valid.empty()) {
    hasText_ = true;
    if (isAfterReturn_ && valid.starts_with('\n')) valid.remove_prefix(1);
    const std::size_t end = valid.find('\r');
    text += valid.substr(0, end);
    isAfterReturn_ = end != std::string_view::npos;
    if (!isAfterReturn_) break;
    text += '\n';
    valid.remove_prefix(end + 1);
  }
  // Several times as quick as std::count, on a log's long lines.
  for (std::size_t at = before; (at = text.find('\n', at)) != std::string::npos; ++at) ++line_;
}

std::optional<DecodingWarning> Decoder::warning() const {
  if (invalidLines_ == 0) return std::nullopt;
  const std::string lines =
      invalidLines_ == 1 ? "this line has" : fmt::format("this line and {} have", counted(invalidLines_ - 1, "other"));
  return DecodingWarning{
      static_cast<int>(firstInvalidLine_),
      fmt::format("{} bytes that are not {}, each read as \uFFFD and its two hex digits; save the file as UTF-8", lines,
                  encoding_)};
}

DecodedText decodeText(const std::string& path, std::string_view bytes) {
  Decoder decoder;
  std::string text;
  decoder.decode(bytes, text);
  decoder.finish(text);
  if (const auto zero = std::find(text.begin(), text.end(), '\0'); zero != text.end()) {
    throw InputError(std::vector<Diagnostic>{
        {path,
         {.line = 1 + static_cast<int>(std::count(text.begin(), zero, '\n'))},
         "this is not a text file, or it is UTF-16 without a byte order mark: it has a zero byte",
         "save it as UTF-8, or as UTF-16 with a byte order mark"}});
  }
  return {std::move(text), decoder.warning()};
}

}  // namespace probate
