#pragma once

// A second reading of the language, to compare the lowering with. It walks the checked syntax tree with ordinary values
// and pointers, as Go would, and shares no code with the lowering.

#include <compare>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/language/syntax.h"
#include "tests/support/datum.h"

namespace probate::test {

/// What can be seen of one step of an actor.
struct SeenStep {
  /// The lines that violate `assertions`.
  std::set<int> mistakes;
  /// Each `var` that is an int or a bool, and then each property's condition.
  std::vector<int> values;

  auto operator<=>(const SeenStep&) const = default;
};

using SeenRun = std::vector<SeenStep>;

/// Every run of the model's one actor, or nothing if there are more than `most`. The model has no options, and its
/// objects are custom resources in one namespace whose owners never go.
std::optional<std::set<SeenRun>> evaluateRuns(const Model& model, int most);

/// The alternative that a run takes at each `maybe` and `oneOf`, and how many there were.
struct Choices {
  std::vector<int> taken;
  std::vector<int> counts;

  int next(int count) {
    if (counts.size() == taken.size()) taken.push_back(0);
    counts.push_back(count);
    return taken[counts.size() - 1];
  }

  bool advance() {
    while (!taken.empty() && taken.back() + 1 == counts[taken.size() - 1]) taken.pop_back();
    counts.clear();
    if (!taken.empty()) ++taken.back();
    return !taken.empty();
  }
};

/// Makes one run.
class Evaluator {
 public:
  Evaluator(const Model& model, Choices& choices) : model_(model), choices_(choices), locals_(model.locals.size()) {}

  SeenRun run();

 private:
  struct Returned : std::exception {
    explicit Returned(Datum given, bool givesNothing = false) : results(std::move(given)), isBare(givesNothing) {}
    Datum results;
    bool isBare;
  };
  struct Mistake : std::exception {
    explicit Mistake(int at) : line(at) {}
    int line;
  };
  enum class Flow { Next, Break, Continue };
  struct DeclaredName {
    int declaration = -1;
    int kind = anyKind;
    int index = 0;
    std::string space;
    std::string text;
  };
  struct World {
    PlainCluster cluster;
    std::vector<Datum> variables;
  };

  // evaluator.cpp
  void declareObjects();
  bool denies(EventType event, const PlainObject& self, const PlainObject& oldSelf);
  void remember();
  void endStep();
  /// A property reads zero values where code would stop.
  bool fails(bool condition, Span where) const;
  void requireRange(const Datum& datum, const Type& type, Span where);
  void setLocal(int index, const Datum& datum, Span where);
  Datum call(const Block& body, const Type& result, const std::vector<Parameter>& namedResults = {});
  Flow execute(const Block& block);
  Flow execute(const Statement& statement);
  Flow executeSwitch(const Statement& statement);
  void assignMap(const Statement& statement);
  void assign(const Statement& statement);

  // evaluate_expressions.cpp
  int number(const Expression& expression);
  bool holds(const Expression& expression);
  std::vector<Datum> evaluate(const std::vector<Expression>& expressions);
  Datum evaluate(const Expression& expression);
  Datum evaluate(const Expression& expression, Form form);
  Datum evaluate(const Expression& expression, Connective connective);
  Datum evaluate(const Expression& expression, Operator op);
  [[nodiscard]] Datum namesWith(int DeclaredName::*member, int value) const;
  Datum evaluate(const Expression& expression, Referent referent);
  Datum evaluate(const Expression& expression, BuiltIn function);
  Datum evaluate(const Expression& expression, Quantifier quantifier);
  Datum evaluate(const Expression& expression, StepPredicate predicate);

  // evaluate_objects.cpp
  PlainObject& objectOf(const Datum& datum, Span where);
  int nameOf(const Expression& expression);
  Datum evaluate(const Expression& expression, NameRead read);
  Datum evaluate(const Expression& expression, CopyRead read);
  Datum evaluate(const Expression& expression, CopyChange change);
  bool areDeeplyEqual(const Expression& call);
  std::map<std::string, PlainScalar> entriesOf(const Expression& map);
  static ErrorCode setController(PlainContents& contents, const PlainObject& owner);
  Datum callLiteral(const Expression& helper);
  Datum evaluate(const Expression& expression, Helper helper);
  Datum createOrUpdate(const Expression& expression);
  Datum list(int kind, const std::vector<Datum>& labels);
  Datum evaluate(const Expression& expression, Verb verb);

  [[noreturn]] static void unsupported(const Expression& expression);

  const Model& model_;
  Choices& choices_;
  /// The first is nil.
  std::vector<DeclaredName> names_{1};
  /// No function is recursive, so each local needs only one place.
  std::vector<Datum> locals_;
  World now_;
  World before_;
  Type result_;
  /// Of the function that is running.
  std::vector<const Block*> deferred_;
  bool inProperty_ = false;
  PlainObject nothing_;
  std::set<int> mistakes_;
  SeenRun seen_;
};

}  // namespace probate::test
