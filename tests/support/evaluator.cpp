// Start at `Evaluator::run`. `execute` runs a statement and `evaluate` an expression. A return, a `try` that fails and
// a mistake leave by exceptions. `maybe` and `oneOf` follow a list of choices, and `evaluateRuns` tries every list.

#include "tests/support/evaluator.h"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace probate::test {

SeenRun Evaluator::run() {
  declareObjects();
  for (const VariableDeclaration& variable : model_.variables) now_.variables.push_back(evaluate(variable.initial));
  now_.cluster.denies = std::bind_front(&Evaluator::denies, this);
  remember();
  try {
    call(model_.agents.at(0).body, {});
  } catch (const Mistake& mistake) {
    mistakes_.insert(mistake.line);
  }
  endStep();
  return seen_;
}

void Evaluator::declareObjects() {
  for (int i = 0; i < std::ssize(model_.objects); ++i) {
    const ObjectDeclaration& object = model_.objects[i];
    for (int index = 0; index < (object.count.given() ? number(object.count) : 1); ++index) {
      std::string path = object.path.text;
      if (object.count.given()) path.replace(path.find("{}"), 2, std::to_string(index));
      names_.push_back({i, object.kind, index, path.substr(0, path.find('/')), path.substr(path.find('/') + 1)});
      locals_[IndexLocal] = numberDatum(index);
      if (holds(object.absent)) continue;
      locals_[SelfLocal] = copyDatum({static_cast<int>(names_.size()) - 1});
      call(object.body, {});
      now_.cluster.create(*locals_[SelfLocal].copy);
    }
  }
}

bool Evaluator::denies(EventType event, const PlainObject& self, const PlainObject& oldSelf) {
  locals_[SelfLocal] = copyDatum(self);
  locals_[OldSelfLocal] = copyDatum(oldSelf);
  locals_[EventLocal] = numberDatum(codeOf(event));
  return std::any_of(model_.denials.begin(), model_.denials.end(), [&](const Denial& denial) {
    return denial.kind == names_[self.name].kind && holds(denial.condition);
  });
}

void Evaluator::remember() { before_ = {now_.cluster, deepCopyOf(listDatum(now_.variables)).items}; }

void Evaluator::endStep() {
  SeenStep step{std::exchange(mistakes_, {})};
  for (std::size_t i = 0; i < model_.variables.size(); ++i) {
    const Type& type = model_.variables[i].type;
    if (type.is(TypeTag::Int) || type.is(TypeTag::Bool)) step.values.push_back(now_.variables[i].number);
  }
  inProperty_ = true;
  for (const PropertyDeclaration& property : model_.properties) step.values.push_back(number(property.condition));
  inProperty_ = false;
  seen_.push_back(std::move(step));
  remember();
}

bool Evaluator::fails(bool condition, Span where) const {
  if (condition && !inProperty_) throw Mistake(where.line.number);
  return condition;
}

void Evaluator::requireRange(const Datum& datum, const Type& type, Span where) {
  if (type.is(TypeTag::Int)) {
    const int low = type.range < 0 ? -256 : number(model_.ranges[type.range].operands[0]);
    const int end = type.range < 0 ? 256 : number(model_.ranges[type.range].operands[1]);
    fails(datum.number < low || datum.number >= end, where);
  }
  for (std::size_t i = 0; i < datum.items.size(); ++i)
    requireRange(datum.items[i], type.elements[type.is(TypeTag::List) ? 0 : i], where);
}

void Evaluator::setLocal(int index, const Datum& datum, Span where) {
  const Local& local = model_.locals[index];
  if (!local.type.is(TypeTag::List) || local.reassigned || local.type.elements[0].range >= 0)
    requireRange(datum, local.type, where);
  locals_[index] = datum;
}

Datum Evaluator::call(const Block& body, const Type& result, const std::vector<Parameter>& namedResults) {
  const Type caller = std::exchange(result_, result);
  std::vector<const Block*> callersDeferred = std::exchange(deferred_, {});
  for (const Parameter& named : namedResults) locals_[named.local] = {};
  Datum results = packed(std::vector<Datum>(resultsOf(result).size()));
  try {
    execute(body);
  } catch (const Returned& returned) {
    results = returned.results;
    for (std::size_t i = 0; i < namedResults.size() && !returned.isBare; ++i)
      locals_[namedResults[i].local] = namedResults.size() == 1 ? results : results.items[i];
  }
  for (; !deferred_.empty(); deferred_.pop_back()) call(*deferred_.back(), {});
  std::vector<Datum> named;
  named.reserve(namedResults.size());
  for (const Parameter& each : namedResults) named.push_back(locals_[each.local]);
  result_ = caller;
  deferred_ = std::move(callersDeferred);
  return named.empty() ? results : packed(named);
}

Evaluator::Flow Evaluator::execute(const Block& block) {
  for (const Statement& statement : block) {
    if (const Flow flow = execute(statement); flow != Flow::Next) return flow;
  }
  return Flow::Next;
}

Evaluator::Flow Evaluator::execute(const Statement& statement) {
  const std::vector<Expression>& values = statement.values;
  switch (statement.form) {
    case StatementForm::Evaluate: evaluate(values[0]); break;
    case StatementForm::Declare:
      if (values.empty()) locals_[statement.targets[0].number] = {};
      if (!values.empty()) setLocal(statement.targets[0].number, evaluate(values[0]), statement.where);
      break;
    case StatementForm::Define:
    case StatementForm::Assign: assign(statement); break;
    case StatementForm::If:
      execute(statement.setup);
      return execute(holds(values[0]) ? statement.body : statement.otherwise);
    case StatementForm::ForEach:
      for (const Datum& item : evaluate(values[0]).items) {
        const int local = statement.targets[0].number;
        locals_[local] = item;
        if (model_.locals[local].reassigned) setLocal(local, item, statement.where);
        if (execute(statement.body) == Flow::Break) break;
      }
      break;
    case StatementForm::While:
      while ((values.empty() || holds(values[0])) && execute(statement.body) != Flow::Break) {
      }
      break;
    case StatementForm::Break: return Flow::Break;
    case StatementForm::Continue: return Flow::Continue;
    case StatementForm::Return: {
      if (values.empty()) throw Returned(packed(std::vector<Datum>(resultsOf(result_).size())), true);
      const Datum results = packed(evaluate(values));
      requireRange(results, result_, statement.where);
      throw Returned(results);
    }
    case StatementForm::Await:
      endStep();
      if (!holds(values[0])) unsupported(values[0]);
      break;
    case StatementForm::Assert:
      if (!holds(values[0])) mistakes_.insert(statement.where.line.number);
      break;
    case StatementForm::Switch: return executeSwitch(statement) == Flow::Continue ? Flow::Continue : Flow::Next;
    case StatementForm::Case: return execute(statement.body);
    case StatementForm::Defer:
      for (std::size_t i = 0; i < values.size(); ++i)
        setLocal(statement.targets[i].number, evaluate(values[i]), values[i].where);
      deferred_.push_back(&statement.body);
      break;
  }
  return Flow::Next;
}

Evaluator::Flow Evaluator::executeSwitch(const Statement& statement) {
  execute(statement.setup);
  const Datum subject = statement.values.empty() ? numberDatum(1) : evaluate(statement.values[0]);
  const Statement* otherwise = nullptr;
  for (const Statement& clause : statement.body) {
    if (clause.values.empty()) otherwise = &clause;
    for (const Expression& value : clause.values) {
      if (std::equal_to<PlainScalar>()(subject, evaluate(value))) return execute(clause);
    }
  }
  return otherwise == nullptr ? Flow::Next : execute(*otherwise);
}

void Evaluator::assignMap(const Statement& statement) {
  const Expression& target = statement.targets[0];
  const Expression& source = statement.values[0];
  const Datum holder = evaluate(target.operands[0]);
  std::map<std::string, PlainScalar> entries;
  if (source.isWholeMap()) {
    entries = entriesOf(source);
  } else if (source.form == Form::Map) {
    const std::vector<Datum> parts = evaluate(source.operands);
    for (std::size_t i = 0; i < parts.size(); i += 2) setEntry(entries, parts[i].text, parts[i + 1]);
  }
  PlainContents& contents = objectOf(holder, target.where).contents;
  (target.form == CopyRead::Labels ? contents.labels : contents.annotations) = entries;
}

void Evaluator::assign(const Statement& statement) {
  if (statement.targets[0].isWholeMap()) return assignMap(statement);
  std::vector<std::vector<Datum>> parts;
  parts.reserve(statement.targets.size());
  for (const Expression& target : statement.targets) parts.push_back(evaluate(target.operands));
  std::vector<Datum> values = evaluate(statement.values);
  if (values.size() < parts.size()) values = Datum(values[0]).items;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Expression& target = statement.targets[i];
    if (target.form == Referent::Local) {
      setLocal(target.number, values[i], target.where);
    } else if (target.form == Referent::Variable) {
      requireRange(values[i], target.type, target.where);
      now_.variables[target.number] = values[i];
    } else if (target.form == CopyRead::Field) {
      requireRange(values[i], target.type, target.where);
      setField(objectOf(parts[i][0], target.where).contents, target.number, values[i]);
    } else if (target.given()) {
      PlainContents& contents = objectOf(parts[i][0], target.where).contents;
      fails(parts[i][1].text.empty(), target.where);
      setEntry(target.form == CopyRead::Label ? contents.labels : contents.annotations, parts[i][1].text, values[i]);
    }
  }
}

void Evaluator::unsupported(const Expression& expression) {
  throw std::logic_error("the evaluator does not know '" + expression.text + "'");
}

std::optional<std::set<SeenRun>> evaluateRuns(const Model& model, int most) {
  std::set<SeenRun> runs;
  Choices choices;
  for (int count = 0; count < most; ++count) {
    runs.insert(Evaluator(model, choices).run());
    if (!choices.advance()) return runs;
  }
  return std::nullopt;
}

}  // namespace probate::test
