#pragma once

// Probate from C++17. `check` runs the probate program, so a caller links none of its solvers and shares no memory with
// a search. Later releases add members only at the ends of these structs.

#include <iosfwd>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#ifndef PROBATE_EXECUTABLE
#define PROBATE_EXECUTABLE "probate"
#endif

namespace probate {

struct CheckOptions {
  /// Flags of `probate check`, a word each, such as {"--set", "design=fix"}; but not --format or --output.
  std::vector<std::string> arguments = {};
  /// The CMake target Probate::api makes this the program that it was installed or built with.
  std::string program = PROBATE_EXECUTABLE;
};

/// A fault whose budget is 0 only by default, and which breaks a property that holds.
struct Caveat {
  /// Such as "races".
  std::string budget;
  /// It shows the story.
  std::string command;
};

/// The verdict on one property of one variant.
struct PropertyResult {
  std::string property;
  std::map<std::string, std::string> options;
  /// "holds", "violated", "not-found" or "unknown". Only "holds" is a proof.
  std::string verdict;
  /// "holds" or "violated", as the model's `expect` lines say.
  std::string expected;
  /// The kinds of fault that a violation needs, such as "lag".
  std::vector<std::string> needs;
  /// A violation's story, or why there is no verdict.
  std::string story;
  /// A brief search finds these, so having none is no proof.
  std::vector<Caveat> caveats = {};
};

struct CheckResult {
  /// As `probate check` exits: 0 if all is as expected, 1 if not, 3 if something is undecided.
  int status = 0;
  /// With `--engine all`, each is that of the first engine to decide it.
  std::vector<PropertyResult> results;
  /// What the verdicts overlook, a sentence each.
  std::vector<std::string> warnings = {};
};

/// The model or a flag is bad, or the program failed. `what()` is the diagnostic.
class CheckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Checks a model file. Throws CheckError. Several threads may call it at once.
CheckResult check(const std::string& modelPath, const CheckOptions& options = {});

/// The verdict on a line, and then the story.
std::ostream& operator<<(std::ostream& out, const PropertyResult& result);
/// A count of each verdict.
std::ostream& operator<<(std::ostream& out, const CheckResult& checked);

}  // namespace probate
