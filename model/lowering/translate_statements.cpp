#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/translator.h"
#include "model/lowering/world.h"

namespace probate {

Value Translator::body(const Block& block, const Type& result) {
  Join returns(*coder_, result);
  Join* const caller = std::exchange(returns_, &returns);
  statements(block);
  leave({}, {});
  returns_ = caller;
  return returns.finish();
}

void Translator::leave(const Value& results, Location where) {
  Value complete = results;
  if (returns_->type().is(TypeTag::Tuple)) complete.items.resize(returns_->type().elements.size());
  if (where.line > 0) checkRange(complete, returns_->type(), where, "the result");
  returns_->arrive(complete);
}

void Translator::statements(const Block& block) {
  for (const Statement& each : block) {
    if (coder_->reachable()) statement(each);
  }
}

void Translator::statement(const Statement& statement) {
  const DepthGuard guard = unfold(statement.where);
  const int line = statement.where.line;
  (agent_ == noAgent ? design_.inlinedLines : world_->codeLines).insert(line);
  coder_->emit(Fact{.kind = Fact::Kind::Reached, .when = 1, .line = line});
  switch (statement.form) {
    case StatementForm::Evaluate: value(statement.values[0]); break;
    case StatementForm::Declare:
      define(statement.targets[0].number, statement.values.empty() ? Value{.present = 0} : value(statement.values[0]),
             statement.where);
      break;
    case StatementForm::Define:
    case StatementForm::Assign: assignment(statement); break;
    case StatementForm::If: ifStatement(statement); break;
    case StatementForm::ForEach: forEach(statement); break;
    case StatementForm::While: whileLoop(statement); break;
    case StatementForm::Break: coder_->jumpIf(1, loops_.back().end); break;
    case StatementForm::Continue: coder_->jumpIf(1, loops_.back().next); break;
    case StatementForm::Return: returnStatement(statement); break;
    case StatementForm::Await:
      coder_->emit(Call{.verb = Verb::Await, .line = line});
      coder_->emit(Require{scalar(statement.values[0])});
      break;
    case StatementForm::Assert:
      coder_->emit(Fact{
          .kind = Fact::Kind::Mistake, .when = !scalar(statement.values[0]), .line = line, .text = "the assert fails"});
      break;
  }
}

void Translator::assignment(const Statement& statement) {
  const std::vector<Expression>& targets = statement.targets;
  const bool spread = statement.values.size() < targets.size();
  std::vector<Value> values = spread ? value(statement.values[0]).items : operands(statement.values);
  const auto acts = [](const Expression& operand) { return operand.acts; };
  // As in Go, every value is known before the first is assigned.
  if (targets.size() > 1 || std::any_of(targets[0].operands.begin(), targets[0].operands.end(), acts)) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Type& type = spread ? statement.values[0].type.elements[i] : statement.values[i].type;
      if (targets[i].given()) values[i] = coder_->save(values[i], type, targets[i].text);
    }
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i].form == Form::Local && targets[i].acts) {
      define(targets[i].number, values[i], targets[i].where);
    } else if (targets[i].given()) {
      assign(targets[i], values[i]);
    }
  }
}

void Translator::define(int local, const Value& value, Location where) {
  const Local& declared = model_.locals[local];
  if (declared.reassigned || !declared.type.is(TypeTag::List))
    checkRange(value, declared.type, where, "'" + declared.name + "'");
  if (!declared.reassigned) return bind(local, coder_->save(value, declared.type, declared.name));
  const Value place = coder_->storage().variable(declared.name, declared.type, value.items.size());
  AssignAll assignments;
  store(place, value, assignments);
  coder_->emit(std::move(assignments));
  bindings_.insert_or_assign(local, Binding{place, place});
}

void Translator::pass(int local, const Value& value, Location where) {
  const Local& declared = model_.locals[local];
  if (coder_ == nullptr) return bind(local, value);
  if (!declared.reassigned || !declared.type.is(TypeTag::Copy)) return define(local, value, where);
  // Assigning to the local points it elsewhere, and leaves the caller's copy as it is.
  const Value shared = coder_->save(value, declared.type, declared.name);
  const Value own = coder_->storage().variable(declared.name, declared.type);
  const Expr stillShared = coder_->storage().scalar(declared.name + ".shared", ValueSet::boolean());
  coder_->assign(stillShared, 1);
  bindings_.insert_or_assign(local, Binding{choose(stillShared, shared, own), own, stillShared});
}

void Translator::assign(const Expression& target, const Value& value) {
  if (target.form != Form::Local && target.form != Form::Variable) return assignMember(target, value);
  const bool isLocal = target.form == Form::Local;
  const Value& place = isLocal ? *bindings_.at(target.number).place : world_->variables[target.number];
  if (value.items.size() > place.items.size()) {
    model_.source.fail(target.where,
                       fmt::format("'{}' has room for {} items, and this list can have {}", target.text,
                                   place.items.size(), value.items.size()),
                       "give the longer list a variable of its own");
  }
  checkRange(value, target.type, target.where, "'" + target.text + "'");
  AssignAll assignments;
  store(place, value, assignments);
  if (isLocal) assignments.emplace_back(bindings_.at(target.number).stillShared, 0);
  coder_->emit(std::move(assignments));
}

void Translator::ifStatement(const Statement& statement) {
  statements(statement.setup);
  if (!coder_->reachable()) return;
  const CodeLabel otherwise = coder_->newLabel();
  const CodeLabel end = coder_->newLabel();
  coder_->jumpIf(!scalar(statement.values[0]), otherwise);
  statements(statement.body);
  if (!statement.otherwise.empty()) coder_->jumpIf(1, end);
  coder_->place(otherwise);
  statements(statement.otherwise);
  coder_->place(end);
}

void Translator::loopBody(const Block& block, CodeLabel end) {
  loops_.push_back({coder_->newLabel(), end});
  statements(block);
  coder_->place(loops_.back().next);
  loops_.pop_back();
}

void Translator::forEach(const Statement& statement) {
  const Value list = coder_->save(value(statement.values[0]), statement.values[0].type, "list");
  const int local = statement.targets[0].number;
  const CodeLabel end = coder_->newLabel();
  for (Value item : list.items) {
    const CodeLabel absent = coder_->newLabel();
    coder_->jumpIf(!std::exchange(item.present, 1), absent);
    if (coder_->reachable()) {
      if (model_.locals[local].reassigned) {
        pass(local, item, statement.where);
      } else {
        bind(local, item);
      }
      loopBody(statement.body, end);
    }
    coder_->place(absent);
  }
  coder_->place(end);
}

void Translator::whileLoop(const Statement& statement) {
  const CodeLabel head = coder_->newLabel();
  const CodeLabel end = coder_->newLabel();
  coder_->place(head);
  if (!statement.values.empty()) coder_->jumpIf(!scalar(statement.values[0]), end);
  loopBody(statement.body, end);
  coder_->repeat(head, statement.where.line);
  coder_->place(end);
}

void Translator::returnStatement(const Statement& statement) {
  if (statement.values.empty()) return leave({}, {});
  const std::vector<Value> results = operands(statement.values);
  leave(results.size() == 1 ? results[0] : Value{.items = results}, statement.where);
}

}  // namespace probate
