#pragma once

#include <string>
#include <vector>

#include "base/source.h"

namespace probate {

enum class TokenTag { Word, Reserved, Integer, String, Symbol, EndOfStatement, EndOfFile };

struct Token {
  TokenTag tag = TokenTag::EndOfFile;
  /// A string's value, and any other token's spelling.
  std::string text;
  Location where;
  int number = 0;
};

const std::vector<std::string>& reservedWords();

/// Ends statements at line ends as Go does. The last token is EndOfFile.
std::vector<Token> tokenize(const Source& source);

}  // namespace probate
