#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "base/file_descriptor.h"
#include "base/process.h"

namespace probate::test {
namespace {

std::string contentsOf(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string readTerminal(const FileDescriptor& terminal, const ChildProcess& child, std::string interruptAfter) {
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(terminal.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
    if (interruptAfter.empty() || text.find(interruptAfter) == std::string::npos) continue;
    child.signal(SIGINT);
    interruptAfter.clear();
  }
  return text;
}

Finished runOnTerminal(std::vector<std::string> command, ChildOptions options, const std::string& interruptAfter) {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  const FileDescriptor terminal(posix_openpt(flags));
  if (unlockpt(terminal.get()) != 0) throw std::runtime_error("cannot open a pseudo-terminal");
  FileDescriptor childsEnd(ioctl(terminal.get(), TIOCGPTPEER, flags));
  options.input = options.output = options.errors = childsEnd.get();
  ChildProcess child(std::move(command), std::move(options));
  childsEnd.close();
  std::string out = readTerminal(terminal, child, interruptAfter);
  return {child.wait().code.value_or(-1), std::move(out)};
}

Finished runIntoFiles(std::vector<std::string> command, ChildOptions options) {
  const Scratch scratch;
  constexpr int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
  const FileDescriptor out(open(scratch.path("out").c_str(), flags, S_IRUSR | S_IWUSR));
  const FileDescriptor err(open(scratch.path("err").c_str(), flags, S_IRUSR | S_IWUSR));
  options.output = out.get();
  options.errors = err.get();
  const ChildExit status = ChildProcess(std::move(command), std::move(options)).wait();
  return {status.code.value_or(-1), contentsOf(scratch.path("out")), contentsOf(scratch.path("err"))};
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
  const ChildOptions options{.environment = launch.environment, .directory = PROBATE_ROOT};
  return launch.onTerminal ? runOnTerminal(std::move(command), options, launch.interruptAfter)
                           : runIntoFiles(std::move(command), options);
}

Finished runProbate(std::vector<std::string> arguments, const Launch& launch) {
  arguments.insert(arguments.begin(), PROBATE_PROGRAM);
  return runProgram(std::move(arguments), launch);
}

Finished runScript(const Scratch& scratch, const std::string& script) {
  const std::string setUp = R"(program=$0; examples=$PWD/examples; cd "$1" || exit
    probate() { timeout --signal KILL 120 "$program" "$@"; }
  )";
  return runProgram({"bash", "-c", setUp + script, PROBATE_PROGRAM, scratch.path("")});
}

}  // namespace probate::test
