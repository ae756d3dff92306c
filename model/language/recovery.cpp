#include "model/language/recovery.h"

#include <algorithm>
#include <optional>

namespace probate {
namespace {

bool startsLine(std::span<const Token> tokens, std::size_t at) {
  return at == 0 || (tokens[at].tag != TokenTag::EndOfStatement && tokens[at].where.line != tokens[at - 1].where.line);
}

/// No statement or declaration starts like this.
bool continuesLineAbove(const Token& first) { return first.tag == TokenTag::Symbol || first.is("else"); }

/// Such as `actor admin`. A `var` can be a statement too, and in Go so can a `const`.
bool canOnlyBeDeclaration(const Token& first, const Token& second) {
  const auto isFirst = [&](const std::string& word) { return first.is(word); };
  return (second.tag == TokenTag::Word || second.tag == TokenTag::String || second.is("{") || second.is("if")) &&
         !first.is("var") && !first.is("const") &&
         std::any_of(declarationWords().begin(), declarationWords().end(), isFirst);
}

}  // namespace

const std::vector<std::string>& declarationWords() {
  static const std::vector<std::string> words = {
      "option",     "const",  "skip",       "faults", "kubernetes", "kind",    "object",
      "var",        "func",   "controller", "actor",  "always",     "never",   "possible",
      "eventually", "expect", "ignore",     "import", "deny",       "process", "deadline"};
  return words;
}

DeclarationExtent extentOfDeclaration(std::span<const Token> tokens, std::size_t start, std::size_t failure,
                                      int margin) {
  // Any line at the margin is taken for the next declaration, unless a later `}` shows that it was inside a block.
  DeclarationExtent likely{};
  bool hasLikely = false;
  int depthOfLikely = 0;
  int depth = 0;
  bool hasStrayBrace = false;
  std::size_t at = start;
  for (; tokens[at].tag != TokenTag::EndOfFile; ++at) {
    const Token& token = tokens[at];
    if (at > start && startsLine(tokens, at)) {
      const bool atMargin = token.where.column <= margin;
      if ((atMargin || depth <= 0) && canOnlyBeDeclaration(token, tokens[at + 1])) break;
      if (!hasLikely && atMargin && tokens[at - 1].tag == TokenTag::EndOfStatement && !continuesLineAbove(token) &&
          token.where.line >= tokens[failure].where.line) {
        likely = {at, depth == 0 && !hasStrayBrace};
        hasLikely = true;
        depthOfLikely = depth;
      }
    }
    if (token.is("{")) ++depth;
    if (!token.is("}")) continue;
    if (--depth < 0) hasStrayBrace = true;
    if (depth < depthOfLikely && (depthOfLikely > 0 || startsLine(tokens, at))) hasLikely = false;
  }
  return hasLikely ? likely : DeclarationExtent{at, depth == 0 && !hasStrayBrace};
}

std::size_t endOfStatement(std::span<const Token> tokens, std::size_t start, std::size_t failure) {
  std::size_t first = start;
  while (!startsLine(tokens, first)) --first;
  int braces = 0;
  int brackets = 0;
  std::size_t at = start;
  for (; tokens[at].tag != TokenTag::EndOfFile; ++at) {
    const Token& token = tokens[at];
    if (at > failure && braces == 0 && startsLine(tokens, at)) {
      // An open bracket does not hold the statement open, as its partner may be what is missing.
      const Token& last = tokens[at - 1];
      const bool canEnd =
          last.tag == TokenTag::EndOfStatement || last.is("++") || last.is("--") || (last.is(",") && brackets == 0);
      if (canEnd && !continuesLineAbove(token) && token.where.column <= tokens[first].where.column) break;
    }
    if (token.is("(") || token.is("[")) ++brackets;
    if (token.is(")") || token.is("]")) --brackets;
    if (token.is("{")) ++braces;
    if (token.is("}") && --braces < 0) break;
  }
  return at;
}

}  // namespace probate
