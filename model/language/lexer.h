#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/source.h"

namespace probate {

enum class TokenTag { Word, Reserved, Integer, String, Symbol, EndOfStatement, EndOfFile };

struct Token {
  TokenTag tag = TokenTag::EndOfFile;
  /// A string's value, and any other token's spelling.
  std::string text;
  Span where;
  int number = 0;
};

const std::vector<std::string>& reservedWords();

/// Ends statements at line ends as Go does. The last token is EndOfFile. `file` goes into the tokens' spans.
std::vector<Token> tokenize(const Source& source, int file = 0);

/// The tokens as they are written, on one line.
std::string spellingOf(std::span<const Token> tokens);

}  // namespace probate
