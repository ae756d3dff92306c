#pragma once

// Where the parser goes on after an error. Indentation means nothing in a valid model, but in a broken one it is the
// best evidence of what was meant. In doubt these functions skip more: an error that is missed shows in the next run,
// while a false one misleads. Positions are indices of `tokens`, and `failure` is where the parser stopped.

#include <cstddef>
#include <span>

#include "model/language/lexer.h"

namespace probate {

struct DeclarationExtent {
  /// Where the next declaration seems to start, or the end of the file.
  std::size_t end = 0;
  /// If not, a brace is missing or stray, and nothing can be said about which block a statement is in.
  bool bracesMatch = false;
};

/// `margin` is the column in which the file's declarations start.
DeclarationExtent extentOfDeclaration(std::span<const Token> tokens, std::size_t start, std::size_t failure,
                                      int margin);

/// Where the next statement, clause or field starts, or the `}` of the block. The statement's own blocks are skipped:
/// after a broken header, such as Go's `switch x`, there is no telling what they hold.
std::size_t endOfStatement(std::span<const Token> tokens, std::size_t start, std::size_t failure);

/// The words that start a declaration.
const std::vector<std::string>& declarationWords();

}  // namespace probate
