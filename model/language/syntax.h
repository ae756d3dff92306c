#pragma once

// The syntax tree. The parser builds it; the checker then resolves its names and fills in its types, in place.

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/source.h"
#include "model/language/forms.h"
#include "model/language/types.h"
#include "model/tables/calls.h"
#include "model/tables/properties.h"

namespace probate {

struct Word {
  std::string text;
  Span where;
};

struct Expression {
  AnyForm form = Form::Omitted;
  Span where;
  std::string text;
  int number = 0;
  std::vector<Expression> operands;
  Type type;
  /// The name of a named argument.
  Word label;
  int height = 1;
  /// Whether evaluating it can change anything or let others act, so that operands before it must be saved.
  bool acts = false;

  [[nodiscard]] bool given() const { return form != Form::Omitted; }
  /// An argument that is followed by `...`.
  [[nodiscard]] bool isSpread() const { return label.text == "..."; }
  /// All of an object's labels, or all its annotations.
  [[nodiscard]] bool isWholeMap() const { return form == CopyRead::Labels || form == CopyRead::Annotations; }
};

struct TypeName {
  Word word;
  /// The Kind of `ref Kind`.
  Word kind;
  bool isList = false;
  int range = -1;
};

enum class StatementForm {
  Evaluate,
  Define,
  Declare,
  Assign,
  If,
  ForEach,
  While,
  Break,
  Continue,
  Return,
  Await,
  Assert,
  /// Its body is Cases, and a Case with no values is the default.
  Switch,
  Case,
  /// Its body runs when the function returns. Its targets are locals that keep the arguments, which are its values.
  Defer
};

struct Statement {
  StatementForm form = StatementForm::Evaluate;
  Span where;
  /// What is defined or assigned, or a loop's variable. `_` becomes Omitted, and `acts` marks a new variable.
  std::vector<Expression> targets;
  /// Right-hand sides, results, a condition or a list.
  std::vector<Expression> values;
  std::optional<TypeName> declaredType;
  std::vector<Statement> setup;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  /// Of a While: the locals that are defined before it and assigned in it.
  std::vector<int> carried;
};

using Block = std::vector<Statement>;

struct Local {
  std::string name;
  Type type;
  bool reassigned = false;
};

/// The names that a predicate or an object declaration sees are the first locals.
enum ImplicitLocal { SelfLocal, OldSelfLocal, EventLocal, GenerationChangedLocal, IndexLocal, ImplicitLocalCount };

struct OptionDeclaration {
  Word name;
  std::vector<Expression> values;
};

struct ConstantDeclaration {
  Word name;
  Expression value;
};

struct FieldDeclaration {
  Word path;
  TypeName typeName;
  bool isImmutable = false;
  Type type;
  int kind = anyKind;
  /// The `type` of a Secret, which a model has only if it uses it.
  bool isSecretType = false;
};

struct KindDeclaration {
  Word name;
  bool clusterScoped = false;
  bool external = false;
  bool predeclared = false;
  /// Moved to Model::fields by the checker.
  std::vector<FieldDeclaration> fields;
  /// What the checker finds done with it.
  bool isJsonPatched = false;
  bool isGenerationRead = false;
  bool isAgeCompared = false;
  bool isReadAsMetadata = false;
};

struct ObjectDeclaration {
  Word name;
  Expression count;
  Word kindName;
  int kind = anyKind;
  Word path;
  Expression absent;
  std::vector<Expression> belongsTo;
  Block body;
  /// The server picks among its names.
  bool isGenerated = false;
};

struct VariableDeclaration {
  Word name;
  TypeName typeName;
  Type type;
  Expression initial;
  /// The controller whose memory it is, unless it is declared at the top level.
  std::optional<int> controller;
  /// A deadline is a bool that time sets, once `after` allows.
  bool isDeadline = false;
  Expression after;
};

struct Parameter {
  Word name;
  TypeName typeName;
  int local = -1;
};

struct FunctionDeclaration {
  Word name;
  std::vector<Parameter> parameters;
  std::vector<TypeName> resultNames;
  std::vector<Type> results;
  Block body;
  /// Empty unless its results have names.
  std::vector<Parameter> namedResults;

  [[nodiscard]] bool isOneReturn() const {
    return namedResults.empty() && body.size() == 1 && body[0].form == StatementForm::Return && !body[0].values.empty();
  }
};

/// An `owns` clause, or with a mapping a `watches` clause.
struct Watch {
  Word kindName;
  int kind = anyKind;
  Expression mapping;
  Expression predicate;
  bool everyOwner = false;
  bool isMetadataOnly = false;
};

/// An admission rule.
struct Denial {
  Word kindName;
  int kind = anyKind;
  Expression condition;
  std::string reason;
};

/// What one kind's cache holds, or with no kind which namespaces all caches hold.
struct CacheDeclaration {
  Word kindName;
  int kind = anyKind;
  bool isMetadataOnly = false;
  std::vector<Expression> namespaces;
  Expression selector;
};

struct UncachedKind {
  Word kindName;
  int kind = anyKind;
  Expression condition;
};

/// The checker adds one for each process that only a controller names.
struct ProcessDeclaration {
  Word name;
  Expression replicas;
  /// These three are conditions.
  Expression elects;
  Expression isStopped;
  Expression readsOwnWrites;
  Word lease;
  std::vector<CacheDeclaration> caches;
  std::vector<UncachedKind> uncached;
  bool isStartedOrStopped = false;
};

struct KindLag {
  Word kindName;
  int kind = anyKind;
  Expression value;
};

/// A controller or an actor.
struct AgentDeclaration {
  Word name;
  bool isController = false;
  std::vector<Expression> finalizers;
  Block body;

  /// Empty for a controller that is for no kind.
  Word kindName;
  int kind = anyKind;
  Word process;
  bool isReliable = false;
  std::vector<Expression> filters;
  std::vector<Watch> watches;
  Expression workers;
  Parameter request;
  std::vector<Parameter> namedResults;
  /// Predicates on the events of every watch.
  std::vector<Expression> eventFilters;
  /// It runs whether or not its replica leads.
  bool isOnEveryReplica = false;
  int processIndex = -1;
};

/// The agent of `by(gc)`.
inline constexpr int collectorAgent = -1;

struct PropertyDeclaration {
  PropertyForm form = PropertyForm::Always;
  Word name;
  Expression condition;
  /// The condition as it is written, on one line.
  std::string spelling;
};

struct Expectation {
  std::vector<Word> properties;
  std::optional<std::set<Fault>> needs;
  Expression condition;
};

struct Ignore {
  Word property;
  std::string reason;
  Expression condition;
};

struct BudgetDeclaration {
  Word name;
  Expression value;
};

struct Model {
  Sources sources;
  std::vector<Word> imports;
  std::vector<OptionDeclaration> options;
  std::vector<ConstantDeclaration> constants;
  std::vector<Expression> skips;
  std::vector<BudgetDeclaration> budgets;
  std::vector<KindLag> kindLags;
  std::vector<Denial> denials;
  Expression release;
  std::vector<KindDeclaration> kinds;
  std::vector<ObjectDeclaration> objects;
  std::vector<VariableDeclaration> variables;
  std::vector<FunctionDeclaration> functions;
  std::vector<AgentDeclaration> agents;
  std::vector<ProcessDeclaration> processes;
  std::vector<PropertyDeclaration> properties;
  std::vector<Expectation> expectations;
  std::vector<Ignore> ignores;
  /// The `a..b` of every `int(a..b)`.
  std::vector<Expression> ranges;
  /// The body of every function literal.
  std::deque<Block> literals;

  // From the checker.
  std::vector<FieldDeclaration> fields;
  std::vector<Local> locals;
  std::vector<std::string> strings;
  bool usesFresh = false;
  bool readsNames = false;
  bool usesTimers = false;
  bool usesAppend = false;
  bool usesUidTexts = false;
};

}  // namespace probate
