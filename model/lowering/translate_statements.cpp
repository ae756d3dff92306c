// Statements as instructions. Start at `body`, which inlines one function. A local that is never assigned again is just
// bound to its saved value. One that is assigned gets variables of its own, unless it holds copies: then, as in Go, it
// is a pointer, and a variable says which assignment came last. `define`, `assign` and `repoint` have those cases.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {

Value Translator::body(const Block& block, const Type& result) {
  Join returns(*builder_, result);
  Join* const caller = std::exchange(returns_, &returns);
  scope(block);
  leave({}, {});
  returns_ = caller;
  return returns.finish();
}

void Translator::leave(const Value& results, Span where) {
  Value complete = results;
  if (returns_->type().is(TypeTag::Tuple)) complete.items.resize(returns_->type().elements.size());
  if (where.line > 0) checkRange(complete, returns_->type(), where, "the result");
  returns_->arrive(complete);
}

void Translator::scope(const Block& block) {
  ++blockDepth_;
  statements(block);
  leaveBlock();
}

void Translator::leaveBlock() {
  std::erase_if(bindings_, [this](const auto& entry) { return entry.second.depth >= blockDepth_; });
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
  (agent_ == noAgent ? design_.inlinedLines : lowered_->codeLines).insert(line);
  builder_->emit(Fact{.kind = Fact::Kind::Reached, .when = 1, .line = line});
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
    case StatementForm::Break: builder_->jumpIf(1, loops_.back().end); break;
    case StatementForm::Continue: builder_->jumpIf(1, loops_.back().next); break;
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

void Translator::assignment(const Statement& statement) {
  const std::vector<Expression>& targets = statement.targets;
  const bool spread = statement.values.size() < targets.size();
  // As in Go, what the targets point to and every value are known before the first is assigned.
  std::vector<std::vector<Value>> parts(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const Expression& operand : targets[i].operands) {
      const Value part = value(operand);
      parts[i].push_back(part.isView() ? part : builder_->save(part, operand.type));
    }
  }
  std::vector<Value> values = spread ? value(statement.values[0]).items : operands(statement.values);
  for (std::size_t i = 0; i < targets.size() && targets.size() > 1; ++i) {
    const Type& type = spread ? statement.values[0].type.elements[i] : statement.values[i].type;
    if (targets[i].given()) values[i] = builder_->save(values[i], type, targets[i].text);
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!parts[i].empty()) {
      assignMember(targets[i], parts[i], values[i]);
    } else if (targets[i].form == Referent::Local && targets[i].acts) {
      define(targets[i].number, values[i], targets[i].where);
    } else if (targets[i].given()) {
      assign(targets[i], values[i]);
    }
  }
}

void Translator::define(int local, const Value& value, Span where) {
  const Local& declared = model_.locals[local];
  const bool points = declared.type.holdsCopies();
  if (declared.reassigned || !declared.type.is(TypeTag::List))
    checkRange(value, declared.type, where, "'" + declared.name + "'");
  bind(local, declared.reassigned && !points ? Value{} : builder_->save(value, declared.type, declared.name));
  if (!declared.reassigned) return;
  Binding& binding = bindings_.at(local);
  if (points)
    binding.pointer =
        builder_->storage().scalar(declared.name + ".pointer", ValueSet::between(0, limits::unfoldedSyntax));
  AssignAll assignments = {{binding.pointer, declared.carried}};
  // A call in a loop fills the same variables each round, so what must outlast the round is kept in a place of its own.
  if (!points || declared.carried) {
    binding.place = builder_->storage().variable(declared.name, declared.type, value.items.size());
    binding.value = choose(nonZero(binding.pointer), binding.value, *binding.place);
    if (!points) store(*binding.place, value, assignments);
  }
  builder_->emit(std::move(assignments));
}

void Translator::pass(int local, const Value& value, Span where) {
  if (builder_ == nullptr) return bind(local, value);
  define(local, value, where);
  ++bindings_.at(local).depth;
}

void Translator::repoint(Binding& binding, const Expression& target, const Value& value) {
  const Value saved = builder_->save(value, target.type, target.text);
  // In the block that defines the local, every later use comes after this assignment.
  if (binding.depth == blockDepth_) {
    binding.value = saved;
    return;
  }
  builder_->assign(binding.pointer, ++binding.assignments);
  binding.value = choose(equal(binding.pointer, binding.assignments), saved, binding.value);
}

void Translator::assign(const Expression& target, const Value& value) {
  Binding* binding = target.form == Referent::Local ? &bindings_.at(target.number) : nullptr;
  if (binding != nullptr && !binding->place) return repoint(*binding, target, value);
  const Value& place = binding != nullptr ? *binding->place : lowered_->variables[target.number];
  if (value.items.size() > place.items.size()) {
    model_.sources.fail(target.where,
                        fmt::format("'{}' has room for {} items, and this list can have {}", target.text,
                                    place.items.size(), value.items.size()),
                        "give the longer list a variable of its own");
  }
  for (const auto& [local, other] : bindings_) {
    if (&other == binding || !sharesHome(place, other.value)) continue;
    model_.sources.fail(target.where,
                        fmt::format("'{}' cannot be assigned here, while '{}' points to a copy that it holds",
                                    target.text, model_.locals[local].name),
                        "use a new variable, or take a .deepCopy()");
  }
  checkRange(value, target.type, target.where, "'" + target.text + "'");
  AssignAll assignments;
  store(place, value, assignments);
  if (binding != nullptr) assignments.emplace_back(binding->pointer, 0);
  builder_->emit(std::move(assignments));
}

void Translator::ifStatement(const Statement& statement) {
  statements(statement.setup);
  if (!builder_->reachable()) return;
  const CodeLabel otherwise = builder_->newLabel();
  const CodeLabel end = builder_->newLabel();
  builder_->jumpIf(!scalar(statement.values[0]), otherwise);
  scope(statement.body);
  if (!statement.otherwise.empty()) builder_->jumpIf(1, end);
  builder_->place(otherwise);
  scope(statement.otherwise);
  builder_->place(end);
}

void Translator::loopBody(const Block& block, CodeLabel end) {
  loops_.push_back({builder_->newLabel(), end});
  scope(block);
  builder_->place(loops_.back().next);
  loops_.pop_back();
}

void Translator::forEach(const Statement& statement) {
  const Value list = builder_->save(value(statement.values[0]), statement.values[0].type, "list");
  const int local = statement.targets[0].number;
  const CodeLabel end = builder_->newLabel();
  for (Value item : list.items) {
    const CodeLabel absent = builder_->newLabel();
    builder_->jumpIf(!std::exchange(item.present, 1), absent);
    if (builder_->reachable()) {
      if (model_.locals[local].reassigned) {
        define(local, item, statement.where);
      } else {
        bind(local, item);
      }
      ++bindings_.at(local).depth;
      loopBody(statement.body, end);
    }
    builder_->place(absent);
  }
  builder_->place(end);
}

void Translator::whileLoop(const Statement& statement) {
  const CodeLabel head = builder_->newLabel();
  const CodeLabel end = builder_->newLabel();
  builder_->place(head);
  if (!statement.values.empty()) builder_->jumpIf(!scalar(statement.values[0]), end);
  loopBody(statement.body, end);
  builder_->repeat(head, statement.where.line);
  builder_->place(end);
}

void Translator::returnStatement(const Statement& statement) {
  if (statement.values.empty()) return leave({}, {});
  const std::vector<Value> results = operands(statement.values);
  leave(results.size() == 1 ? results[0] : Value{.items = results}, statement.where);
}

}  // namespace probate
