#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/language/effects.h"
#include "model/language/syntax.h"

namespace probate {

/// Whether the form can pass on one of its operands, or an item of one, as it is.
inline bool givesAnOperand(const AnyForm& form) {
  return form == Form::Try || form == Connective::Conditional || form == BuiltIn::OneOf || form == Form::List ||
         form == Operator::Element || form == BuiltIn::Append;
}

/// Resolves names, checks types, and checks that code does only what its place allows. It reports the first error of
/// each declaration. What depends on the variant, such as an array's size, is checked when a variant is lowered.
class Checker {
 public:
  explicit Checker(Model& model) : model_(model) {}

  void checkModel();

 private:
  struct Symbol {
    AnyForm form;
    int index;
    Span where;
  };
  using Scope = std::map<std::string, Symbol>;

  struct Context {
    CodeContext place = CodeContext::Constant;
    std::vector<Scope> scopes;
    std::vector<Type> results;
    /// The function being checked, if it is one.
    int function = -1;
    int loops = 0;
    int switches = 0;
    /// The locals that have been assigned, since the start of the innermost `for COND` if there is one.
    std::set<int> assigned;
    Effects effects;
  };

  struct FunctionFacts {
    bool started = false;
    bool finished = false;
    Effects effects;
    std::set<int> returnedParameters;
  };

  /// Abandons a declaration that uses one whose error has been reported already.
  struct AlreadyReported : std::exception {};

  // check_declarations.cpp
  void attempt(const std::function<void()>& check);
  void stopOnErrors();
  void declareNames();
  void declareKinds();
  void declare(Scope& scope, const Word& name, AnyForm form, std::size_t index);
  void checkSignatures();
  void checkField(FieldDeclaration& field);
  void checkOption(OptionDeclaration& option);
  void checkSettings();
  void checkObject(ObjectDeclaration& object);
  void checkVariable(VariableDeclaration& variable);
  void checkFunction(int index, Span usedAt);
  void checkAgent(int index);
  void checkWatches(AgentDeclaration& agent);
  void checkRules();
  void declareResults(std::vector<Parameter>& results);
  void checkProperties();
  void checkNames(Expression& names, int kind);
  void enter(CodeContext place);
  void enterPredicate(int kind);
  void provide(ImplicitLocal local, const std::string& name, const Type& type);
  Type resolve(const TypeName& name);
  Type resolveStored(const TypeName& name);
  [[nodiscard]] int findKind(const Word& name) const;

  // check_processes.cpp
  void declareProcesses();
  void checkProcess(ProcessDeclaration& process);
  void checkCache(CacheDeclaration& cache);
  int findCachedKind(const Word& name);
  int checkProcessArgument(Expression& call);
  /// Makes `controller.variable` a Memory, if that is what it is.
  std::optional<Type> checkMemory(Expression& member);

  // check_collections.cpp
  Type checkAppend(Expression& call);
  Type checkDeepEqual(Expression& call);
  /// These two do nothing and give false, unless they are about all of an object's labels or annotations.
  bool checkMapComparison(Expression& comparison);
  bool checkMapAssignment(Statement& statement);
  static bool namesMap(const Expression& member);

  // check_statements.cpp
  void checkBlock(Block& block);
  void checkStatements(Block& block);
  void checkStatement(Statement& statement);
  void checkAssignment(Statement& statement);
  void checkTarget(Expression& target);
  void defineTarget(Expression& target, const Type& type);
  void checkWhile(Statement& statement);
  void checkReturn(Statement& statement);
  void checkSwitch(Statement& statement);
  void checkDefer(Statement& statement);
  void keepArguments(Expression& call, Statement& deferral);
  void checkInnerFunction(Block& body, std::vector<Type> results);
  [[nodiscard]] bool isOwnMemory(const Expression& value) const;
  void refuseSharedCopy(const Expression& value);
  void refuseAlias(const Expression& value, const Expression& target);
  [[nodiscard]] std::vector<const Expression*> aliasedVariables(const Expression& value) const;
  int defineLocal(const Word& name, const Type& type);

  // check_expressions.cpp
  const Type& check(Expression& expression);
  const Type& checkValue(Expression& expression);
  void checkAs(Expression& expression, const Type& wanted);
  void checkAs(Expression& expression, TypeTag wanted) { checkAs(expression, Type{wanted}); }
  void convert(Expression& expression, const Type& wanted);
  Type typeOf(Expression& expression);
  Type checkForm(Expression& expression, Form form);
  Type checkConnective(Expression& expression, Connective connective);
  Type checkOperator(Expression& expression, Operator op);
  Type checkOperands(Expression& expression, TypeTag wanted, const Type& result);
  Type checkName(Expression& name);
  Type checkSymbol(Expression& name, const Symbol& symbol);
  [[noreturn]] void failUnknownName(const Expression& name, const std::string& lastHint = "") const;
  Type checkTry(Expression& expression);
  Type checkConditional(Expression& expression);
  Type checkAlternatives(Expression& expression, std::size_t first);
  void checkComparable(const Expression& left, const Expression& right, const Type& rightType, Span where);
  void checkOptionValue(const Expression& option, const Expression& value);
  Type checkList(Expression& list);
  [[nodiscard]] const Symbol* lookUp(const std::string& name) const;
  [[nodiscard]] std::string describe(const Type& type) const;
  static bool fits(const Type& actual, const Type& wanted);
  static void wrap(Expression& expression, AnyForm form, const Type& type);

  // check_members.cpp
  Type checkMember(Expression& member);
  void declareSecretType();
  Type checkElement(Expression& element);
  Type checkMethod(Expression& call);
  int checkObjectValue(Expression& expression);
  void readObject(Expression& object);
  void requireChangeable(const Expression& object);
  [[noreturn]] void failUnknownMember(const std::string& path, Span where, int kind) const;

  // check_calls.cpp
  Type checkCall(Expression& call);
  Type checkBuiltIn(Expression& call, BuiltIn function);
  Type checkNew(Expression& call);
  Type checkTimer(Expression& call);
  Type checkFunctionCall(Expression& call, int function);
  Type checkApiCall(Expression& call, const CallInfo& info);
  Type checkGetCall(Expression& call);
  Type checkWriteCall(Expression& call, const CallInfo& info);
  Type checkListCall(Expression& call);
  void checkKindName(Expression& name, const std::string& example);
  Type checkQuantifier(Expression& call, Quantifier quantifier);
  Type checkStepPredicate(Expression& call, StepPredicate predicate);
  Type checkOld(Expression& call);
  Type checkBy(Expression& call);
  void arrangeArguments(Expression& call, std::size_t positional, const std::vector<std::string>& named = {});

  // check_helpers.cpp
  Type checkHelper(Expression& call, Helper helper);
  void checkLiteral(Expression& literal);
  Type checkJsonPatch(Expression& call);
  void checkListEdit(Expression& edit);
  /// Sets a flag of a kind, or with anyKind of all.
  void mark(int kind, bool KindDeclaration::*flag);

  // check_effects.cpp
  void note(Effect effect, Span where, const std::string& what);
  void noteCall(const Expression& call, const Effects& effects);
  Effects effectsOf(const std::function<void()>& check);
  void refuse(const Effects& effects, Effect effect, const std::string& rule);

  [[noreturn]] void fail(Span where, const std::string& message, const std::string& hint = "") const {
    model_.sources.fail(where, message, hint);
  }

  Model& model_;
  Scope globals_;
  Scope agents_;
  Context context_;
  std::vector<FunctionFacts> functions_;
  std::size_t constantsChecked_ = 0;
  std::vector<Diagnostic> errors_;
  int depth_ = 0;
  int callDepth_ = 0;
};

}  // namespace probate
