#include "base/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/decoder.h"
#include "base/text.h"

namespace probate {

Source::Source(std::string path, std::string_view bytes) : path_(std::move(path)) {
  DecodedText decoded = decodeText(path_, bytes);
  text_ = std::move(decoded.text);
  if (decoded.warning)
    warnings_.push_back(
        {.path = path_, .where = {decoded.warning->line}, .message = decoded.warning->message, .isWarning = true});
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

Span Source::locate(std::size_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  const std::size_t lineStart = before.rfind('\n') + 1;
  return {.line = 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n')),
          .column = 1 + static_cast<int>(displayWidth(before.substr(lineStart)))};
}

Diagnostic Source::diagnose(Span where, const std::string& message, const std::string& hint) const {
  return {path_, where, message, hint, line(where.line.number)};
}

void Source::fail(Span where, const std::string& message, const std::string& hint) const {
  throw InputError(std::vector{diagnose(where, message, hint)});
}

int Sources::add(Source imported) {
  files_.push_back(std::move(imported));
  return static_cast<int>(files_.size()) - 1;
}

}  // namespace probate
