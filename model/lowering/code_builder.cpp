#include "model/lowering/code_builder.h"

#include <algorithm>
#include <utility>

#include "base/input_limits.h"

namespace probate {

CodeBuilder::CodeBuilder(Storage storage) : storage_(std::move(storage)), afterMistake_(newLabel()) {}

void CodeBuilder::emit(Instruction instruction) {
  if (auto* assignments = std::get_if<AssignAll>(&instruction)) {
    std::erase_if(*assignments,
                  [](const auto& entry) { return entry.first.isConstant() || entry.first == entry.second; });
  }
  if (auto* fact = std::get_if<Fact>(&instruction)) fact->instruction = static_cast<int>(size());
  if (reachable_) program_.code.push_back(std::move(instruction));
}

CodeLabel CodeBuilder::newLabel() {
  program_.labels.push_back(0);
  jumpedTo_.push_back(false);
  return static_cast<CodeLabel>(jumpedTo_.size()) - 1;
}

void CodeBuilder::place(CodeLabel label) {
  program_.labels[label] = static_cast<int>(size());
  reachable_ = reachable_ || jumpedTo_[label];
}

void CodeBuilder::jumpIf(Expr condition, CodeLabel target) {
  if (!reachable_ || condition.isFalse()) return;
  emit(Jump{condition, target});
  jumpedTo_[target] = true;
  reachable_ = !condition.isTrue();
}

void CodeBuilder::unjump() {
  jumpedTo_[std::get<Jump>(program_.code.back()).target] = false;
  program_.code.pop_back();
}

void CodeBuilder::rewindTo(std::size_t size) {
  program_.code.resize(size);
  reachable_ = true;
}

void CodeBuilder::repeat(CodeLabel head, SourceLine line) {
  emit(Repeat{head, line});
  reachable_ = false;
}

void CodeBuilder::failIf(Expr condition, SourceLine line, const std::string& text) {
  if (condition.isFalse()) return;
  emit(Fact{.kind = Fact::Kind::Mistake, .when = condition, .line = line, .text = text, .endsThread = true});
  jumpIf(condition, afterMistake_);
}

void CodeBuilder::abandonIf(Expr condition, AssignAll assignments) {
  const CodeLabel goesOn = newLabel();
  jumpIf(!condition, goesOn);
  emit(std::move(assignments));
  jumpIf(1, afterMistake_);
  place(goesOn);
}

Expr CodeBuilder::save(Expr value, const std::string& label, TypeTag type) {
  if (value.isConstant() || (value.is(Op::Variable) && saved_.contains(value.variable()))) return value;
  const Expr variable = storage_.scalar(label, value.values(), type);
  assign(variable, value);
  if (!variable.isConstant()) saved_.insert(variable.variable());
  return variable;
}

Value CodeBuilder::save(const Value& value, const Type& type, const std::string& label) {
  Value saved;
  if (value.isView()) {
    saved = copyOf(value.record, type.kind, label);
  } else if (type.is(TypeTag::Copy)) {
    const Expr name = save(choose(value.record[Part::Unnamed], 0, value.record.name()), label + ".name", TypeTag::Ref);
    saved.record.set(Part::Identity, name);
    for (const Value::Home& home : value.homes) {
      saved.homes.push_back({save(home.when, label + ".home"), home.variables});
      Record contents = home.variables;
      if (!home.renames()) contents.set(Part::Identity, name);
      saved.record = choose(saved.homes.back().when, contents, saved.record);
    }
  } else {
    saved.scalar = save(value.scalar, label, type.tag);
  }
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    saved.items.push_back(save(value.items[i], type.elements[type.is(TypeTag::List) ? 0 : i], label));
    saved.items.back().present = save(value.items[i].present, label + ".present");
  }
  return saved;
}

Value CodeBuilder::copyOf(const Record& contents, int kind, const std::string& label) {
  Value copy = contents[Part::Unnamed].isFalse()
                   ? storage_.copyNamed(label, save(contents.name(), label + ".name", TypeTag::Ref), kind)
                   : storage_.copyWithName(label, contents.name().values(), kind);
  AssignAll assignments;
  for (const auto& [slot, variable] : copy.homes[0].variables) assignments.emplace_back(variable, contents[slot]);
  emit(std::move(assignments));
  return copy;
}

Program CodeBuilder::finish(Expr result) {
  program_.result = storage_.scalar("result", result.values());
  const CodeLabel end = newLabel();
  assign(program_.result, result);
  jumpIf(1, end);
  place(afterMistake_);
  assign(program_.result, 0);
  place(end);
  const auto calls = std::count_if(program_.code.begin(), program_.code.end(),
                                   [](const Instruction& each) { return std::holds_alternative<Call>(each); });
  if (calls > mostCallsApart)
    program_.nextCall = storage_.scalar("nextCall", ValueSet::between(0, static_cast<int>(calls)));
  program_.locals = storage_.variables();
  return std::move(program_);
}

void Join::arrive(const Value& value) {
  if (!builder_.reachable()) return;
  if (!type_.is(TypeTag::Void)) {
    const Value saved = builder_.save(value, type_, "result");
    if (values_.empty()) path_ = builder_.storage().scalar("path", ValueSet::between(0, limits::unfoldedSyntax));
    auto same = std::find(values_.begin(), values_.end(), saved);
    if (same == values_.end()) same = values_.insert(same, saved);
    builder_.assign(path_, static_cast<int>(same - values_.begin()));
  }
  builder_.jumpIf(1, exit_);
}

Value Join::finish() {
  builder_.place(exit_);
  if (values_.empty())
    return type_.is(TypeTag::Tuple) ? Value{.items = std::vector<Value>(type_.elements.size())} : Value{};
  Value result = values_[0];
  for (int i = 1; i < std::ssize(values_); ++i) result = choose(equal(path_, i), values_[i], result);
  return result;
}

}  // namespace probate
