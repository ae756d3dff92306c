#include "base/process.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>

#include "base/file_descriptor.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

TEST(ChildProcess, GivesItsExitCodeOrThrowsIfItCannotStart) {
  ChildProcess child({"sh", "-c", "exit 3"});
  EXPECT_EQ(child.wait().code, 3);
  EXPECT_EQ(child.wait().code, 3);
  EXPECT_THROW(ChildProcess({"/absent/program"}), std::system_error);
  EXPECT_THROW(ChildProcess({"true"}, {.directory = "/absent"}), std::system_error);
}

TEST(ChildProcess, HasTheGivenEnvironmentDirectoryAndStreams) {
  EXPECT_EQ(runProgram({"env"}, {.environment = {"A=b"}}).out, "A=b\n");
  const std::vector<std::string> command = {"sh", "-c", "ls -d base; test -t 0 -a -t 1 -a -t 2; echo $? >&2"};
  const Finished intoFiles = runProgram(command);
  EXPECT_EQ(intoFiles.out, "base\n");
  EXPECT_EQ(intoFiles.err, "1\n");
  EXPECT_EQ(runProgram(command, {.onTerminal = true}).out, "base\r\n0\r\n");
}

TEST(ChildProcess, GetsASignalThatItsParentBlocks) {
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  ChildProcess child({"sleep", "20"});
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  child.signal(SIGTERM);
  const ChildExit status = child.wait();
  EXPECT_EQ(status.code, std::nullopt);
  EXPECT_EQ(status.signal, SIGTERM);
}

TEST(ChildProcess, IsKilledAndReapedWhenItIsDestroyed) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const FileDescriptor readingEnd(ends[0]);
  const FileDescriptor writingEnd(ends[1]);
  std::array<char, 32> id{};
  const auto start = std::chrono::steady_clock::now();
  {
    const ChildProcess child({"sh", "-c", "echo $$; exec sleep 60"}, {.output = writingEnd.get()});
    ASSERT_GT(read(readingEnd.get(), id.data(), id.size() - 1), 0);
  }
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(60));
  EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(std::stoi(id.data()))));
}

}  // namespace
}  // namespace probate::test
