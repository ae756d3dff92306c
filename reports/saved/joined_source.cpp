#include "reports/saved/joined_source.h"

#include <algorithm>
#include <span>

#include "model/language/lexer.h"

namespace probate {
namespace {

using Tokens = std::span<const Token>;

/// How many there were when these files were written.
constexpr std::size_t builtInPropertiesThen = 8;

bool is(const Token& token, std::string_view spelling) {
  return token.tag != TokenTag::String && token.text == spelling;
}
bool opens(const Token& token) { return is(token, "{") || is(token, "(") || is(token, "["); }
bool closes(const Token& token) { return is(token, "}") || is(token, ")") || is(token, "]"); }

/// Cuts at each end of a statement that is outside all brackets.
std::vector<Tokens> statementsIn(Tokens tokens) {
  std::vector<Tokens> statements;
  int depth = 0;
  for (std::size_t start = 0, at = 0; at <= tokens.size(); ++at) {
    if (at == tokens.size() || (depth == 0 && tokens[at].tag == TokenTag::EndOfStatement)) {
      if (at > start) statements.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    } else {
      depth += opens(tokens[at]) ? 1 : closes(tokens[at]) ? -1 : 0;
    }
  }
  return statements;
}

/// Notes where each statement of each block starts. What starts a controller's clause is no statement, nor is an
/// actor's list of finalizers.
void noteStatements(Tokens declaration, std::set<int>& lines) {
  // For each bracket that is open, whether it holds statements. In the header of an `if`, a semicolon ends none.
  std::vector<bool> holdsStatements;
  std::vector<std::size_t> headers;
  for (std::size_t at = 1; at + 1 < declaration.size(); ++at) {
    const Token& token = declaration[at];
    const Token& before = declaration[at - 1];
    const bool inHeader = !headers.empty() && headers.back() == holdsStatements.size();
    const bool inBlock = !holdsStatements.empty() && holdsStatements.back();
    const bool follows = is(before, "{") || (before.tag == TokenTag::EndOfStatement && !inHeader) ||
                         (is(before, "else") && is(token, "if"));
    const Token& next = declaration[at + 1];
    const bool isClause = is(declaration[0], "actor") && holdsStatements.size() == 1 && is(token, "finalizers") &&
                          !is(next, ":=") && !is(next, "=") && !is(next, ",");
    if (inBlock && follows && !isClause && !closes(token) && token.tag != TokenTag::EndOfStatement)
      lines.insert(token.where.line.number);

    if (inBlock && is(token, "if")) headers.push_back(holdsStatements.size());
    if (is(token, "{") && inHeader) headers.pop_back();
    if (opens(token)) {
      const bool isClauses = holdsStatements.empty() && is(declaration[0], "controller");
      const bool isLabels = is(before, ":") || is(before, "(") || is(before, ",");
      holdsStatements.push_back(is(token, "{") && !isClauses && !isLabels);
    } else if (closes(token) && !holdsStatements.empty()) {
      holdsStatements.pop_back();
    }
  }
}

OptionInfo optionOf(Tokens tokens) {
  OptionInfo option{tokens[1].text, tokens[1].where.line};
  int sign = 1;
  for (const Token& token : tokens.subspan(2)) {
    if (token.tag == TokenTag::String) option.values.push_back({token.text, token.where.line});
    if (token.tag == TokenTag::Integer) option.values.push_back({sign * token.number, token.where.line});
    if (is(token, "true") || is(token, "false")) option.values.push_back({is(token, "true"), token.where.line});
    sign = is(token, "-") ? -sign : is(token, ",") ? 1 : sign;
  }
  return option;
}

void skim(Tokens tokens, Declarations& found, std::vector<std::string>& constants) {
  if (tokens.size() < 3) return;
  const Token& word = tokens[0];
  const Token& name = tokens[1];
  if (is(word, "option")) found.options.push_back(optionOf(tokens));
  if (is(word, "const")) constants.push_back(name.text);
  if (is(word, "skip")) found.hasSkips = true;
  if (is(word, "controller") || is(word, "actor")) found.agents.push_back({name.text, is(word, "controller")});
  if (const std::optional<PropertyForm> form = keyNamed(propertyFormTable, word.text))
    found.properties.push_back({name.text, name.where.line, *form, spellingOf(tokens.subspan(3))});
  for (std::size_t at = 2; is(word, "expect") && at < tokens.size() && tokens[at].tag == TokenTag::String; at += 2) {
    found.expectations.try_emplace(tokens[at].text, tokens[at].where.line);
    if (at + 1 < tokens.size() && !is(tokens[at + 1], ",")) break;
  }
  if (!word.where.line.isImported() && (is(word, "controller") || is(word, "actor") || is(word, "func")))
    noteStatements(tokens, found.statementLines);
}

}  // namespace

JoinedSource splitJoinedSource(const Source& joined) {
  constexpr std::string_view mark = "\n//probate:imported ";
  const std::string_view text = joined.text();
  std::size_t at = text.find(mark);
  JoinedSource split{Sources(Source(joined.path(), text.substr(0, at))), {0}};
  while (at != std::string_view::npos) {
    const std::size_t pathStart = at + mark.size();
    const std::size_t pathEnd = std::min(text.find('\n', pathStart), text.size());
    const std::size_t start = std::min(pathEnd + 1, text.size());
    at = text.find(mark, pathEnd);
    split.sources.add(
        {std::string(text.substr(pathStart, pathEnd - pathStart)), text.substr(start, std::max(at, start) - start)});
    split.linesBefore.push_back(static_cast<int>(std::count(text.begin(), text.begin() + pathStart, '\n')) + 1);
  }
  return split;
}

Declarations skimDeclarations(const Sources& sources) {
  Declarations found{.builtInProperties = builtInPropertiesThen};
  // Imported constants come first.
  std::vector<std::string> ownConstants;
  for (int file = 0; file < std::ssize(sources.files()); ++file) {
    const std::vector<Token> tokens = tokenize(sources.files()[file], file);
    for (const Tokens declaration : statementsIn(tokens))
      skim(declaration, found, file == 0 ? ownConstants : found.constants);
  }
  found.constants.insert(found.constants.end(), ownConstants.begin(), ownConstants.end());
  return found;
}

}  // namespace probate
