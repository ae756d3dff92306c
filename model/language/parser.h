#pragma once

#include <functional>
#include <vector>

#include "base/depth_guard.h"
#include "model/language/recovery.h"
#include "model/language/syntax.h"
#include "model/language/token_stream.h"

namespace probate {

/// Recursive descent over the grammar in docs/grammar.md. Start at `parseFile`.
class Parser {
 public:
  /// It adds the declarations of one of the model's files to the model.
  Parser(Model& model, int file, std::span<const Token> tokens)
      : model_(model), tokens_(model.sources.files().at(file), tokens) {}

  /// Stops once it has more than `mostErrors`.
  [[nodiscard]] ErrorsByLine parseFile();

 private:
  /// Thrown once an error has been noted, if the rest of its declaration cannot be read.
  struct DeclarationAbandoned : std::exception {};

  // parse_file.cpp
  /// Parses one statement, clause or field of a block, or notes its error and skips it.
  void recovering(const std::function<void()>& parse);
  /// Whether it is the first on its line.
  bool note(const InputError& error);
  [[nodiscard]] DeclarationExtent declarationExtent() const;

  // parse_declarations.cpp
  void declaration();
  void option();
  void constant();
  void skip();
  void denial();
  void faults();
  void budget();
  void release();
  void kind();
  void field(KindDeclaration& kind);
  void object();
  void variable(std::optional<int> controller);
  void function();
  void deadline();
  std::vector<Parameter> namedResults();
  void controller();
  void controllerClause(AgentDeclaration& agent);
  void watch(AgentDeclaration& agent);
  void actor();
  void property(PropertyForm form);
  void expectation();
  void ignore();
  TypeName typeName();
  Expression optionalCondition();
  /// What may follow a word that switches something on: true, unless an `if` gives a condition.
  Expression conditionOrTrue(Span where);

  // parse_processes.cpp
  void process();
  void processClause(ProcessDeclaration& process);
  CacheDeclaration cache();

  // parse_statements.cpp
  Block block();
  Block statementsUntilClosed(Span opening);
  Statement statement();
  Statement simpleStatement();
  Statement localVariable();
  Statement ifStatement();
  Statement forStatement();
  [[nodiscard]] bool atSwitch() const;
  Statement switchStatement();
  Statement deferStatement();
  void statementOf(Block& block);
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
  ErrorsByLine errors_;
  std::size_t declarationStart_ = 0;
  /// The leftmost column in which a declaration has started.
  int margin_ = 1;
};

}  // namespace probate
