#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/diagnostic.h"
#include "base/file_descriptor.h"
#include "base/streams.h"

namespace probate {
namespace {

namespace fs = std::filesystem;

InputError cannotWrite(const std::string& path, int error) {
  return fileError(path, "cannot write here: " + (error == ETIMEDOUT ? "nothing was reading when Probate had to stop"
                                                                     : std::generic_category().message(error)));
}

/// Where a chain of symbolic links ends, whether or not a file is there. It stops at /proc, whose links stand for open
/// descriptors.
fs::path destinationOf(const std::string& path) {
  constexpr int mostLinks = 40;
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < mostLinks; ++links) {
    const fs::path directory = fs::canonical(place.parent_path(), error);
    if (error) throw cannotWrite(path, error.value());
    place = directory / place.filename();
    if (place.string().starts_with("/proc/") || !fs::is_symlink(place, error)) return place;
    place = directory / fs::read_symlink(place, error);
  }
  throw cannotWrite(path, ELOOP);
}

/// A device, a pipe or a descriptor such as /dev/stdout cannot be replaced.
bool isSpecial(const fs::path& destination) {
  std::error_code ignored;
  return fs::exists(destination, ignored) && !fs::is_regular_file(fs::symlink_status(destination, ignored));
}

/// A new file beside the one that it is to replace. It is removed unless it does.
class Replacement {
 public:
  Replacement(const std::string& path, const fs::path& destination) : path_(path), destination_(destination) {
    for (int attempt = 0; file_ == nullptr; ++attempt) {
      draft_ = destination.parent_path() / fmt::format(".probate.{}.{}.tmp", getpid(), attempt);
      file_ = std::fopen(draft_.c_str(), "wbx");
      if (file_ == nullptr && errno != EEXIST) throw cannotWrite(path, errno);
    }
  }
  ~Replacement() {
    std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void commit(const std::string& text) {
    std::error_code ignored;
    if (fs::exists(destination_, ignored))
      fs::permissions(draft_, fs::status(destination_, ignored).permissions(), ignored);
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0 ||
        fdatasync(fileno(file_)) != 0 || std::rename(draft_.c_str(), destination_.c_str()) != 0)
      throw cannotWrite(path_, errno);
    draft_.clear();
  }

 private:
  const std::string& path_;
  const fs::path& destination_;
  fs::path draft_;
  std::FILE* file_ = nullptr;
};

/// A plain open() would wait for a FIFO's reader beyond any limit.
FileDescriptor openSpecial(const std::string& path, const fs::path& destination) {
  constexpr std::chrono::milliseconds pause(20);
  for (std::chrono::milliseconds waited(0);; waited += pause) {
    const int number = open(destination.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (number >= 0) return FileDescriptor(number);
    const int error = errno;
    std::error_code ignored;
    if (error != ENXIO || !fs::is_fifo(destination, ignored)) throw cannotWrite(path, error);
    if (waited >= readerPatience && isAskedToStop()) throw cannotWrite(path, ETIMEDOUT);
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace

bool isSameFile(const std::string& path, const std::string& other) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) return fs::is_regular_file(path, ignored) && fs::equivalent(path, other, ignored);
  try {
    return destinationOf(path) == destinationOf(other);
  } catch (const InputError&) {
    return false;
  }
}

void requireNoInput(const std::string& flag, const std::string& path, const std::vector<std::string>& inputs,
                    const std::string& noun) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  for (const std::string& input : inputs) {
    if (isSameFile(path, input)) throw fileError(input, fmt::format("{} would overwrite this {}", flag, noun));
  }
}

void requireWritableFile(const std::string& path) {
  const fs::path destination = destinationOf(path);
  std::error_code ignored;
  if (fs::is_directory(destination, ignored)) throw cannotWrite(path, EISDIR);
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) throw cannotWrite(path, errno);
  // Permissions do not tell the whole story, least of all for root.
  if (!isSpecial(destination)) const Replacement trial(path, destination);
}

void requireWritableDirectory(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw cannotWrite(path, error.value());
  const fs::path inside = fs::path(path) / "trial";
  const Replacement trial(path, inside);
}

void writeFile(const std::string& path, const std::string& text) {
  const fs::path destination = destinationOf(path);
  if (!isSpecial(destination)) return Replacement(path, destination).commit(text);
  if (const int error = writeToStream(openSpecial(path, destination).get(), text)) throw cannotWrite(path, error);
}

void writeStandardOutput(const std::string& text) {
  const int error = writeToStream(STDOUT_FILENO, text);
  // As any filter does once `head` has had enough, unless there is cleaning up to do and the signal is ignored.
  if (error == EPIPE) static_cast<void>(std::raise(SIGPIPE));
  if (error != 0) throw cannotWrite("standard output", error);
}

}  // namespace probate
