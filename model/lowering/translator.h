#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/depth_guard.h"
#include "model/lowering/code_builder.h"
#include "model/lowering/design.h"

namespace probate {

class CarriedLocals;
struct Event;
struct LoweredModel;
struct Scarcity;

/// Turns checked syntax into Values and, given a CodeBuilder, into instructions. The checker has made sure that
/// constants need no LoweredModel, and that properties and predicates need no CodeBuilder.
///
/// A Value is made of expressions over variables, so it means "now". Whoever emits code before using one saves it.
class Translator {
 public:
  explicit Translator(Design& design) : design_(design), model_(design.model), catalog_(design.catalog) {}
  explicit Translator(LoweredModel& lowered);
  /// For the code of an agent, or with noAgent of an object's block.
  Translator(LoweredModel& lowered, CodeBuilder& builder, int agent);

  void bind(int local, Value value) {
    bindings_.insert_or_assign(local, Binding{.layers = {{blockDepth_, std::move(value)}}});
  }
  void bindEvent(const Event& event);
  /// Gives a parameter or a loop's variable its value, for the block that comes next.
  void pass(int local, const Value& value, Span where);

  Value value(const Expression& expression);
  Expr scalar(const Expression& expression) { return value(expression).scalar; }
  /// The items of a list, or a single value as one item.
  std::vector<Value> oneOrMany(const Expression& expression);

  /// Translates the body of a function, reconcile or actor, and gives what it returns.
  Value body(const Block& block, const Type& result, const std::vector<Parameter>& namedResults = {});
  /// Translates a watch's mapping, whose reads take no step. `returns` gets the names, unless it fails on the way.
  void mapping(const Expression& names, const std::function<void(const std::vector<Value>&)>& returns);

 private:
  /// What a local stands for. A scalar that is assigned again stands for a variable.
  struct Binding {
    struct Layer {
      int depth = 0;
      Value value;
    };
    /// Its value as the block that defines it sees it, and then as each open block that has assigned it does.
    std::vector<Layer> layers;
    /// For a list or copy that is assigned again: the variable that says which assignment came last.
    Expr lastAssignment;

    [[nodiscard]] const Value& value() const { return layers.back().value; }
  };
  struct Loop {
    CodeLabel next;
    CodeLabel end;
    /// Of a `for COND`: what it carries, the number of the assignment that starts a round, and its block's depth.
    CarriedLocals* carried = nullptr;
    int assignment = 0;
    int depth = 0;
    /// A switch takes a `break`, and leaves `continue` to the loop around it.
    bool isSwitch = false;
    /// The place of the loop, once its lists get no more room.
    std::optional<Span> isFull;
  };
  /// One call of a function.
  struct Frame {
    Join returns;
    /// That of the block which has its parameters, and outlasts its body.
    int depth = 0;
    std::vector<int> namedResults;
    /// Each `defer`, with the flag that says whether it was reached.
    std::vector<std::pair<const Statement*, Expr>> deferred;
  };

  // translate_expressions.cpp
  Value translate(const Expression& expression);
  Value plainForm(const Expression& expression, Form form);
  Value referent(const Expression& expression, Referent which);
  Value builtIn(const Expression& call, BuiltIn function);
  std::vector<Value> operands(const std::vector<Expression>& expressions);
  Value constant(int index);
  Value objectNames(const Expression& expression);
  Value memory(int variable);
  [[nodiscard]] const Value& variable(int declared) const;
  Value branch(Expr condition, const Type& type, const std::function<Value()>& then,
               const std::function<Value()>& otherwise);
  Value logic(const Expression& expression, Connective connective);
  Value operation(const Expression& expression, Operator op);
  Expr arithmetic(const Expression& expression, Op op, Expr left, Expr right);
  Value range(const Expression& expression, Expr low, Expr end);
  Value element(const Expression& expression, const Value& list, Expr index);
  Value quantifier(const Expression& expression, Quantifier which);
  Value choice(const Expression& expression);
  void failIf(Expr condition, Span where, const std::string& text);
  void checkRange(const Value& value, const Type& type, Span where, const std::string& what);
  [[nodiscard]] DepthGuard unfold(Span where);

  // translate_objects.cpp
  Value newCopy(const Expression& call);
  Value readName(const Expression& expression, NameRead which);
  Value readCopy(const Expression& expression, CopyRead which);
  Value changeCopy(const Expression& expression, CopyChange change);
  Expr addOwner(const Expression& call, const std::vector<Value>& arguments, Record& object);
  void assignMember(const Expression& target, const std::vector<Value>& parts, const Value& value);
  void allow(const Record& copy, const Expression& receiver, Part part, Expr key);
  void requireObject(Expr name, const Expression& expression);
  void requireKey(Expr key, Span where);

  // translate_collections.cpp
  Value append(const Expression& call);
  Value deepEqual(const Expression& call);
  static Value listField(const Record& object, int field);
  void setListField(Record& object, const Expression& target, const Value& list);
  /// The keys and values of all of an object's labels or annotations, or of a `{...}`.
  std::vector<std::pair<Expr, Expr>> entriesOf(const Expression& map);
  void assignMap(const Statement& statement);
  /// The list in no more than `room` items. If it can have more, the state gets more room or the run ends.
  Value fitted(const Value& list, std::size_t room, Span where, const std::string& name);
  void runOutIf(Expr condition, const Scarcity& scarcity);

  // translate_writes.cpp
  Value callWrite(const Expression& expression, Call call);
  void prepareJsonPatch(const Expression& expression, Call& call);
  void passOption(CallOption option, const Expression& given, const Value& value, Arguments& arguments);
  void refuseUnmodelled(const Call& call, Span where);
  /// Emits the call, and gives its error.
  Expr write(Call call, Span where);
  Value newGenerated(const Expression& call);
  Expr generateName(const Record& copy);

  // translate_steps.cpp
  Value stepPredicate(const Expression& expression, StepPredicate predicate);
  /// The condition of a quantifier, for one item.
  Value conditionOn(const Expression& call, const Value& item);

  // translate_calls.cpp
  Value callFunction(const Expression& call);
  Value passError(const Expression& expression);
  Value callApi(const Expression& expression, Verb verb);
  Value callGet(const Expression& expression, Call call);
  Value callList(const Expression& expression, Call call);
  Call callOf(Verb verb, SourceLine line);
  Value read(Call call);
  void readAtOnce(const Call& call);
  Value emitRead(const Call& call);
  void useCache(Verb verb, int kind);

  // translate_helpers.cpp
  Value helper(const Expression& expression, Helper which);
  Value retryOnConflict(const Expression& call);
  Value createOrWrite(const Expression& call, Helper which);
  void patchBothSections(const Expression& call, const Value& copy, const Record& found, Join& result);
  Call callOn(const Expression& helper, const Value& copy, Verb verb);
  void stop(const Expression& call);
  void enqueue(const Expression& call);
  Value named(const Expression& call);
  Value copyTo(const Expression& call, const std::vector<Value>& arguments);
  /// Runs the function literal that is a call's last argument, and gives its error.
  Expr callLiteral(const Expression& call);

  // translate_assignments.cpp
  void assignment(const Statement& statement);
  void define(int local, const Value& value, Span where);
  /// For the variable of a loop or a quantifier.
  void bindItem(int local, Value item, Span where);
  Expr placeFor(int local);
  void noteSign(int local, const Value& value);
  void assignLocal(const Expression& target, const Value& value);
  void setLocal(int local, const Value& value);
  void repoint(Binding& binding, const Value& value, int assignment);
  /// `pending` is what the rest of the statement has yet to use.
  void assignVariable(const Expression& target, const Value& value, const Value& pending);
  void refuseLostPointer(const Expression& target, const Value& value, const Value& pending) const;

  // translate_statements.cpp
  void scope(const Block& block);
  void statements(const Block& block);
  void statement(const Statement& statement);
  void leaveBlock();
  void ifStatement(const Statement& statement);
  void forEach(const Statement& statement);
  void switchStatement(const Statement& statement);
  void leaveLoop(const Statement& statement);
  void defer(const Statement& statement);
  Value runDeferred(Frame& frame, const Value& results);
  void whileLoop(const Statement& statement);
  bool rounds(const Statement& statement, CarriedLocals& carried, bool listsAreFull);
  void loopBody(const Block& block, const Loop& loop);
  void endRound(const Loop& loop);
  [[nodiscard]] std::vector<Value> valuesOf(const std::vector<int>& locals) const;
  void returnStatement(const Statement& statement);
  void leave(const Value& results, Span where);

  Design& design_;
  const Model& model_;
  const Catalog& catalog_;
  LoweredModel* lowered_ = nullptr;
  CodeBuilder* builder_ = nullptr;
  int agent_ = noAgent;
  bool inPredicate_ = false;
  int blockDepth_ = 0;
  int assignments_ = 0;
  std::map<int, Binding> bindings_;
  bool inMapping_ = false;
  Frame* frame_ = nullptr;
  std::vector<Loop> loops_;
};

}  // namespace probate
