#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/language/lexer.h"
#include "model/language/syntax.h"

namespace probate {

/// A cursor over a file's tokens that words the parser's complaints.
class TokenStream {
 public:
  TokenStream(const Source& source, std::span<const Token> tokens) : source_(source), tokens_(tokens) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view spelling, std::size_t ahead = 0) const { return peek(ahead).is(spelling); }
  [[nodiscard]] bool at(TokenTag tag, std::size_t ahead = 0) const { return peek(ahead).tag == tag; }
  [[nodiscard]] bool atStatementEnd() const { return at(TokenTag::EndOfStatement) || at("}"); }

  [[nodiscard]] std::span<const Token> all() const { return tokens_; }
  [[nodiscard]] std::size_t position() const { return next_; }
  void moveTo(std::size_t position) { next_ = position; }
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
  std::span<const Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace probate
