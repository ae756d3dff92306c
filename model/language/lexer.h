#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "model/language/syntax_errors.h"

namespace probate {

/// Invalid is a stray character, or a string or comment that is not closed. No rule of the grammar takes one.
enum class TokenTag { Word, Reserved, Integer, String, Symbol, Invalid, EndOfStatement, EndOfFile };

struct Token {
  TokenTag tag = TokenTag::EndOfFile;
  /// A string's value, and any other token's spelling.
  std::string text;
  Span where;
  int number = 0;

  /// Whether it is this symbol or word, and not a string that reads the same.
  [[nodiscard]] bool is(std::string_view spelling) const { return tag != TokenTag::String && text == spelling; }
};

struct LexedText {
  /// The last is EndOfFile.
  std::vector<Token> tokens;
  /// At most one more than `mostErrors`.
  ErrorsByLine errors;
};

const std::vector<std::string>& reservedWords();

/// Ends statements at line ends as Go does. It reads any text to its end. `file` goes into the spans.
LexedText lex(const Source& source, int file = 0);

/// The tokens alone, whatever is wrong with them.
std::vector<Token> tokenize(const Source& source, int file = 0);

/// The tokens as they are written, on one line.
std::string spellingOf(std::span<const Token> tokens);

}  // namespace probate
