#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace probate {

/// Owns an open file descriptor.
class FileDescriptor {
 public:
  /// Takes the result of a call such as open(). Throws std::system_error if that failed.
  explicit FileDescriptor(int number) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category());
  }
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

}  // namespace probate
