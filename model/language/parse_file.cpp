// The parser's outer loop, and what it does about an error. A rule of the grammar just throws. The nearest `recovering`
// notes the error and goes on with the next statement of its block, if the declaration's braces can be trusted.
// Otherwise `parseFile` goes on with the next declaration. What is added to the model after an error is never used.

#include <algorithm>
#include <limits>
#include <utility>

#include "model/language/parser.h"

namespace probate {

ErrorsByLine Parser::parseFile() {
  margin_ = std::numeric_limits<int>::max();
  while (!tokens_.at(TokenTag::EndOfFile) && errors_.size() <= mostErrors) {
    if (tokens_.at(TokenTag::EndOfStatement)) {
      tokens_.advance();
      continue;
    }
    declarationStart_ = tokens_.position();
    margin_ = std::min(margin_, tokens_.peek().where.column);
    try {
      declaration();
      if (!tokens_.at(TokenTag::EndOfStatement)) tokens_.failExpecting("the end of the declaration");
    } catch (const InputError& error) {
      note(error);
      tokens_.moveTo(declarationExtent().end);
    } catch (const DeclarationAbandoned&) {
      tokens_.moveTo(declarationExtent().end);
    }
  }
  return std::move(errors_);
}

void Parser::recovering(const std::function<void()>& parse) {
  const std::size_t start = tokens_.position();
  try {
    parse();
  } catch (const InputError& error) {
    // Giving up at a line's second error bounds the work on a file that is one long line.
    if (!note(error) || errors_.size() > mostErrors) throw DeclarationAbandoned();
    const DeclarationExtent extent = declarationExtent();
    if (!extent.bracesMatch || tokens_.position() >= extent.end) throw DeclarationAbandoned();
    tokens_.moveTo(endOfStatement(tokens_.all(), start, tokens_.position()));
  }
}

bool Parser::note(const InputError& error) {
  const Diagnostic& diagnostic = error.diagnostics().front();
  return errors_.try_emplace(diagnostic.where.line.number, diagnostic).second;
}

DeclarationExtent Parser::declarationExtent() const {
  return extentOfDeclaration(tokens_.all(), declarationStart_, tokens_.position(), margin_);
}

}  // namespace probate
