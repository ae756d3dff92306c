// zlib's inflate() reads each gzip member, with its header and checksum. This file only looks at what comes next:
// another member, or plain bytes to the end. Start at read().
//
// gzread() cannot do that. It drops plain text that follows a member, as from `cat audit.log.gz audit.log`, and gives
// no sign of it: gzerror() has no error, and gzoffset() counts the dropped text as read.

#include "cluster/audit/input/byte_stream.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace probate::audit {
namespace {

constexpr std::size_t blockBytes = std::size_t{1} << 17;

InputError readingError(std::string_view path) {
  if (errno == EISDIR) return errorAt({path}, "this is a directory, not a file", "name the files in it");
  return errorAt({path}, "cannot read the file: " + std::generic_category().message(errno), "");
}

int closeUnlessStandard(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

}  // namespace

ByteStream::ByteStream(std::string_view path)
    : path_(path),
      file_(path == standardInput ? stdin : std::fopen(std::string(path).c_str(), "rb"), closeUnlessStandard),
      block_(blockBytes, '\0') {
  if (!file_) throw readingError(path);
  constexpr int gzipWindow = MAX_WBITS + 16;
  if (inflateInit2(&gzip_, gzipWindow) != Z_OK) throw std::bad_alloc();
}

std::string_view ByteStream::read() {
  constexpr std::string_view gzipMark = "\x1F\x8B";
  while (true) {
    if (unread_.size() < gzipMark.size()) refill();
    const bool hasInput = !unread_.empty();
    if (hasInput && state_ == State::Between) state_ = unread_.starts_with(gzipMark) ? State::Packed : State::Plain;
    const std::string_view bytes = state_ == State::Packed ? unpack() : std::exchange(unread_, {});
    if (!bytes.empty() || !hasInput) return bytes;
  }
}

void ByteStream::refill() {
  const std::size_t kept = unread_.size();
  block_.replace(0, kept, unread_);
  unread_ = {block_.data(), kept + std::fread(block_.data() + kept, 1, blockBytes - kept, file_.get())};
  if (std::ferror(file_.get()) != 0) throw readingError(path_);
}

std::string_view ByteStream::unpack() {
  unpacked_.resize(blockBytes);
  gzip_.next_in = reinterpret_cast<const Bytef*>(unread_.data());
  gzip_.avail_in = unread_.size();
  gzip_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  gzip_.avail_out = blockBytes;
  const int status = inflate(&gzip_, Z_NO_FLUSH);
  unread_.remove_prefix(unread_.size() - gzip_.avail_in);
  if (status == Z_STREAM_END) {
    inflateReset(&gzip_);
    state_ = State::Between;
  } else if (status != Z_OK && status != Z_BUF_ERROR) {
    throw errorAt({path_}, "its gzip data is damaged", "fetch the file again; `gzip --test` checks it");
  }
  return {unpacked_.data(), blockBytes - gzip_.avail_out};
}

}  // namespace probate::audit
