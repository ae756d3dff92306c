#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>

#include "base/input_limits.h"
#include "base/json_access.h"
#include "base/text.h"
#include "cluster/client/kubeconfig.h"

namespace probate {
namespace {

std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

/// It keeps standard error, where it may tell the user how to sign in. Returns an errno.
int spawn(ExecPlugin plugin, int output, pid_t& child) {
  const std::size_t own = plugin.environment.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto overrides = [&](const std::string& each) {
      return each.starts_with(inherited.substr(0, inherited.find('=') + 1));
    };
    if (std::none_of(plugin.environment.begin(), plugin.environment.begin() + static_cast<std::ptrdiff_t>(own),
                     overrides))
      plugin.environment.emplace_back(inherited);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // This process holds Ctrl-C back, and the plugin should not.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&child, plugin.command[0].c_str(), &files, &attributes,
                                   nullTerminated(plugin.command).data(), nullTerminated(plugin.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

std::string outputOf(const ExecPlugin& plugin, const std::string& name) {
  // Long enough to sign in with a browser.
  constexpr int patienceMilliseconds = 180'000;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw InputError("cannot run " + name);
  pid_t child = 0;
  const int failure = spawn(plugin, ends[1], child);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> block{};
  ssize_t size = 1;
  for (pollfd readable{ends[0], POLLIN};
       size > 0 && output.size() < limits::modelBytes && poll(&readable, 1, patienceMilliseconds) > 0;) {
    size = read(ends[0], block.data(), block.size());
    output.append(block.data(), std::max<ssize_t>(size, 0));
  }
  close(ends[0]);
  if (failure != 0)
    throw InputError(fmt::format("cannot run {}: {}", name, std::generic_category().message(failure)),
                     plugin.installHint);
  if (size > 0) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (size > 0) throw InputError(name + " did not finish");
  if (status != 0) throw InputError(name + " failed");
  return output;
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
