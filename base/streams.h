#pragma once

// Writing to what may never take it: a pipe that nobody reads, a stopped terminal or a closed descriptor.

#include <chrono>
#include <string_view>

namespace probate {

/// How long a reader may take nothing before it counts as blocked.
inline constexpr std::chrono::milliseconds readerPatience(1000);

/// Whether Ctrl-C, SIGTERM or the time limit asks the process to end.
bool isAskedToStop();

/// Waits for a blocked reader until the process is asked to stop. Returns an errno, or 0. It raises no SIGPIPE.
int writeToStream(int descriptor, std::string_view text);

/// The text is dropped if standard error fails or is blocked, since no message is worth the loss of a report.
void writeStandardError(std::string_view text, std::chrono::milliseconds patience = readerPatience);

/// Fills the place of each standard stream that is closed, or the next file to be opened would take it. Using the
/// stream still fails.
void reserveStandardStreams();

}  // namespace probate
