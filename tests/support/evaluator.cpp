// Start at `Evaluator::run`. `execute` runs a statement and `evaluate` an expression. A return, a `try` that fails and
// a mistake leave by exceptions. `maybe` and `oneOf` follow a list of choices, and `evaluateRuns` tries every list.

#include "tests/support/evaluator.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/overloaded.h"
#include "tests/support/plain_cluster.h"

namespace probate::test {
namespace {

struct Datum : PlainScalar {
  std::shared_ptr<PlainObject> copy;
  /// Of a list or a tuple.
  std::vector<Datum> items;
};

Datum numberDatum(int number) { return {{number}}; }
Datum errorDatum(ErrorCode code) { return numberDatum(codeOf(code)); }
Datum copyDatum(PlainObject object) { return {{}, std::make_shared<PlainObject>(std::move(object))}; }
Datum listDatum(std::vector<Datum> items) { return {{}, nullptr, std::move(items)}; }
Datum packed(std::vector<Datum> results) { return results.size() == 1 ? results[0] : listDatum(std::move(results)); }

Datum deepCopyOf(Datum datum) {
  if (datum.copy) return copyDatum(*datum.copy);
  for (Datum& item : datum.items) item = deepCopyOf(item);
  return datum;
}

template <typename Key>
Datum entryOf(const std::map<Key, PlainScalar>& map, const Key& key) {
  return {map.contains(key) ? map.at(key) : PlainScalar{}};
}

template <typename Key>
void setEntry(std::map<Key, PlainScalar>& map, const Key& key, const PlainScalar& value) {
  map[key] = value;
  if (value == PlainScalar{}) map.erase(key);
}

[[noreturn]] void unsupported(const Expression& expression) {
  throw std::logic_error("the evaluator does not know '" + expression.text + "'");
}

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

class Evaluator {
 public:
  Evaluator(const Model& model, Choices& choices) : model_(model), choices_(choices), locals_(model.locals.size()) {}

  SeenRun run() {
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

 private:
  struct Returned : std::exception {
    explicit Returned(Datum given) : results(std::move(given)) {}
    Datum results;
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

  void declareObjects() {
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

  bool denies(EventType event, const PlainObject& self, const PlainObject& oldSelf) {
    locals_[SelfLocal] = copyDatum(self);
    locals_[OldSelfLocal] = copyDatum(oldSelf);
    locals_[EventLocal] = numberDatum(codeOf(event));
    return std::any_of(model_.denials.begin(), model_.denials.end(), [&](const Denial& denial) {
      return denial.kind == names_[self.name].kind && holds(denial.condition);
    });
  }

  void remember() { before_ = {now_.cluster, deepCopyOf(listDatum(now_.variables)).items}; }

  void endStep() {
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

  /// A property reads zero values where code would stop.
  bool fails(bool condition, Span where) const {
    if (condition && !inProperty_) throw Mistake(where.line.number);
    return condition;
  }

  void requireRange(const Datum& datum, const Type& type, Span where) {
    if (type.is(TypeTag::Int)) {
      const int low = type.range < 0 ? -256 : number(model_.ranges[type.range].operands[0]);
      const int end = type.range < 0 ? 256 : number(model_.ranges[type.range].operands[1]);
      fails(datum.number < low || datum.number >= end, where);
    }
    for (std::size_t i = 0; i < datum.items.size(); ++i)
      requireRange(datum.items[i], type.elements[type.is(TypeTag::List) ? 0 : i], where);
  }

  void setLocal(int index, const Datum& datum, Span where) {
    const Local& local = model_.locals[index];
    if (!local.type.is(TypeTag::List) || local.reassigned || local.type.elements[0].range >= 0)
      requireRange(datum, local.type, where);
    locals_[index] = datum;
  }

  PlainObject& objectOf(const Datum& datum, Span where) { return fails(!datum.copy, where) ? nothing_ : *datum.copy; }

  Datum call(const Block& body, const Type& result) {
    const Type caller = std::exchange(result_, result);
    Datum results = packed(std::vector<Datum>(resultsOf(result).size()));
    try {
      execute(body);
    } catch (const Returned& returned) {
      results = returned.results;
    }
    result_ = caller;
    return results;
  }

  Flow execute(const Block& block) {
    for (const Statement& statement : block) {
      if (const Flow flow = execute(statement); flow != Flow::Next) return flow;
    }
    return Flow::Next;
  }

  Flow execute(const Statement& statement) {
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
        if (values.empty()) throw Returned(packed(std::vector<Datum>(resultsOf(result_).size())));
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
    }
    return Flow::Next;
  }

  void assign(const Statement& statement) {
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
        setEntry(objectOf(parts[i][0], target.where).contents.fields, target.number, values[i]);
      } else if (target.given()) {
        PlainContents& contents = objectOf(parts[i][0], target.where).contents;
        fails(parts[i][1].text.empty(), target.where);
        setEntry(target.form == CopyRead::Label ? contents.labels : contents.annotations, parts[i][1].text, values[i]);
      }
    }
  }

  int number(const Expression& expression) { return evaluate(expression).number; }
  bool holds(const Expression& expression) { return number(expression) != 0; }

  std::vector<Datum> evaluate(const std::vector<Expression>& expressions) {
    std::vector<Datum> values;
    values.reserve(expressions.size());
    for (const Expression& expression : expressions) values.push_back(evaluate(expression));
    return values;
  }

  Datum evaluate(const Expression& expression) {
    return std::visit(Overloaded{[&](ListOperation) -> Datum { unsupported(expression); },
                                 [&](auto form) { return evaluate(expression, form); }},
                      expression.form);
  }

  Datum evaluate(const Expression& expression, Form form) {
    if (form == Form::Omitted) return {};
    if (form == Form::Constant) return numberDatum(expression.number);
    if (form == Form::String) return {{0, expression.text}};
    if (form == Form::Maybe) return numberDatum(choices_.next(2));
    if (form == Form::List || form == Form::Map) return listDatum(evaluate(expression.operands));
    if (form != Form::Try) unsupported(expression);
    const Datum given = evaluate(expression.operands[0]);
    std::vector<Datum> results = expression.operands[0].type.is(TypeTag::Tuple) ? given.items : std::vector{given};
    const Datum error = results.back();
    results.pop_back();
    if (error.number == 0) return packed(results);
    const std::vector<Type> types = resultsOf(result_);
    std::vector<Datum> returned(types.size());
    if (!types.empty() && types.back().is(TypeTag::Error)) returned.back() = error;
    throw Returned(packed(returned));
  }

  Datum evaluate(const Expression& expression, Connective connective) {
    const bool first = holds(expression.operands[0]);
    switch (connective) {
      case Connective::Conditional: return evaluate(expression.operands[first ? 1 : 2]);
      case Connective::Implies: return numberDatum(!first || holds(expression.operands[1]));
      case Connective::Or: return numberDatum(first || holds(expression.operands[1]));
      case Connective::And: break;
    }
    return numberDatum(first && holds(expression.operands[1]));
  }

  Datum evaluate(const Expression& expression, Operator op) {
    const std::vector<Datum> values = evaluate(expression.operands);
    const PlainScalar& first = values.front();
    const PlainScalar& second = values.back();
    const int a = first.number;
    const int b = second.number;
    Datum range;
    switch (op) {
      case Operator::Not: return numberDatum(a == 0);
      case Operator::Negate: return numberDatum(-a);
      case Operator::Equal: return numberDatum(first == second);
      case Operator::NotEqual: return numberDatum(first != second);
      case Operator::Less: return numberDatum(a < b);
      case Operator::LessOrEqual: return numberDatum(a <= b);
      case Operator::Greater: return numberDatum(a > b);
      case Operator::GreaterOrEqual: return numberDatum(a >= b);
      case Operator::Add: return numberDatum(a + b);
      case Operator::Subtract: return numberDatum(a - b);
      case Operator::Multiply: return numberDatum(a * b);
      case Operator::Remainder: return numberDatum(fails(b == 0, expression.where) ? 0 : a % b);
      case Operator::In:
        return numberDatum(std::any_of(values[1].items.begin(), values[1].items.end(),
                                       [&](const PlainScalar& item) { return item == first; }));
      case Operator::Element:
        return fails(b < 0 || b >= std::ssize(values[0].items), expression.where) ? Datum{} : values[0].items[b];
      case Operator::Range: break;
    }
    for (int i = a; i < b; ++i) range.items.push_back(numberDatum(i));
    return range;
  }

  [[nodiscard]] Datum namesWith(int DeclaredName::*member, int value) const {
    Datum list;
    for (int name = 1; name < std::ssize(names_); ++name) {
      if (names_[name].*member == value) list.items.push_back(numberDatum(name));
    }
    return list;
  }

  Datum evaluate(const Expression& expression, Referent referent) {
    switch (referent) {
      case Referent::Local: return locals_[expression.number];
      case Referent::Constant: return evaluate(model_.constants[expression.number].value);
      case Referent::Variable: return now_.variables[expression.number];
      case Referent::KindNames: return namesWith(&DeclaredName::kind, expression.number);
      case Referent::Object: {
        const Datum names = namesWith(&DeclaredName::declaration, expression.number);
        return expression.type.is(TypeTag::List) ? names : names.items[0];
      }
      case Referent::Option:
      case Referent::Budget:
      case Referent::Idle: unsupported(expression);
      case Referent::FunctionCall: break;
    }
    const FunctionDeclaration& function = model_.functions[expression.number];
    const std::vector<Datum> arguments = evaluate(expression.operands);
    for (std::size_t i = 0; i < arguments.size(); ++i)
      setLocal(function.parameters[i].local, arguments[i], expression.operands[i].where);
    return call(function.body, expression.type);
  }

  int nameOf(const Expression& expression) {
    const int name = number(expression);
    fails(name == 0, expression.where);
    return name;
  }

  Datum evaluate(const Expression& expression, NameRead read) {
    const Expression& operand = expression.operands[0];
    switch (read) {
      case NameRead::LiveState: return copyDatum(now_.cluster.get(nameOf(operand)));
      case NameRead::Index: return numberDatum(names_[nameOf(operand)].index);
      case NameRead::Namespace: return {{0, names_[nameOf(operand)].space}};
      case NameRead::NameText: return {{0, names_[nameOf(operand)].text}};
      case NameRead::OfKind: break;
    }
    const int name = number(operand);
    return numberDatum(fails(name != 0 && names_[name].kind != expression.type.kind, expression.where) ? 0 : name);
  }

  Datum evaluate(const Expression& expression, CopyRead read) {
    const std::vector<Datum> values = evaluate(expression.operands);
    if (read == CopyRead::Exists && !values[0].copy) return {};
    const PlainObject& object = objectOf(values[0], expression.where);
    const PlainContents& contents = object.contents;
    const Datum& argument = values.back();
    switch (read) {
      case CopyRead::NameOf: return numberDatum(object.name);
      case CopyRead::Exists: return numberDatum(object.uid != 0);
      case CopyRead::Terminating: return numberDatum(object.terminating);
      case CopyRead::Uid: return numberDatum(object.uid);
      case CopyRead::Controller: {
        const auto found = std::find_if(contents.owners.begin(), contents.owners.end(),
                                        [](const auto& owner) { return owner.second.isController; });
        return numberDatum(found == contents.owners.end() ? 0 : found->first);
      }
      case CopyRead::HasOwners: return numberDatum(!contents.owners.empty());
      case CopyRead::Field: return entryOf(contents.fields, expression.number);
      case CopyRead::Label: return entryOf(contents.labels, argument.text);
      case CopyRead::Annotation: return entryOf(contents.annotations, argument.text);
      case CopyRead::HasFinalizer: return numberDatum(contents.finalizerIndex(argument.text) >= 0);
      case CopyRead::FinalizerIndex: return numberDatum(contents.finalizerIndex(argument.text));
      case CopyRead::DeepCopy: return copyDatum(object);
      case CopyRead::CopyTo:
        fails(names_[argument.number].kind != names_[object.name].kind, expression.where);
        return copyDatum({.name = argument.number, .contents = contents});
      case CopyRead::Generation: unsupported(expression);
      case CopyRead::OwnedBy: break;
    }
    if (!expression.operands[1].type.is(TypeTag::Copy)) return numberDatum(contents.owners.contains(argument.number));
    const PlainObject& owner = objectOf(argument, expression.where);
    return numberDatum(contents.owners.contains(owner.name) && contents.owners.at(owner.name).uid == owner.uid);
  }

  Datum evaluate(const Expression& expression, CopyChange change) {
    const std::vector<Datum> values = evaluate(expression.operands);
    PlainContents& contents = objectOf(values[0], expression.where).contents;
    const PlainContents before = contents;
    switch (change) {
      case CopyChange::AddFinalizer:
        fails(values[1].text.empty(), expression.where);
        if (contents.finalizerIndex(values[1].text) < 0) contents.finalizers.push_back(values[1].text);
        break;
      case CopyChange::RemoveFinalizer: std::erase(contents.finalizers, values[1].text); break;
      case CopyChange::ClearFinalizers: contents.finalizers.clear(); break;
      case CopyChange::RemoveOwner: contents.owners.erase(values[1].number); break;
      case CopyChange::ClearOwners: contents.owners.clear(); break;
      case CopyChange::AddOwner:
      case CopyChange::SetController: {
        const PlainObject& owner = objectOf(values[1], expression.where);
        fails(owner.uid == 0, expression.where);
        if (change == CopyChange::SetController) return errorDatum(setController(contents, owner));
        contents.owners[owner.name] = {owner.uid, values[2].number != 0, values[3].number != 0};
      }
    }
    return numberDatum(contents != before);
  }

  static ErrorCode setController(PlainContents& contents, const PlainObject& owner) {
    for (const auto& [name, other] : contents.owners) {
      if (other.isController && name != owner.name) return ErrorCode::Failed;
    }
    contents.owners[owner.name] = {owner.uid, true, true};
    return ErrorCode::None;
  }

  Datum evaluate(const Expression& expression, BuiltIn function) {
    if (function == BuiltIn::New) return copyDatum({nameOf(expression.operands[0])});
    const std::vector<Datum> values = evaluate(expression.operands);
    if (function == BuiltIn::OneOf) return values[choices_.next(static_cast<int>(values.size()))];
    if (function == BuiltIn::Len) return numberDatum(static_cast<int>(values[0].items.size()));
    return values[0].number == codeOf(ErrorCode::NotFound) ? Datum{} : values[0];
  }

  Datum evaluate(const Expression& expression, Quantifier quantifier) {
    int count = 0;
    for (const Datum& item : evaluate(expression.operands[0]).items) {
      locals_[expression.number] = item;
      const bool meets = holds(expression.operands[1]);
      if (quantifier == (meets ? Quantifier::Any : Quantifier::All)) return numberDatum(meets);
      count += meets ? 1 : 0;
    }
    return numberDatum(quantifier == Quantifier::Count ? count : quantifier == Quantifier::All);
  }

  Datum evaluate(const Expression& expression, StepPredicate predicate) {
    if (predicate == StepPredicate::By) return numberDatum(expression.number != collectorAgent);
    if (predicate == StepPredicate::Old) {
      std::swap(now_, before_);
      Datum old = evaluate(expression.operands[0]);
      std::swap(now_, before_);
      return old;
    }
    const int name = number(expression.operands[0]);
    const PlainObject was = before_.cluster.get(name);
    const PlainObject is = now_.cluster.get(name);
    if (predicate == StepPredicate::Created) return numberDatum(was.uid == 0 && is.uid != 0);
    if (predicate == StepPredicate::Gone) return numberDatum(was.uid != 0 && is.uid == 0);
    return numberDatum(was.uid != 0 && !was.terminating && (is.uid == 0 || is.terminating));
  }

  Datum callLiteral(const Expression& helper) {
    return call(model_.literals[helper.operands.back().number], {TypeTag::Error});
  }

  Datum evaluate(const Expression& expression, Helper helper) {
    switch (helper) {
      case Helper::Fresh: return numberDatum(now_.cluster.unique());
      case Helper::CreateOrUpdate: return createOrUpdate(expression);
      case Helper::RetryOnConflict:
        for (int tries = 1;; ++tries) {
          Datum error = callLiteral(expression);
          if (tries == 5 || error.number != codeOf(ErrorCode::Conflict)) return error;
        }
      case Helper::Enqueue: unsupported(expression);
      case Helper::Named: break;
    }
    const std::vector<Datum> values = evaluate(expression.operands);
    for (const Datum& name : values[0].items) {
      if (names_[name.number].text == values[1].text) return name;
    }
    return {};
  }

  Datum createOrUpdate(const Expression& expression) {
    const Datum argument = evaluate(expression.operands[0]);
    PlainObject& object = objectOf(argument, expression.where);
    endStep();
    const PlainObject found = now_.cluster.get(object.name);
    if (found.uid != 0) object = found;
    Datum error = callLiteral(expression);
    if (error.number != 0 || (found.uid != 0 && object.contents == found.contents)) return error;
    endStep();
    return errorDatum(found.uid != 0 ? now_.cluster.update(object) : now_.cluster.create(object));
  }

  Datum list(int kind, const std::vector<Datum>& labels) {
    Datum items;
    for (const Datum& name : namesWith(&DeclaredName::kind, kind).items) {
      const PlainObject object = now_.cluster.get(name.number);
      bool matches = object.uid != 0;
      for (std::size_t i = 0; i < labels.size(); i += 2)
        matches = matches && entryOf(object.contents.labels, labels[i].text).text == labels[i + 1].text;
      if (matches) items.items.push_back(copyDatum(object));
    }
    return listDatum({items, {}});
  }

  Datum evaluate(const Expression& expression, Verb verb) {
    const std::vector<Datum> values = evaluate(expression.operands);
    const int name = values[0].copy ? values[0].copy->name : values[0].number;
    fails(name == 0 && verb != Verb::List, expression.where);
    endStep();
    if (verb == Verb::List) return list(expression.operands[0].number, values[2].items);
    if (verb == Verb::Create) return errorDatum(now_.cluster.create(*values[0].copy));
    if (verb == Verb::Update) return errorDatum(now_.cluster.update(*values[0].copy));
    if (verb == Verb::Delete) return errorDatum(now_.cluster.remove(name));
    if (verb != Verb::Get) unsupported(expression);
    const PlainObject object = now_.cluster.get(name);
    return listDatum({copyDatum(object), errorDatum(object.uid == 0 ? ErrorCode::NotFound : ErrorCode::None)});
  }

  const Model& model_;
  Choices& choices_;
  /// The first is nil.
  std::vector<DeclaredName> names_{1};
  /// No function is recursive, so each local needs only one place.
  std::vector<Datum> locals_;
  World now_;
  World before_;
  Type result_;
  bool inProperty_ = false;
  PlainObject nothing_;
  std::set<int> mistakes_;
  SeenRun seen_;
};

}  // namespace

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
