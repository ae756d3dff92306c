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
  while (tokens_.moreInBraces(opening)) {
    recovering([&] {
      statements.push_back(statement());
      if (tokens_.at("{")) {
        tokens_.failExpecting("the end of the line", "there are no composite literals: new(name) makes an empty copy");
      }
      tokens_.expectStatementEnd();
    });
  }
  return statements;
}

Statement Parser::statement() {
  const Span where = tokens_.peek().where;
  if (tokens_.at("if")) return ifStatement();
  if (tokens_.at("for")) return forStatement();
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
    result.values = expressionList();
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

}  // namespace probate
