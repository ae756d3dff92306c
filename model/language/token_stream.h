#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/language/lexer.h"
#include "model/language/syntax.h"

namespace probate {

/// A cursor over a file's tokens that words the parser's complaints.
class TokenStream {
 public:
  TokenStream(const Source& source, int file) : source_(source), tokens_(tokenize(source, file)) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  /// Whether the token is this symbol or word, and not a string that reads the same.
  [[nodiscard]] bool at(std::string_view spelling, std::size_t ahead = 0) const;
  [[nodiscard]] bool at(TokenTag tag, std::size_t ahead = 0) const { return peek(ahead).tag == tag; }
  [[nodiscard]] bool atStatementEnd() const { return at(TokenTag::EndOfStatement) || at("}"); }

  [[nodiscard]] std::size_t position() const { return next_; }
  [[nodiscard]] std::string spellingSince(std::size_t position) const;

  const Token& advance();
  bool accept(std::string_view spelling);
  Span expect(std::string_view spelling, const std::string& hint = "");
  Word expectName(std::string_view what);
  Word expectString(std::string_view what);
  void expectStatementEnd();
  void skipLineEnds();

  /// Skips blank statements, then reports whether anything comes before the `}` that closes `opening`.
  bool moreInBraces(Span opening);

  [[noreturn]] void failExpecting(std::string_view what, std::string hint = "") const;

 private:
  const Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace probate
