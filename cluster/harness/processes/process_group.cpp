#include "cluster/harness/processes/process_group.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"
#include "cluster/harness/processes/procfs.h"

namespace probate::harness {

constexpr off_t mostOutput = 4 << 20;

ExitGuard::ExitGuard(const std::string& script, const std::string& argument) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  const FileDescriptor input(ends[0]);
  pipe_.emplace(ends[1]);
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  shell_.emplace(std::vector<std::string>{"/bin/sh", "-c", "read -r _; " + script, "probate-guard", argument},
                 ChildOptions{.input = input.get(), .output = nowhere.get(), .errors = nowhere.get(), .group = 0});
}

void ExitGuard::runNow() {
  pipe_.reset();
  shell_->wait();
}

ProcessGroup::ProcessGroup(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                           const std::string& directory)
    : output_(memfd_create("output", MFD_CLOEXEC)), guard_("kill -s KILL 0") {
  fcntl(output_.get(), F_SETFL, O_APPEND);
  const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  try {
    program_.emplace(command,
                     ChildOptions{environment, directory, nothing.get(), output_.get(), output_.get(), guard_.group()});
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot run {}: {}", command.at(0), error.code().message()));
  }
}

ProcessGroup::~ProcessGroup() {
  const std::vector<pid_t> all = processes();
  kill(-guard_.group(), SIGKILL);
  // A descendant may have left the group.
  for (const pid_t process : all) kill(process, SIGKILL);
  program_.reset();
  // The next program may want their ports.
  constexpr int mostMilliseconds = 2000;
  for (int waited = 0; waited < mostMilliseconds && std::any_of(all.begin(), all.end(), isAlive); ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

std::vector<pid_t> ProcessGroup::processes() const {
  return program_->hasEnded() ? std::vector<pid_t>() : processTree(program_->id());
}

std::optional<std::string> ProcessGroup::ending() {
  if (!program_->hasEnded()) return std::nullopt;
  const ChildExit exit = program_->wait();
  return exit.code ? fmt::format("exits with status {}", *exit.code)
                   : fmt::format("is ended by signal {}", exit.signal);
}

bool ProcessGroup::hasSucceeded() { return program_->hasEnded() && program_->wait().code == 0; }

std::string ProcessGroup::output() const {
  const off_t size = lseek(output_.get(), 0, SEEK_END);
  std::string text(std::clamp<off_t>(size, 0, mostOutput), '\0');
  text.resize(std::max<ssize_t>(0, pread(output_.get(), text.data(), text.size(), size - std::ssize(text))));
  // A line that has been cut could hold part of a Secret, which would no longer be recognised.
  return size > mostOutput ? text.substr(text.find('\n') + 1) : text;
}

bool ProcessGroup::hasJustPrinted(std::string_view words) {
  const off_t size = lseek(output_.get(), 0, SEEK_END);
  if (size <= searched_) return false;
  const off_t start = std::max<off_t>({0, std::exchange(searched_, size) - std::ssize(words) + 1, size - mostOutput});
  std::string text(size - start, '\0');
  return pread(output_.get(), text.data(), text.size(), start) > 0 && text.find(words) != std::string::npos;
}

std::string newTemporaryFolder(const std::string& prefix) {
  std::error_code problem;
  std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path(problem) / (prefix + "XXXXXX"));
  if (problem || mkdtemp(path.data()) == nullptr)
    throw InputError("cannot make a temporary folder", "set TMPDIR to a folder that you can write to");
  return path;
}

PrivateFolder::PrivateFolder()
    : path_(newTemporaryFolder("probate-")),
      guard_(R"sh(
  PATH=/usr/bin:/bin:$PATH
  for file in $(grep -lsxzF "PROBATE_FOLDER=$1" /proc/[0-9]*/environ); do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
  rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; })sh",
             path_) {}

PrivateFolder::~PrivateFolder() {
  try {
    guard_.runNow();
  } catch (const std::system_error&) {
    // With SIGCHLD ignored there is no status to wait for, but the script has run.
  }
}

void PrivateFolder::remove(const std::string& name) const {
  std::error_code ignored;
  std::filesystem::remove_all(std::filesystem::path(path_) / name, ignored);
}

std::string PrivateFolder::write(const std::string& name, const std::string& text) const {
  const std::filesystem::path file = std::filesystem::path(path_) / name;
  std::filesystem::create_directories(file.parent_path());
  writeFile(file, text);
  return file;
}

// Two sockets with SO_REUSEADDR can be bound to one port as long as only one of them listens.
ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw InputError("cannot get a port of 127.0.0.1");
  number_ = ntohs(address.sin_port);
}

std::map<std::string, std::string> ambientEnvironment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<std::string> findProgram(const std::string& name, const std::string& searchPath,
                                       const std::string& directory) {
  const bool isPath = name.find('/') != std::string::npos;
  for (const std::string& folder : isPath ? std::vector{directory} : split(searchPath, ':')) {
    std::filesystem::path file = std::filesystem::absolute(std::filesystem::path(folder.empty() ? "." : folder) / name);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

}  // namespace probate::harness
