#pragma once

#include <vector>

#include "base/depth_guard.h"
#include "model/language/syntax.h"
#include "model/language/token_stream.h"

namespace probate {

/// Recursive descent over the grammar in docs/grammar.md. Stops at the first error.
class Parser {
 public:
  /// It adds the declarations of one of the model's files to the model.
  Parser(Model& model, int file) : model_(model), tokens_(model.sources.files().at(file), file) {}

  void parseFile();

 private:
  // parse_declarations.cpp
  void declaration();
  void option();
  void constant();
  void skip();
  void denial();
  void faults();
  void release();
  void kind();
  void object();
  void variable(std::optional<int> controller);
  void function();
  void controller();
  void controllerClause(AgentDeclaration& agent);
  void watch(AgentDeclaration& agent);
  void actor();
  void property(PropertyForm form);
  void expectation();
  void ignore();
  TypeName typeName();
  Expression optionalCondition();

  // parse_statements.cpp
  Block block();
  Block statementsUntilClosed(Span opening);
  Statement statement();
  Statement simpleStatement();
  Statement localVariable();
  Statement ifStatement();
  Statement forStatement();
  void refuseGoStatement();

  // parse_expressions.cpp
  Expression expression();
  std::vector<Expression> expressionList();
  Expression binary(int loosest);
  Expression unary();
  Expression postfix();
  Expression primary();
  Expression argument();
  Expression labelMap();
  Expression functionLiteral();
  void items(Expression& into, std::string_view closing);
  void addOperand(Expression& parent, Expression operand) const;
  [[nodiscard]] DepthGuard nest();

  Model& model_;
  TokenStream tokens_;
  int depth_ = 0;
};

}  // namespace probate
