// The checker's outer loop. Start at `checkModel`: it declares every global name, then resolves the types in
// signatures, and then checks the bodies. Errors in one of those passes end the check, since the next pass relies on
// it. Within a pass, `attempt` keeps the first error of a declaration and goes on. A function is checked at its first
// call, so that its effects are known to the caller.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/depth_guard.h"
#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/language/checker.h"
#include "model/language/model_file.h"
#include "model/language/syntax_errors.h"
#include "model/tables/blind_spots.h"

namespace probate {
namespace {

bool isPathPrefix(const std::string& prefix, const std::string& path) { return (path + ".").starts_with(prefix + "."); }

KindDeclaration predeclaredKind(const std::string& name) {
  KindDeclaration kind{.name = {name}, .clusterScoped = name == "Namespace", .predeclared = true};
  if (name == "Secret" || name == "ConfigMap") kind.fields = {{{"data"}, {{"string"}}}, {{"immutable"}, {{"bool"}}}};
  if (name == "Pod") {
    kind.fields = {{{"spec.scheduled"}, {{"bool"}}},
                   {{"spec.noGracePeriod"}, {{"bool"}}, true},
                   {{"spec.claim"}, {{"ref"}, {"PersistentVolumeClaim"}}, true}};
  }
  return kind;
}

}  // namespace

void Checker::checkModel() {
  model_.locals.resize(ImplicitLocalCount);
  functions_.resize(model_.functions.size());
  declareNames();
  stopOnErrors();
  checkSignatures();
  stopOnErrors();
  for (ConstantDeclaration& constant : model_.constants) {
    attempt([&] { checkValue(constant.value); });
    ++constantsChecked_;
  }
  checkSettings();
  for (ObjectDeclaration& object : model_.objects) attempt([&] { checkObject(object); });
  for (VariableDeclaration& variable : model_.variables) attempt([&] { checkVariable(variable); });
  for (int i = 0; i < std::ssize(model_.functions); ++i)
    attempt([&] { checkFunction(i, model_.functions[i].name.where); });
  for (int i = 0; i < std::ssize(model_.agents); ++i) attempt([&] { checkAgent(i); });
  for (ProcessDeclaration& process : model_.processes) attempt([&] { checkProcess(process); });
  checkRules();
  checkProperties();
  stopOnErrors();
  if (model_.objects.empty()) {
    fail({1, 1}, "the model declares no object", R"(add one, such as: object password: Secret "shop/password")");
  }
}

void Checker::attempt(const std::function<void()>& check) {
  if (errors_.size() >= mostErrors) return;
  enter(CodeContext::Constant);
  try {
    check();
  } catch (const InputError& error) {
    errors_.push_back(error.diagnostics()[0]);
  } catch (const AlreadyReported&) {
    if (errors_.empty()) throw InternalError("a declaration was abandoned without an error");
  }
  // A function that was abandoned half way must not look recursive to its next caller.
  for (FunctionFacts& facts : functions_) facts.finished = facts.started;
}

void Checker::stopOnErrors() {
  if (errors_.empty()) return;
  std::stable_sort(errors_.begin(), errors_.end(),
                   [](const Diagnostic& a, const Diagnostic& b) { return a.where.line < b.where.line; });
  throw InputError(errors_);
}

void Checker::enter(CodeContext place) { context_ = {.place = place, .scopes = {{}}}; }

void Checker::provide(ImplicitLocal local, const std::string& name, const Type& type) {
  model_.locals[local] = {name, type};
  context_.scopes.back()[name] = {Referent::Local, local, {}};
}

void Checker::enterPredicate(int kind) {
  enter(CodeContext::Predicate);
  provide(SelfLocal, "self", copyOf(kind));
  provide(OldSelfLocal, "oldSelf", copyOf(kind));
  provide(EventLocal, "event", {TypeTag::Event});
  provide(GenerationChangedLocal, "generationChanged", {TypeTag::Bool});
}

void Checker::declare(Scope& scope, const Word& name, AnyForm form, std::size_t index) {
  const auto [existing, added] = scope.try_emplace(name.text, Symbol{form, static_cast<int>(index), name.where});
  if (added) return;
  const Span other = existing->second.where;
  if (other.line == 0) fail(name.where, fmt::format("'{}' is predeclared", name.text));
  Span blamed = other.line > name.where.line ? other : name.where;
  Span first = other.line > name.where.line ? name.where : other;
  if (blamed.line.isImported() && !first.line.isImported()) std::swap(blamed, first);

  fail(blamed, fmt::format("'{}' is declared twice", name.text),
       "it is also declared on " + model_.sources.lineText(first.line));
}

void Checker::declareKinds() {
  std::vector<KindDeclaration> declared = std::exchange(model_.kinds, {});
  std::vector<std::string> predeclared = {"Secret", "ConfigMap", "Namespace"};
  if (std::any_of(model_.imports.begin(), model_.imports.end(),
                  [](const Word& path) { return path.text == "kubernetes/pods"; }))
    predeclared.insert(predeclared.end(), {"Pod", "PersistentVolumeClaim"});
  for (const std::string& name : predeclared) {
    declare(globals_, {name}, Referent::KindNames, model_.kinds.size());
    model_.kinds.push_back(predeclaredKind(name));
  }
  for (KindDeclaration& kind : declared) {
    attempt([&] {
      const auto existing = globals_.find(kind.name.text);
      if (existing == globals_.end() || existing->second.where.line != 0) {
        declare(globals_, kind.name, Referent::KindNames, model_.kinds.size());
        model_.kinds.push_back(std::move(kind));
        return;
      }
      KindDeclaration& builtIn = model_.kinds[existing->second.index];
      if (kind.external || (kind.clusterScoped && !builtIn.clusterScoped)) {
        fail(kind.name.where,
             fmt::format("{} is predeclared: it can gain fields, but not another scope", kind.name.text));
      }
      existing->second.where = kind.name.where;
      builtIn.fields.insert(builtIn.fields.end(), kind.fields.begin(), kind.fields.end());
    });
  }
}

void Checker::declareNames() {
  declareKinds();
  const auto declareAll = [this](Scope& scope, const auto& declarations, AnyForm form) {
    for (std::size_t i = 0; i < declarations.size(); ++i)
      attempt([&] { declare(scope, declarations[i].name, form, i); });
  };
  declareAll(globals_, model_.options, Referent::Option);
  declareAll(globals_, model_.constants, Referent::Constant);
  declareAll(globals_, model_.objects, Referent::Object);
  declareAll(globals_, model_.functions, Referent::FunctionCall);
  for (std::size_t i = 0; i < model_.variables.size(); ++i) {
    if (!model_.variables[i].controller)
      attempt([&] { declare(globals_, model_.variables[i].name, Referent::Variable, i); });
  }
  agents_["gc"] = {StepPredicate::By, collectorAgent, {}};
  declareAll(agents_, model_.agents, StepPredicate::By);
  declareProcesses();
}

void Checker::checkSignatures() {
  for (int kind = 0; kind < std::ssize(model_.kinds); ++kind) {
    for (FieldDeclaration& field : std::exchange(model_.kinds[kind].fields, {})) {
      field.kind = kind;
      attempt([&] { checkField(field); });
    }
  }
  for (OptionDeclaration& option : model_.options) attempt([&] { checkOption(option); });
  for (ObjectDeclaration& object : model_.objects) attempt([&] { object.kind = findKind(object.kindName); });
  for (VariableDeclaration& variable : model_.variables)
    attempt([&] { variable.type = resolveStored(variable.typeName); });
  for (FunctionDeclaration& function : model_.functions) {
    attempt([&] {
      for (Parameter& parameter : function.parameters) {
        parameter.local = defineLocal(parameter.name, resolve(parameter.typeName));
      }
      for (const TypeName& result : function.resultNames) function.results.push_back(resolve(result));
    });
  }
}

void Checker::checkField(FieldDeclaration& field) {
  const std::string& path = field.path.text;
  for (const char* builtIn : {"exists", "terminating", "uid", "ref", "index", "namespace", "controller", "hasOwners",
                              "labels", "annotations", "metadata"}) {
    if (isPathPrefix(builtIn, path)) {
      fail(field.path.where, fmt::format("every object has '{}' already", builtIn),
           "put your own fields under spec. or status.");
    }
  }
  if (path == "spec" || path == "status")
    fail(field.path.where, fmt::format("name a field under it, such as {}.ready", path));
  for (const FieldDeclaration& other : model_.fields) {
    if (other.kind == field.kind && (isPathPrefix(other.path.text, path) || isPathPrefix(path, other.path.text))) {
      fail(field.path.where,
           fmt::format("{} has a field '{}' already", model_.kinds[field.kind].name.text, other.path.text));
    }
  }
  field.type = resolveStored(field.typeName);
  if (field.type.holdsCopies()) {
    fail(field.typeName.word.where, "a field cannot hold a copy", "to name another object, write 'ref Kind'");
  }
  model_.fields.push_back(field);
}

void Checker::checkOption(OptionDeclaration& option) {
  std::set<std::string> seen;
  for (Expression& value : option.values) {
    if (value.form != Form::String && (value.form != Form::Constant || value.type.is(TypeTag::Nil))) {
      fail(value.where, "an option's values are string, integer or boolean literals");
    }
    check(value);
    convert(value, option.values[0].type);
    if (value.type.is(TypeTag::Int)) value.text = std::to_string(value.number);
    if (!seen.insert(value.text).second)
      fail(value.where, fmt::format("option '{}' has this value twice", option.name.text));
  }
}

void Checker::checkSettings() {
  for (Expression& range : model_.ranges) attempt([&] { check(range); });
  if (model_.release.given()) attempt([&] { checkAs(model_.release, TypeTag::String); });
  Scope budgets;
  for (KindLag& cap : model_.kindLags) {
    attempt([&] {
      cap.kind = findKind(cap.kindName);
      declare(budgets, {"lag " + cap.kindName.text, cap.kindName.where}, Referent::Budget, 0);
      checkAs(cap.value, TypeTag::Int);
    });
  }
  for (BudgetDeclaration& budget : model_.budgets) {
    attempt([&] {
      if (!keyNamed(faultTable, budget.name.text)) {
        fail(budget.name.where, fmt::format("unknown fault budget '{}'", budget.name.text),
             suggest(budget.name.text, namesIn(faultTable), "the budgets are"));
      }
      declare(budgets, budget.name, Referent::Budget, 0);
      checkAs(budget.value, TypeTag::Int);
    });
  }
  for (Expression& condition : model_.skips) {
    attempt([&] {
      enter(CodeContext::Verdict);
      checkAs(condition, TypeTag::Bool);
    });
  }
}

void Checker::checkNames(Expression& names, int kind) {
  const bool several = checkValue(names).is(TypeTag::List);
  const Type& one = several ? names.type.elements[0] : names.type;
  if (one.is(TypeTag::Copy) && !several) return convert(names, refTo(kind));
  if (!one.is(TypeTag::Void) && !fits(one, refTo(kind)) && !(one.is(TypeTag::Ref) && one.kind == anyKind)) {
    fail(names.where,
         fmt::format("expected a {} or a list of them, found {}", describe(refTo(kind)), describe(names.type)));
  }
}

void Checker::checkObject(ObjectDeclaration& object) {
  if (object.count.given()) {
    checkAs(object.count, TypeTag::Int);
    provide(IndexLocal, "index", {TypeTag::Int});
  }
  if (object.absent.given()) checkAs(object.absent, TypeTag::Bool);
  for (Expression& owner : object.belongsTo) checkNames(owner, anyKind);
  context_.place = CodeContext::ObjectBlock;
  provide(SelfLocal, "self", copyOf(object.kind));
  checkBlock(object.body);
}

void Checker::checkVariable(VariableDeclaration& variable) {
  if (variable.initial.given()) checkAs(variable.initial, variable.type);
  if (!variable.after.given()) return;
  enter(CodeContext::StateProperty);
  checkAs(variable.after, TypeTag::Bool);
}

void Checker::checkFunction(int index, Span usedAt) {
  FunctionDeclaration& function = model_.functions[index];
  if (functions_[index].finished) return;
  if (std::exchange(functions_[index].started, true)) {
    fail(usedAt, fmt::format("'{}' calls itself, and functions cannot be recursive", function.name.text),
         "write a loop");
  }
  const DepthGuard guard(callDepth_, limits::callDepth, model_.sources, usedAt);
  Context caller = std::exchange(context_, {CodeContext::Function, {{}}, function.results, index});
  for (const Parameter& parameter : function.parameters) {
    context_.scopes[0][parameter.name.text] = {Referent::Local, parameter.local, parameter.name.where};
  }
  declareResults(function.namedResults);
  checkStatements(function.body);
  if (!function.isOneReturn()) {
    note(Effect::Statement, function.name.where,
         fmt::format("use '{}', which does more than return an expression", function.name.text));
  }
  functions_[index].effects = std::exchange(context_, std::move(caller)).effects;
  functions_[index].finished = true;
}

void Checker::declareResults(std::vector<Parameter>& results) {
  for (Parameter& result : results) {
    result.local = defineLocal(result.name, resolve(result.typeName));
    model_.locals[result.local].reassigned = true;
  }
}

void Checker::checkAgent(int index) {
  AgentDeclaration& agent = model_.agents[index];
  for (Expression& finalizer : agent.finalizers) {
    convert(finalizer, checkValue(finalizer).is(TypeTag::List) ? listOf({TypeTag::String}) : Type{TypeTag::String});
  }
  if (!agent.isController) {
    enter(CodeContext::Actor);
    return checkStatements(agent.body);
  }
  if (agent.workers.given()) checkAs(agent.workers, TypeTag::Int);
  for (const AgentDeclaration& other : model_.agents) {
    if (!agent.isReliable || !other.isController || other.isReliable || other.process.text != agent.process.text)
      continue;
    fail(agent.name.where,
         fmt::format("'{}' is reliable, and '{}' in the same process is not", agent.name.text, other.name.text),
         "a process restarts and lags as a whole");
  }
  checkWatches(agent);
  enter(CodeContext::Controller);
  context_.results = {{TypeTag::Error}};
  for (std::size_t i = 0; i < model_.variables.size(); ++i) {
    if (model_.variables[i].controller == index)
      declare(context_.scopes[0], model_.variables[i].name, Referent::Variable, i);
  }
  context_.scopes.emplace_back();
  agent.request.local = defineLocal(agent.request.name, refTo(agent.kind));
  for (const Parameter& result : agent.namedResults) {
    if (agent.namedResults.size() > 1 || !resolve(result.typeName).is(TypeTag::Error))
      fail(result.name.where, "a reconcile returns only an error", "write reconcile(req) (err: error)");
  }
  declareResults(agent.namedResults);
  checkStatements(agent.body);
}

void Checker::checkWatches(AgentDeclaration& agent) {
  const auto watchedKind = [this](const Word& name) {
    const int kind = findKind(name);
    if (model_.kinds[kind].external) {
      fail(name.where, fmt::format("{} is external, so it cannot be watched", name.text),
           "poll it with 'return RequeueAfter'");
    }
    enterPredicate(kind);
    return kind;
  };
  if (!agent.kindName.text.empty()) agent.kind = watchedKind(agent.kindName);
  for (Expression& filter : agent.filters) checkAs(filter, TypeTag::Bool);
  for (Watch& watch : agent.watches) {
    watch.kind = watchedKind(watch.kindName);
    if (watch.isMetadataOnly) model_.kinds[watch.kind].isReadAsMetadata = true;
    context_.place = CodeContext::Mapping;
    if (watch.mapping.given()) checkNames(watch.mapping, agent.kind);
    context_.place = CodeContext::Predicate;
    if (watch.predicate.given()) checkAs(watch.predicate, TypeTag::Bool);
  }
  for (Expression& filter : agent.eventFilters) {
    enterPredicate(anyKind);
    checkAs(filter, TypeTag::Bool);
  }
}

void Checker::checkRules() {
  for (Denial& denial : model_.denials) {
    attempt([&] {
      denial.kind = findKind(denial.kindName);
      if (model_.kinds[denial.kind].external)
        fail(denial.kindName.where, fmt::format("{} is external, so it has no admission", denial.kindName.text));
      enterPredicate(denial.kind);
      context_.place = CodeContext::Denial;
      checkAs(denial.condition, TypeTag::Bool);
    });
  }
}

void Checker::checkProperties() {
  const std::vector<std::string> names = propertyNames(model_);
  Scope declared;
  for (std::size_t i = 0; i + model_.properties.size() < names.size(); ++i)
    declare(declared, {names[i]}, Form::Identifier, i);
  for (PropertyDeclaration& property : model_.properties) {
    attempt([&] {
      if (property.name.text.empty()) fail(property.name.where, "a property needs a name");
      declare(declared, property.name, Form::Identifier, 0);
      enter(property.form == PropertyForm::Never ? CodeContext::StepProperty : CodeContext::StateProperty);
      checkAs(property.condition, TypeTag::Bool);
    });
  }
  const auto requireProperty = [&](const Word& name) {
    if (std::find(names.begin(), names.end(), name.text) != names.end()) return;
    fail(name.where, "unknown property " + quote(name.text), suggest(name.text, names, "the properties are"));
  };
  for (Expectation& expectation : model_.expectations) {
    attempt([&] {
      for (const Word& name : expectation.properties) {
        requireProperty(name);
        const auto isThatPossible = [&](const PropertyDeclaration& each) {
          return each.name.text == name.text && each.form == PropertyForm::Possible;
        };
        if (expectation.needs && std::any_of(model_.properties.begin(), model_.properties.end(), isThatPossible))
          fail(name.where, "a violated 'possible' has no run, so it needs no faults", "leave out 'needs'");
      }
      enter(CodeContext::Verdict);
      if (expectation.condition.given()) checkAs(expectation.condition, TypeTag::Bool);
    });
  }
  for (Ignore& ignore : model_.ignores) {
    attempt([&] {
      if (!keyNamed(blindSpotTable, ignore.property.text)) requireProperty(ignore.property);
      enter(CodeContext::Verdict);
      if (ignore.condition.given()) checkAs(ignore.condition, TypeTag::Bool);
    });
  }
}

int Checker::findKind(const Word& name) const {
  const auto found = globals_.find(name.text);
  if (found != globals_.end() && found->second.form == Referent::KindNames) return found->second.index;
  std::vector<std::string> kinds;
  kinds.reserve(model_.kinds.size());
  for (const KindDeclaration& kind : model_.kinds) kinds.push_back(kind.name.text);
  const std::string hint = didYouMean(name.text, kinds);
  fail(name.where, fmt::format("unknown kind '{}'", name.text), hint.empty() ? "declare it: kind " + name.text : hint);
}

Type Checker::resolve(const TypeName& name) {
  static const std::map<std::string, TypeTag> words = {{"bool", TypeTag::Bool},     {"int", TypeTag::Int},
                                                       {"string", TypeTag::String}, {"uid", TypeTag::Uid},
                                                       {"error", TypeTag::Error},   {"ref", TypeTag::Ref}};
  const auto word = words.find(name.word.text);
  if (word == words.end() && !globals_.contains(name.word.text)) {
    std::vector<std::string> types = {"bool", "int", "string", "uid", "error", "ref"};
    for (const KindDeclaration& kind : model_.kinds) types.push_back(kind.name.text);
    fail(name.word.where, fmt::format("unknown type '{}'", name.word.text),
         suggest(name.word.text, types, "the types are"));
  }
  Type type = word == words.end() ? copyOf(findKind(name.word)) : Type{.tag = word->second, .range = name.range};
  if (!name.kind.text.empty()) type.kind = findKind(name.kind);
  return name.isList ? listOf(type) : type;
}

Type Checker::resolveStored(const TypeName& name) {
  if (name.word.text == "int" && name.range < 0) {
    fail(name.word.where, "an integer that is stored needs a range", "write int(0..3) for the values 0, 1 and 2");
  }
  return resolve(name);
}

}  // namespace probate
