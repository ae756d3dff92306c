#include <fmt/core.h>

#include <utility>

#include "base/suggestions.h"
#include "model/language/go_habits.h"
#include "model/language/parser.h"

namespace probate {

Block Parser::block() {
  std::string hint;
  if (tokens_.at("\n")) hint = "as in Go, the '{' goes on the same line";
  if (tokens_.at("=")) hint = "write == to compare";
  return statementsUntilClosed(tokens_.expect("{", hint));
}

Block Parser::statementsUntilClosed(Span opening) {
  const DepthGuard guard = nest();
  Block statements;
  while (tokens_.moreInBraces(opening)) statementOf(statements);
  return statements;
}

void Parser::statementOf(Block& block) {
  recovering([&] {
    block.push_back(statement());
    if (tokens_.at("{")) {
      tokens_.failExpecting("the end of the line", "there are no composite literals: new(name) makes an empty copy");
    }
    tokens_.expectStatementEnd();
  });
}

Statement Parser::statement() {
  const Span where = tokens_.peek().where;
  if (tokens_.at("if")) return ifStatement();
  if (tokens_.at("for")) return forStatement();
  if (atSwitch()) return switchStatement();
  if (tokens_.at("defer") && (tokens_.at(TokenTag::Word, 1) || tokens_.at("func", 1))) return deferStatement();
  if (tokens_.accept("var")) return localVariable();
  if (tokens_.accept("break")) return {StatementForm::Break, where};
  if (tokens_.accept("continue")) return {StatementForm::Continue, where};
  if (tokens_.accept("return")) {
    Statement result{StatementForm::Return, where};
    if (!tokens_.atStatementEnd()) result.values = expressionList();
    return result;
  }
  if (tokens_.at("await") || tokens_.at("assert")) {
    Statement result{tokens_.advance().text == "await" ? StatementForm::Await : StatementForm::Assert, where};
    result.values.push_back(expression());
    return result;
  }
  refuseGoStatement();
  return simpleStatement();
}

void Parser::refuseGoStatement() {
  if (tokens_.at("else")) tokens_.failExpecting("a statement", "as in Go, 'else' goes on the line of the '}'");
  if (tokens_.at("func") || tokens_.at("const")) {
    tokens_.failExpecting("a statement", "functions and constants are declared at the top level; is a '}' missing?");
  }
  const bool twoWords = tokens_.at(TokenTag::Word) && (tokens_.at(TokenTag::Word, 1) || tokens_.at("{", 1) ||
                                                       tokens_.at(TokenTag::String, 1) || tokens_.at("func", 1));
  if (!twoWords) return;
  std::string hint = goHabitHint(tokens_.peek().text);
  if (hint.empty()) hint = didYouMean(tokens_.peek().text, reservedWords());
  if (hint.empty()) hint = "if a declaration starts here, a '}' is missing above";
  tokens_.failExpecting("a statement", hint);
}

Statement Parser::simpleStatement() {
  Statement result{StatementForm::Evaluate, tokens_.peek().where};
  std::vector<Expression> left = expressionList();
  if (tokens_.at(":=") || tokens_.at("=")) {
    result.form = tokens_.advance().text == "=" ? StatementForm::Assign : StatementForm::Define;
    if (tokens_.at("range") && tokens_.at(TokenTag::Word, 1)) tokens_.failExpecting("a value");
    result.targets = std::move(left);
    result.values = tokens_.at("{") ? std::vector{labelMap()} : expressionList();
  } else if (left.size() > 1) {
    tokens_.failExpecting("':=' or '='");
  } else {
    result.values = std::move(left);
  }
  return result;
}

Statement Parser::localVariable() {
  const Word name = tokens_.expectName("the variable's name");
  Statement result{StatementForm::Declare, name.where, {{Form::Identifier, name.where, name.text}}};
  tokens_.expect(":", fmt::format("a colon and a type follow the name, as in var {}: bool", name.text));
  result.declaredType = typeName();
  if (tokens_.accept("=")) result.values.push_back(expression());
  return result;
}

Statement Parser::ifStatement() {
  const DepthGuard guard = nest();
  Statement result{StatementForm::If, tokens_.advance().where};
  Statement first = simpleStatement();
  if (tokens_.accept(";")) {
    result.setup.push_back(std::move(first));
    result.values.push_back(expression());
  } else if (first.form == StatementForm::Evaluate) {
    result.values = std::move(first.values);
  } else {
    tokens_.failExpecting("';' and a condition", first.form == StatementForm::Assign ? "write == to compare" : "");
  }
  result.body = block();
  if (tokens_.accept("else")) {
    if (tokens_.at("if")) {
      result.otherwise.push_back(ifStatement());
    } else {
      result.otherwise = block();
    }
  }
  return result;
}

Statement Parser::forStatement() {
  Statement result{StatementForm::While, tokens_.advance().where};
  if (tokens_.at(",", 1) || tokens_.at(":=", 1) || (tokens_.at("range") && tokens_.at(TokenTag::Word, 1))) {
    model_.sources.fail(tokens_.peek().where, "this form of 'for' is Go's, and not part of the language",
                        "write 'for x in LIST { ... }', 'for i in 0..n { ... }' or 'for COND { ... }'");
  }
  if (tokens_.at("in", 1)) {
    const Word name = tokens_.expectName("the loop's variable");
    tokens_.advance();
    result.form = StatementForm::ForEach;
    result.targets.push_back({Form::Identifier, name.where, name.text});
    result.values.push_back(expression());
  } else if (!tokens_.at("{")) {
    result.values.push_back(expression());
  }
  result.body = block();
  return result;
}

/// `switch` is also a legal name, but no statement that starts with a name has a `{` outside its brackets.
bool Parser::atSwitch() const {
  if (!tokens_.at("switch") || tokens_.at("=", 1) || tokens_.at(":=", 1) || tokens_.at(".", 1)) return false;
  int brackets = 0;
  int semicolons = 0;
  for (std::size_t ahead = 1; !tokens_.at(TokenTag::EndOfFile, ahead); ++ahead) {
    const Token& token = tokens_.peek(ahead);
    brackets += (token.is("(") || token.is("[") ? 1 : 0) - (token.is(")") || token.is("]") ? 1 : 0);
    if (brackets > 0) continue;
    if (token.is("{")) return !tokens_.at("=", ahead - 1);
    if (token.is("\n") || token.is("}") || token.is("if") || token.is("for") || token.is("switch") ||
        token.is("defer") || (token.is(";") && ++semicolons > 1))
      break;
  }
  return false;
}

Statement Parser::switchStatement() {
  const DepthGuard guard = nest();
  Statement result{StatementForm::Switch, tokens_.advance().where};
  if (!tokens_.at("{")) {
    Statement first = simpleStatement();
    if (tokens_.accept(";")) {
      result.setup.push_back(std::move(first));
      if (!tokens_.at("{")) result.values.push_back(expression());
    } else if (first.form == StatementForm::Evaluate) {
      result.values = std::move(first.values);
    } else {
      tokens_.failExpecting("';' and the value to switch on");
    }
  }
  const Span opening = tokens_.expect("{");
  while (tokens_.moreInBraces(opening)) {
    const bool isDefault = tokens_.at("default") && tokens_.at(":", 1);
    if (isDefault || (tokens_.at("case") && !tokens_.at("=", 1) && !tokens_.at(":=", 1))) {
      Statement& clause = result.body.emplace_back(Statement{StatementForm::Case, tokens_.advance().where});
      if (!isDefault) clause.values = expressionList();
      tokens_.expect(":");
    } else if (result.body.empty()) {
      tokens_.failExpecting("'case' or 'default'");
    } else {
      statementOf(result.body.back().body);
    }
  }
  return result;
}

Statement Parser::deferStatement() {
  Statement result{StatementForm::Defer, tokens_.advance().where};
  if (!tokens_.accept("func")) {
    result.values.push_back(expression());
    return result;
  }
  const std::string hint = "a deferred function has no parameters or results: defer func() { ... }()";
  for (const char* bracket : {"(", ")"}) tokens_.expect(bracket, hint);
  result.body = statementsUntilClosed(tokens_.expect("{", hint));
  for (const char* bracket : {"(", ")"}) tokens_.expect(bracket, hint);
  return result;
}

}  // namespace probate
