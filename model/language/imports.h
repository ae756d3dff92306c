#pragma once

#include <vector>

#include "model/language/lexer.h"

namespace probate {

/// One of a model's files, ready to be parsed.
struct LexedFile {
  Source source;
  LexedText text;
  /// Why an `import` on that line cannot be followed.
  ErrorsByLine importErrors;
};

/// A model's file, and then each file that it imports, directly or not. Of these, one that another imports comes before
/// it. Spans have a file's index in this list.
std::vector<LexedFile> lexWithImports(const Source& main);

}  // namespace probate
