#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace probate::test {

/// A directory that is removed with everything in it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return directory_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes);

 private:
  std::filesystem::path directory_;
};

struct Finished {
  /// -1 if a signal ended it.
  int status = -1;
  std::string out;
  std::string err;
};

struct Launch {
  /// Both outputs go to a pseudo-terminal, and end up in `out`.
  bool onTerminal = false;
  /// On a terminal: press Ctrl-C once this has appeared.
  std::string interruptAfter;
  std::vector<std::string> environment;
};

/// Runs a program from the project's root, with only the given environment.
Finished runProgram(std::vector<std::string> command, const Launch& launch = {});
Finished runProbate(std::vector<std::string> arguments, const Launch& launch = {});

/// Runs a bash script in the scratch directory, where `probate` is the program and $examples their folder. Each use of
/// `probate` that hangs is killed in the end, and $program is the program without that guard.
Finished runScript(const Scratch& scratch, const std::string& script);

}  // namespace probate::test
