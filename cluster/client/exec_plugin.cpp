#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "base/file_descriptor.h"
#include "base/input_limits.h"
#include "base/json_access.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "cluster/client/kubeconfig.h"

namespace probate {
namespace {

/// The plugin's own variables, and those of this process that they do not override.
std::vector<std::string> environmentOf(const ExecPlugin& plugin) {
  std::vector<std::string> environment = plugin.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto overrides = [&](const std::string& own) {
      return own.starts_with(inherited.substr(0, inherited.find('=') + 1));
    };
    if (std::none_of(plugin.environment.begin(), plugin.environment.end(), overrides))
      environment.emplace_back(inherited);
  }
  return environment;
}

/// Nothing if the writer stays silent for too long, or writes too much, or on Ctrl-C.
std::optional<std::string> readToEnd(const FileDescriptor& pipe) {
  // Long enough to sign in with a browser.
  constexpr int patienceMilliseconds = 180'000;
  constexpr int pauseMilliseconds = 100;
  // Cleaning up after an interrupt may need new credentials too.
  const bool heedsInterrupt = !wasInterrupted();
  std::string output;
  std::array<char, 4096> block{};
  pollfd readable{pipe.get(), POLLIN};
  for (int waited = 0; output.size() < limits::modelBytes && waited < patienceMilliseconds;) {
    if (heedsInterrupt && wasInterrupted()) break;
    if (poll(&readable, 1, pauseMilliseconds) <= 0) {
      waited += pauseMilliseconds;
      continue;
    }
    const ssize_t size = read(pipe.get(), block.data(), block.size());
    if (size <= 0) return output;
    output.append(block.data(), size);
  }
  return std::nullopt;
}

std::string outputOf(const ExecPlugin& plugin, const std::string& name) try {
  const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  const FileDescriptor readingEnd(ends[0]);
  FileDescriptor writingEnd(ends[1]);
  // It keeps standard error, where it may tell the user how to sign in.
  ChildProcess child(plugin.command,
                     {.environment = environmentOf(plugin), .input = nothing.get(), .output = writingEnd.get()});
  writingEnd.close();
  const std::optional<std::string> output = readToEnd(readingEnd);
  if (!output) throw InputError(name + " did not finish");
  if (child.wait().code != 0) throw InputError(name + " failed");
  return *output;
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot run {}: {}", name, error.code().message()), plugin.installHint);
}

}  // namespace

Credentials runPlugin(const ExecPlugin& plugin) {
  const std::string name = "the credential plugin " + quote(plugin.command[0]);
  const Json reply = Json::parse(outputOf(plugin, name), nullptr, false);
  Credentials credentials{textAt(reply, {"status", "token"}), textAt(reply, {"status", "clientCertificateData"}),
                          textAt(reply, {"status", "clientKeyData"})};
  if ((credentials.token.empty() && credentials.key.empty()) || printable(credentials.token) != credentials.token)
    throw InputError(name + " printed no ExecCredential with a token or a client certificate");
  if (const std::string expiry = textAt(reply, {"status", "expirationTimestamp"}); !expiry.empty()) {
    credentials.expiry = parseTime(expiry);
    if (!credentials.expiry)
      throw InputError(name + " printed an expirationTimestamp that is no time such as 2026-01-31T10:00:00Z");
    // Go writes this for a time that was never set.
    if (credentials.expiry == parseTime("0001-01-01T00:00:00Z")) credentials.expiry.reset();
  }
  return credentials;
}

}  // namespace probate
