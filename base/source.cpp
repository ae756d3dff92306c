#include "base/source.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace probate {
namespace {

constexpr std::string_view sectionMark = "\n//probate:imported ";

std::optional<std::string> convert(std::string bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  std::string result(bytes.size() * 3, '\0');
  char* input = bytes.data();
  char* output = result.data();
  std::size_t inputLeft = bytes.size();
  std::size_t outputLeft = result.size();
  iconv(converter, &input, &inputLeft, &output, &outputLeft);
  iconv_close(converter);
  if (inputLeft > 0) return std::nullopt;
  result.resize(result.size() - outputLeft);
  return result;
}

std::optional<std::string> decode(const std::string& bytes) {
  if (const char* encoding = wideEncodingOf(bytes)) return convert(bytes, encoding, "UTF-8");
  // Only a conversion to UTF-16 refuses everything that is not Unicode.
  if (convert(bytes, "UTF-8", "UTF-16LE")) return bytes;
  return convert(bytes, "WINDOWS-1252", "UTF-8");
}

}  // namespace

const char* wideEncodingOf(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return "UTF-16LE";
  return bytes.starts_with("\xFE\xFF") || bytes[0] == '\0' ? "UTF-16BE" : nullptr;
}

Source::Source(std::string path, std::string_view bytes) : path_(std::move(path)) {
  const std::optional<std::string> decoded = decode(std::string(bytes));
  if (!decoded || decoded->find('\0') != std::string::npos) {
    fail({.line = 1}, "this is not a text file", "save it as UTF-8 or UTF-16 text");
  }
  std::string_view rest = *decoded;
  constexpr std::string_view byteOrderMark = "\uFEFF";
  while (rest.starts_with(byteOrderMark)) rest.remove_prefix(byteOrderMark.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] != '\r') {
      text_ += rest[i];
    } else if (!rest.substr(i + 1).starts_with('\n')) {
      text_ += '\n';
    }
  }
  findSections();
}

void Source::findSections() {
  sections_.clear();
  int line = 2;
  for (std::size_t counted = 0, at = 0; (at = text_.find(sectionMark, at)) != std::string::npos; ++at) {
    const std::string_view between = std::string_view(text_).substr(counted, at - counted);
    line += static_cast<int>(std::count(between.begin(), between.end(), '\n'));
    counted = at;
    const std::size_t start = at + sectionMark.size();
    sections_[line] = text_.substr(start, text_.find('\n', start) - start);
  }
}

void Source::append(const Source& imported) {
  text_ += fmt::format("{}{}\n{}", sectionMark, printable(imported.path()), imported.text());
  findSections();
}

std::string Source::lineText(int line) const {
  const auto [path, number] = originOf(line);
  return fmt::format("line {}{}", number, isImported(line) ? " of " + path : "");
}

std::pair<std::string, int> Source::originOf(int line) const {
  const auto after = sections_.lower_bound(line);
  if (after == sections_.begin()) return {path_, line};
  return {std::prev(after)->second, line - std::prev(after)->first};
}

Source Source::read(const std::string& path, std::size_t maxBytes) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw fileError(path, "this is a directory, not a file");
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file && bytes.size() <= maxBytes) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), file.gcount());
  }
  if (bytes.size() > maxBytes) {
    throw fileError(path, fmt::format("the file is larger than the limit of {} MiB", maxBytes >> 20U));
  }
  if (!file.eof()) throw fileError(path, "cannot read the file: " + std::generic_category().message(errno));
  return {path, bytes};
}

std::string Source::line(int number) const {
  std::size_t start = 0;
  for (int i = 1; i < number; ++i) {
    start = text_.find('\n', start);
    if (start == std::string::npos) return "";
    ++start;
  }
  return text_.substr(start, text_.find('\n', start) - start);
}

Location Source::locate(std::size_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  const std::size_t lineStart = before.rfind('\n') + 1;
  return {.line = 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n')),
          .column = 1 + static_cast<int>(displayWidth(before.substr(lineStart)))};
}

void Source::fail(Location where, const std::string& message, const std::string& hint) const {
  const auto [path, number] = originOf(where.line);
  throw InputError(
      std::vector<Diagnostic>{{path, {number, where.column, where.length}, message, hint, line(where.line)}});
}

}  // namespace probate
