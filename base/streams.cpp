#include "base/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>

#include "base/signals.h"

namespace probate {
namespace {

/// While it lives, a write by this thread to a pipe with no reader only fails.
class WithoutSigpipe {
 public:
  WithoutSigpipe() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &before_);
  }
  ~WithoutSigpipe() {
    const timespec atOnce{};
    sigtimedwait(&sigpipe_, nullptr, &atOnce);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  WithoutSigpipe(const WithoutSigpipe&) = delete;
  WithoutSigpipe& operator=(const WithoutSigpipe&) = delete;

 private:
  sigset_t sigpipe_{};
  sigset_t before_{};
};

/// Takes from `text` what it writes, and returns ETIMEDOUT if the reader is blocked. Other processes share the stream,
/// so it cannot be made non-blocking. But once poll() allows it, PIPE_BUF bytes go without waiting.
int writeWhileRead(int descriptor, std::string_view& text, std::chrono::milliseconds patience) {
  // poll() would wait for ever on the reading end of a pipe.
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return EBADF;
  const WithoutSigpipe guard;
  while (!text.empty()) {
    pollfd stream{descriptor, POLLOUT, 0};
    if (poll(&stream, 1, static_cast<int>(patience.count())) == 0) return ETIMEDOUT;
    const std::string_view piece = text.substr(0, PIPE_BUF);
    const ssize_t written = write(descriptor, piece.data(), piece.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

}  // namespace

bool isAskedToStop() { return wasInterrupted() || hasAlarmRung(); }

int writeToStream(int descriptor, std::string_view text) {
  int error = 0;
  do {
    error = writeWhileRead(descriptor, text, readerPatience);
  } while (error == ETIMEDOUT && !isAskedToStop());
  return error;
}

void writeStandardError(std::string_view text, std::chrono::milliseconds patience) {
  writeWhileRead(STDERR_FILENO, text, patience);
}

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace probate
