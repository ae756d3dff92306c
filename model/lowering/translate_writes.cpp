// The calls that write. `callWrite` evaluates the arguments, and `write`, which the helpers use too, emits the call
// with what must come before and after it.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {

void Translator::prepareJsonPatch(const Expression& expression, Call& call) {
  for (const Expression& edit : expression.operands[2].operands) {
    ListEdit& added = call.arguments.edits.emplace_back(ListEdit{std::get<ListOperation>(edit.form)});
    for (const Expression& operand : edit.operands)
      (operand.type.is(TypeTag::Int) ? added.index : added.finalizer) = builder_->save(scalar(operand), "argument");
    if (added.kind != ListOperation::Add) continue;
    failIf(equal(added.finalizer, 0), edit.where, "a finalizer's name is empty");
    allow(call.object.record, expression.operands[0], Part::Finalizer, added.finalizer);
  }
}

void Translator::passOption(CallOption option, const Expression& given, const Value& value, Arguments& arguments) {
  switch (option) {
    case CallOption::From:
      arguments.from = value.record;
      requireObject(value.record.name(), given);
      break;
    case CallOption::Lock: arguments.lock = value.scalar; break;
    case CallOption::Uid:
      if (given.given()) arguments.uid = value.scalar;
      break;
    case CallOption::Policy: arguments.policy = value.scalar; break;
    case CallOption::Force: arguments.force = value.scalar; break;
    case CallOption::Strategic: arguments.isStrategic = value.scalar; break;
  }
}

Value Translator::callWrite(const Expression& expression, Call call) {
  const CallInfo& info = rowOf(callTable, call.verb);
  const bool isJsonPatch = info.method == ApiMethod::JsonPatch;
  // Others run between here and the call, so its arguments are saved.
  std::vector<Value> arguments = operands(
      isJsonPatch ? std::vector(expression.operands.begin(), expression.operands.end() - 1) : expression.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = builder_->save(arguments[i], expression.operands[i].type, "argument");
  const Expression& object = expression.operands[0];
  call.object = arguments[0];
  call.name = object.type.is(TypeTag::Copy) ? call.object.record.name() : call.object.scalar;
  call.kind = object.type.kind;
  requireObject(call.name, object);
  call.arguments.object = call.object.record;
  for (std::size_t i = 1; i < arguments.size(); ++i)
    passOption(info.options.at(i - 1).value(), expression.operands[i], arguments[i], call.arguments);
  if (isJsonPatch) prepareJsonPatch(expression, call);
  if (!builder_->reachable()) return {call.error};
  if (info.method == ApiMethod::Delete && lowered_->plane.faults.allows(Fault::Races) &&
      !lowered_->agents[agent_].declaration.isReliable)
    call.arguments.isUnderWay = builder_->storage().scalar("deleting", ValueSet::boolean());
  call.arguments.manager = lowered_->agents[agent_].number + 1;
  refuseUnmodelled(call, expression.where);
  for (const Name name : catalog_.namesAmong(call.name.values(), call.kind)) {
    if (info.method == ApiMethod::Apply) lowered_->needed.allowApply(name, call.arguments.manager);
    if (info.method == ApiMethod::Delete) lowered_->needed.allowDelete(catalog_, name, call.arguments.policy.values());
  }
  return {write(std::move(call), expression.where)};
}

void Translator::refuseUnmodelled(const Call& call, Span where) {
  const bool isStrategic = !call.arguments.isStrategic.isFalse();
  for (const Name name : catalog_.namesAmong(call.name.values(), call.kind)) {
    const KindInfo& kind = catalog_.kindOf(name);
    if (isStrategic && !kind.takesStrategicPatches()) {
      model_.sources.fail(
          where, fmt::format("{} is no built-in kind, so the server refuses a strategic merge patch of it", kind.name),
          "use 'lock: true', jsonPatch or apply");
    }
    if (!kind.ordersFinalizers || (call.verb != Verb::Apply && !isStrategic)) continue;
    model_.sources.fail(where,
                        fmt::format("{} is both {} and given a JSON Patch", kind.name,
                                    isStrategic ? "patched strategically" : "applied"),
                        "the order in which that leaves finalizers is not modelled");
  }
}

Expr Translator::write(Call call, Span where) {
  const ApiMethod method = rowOf(callTable, call.verb).method;
  const Record copy = call.object.record;
  const bool creates = method == ApiMethod::Create;
  if (!creates) failIf(copy[Part::Unnamed], where, "a copy is used before create has given it a name");
  if (creates || method == ApiMethod::Update || method == ApiMethod::Apply)
    failIf(copy[Part::Partial], where, "a copy that has only metadata can be patched or deleted, and nothing else");
  const std::vector<Name> names = catalog_.namesAmong(call.name.values(), call.kind);
  if ((creates || method == ApiMethod::Apply) &&
      std::any_of(names.begin(), names.end(), [this](Name name) { return catalog_.kindOf(name).comparesAges; })) {
    call.arguments.sharesSecond = builder_->storage().scalar("sharesSecond", ValueSet::boolean());
    builder_->emit(Choice{call.arguments.sharesSecond, 2, where});
    builder_->emit(
        Fact{.kind = Fact::Kind::Chose, .when = 1, .value = call.arguments.sharesSecond, .line = where.line});
  }
  const bool isGenerated = creates && !copy[Part::Unnamed].isFalse();
  if (isGenerated) {
    call.name = generateName(copy);
    call.arguments.object.set(Part::Identity, call.name);
  }
  builder_->emit(call);
  if (isGenerated) {
    Record named = copy;
    named.set(Part::Identity, choose(nonZero(call.error), copy.name(), call.name));
    builder_->emit(changesTo(call.object, named));
    builder_->assign(call.name, 0);
  }
  return call.error;
}

Value Translator::newGenerated(const Expression& call) {
  const std::vector<Name>& pool = design_.names[call.number];
  Value copy = builder_->storage().copyWithName("new", ValueSet::between(pool.front(), pool.back()), call.type.kind);
  Record empty;
  empty.set(Part::Identity, pool.front());
  empty.set(Part::Unnamed, 1);
  AssignAll assignments;
  store(copy, {.record = empty}, assignments);
  builder_->emit(std::move(assignments));
  return copy;
}

/// A26. The name is taken just before the call, which nobody can tell from taking it during the call.
Expr Translator::generateName(const Record& copy) {
  const Expr name = builder_->storage().scalar("generated", copy.name().values(), TypeTag::Ref);
  builder_->assign(name, choose(copy[Part::Unnamed], 0, copy.name()));
  for (int index = 0; index < std::ssize(catalog_.pools); ++index) {
    const std::vector<Name>& pool = catalog_.pools[index];
    const CodeLabel other = builder_->newLabel();
    builder_->jumpIf(!copy[Part::Unnamed] || differ(copy.name(), pool.front()), other);
    builder_->emit(AssignFresh{.variable = name, .pool = index});
    const ObjectInfo& first = catalog_.object(pool.front());
    const std::string array = first.label.substr(0, first.label.find('['));
    runOutIf(equal(name, 0),
             {first.line, fmt::format("more generated names at once than the {} of '{}'", pool.size(), array),
              "make that array longer"});
    builder_->place(other);
  }
  return name;
}

}  // namespace probate
