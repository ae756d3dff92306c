#include "cluster/audit/input/byte_stream.h"

#include <cerrno>
#include <system_error>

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
      file_(path == standardInput ? stdin : std::fopen(std::string(path).c_str(), "rb"), closeUnlessStandard) {
  if (!file_) throw readingError(path);
  constexpr int gzipWindow = MAX_WBITS + 16;
  if (inflateInit2(&gzip_, gzipWindow) != Z_OK) throw std::bad_alloc();
}

bool ByteStream::refill() {
  const std::size_t kept = unread_.size();
  block_.erase(0, block_.size() - kept);
  block_.resize(kept + blockBytes);
  block_.resize(kept + std::fread(block_.data() + kept, 1, blockBytes, file_.get()));
  if (std::ferror(file_.get()) != 0) throw readingError(path_);
  unread_ = block_;
  return block_.size() > kept;
}

bool ByteStream::read(std::string& bytes) {
  constexpr std::string_view gzipMark = "\x1F\x8B";
  const std::size_t before = bytes.size();
  while (bytes.size() == before) {
    const bool hasInput = unread_.size() >= gzipMark.size() || refill() || !unread_.empty();
    if (hasInput && state_ == State::Between) state_ = unread_.starts_with(gzipMark) ? State::Packed : State::Plain;
    if (state_ == State::Packed) {
      unpack(bytes);
    } else {
      bytes += unread_;
      unread_ = {};
    }
    if (!hasInput) break;
  }
  return bytes.size() > before;
}

void ByteStream::unpack(std::string& bytes) {
  const std::size_t before = bytes.size();
  bytes.resize(before + blockBytes);
  gzip_.next_in = reinterpret_cast<Bytef*>(block_.data() + block_.size() - unread_.size());
  gzip_.avail_in = unread_.size();
  gzip_.next_out = reinterpret_cast<Bytef*>(bytes.data() + before);
  gzip_.avail_out = blockBytes;
  const int status = inflate(&gzip_, Z_NO_FLUSH);
  bytes.resize(bytes.size() - gzip_.avail_out);
  unread_.remove_prefix(unread_.size() - gzip_.avail_in);
  if (status == Z_STREAM_END) {
    inflateReset(&gzip_);
    state_ = State::Between;
  } else if (status != Z_OK && status != Z_BUF_ERROR) {
    throw errorAt({path_}, "its gzip data is damaged", "fetch the file again; `gzip --test` checks it");
  }
}

}  // namespace probate::audit
