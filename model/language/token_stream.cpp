#include "model/language/token_stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/language/go_habits.h"

namespace probate {
namespace {

std::string describe(const Token& token) {
  if (token.tag == TokenTag::EndOfFile) return "the end of the file";
  if (token.tag == TokenTag::String) return quote(token.text);
  return token.text == "\n" ? "the end of the line" : fmt::format("'{}'", token.text);
}

}  // namespace

const Token& TokenStream::peek(std::size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

std::string TokenStream::spellingSince(std::size_t position) const {
  return spellingOf(tokens_.subspan(position, next_ - position));
}

const Token& TokenStream::advance() {
  const Token& token = peek();
  if (token.tag != TokenTag::EndOfFile) ++next_;
  return token;
}

bool TokenStream::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  advance();
  return true;
}

Span TokenStream::expect(std::string_view spelling, const std::string& hint) {
  if (!at(spelling)) failExpecting(fmt::format("'{}'", spelling), hint);
  return advance().where;
}

Word TokenStream::expectName(std::string_view what) {
  if (!at(TokenTag::Word)) failExpecting(what, at(TokenTag::Reserved) ? describe(peek()) + " is a reserved word" : "");
  const Token& token = advance();
  return {token.text, token.where};
}

Word TokenStream::expectString(std::string_view what) {
  if (!at(TokenTag::String)) failExpecting(fmt::format("{} in double quotes", what));
  const Token& token = advance();
  return {token.text, token.where};
}

void TokenStream::expectStatementEnd() {
  if (!atStatementEnd()) failExpecting("the end of the line");
}

void TokenStream::skipLineEnds() {
  while (at("\n")) advance();
}

bool TokenStream::moreInBraces(Span opening) {
  while (at(TokenTag::EndOfStatement)) advance();
  if (at(TokenTag::EndOfFile)) source_.fail(opening, "this '{' is never closed");
  return !accept("}");
}

void TokenStream::failExpecting(std::string_view what, std::string hint) const {
  if (hint.empty() && !at(TokenTag::String)) hint = goHabitHint(peek().text);
  source_.fail(peek().where, fmt::format("expected {}, found {}", what, describe(peek())), hint);
}

}  // namespace probate
