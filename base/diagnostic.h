#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace probate {

/// Lines and columns count from 1, in characters. Zero means that there is none.
struct Location {
  int line = 0;
  int column = 0;
  int length = 1;
};

struct Diagnostic {
  std::string path;
  Location where;
  std::string message;
  std::string hint;
  std::string sourceLine;
};

/// `file:line:column: error: ...`, then the line, a caret and the hint.
std::string render(const Diagnostic& diagnostic);

/// The user's input is at fault: exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  explicit InputError(const std::string& message, const std::string& hint = "");

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// An error about a file as a whole.
InputError fileError(const std::string& path, const std::string& message, const std::string& hint = "");

/// Probate is at fault: exit status 4.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace probate
