// Statements as instructions. Start at `body`, which inlines one function. A loop over a list is unrolled. Any other
// loop jumps back, so the lists and copies that it assigns go through CarriedLocals when a round ends.

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/lowering/carried_locals.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {

Value Translator::body(const Block& block, const Type& result, const std::vector<Parameter>& namedResults) {
  Frame frame{Join(*builder_, result), ++blockDepth_};
  Frame* const caller = std::exchange(frame_, &frame);
  for (const Parameter& each : namedResults)
    define(frame.namedResults.emplace_back(each.local), {.present = 0}, each.name.where);
  scope(block);
  leave(packed(valuesOf(frame.namedResults)), {});
  Value results = runDeferred(frame, frame.returns.finish());
  leaveBlock();
  frame_ = caller;
  return results;
}

void Translator::mapping(const Expression& names, const std::function<void(const std::vector<Value>&)>& returns) {
  Frame frame{Join(*builder_, {})};
  frame_ = &frame;
  inMapping_ = true;
  returns(oneOrMany(names));
  frame.returns.finish();
  frame_ = nullptr;
}

void Translator::leave(const Value& results, Span where) {
  Value complete = results;
  const Type& type = frame_->returns.type();
  if (type.is(TypeTag::Tuple)) complete.items.resize(type.elements.size());
  if (where.line > 0) checkRange(complete, type, where, "the result");
  frame_->returns.arrive(complete);
}

void Translator::defer(const Statement& statement) {
  const std::vector<Value> arguments = operands(statement.values);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    bind(statement.targets[i].number, builder_->save(arguments[i], statement.targets[i].type, "deferred"));
  // What it can see has to outlast the blocks that define it, and go on following assignments.
  for (auto& [local, binding] : bindings_) {
    if (binding.layers[0].depth > frame_->depth)
      binding.layers.insert(binding.layers.begin(), {frame_->depth, Value(binding.value())});
  }
  const Expr isReached = builder_->storage().scalar("defers", ValueSet::boolean());
  builder_->assign(isReached, 1);
  frame_->deferred.emplace_back(&statement, isReached);
}

/// Every return leads here, so each deferred call is in the code once.
Value Translator::runDeferred(Frame& frame, const Value& results) {
  if (frame.deferred.empty()) return results;
  const std::vector<int>& named = frame.namedResults;
  for (std::size_t i = 0; i < named.size(); ++i) setLocal(named[i], named.size() == 1 ? results : results.items[i]);
  for (auto each = frame.deferred.rbegin(); each != frame.deferred.rend(); ++each) {
    const CodeLabel skipped = builder_->newLabel();
    builder_->jumpIf(!each->second, skipped);
    builder_->assign(each->second, 0);
    body(each->first->body, {});
    builder_->place(skipped);
  }
  return named.empty() ? results : builder_->save(packed(valuesOf(named)), frame.returns.type(), "result");
}

void Translator::scope(const Block& block) {
  ++blockDepth_;
  statements(block);
  leaveBlock();
}

void Translator::leaveBlock() {
  for (auto& entry : bindings_) {
    if (entry.second.layers.back().depth >= blockDepth_) entry.second.layers.pop_back();
  }
  std::erase_if(bindings_, [](const auto& entry) { return entry.second.layers.empty(); });
  --blockDepth_;
}

void Translator::statements(const Block& block) {
  for (const Statement& each : block) {
    if (builder_->reachable()) statement(each);
  }
}

void Translator::statement(const Statement& statement) {
  const DepthGuard guard = unfold(statement.where);
  const SourceLine line = statement.where.line;
  (agent_ == noAgent || inMapping_ ? design_.inlinedLines : lowered_->codeLines).insert(line);
  builder_->emit(Fact{Fact::Kind::Reached, 1, statement.where.column, statement.form == StatementForm::Return, line});
  switch (statement.form) {
    case StatementForm::Evaluate: value(statement.values[0]); break;
    case StatementForm::Declare:
      define(statement.targets[0].number, statement.values.empty() ? Value{.present = 0} : value(statement.values[0]),
             statement.where);
      break;
    case StatementForm::Define:
    case StatementForm::Assign: assignment(statement); break;
    case StatementForm::If:
      ++blockDepth_;
      ifStatement(statement);
      leaveBlock();
      break;
    case StatementForm::ForEach: forEach(statement); break;
    case StatementForm::While: whileLoop(statement); break;
    case StatementForm::Switch:
      ++blockDepth_;
      switchStatement(statement);
      leaveBlock();
      break;
    case StatementForm::Case: throw InternalError("a case is outside its switch");
    case StatementForm::Defer: defer(statement); break;
    case StatementForm::Break:
    case StatementForm::Continue: leaveLoop(statement); break;
    case StatementForm::Return: returnStatement(statement); break;
    case StatementForm::Await:
      builder_->emit(Call{.verb = Verb::Await, .line = line});
      builder_->emit(Require{scalar(statement.values[0])});
      break;
    case StatementForm::Assert:
      builder_->emit(Fact{
          .kind = Fact::Kind::Mistake, .when = !scalar(statement.values[0]), .line = line, .text = "the assert fails"});
      break;
  }
}

void Translator::ifStatement(const Statement& statement) {
  statements(statement.setup);
  if (!builder_->reachable()) return;
  const CodeLabel otherwise = builder_->newLabel();
  const CodeLabel end = builder_->newLabel();
  const Expr condition = scalar(statement.values[0]);
  if (!condition.isConstant())
    builder_->emit(Fact{Fact::Kind::Branched, 1, statement.where.column, condition, statement.where.line});
  builder_->jumpIf(!condition, otherwise);
  scope(statement.body);
  if (!statement.otherwise.empty()) builder_->jumpIf(1, end);
  builder_->place(otherwise);
  scope(statement.otherwise);
  builder_->place(end);
}

void Translator::switchStatement(const Statement& statement) {
  statements(statement.setup);
  if (!builder_->reachable()) return;
  const Expr subject = statement.values.empty()
                           ? 1
                           : builder_->save(scalar(statement.values[0]), "switch", statement.values[0].type.tag);
  const CodeLabel end = builder_->newLabel();
  loops_.push_back({.end = end, .isSwitch = true});
  for (const Statement& clause : statement.body) {
    if (clause.values.empty() || !builder_->reachable()) continue;
    Expr matches;
    for (const Expression& each : clause.values)
      matches =
          branch(
              matches, {TypeTag::Bool}, [] { return Value{1}; }, [&] { return Value{equal(subject, scalar(each))}; })
              .scalar;
    const CodeLabel next = builder_->newLabel();
    if (!matches.isConstant())
      builder_->emit(Fact{Fact::Kind::Branched, 1, clause.where.column, matches, clause.where.line});
    builder_->jumpIf(!matches, next);
    scope(clause.body);
    builder_->jumpIf(1, end);
    builder_->place(next);
  }
  for (const Statement& clause : statement.body) {
    if (clause.values.empty()) scope(clause.body);
  }
  loops_.pop_back();
  builder_->place(end);
}

void Translator::leaveLoop(const Statement& statement) {
  const bool breaks = statement.form == StatementForm::Break;
  const Loop loop =
      *std::find_if(loops_.rbegin(), loops_.rend(), [&](const Loop& each) { return breaks || !each.isSwitch; });
  endRound(loop);
  builder_->jumpIf(1, breaks ? loop.end : loop.next);
}

void Translator::loopBody(const Block& block, const Loop& loop) {
  loops_.push_back(loop);
  ++blockDepth_;
  statements(block);
  endRound(loop);
  leaveBlock();
  builder_->place(loop.next);
  loops_.pop_back();
}

void Translator::forEach(const Statement& statement) {
  const Value list = builder_->save(value(statement.values[0]), statement.values[0].type, "list");
  const int local = statement.targets[0].number;
  const CodeLabel end = builder_->newLabel();
  for (const Value& item : list.items) {
    const CodeLabel absent = builder_->newLabel();
    builder_->jumpIf(!item.present, absent);
    if (builder_->reachable()) {
      bindItem(local, item, statement.where);
      ++bindings_.at(local).layers[0].depth;
      loopBody(statement.body, {builder_->newLabel(), end});
    }
    builder_->place(absent);
  }
  builder_->place(end);
}

void Translator::whileLoop(const Statement& statement) {
  std::vector<int> locals;
  std::copy_if(statement.carried.begin(), statement.carried.end(), std::back_inserter(locals),
               [this](int local) { return !bindings_.at(local).lastAssignment.isConstant(); });
  CarriedLocals carried(builder_->storage(), model_, std::move(locals));
  const std::map<int, Binding> before = bindings_;
  const std::size_t start = builder_->size();
  // With `append`, each translation can find the lists longer than the one before.
  constexpr int translationsToSettle = 3;
  for (int done = 0;
       !rounds(statement, carried, model_.usesAppend && done >= translationsToSettle + design_.capacity.items);
       ++done) {
    builder_->rewindTo(start);
    bindings_ = before;
  }
}

/// False if a round can end with a longer list, or a pointer to somewhere else, than its code was written for.
bool Translator::rounds(const Statement& statement, CarriedLocals& carried, bool listsAreFull) {
  Loop loop{builder_->newLabel(), builder_->newLabel(), &carried, ++assignments_, blockDepth_};
  if (listsAreFull) loop.isFull = statement.where;
  builder_->emit(carried.carry(valuesOf(carried.locals())));
  const std::vector<Value> kept = carried.values();
  for (std::size_t i = 0; i < kept.size(); ++i) repoint(bindings_.at(carried.locals()[i]), kept[i], loop.assignment);

  const CodeLabel head = builder_->newLabel();
  const CodeLabel goesOn = builder_->newLabel();
  builder_->place(head);
  builder_->jumpIf(statement.values.empty() ? 1 : scalar(statement.values[0]), goesOn);
  endRound(loop);
  builder_->jumpIf(1, loop.end);
  builder_->place(goesOn);
  loopBody(statement.body, loop);
  builder_->repeat(head, statement.where.line);
  builder_->place(loop.end);
  for (std::size_t i = 0; i < kept.size(); ++i) bindings_.at(carried.locals()[i]).layers.back().value = kept[i];
  return carried.values() == kept;
}

void Translator::endRound(const Loop& loop) {
  if (loop.carried == nullptr || !builder_->reachable()) return;
  std::vector<Value> values = valuesOf(loop.carried->locals());
  const std::vector<Value> kept = loop.carried->values();
  if (values == kept) return;
  for (std::size_t i = 0; i < values.size() && loop.isFull; ++i)
    values[i] = fitted(values[i], kept[i].items.size(), *loop.isFull, model_.locals[loop.carried->locals()[i]].name);
  AssignAll assignments = loop.carried->carry(values);
  Expr assigned;
  for (const int local : loop.carried->locals()) {
    const Binding& binding = bindings_.at(local);
    assigned = assigned || binding.layers.back().depth > loop.depth || differ(binding.lastAssignment, loop.assignment);
    assignments.emplace_back(binding.lastAssignment, loop.assignment);
  }
  // A round that assigns nothing must leave the very same expressions, or the executor cannot tell that it spins.
  for (auto& [variable, value] : assignments) value = choose(assigned, value, variable);
  builder_->emit(std::move(assignments));
}

std::vector<Value> Translator::valuesOf(const std::vector<int>& locals) const {
  std::vector<Value> values;
  values.reserve(locals.size());
  for (const int local : locals) values.push_back(bindings_.at(local).value());
  return values;
}

void Translator::returnStatement(const Statement& statement) {
  if (statement.values.empty()) return leave(packed(valuesOf(frame_->namedResults)), {});
  leave(packed(operands(statement.values)), statement.where);
}

}  // namespace probate
