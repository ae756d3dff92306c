#include "tests/support/process.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace probate::test {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::string contentsOf(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string readTerminal(int terminal, pid_t child, std::string interruptAfter) {
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(terminal, block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
    if (interruptAfter.empty() || text.find(interruptAfter) == std::string::npos) continue;
    kill(child, SIGINT);
    interruptAfter.clear();
  }
  close(terminal);
  return text;
}

}  // namespace

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "probate-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a scratch directory");
  directory_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

Finished runProgram(std::vector<std::string> command, const Launch& launch) {
  const Scratch scratch;
  std::vector<std::string> environment = launch.environment;
  // The child must not allocate: a mock server's thread may hold the allocator's lock at the fork.
  const std::string outPath = scratch.path("out");
  const std::string errPath = scratch.path("err");
  const std::vector<char*> arguments = pointersTo(command);
  const std::vector<char*> variables = pointersTo(environment);
  int terminal = -1;
  const pid_t child = launch.onTerminal ? forkpty(&terminal, nullptr, nullptr, nullptr) : fork();
  if (child == 0) {
    if (!launch.onTerminal) {
      dup2(creat(outPath.c_str(), S_IRUSR | S_IWUSR), STDOUT_FILENO);
      dup2(creat(errPath.c_str(), S_IRUSR | S_IWUSR), STDERR_FILENO);
    }
    if (chdir(PROBATE_ROOT) == 0) execvpe(arguments[0], arguments.data(), variables.data());
    _exit(127);
  }
  Finished finished;
  if (launch.onTerminal) finished.out = readTerminal(terminal, child, launch.interruptAfter);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) finished.status = WEXITSTATUS(status);
  if (!launch.onTerminal) finished.out = contentsOf(outPath);
  finished.err = contentsOf(errPath);
  return finished;
}

Finished runProbate(std::vector<std::string> arguments, const Launch& launch) {
  arguments.insert(arguments.begin(), PROBATE_PROGRAM);
  return runProgram(std::move(arguments), launch);
}

}  // namespace probate::test
