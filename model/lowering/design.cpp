#include "model/lowering/design.h"

#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "base/input_limits.h"
#include "base/text.h"
#include "model/lowering/translator.h"
#include "model/tables/definitions.h"

namespace probate {
namespace {

int constantOf(Design& design, const Expression& expression) {
  return Translator(design).scalar(expression).constant();
}

void resolveBudgets(Design& design) {
  for (const BudgetDeclaration& budget : design.model.budgets) {
    design.budgets[*keyNamed(faultTable, budget.name.text)] = constantOf(design, budget.value);
  }
  for (const auto& [fault, amount] : design.variant.budgets) design.budgets[fault] = amount;
}

/// A kind's lag only lowers the budget, so a higher one would promise more than is checked.
void refuseLagAboveBudget(const Model& model) {
  const auto lag = std::find_if(model.budgets.begin(), model.budgets.end(),
                                [](const BudgetDeclaration& each) { return each.name.text == nameOf(Fault::Lag); });
  if (lag != model.budgets.end() && lag->value.form != Form::Constant) return;
  const auto most = lag == model.budgets.end() ? Budgets{}[Fault::Lag] : lag->value.number;
  for (const KindLag& cap : model.kindLags) {
    if (cap.value.form != Form::Constant || cap.value.number <= most) continue;
    model.sources.fail(cap.value.where, fmt::format("a kind's lag cannot be above 'lag', which is {}", most),
                       fmt::format("write lag: {}, and lower it for the kinds that should lag less", cap.value.number));
  }
}

void checkBudgets(const Design& design) {
  refuseLagAboveBudget(design.model);
  for (const BudgetDeclaration& budget : design.model.budgets) {
    const Fault fault = *keyNamed(faultTable, budget.name.text);
    const int most = infoOf(fault).most;
    if (design.budgets[fault] >= 0 && design.budgets[fault] <= most) continue;
    design.model.sources.fail(budget.value.where, fmt::format("'{}' is {}, and must be from 0 to the limit of {}",
                                                              budget.name.text, design.budgets[fault], most));
  }
}

void resolveRelease(Design& design) {
  constexpr int oldest = 20;
  constexpr int newest = 37;
  if (!design.model.release.given()) return;
  const std::string spelled = design.catalog.strings[constantOf(design, design.model.release)];
  std::string_view text = spelled;
  if (text.starts_with('v')) text.remove_prefix(1);
  int minor = 0;
  if (text.starts_with("1.")) {
    text.remove_prefix(std::from_chars(text.data() + 2, text.data() + text.size(), minor).ptr - text.data());
  }
  const bool patchOnly =
      text.size() > 1 && text[0] == '.' && text.find_first_not_of("0123456789", 1) == std::string::npos;
  if (minor < oldest || minor > newest || !(text.empty() || patchOnly)) {
    design.model.sources.fail(design.model.release.where, "unknown Kubernetes release " + quote(spelled),
                              fmt::format(R"(the releases are "1.{}" to "1.{}")", oldest, newest));
  }
  design.catalog.release = minor;
}

bool readsGenerationChanged(const Expression& predicate) {
  return (predicate.form == Referent::Local && predicate.number == GenerationChangedLocal) ||
         std::any_of(predicate.operands.begin(), predicate.operands.end(), readsGenerationChanged);
}

/// One event shows by itself whether it raises the generation. After a relist of a replaced object, only the two
/// numbers do.
void resolveGenerations(Design& design) {
  std::set<int> filtered;
  for (const AgentDeclaration& agent : design.model.agents) {
    const bool ofAll = std::any_of(agent.eventFilters.begin(), agent.eventFilters.end(), readsGenerationChanged);
    if (ofAll || std::any_of(agent.filters.begin(), agent.filters.end(), readsGenerationChanged))
      filtered.insert(agent.kind);
    for (const Watch& watch : agent.watches) {
      if (ofAll || readsGenerationChanged(watch.predicate) || readsGenerationChanged(watch.mapping))
        filtered.insert(watch.kind);
    }
  }
  for (int index = 0; index < std::ssize(design.catalog.kinds); ++index) {
    KindInfo& kind = design.catalog.kinds[index];
    kind.isDefined = design.catalog.definitionOf(index) != 0;
    kind.limitsGenerations = design.model.kinds[index].isGenerationRead;
    const bool isCompared = design.budgets[Fault::Relists] > 0 && filtered.contains(index);
    kind.countsGenerations = kind.hasGeneration(design.catalog.release) && (kind.limitsGenerations || isCompared);
  }
}

ObjectInfo describeObject(const Design& design, const ObjectDeclaration& declared, int index) {
  const Sources& source = design.model.sources;
  const KindInfo& kind = design.catalog.kinds[declared.kind];
  ObjectInfo object{declared.name.text, declared.kind, "", declared.path.text, index, declared.name.where.line};
  if (declared.count.given()) object.label += fmt::format("[{}]", index);
  for (std::size_t at = 0; (at = object.name.find("{}")) != std::string::npos;) {
    if (!declared.count.given()) source.fail(declared.path.where, "only the name of an object array can contain {}");
    object.name.replace(at, 2, std::to_string(index));
  }
  const std::size_t slash = object.name.find('/');
  if (slash != std::string::npos) {
    object.space = object.name.substr(0, slash);
    object.name.erase(0, slash + 1);
  }
  const bool wellFormed = !object.name.empty() && object.name.find('/') == std::string::npos && slash != 0;
  if (kind.clusterScoped && (!wellFormed || slash != std::string::npos)) {
    source.fail(declared.path.where, fmt::format("{} is cluster-scoped, so its objects are named \"name\"", kind.name));
  }
  if (!wellFormed || (!kind.clusterScoped && !kind.external && object.space.empty())) {
    source.fail(declared.path.where,
                fmt::format("{} is namespaced, so its objects are named \"namespace/name\"", kind.name));
  }
  if (const Name other = design.catalog.find(kind.name, object.space, object.name); other != 0) {
    source.fail(declared.path.where,
                fmt::format("'{}' and '{}' are both {}", design.catalog.object(other).label, object.label,
                            design.catalog.describe(other)),
                declared.count.given() ? "put {} in an array's name, where the index goes" : "");
  }
  return object;
}

/// They come after every other string.
void addUidTexts(Design& design) {
  Catalog& catalog = design.catalog;
  catalog.uidTextOffset = catalog.strings.all().max();
  for (const Name name : catalog.names()) {
    for (int each = 1; each <= design.capacity.uids; ++each)
      catalog.strings.addUnique(fmt::format("<UID {} of {}>", each, catalog.object(name).label));
  }
  for (int each = 1; catalog.hasFreshValues && each <= design.capacity.uids; ++each)
    catalog.strings.addUnique(fmt::format("<fresh value {}>", each));
}

FieldInfo describeField(Design& design, const FieldDeclaration& field) {
  constexpr int roomForOthers = 2;
  const bool isList = field.type.is(TypeTag::List);
  const Type& one = isList ? field.type.elements[0] : field.type;
  FieldInfo info{field.path.text, one.tag, domainOf(design, one), field.isImmutable};
  const auto names = static_cast<int>(design.catalog.names(one.kind).size());
  if (isList)
    info.room =
        (one.is(TypeTag::Ref) && one.kind != anyKind ? std::max(names, 1) : roomForOthers) + design.capacity.items;
  if (field.isSecretType) info.byDefault = design.catalog.strings.numberOf(defaultSecretType);
  return info;
}

}  // namespace

Design::Design(const Model& source, Variant chosen)
    : model(source), variant(std::move(chosen)), constants(source.constants.size()) {
  for (const KindDeclaration& kind : model.kinds) {
    KindInfo& info = catalog.kinds.emplace_back(KindInfo{kind.name.text, kind.clusterScoped, kind.external});
    info.isOptedInto = kind.predeclared && !info.isCore();
    info.ordersFinalizers = kind.isJsonPatched;
    info.comparesAges = kind.isAgeCompared;
    info.isReadAsMetadata = kind.isReadAsMetadata;
    if (info.isDefinition()) catalog.strings.intern(definitionFinalizer);
    if (info.isClaim()) catalog.strings.intern(claimFinalizer);
  }
  catalog.hasFreshValues = model.usesFresh;
  catalog.namesAreStrings = model.readsNames;
  for (const std::string& text : model.strings) catalog.strings.intern(text);
  for (const auto& entry : variant.constants) {
    if (const auto* text = std::get_if<std::string>(&entry.value)) catalog.strings.intern(*text);
  }
}

int Design::valueOf(const Literal& literal) const {
  if (const auto* text = std::get_if<std::string>(&literal)) return catalog.strings.numberOf(*text);
  return std::holds_alternative<bool>(literal) ? static_cast<int>(std::get<bool>(literal)) : std::get<int>(literal);
}

void layOutObjects(Design& design) {
  if (std::exchange(design.layoutBegun, true)) return;
  for (const ObjectDeclaration& declared : design.model.objects) {
    const Span where = declared.count.given() ? declared.count.where : declared.name.where;
    const int count = declared.count.given() ? constantOf(design, declared.count) : 1;
    if (count < 0) design.model.sources.fail(where, fmt::format("an array cannot have {} objects", count));
    if (count > limits::objects - std::ssize(design.catalog.objects)) {
      design.model.sources.fail(where, fmt::format("the model has more than the limit of {} objects", limits::objects));
    }
    std::vector<Name> names;
    for (int index = 0; index < count; ++index) {
      names.push_back(design.catalog.add(describeObject(design, declared, index)));
      design.catalog.strings.intern(design.catalog.objects.back().space);
      if (design.model.readsNames) design.catalog.strings.intern(design.catalog.objects.back().name);
    }
    if (declared.isGenerated) {
      if (names.empty()) design.model.sources.fail(where, "the server needs at least one name to pick from");
      design.catalog.pools.push_back(names);
      design.catalog.kinds[declared.kind].hasGeneratedNames = true;
    }
    design.names.push_back(std::move(names));
  }
}

bool isSkipped(const Model& model, const Variant& variant) {
  Design design(model, variant);
  resolveBudgets(design);
  return std::any_of(model.skips.begin(), model.skips.end(),
                     [&](const Expression& condition) { return constantOf(design, condition) != 0; });
}

Design resolveDesign(const Model& model, const Variant& variant, const Capacity& capacity) {
  Design design(model, variant);
  design.capacity = capacity;
  resolveBudgets(design);
  checkBudgets(design);
  resolveRelease(design);
  layOutObjects(design);
  resolveGenerations(design);
  if (model.usesUidTexts) addUidTexts(design);
  for (const FieldDeclaration& field : model.fields) {
    design.catalog.kinds[field.kind].fields.push_back(static_cast<int>(design.catalog.fields.size()));
    design.catalog.fields.push_back(describeField(design, field));
  }
  for (KindInfo& kind : design.catalog.kinds) kind.lag = design.budgets[Fault::Lag];
  for (const KindLag& cap : model.kindLags) {
    const int most = constantOf(design, cap.value);
    if (most < 0) model.sources.fail(cap.value.where, fmt::format("a lag cannot be {}", most));
    design.catalog.kinds[cap.kind].lag = std::min(most, design.budgets[Fault::Lag]);
  }
  return design;
}

Exemptions exemptionsOf(const Model& model, const Variant& variant) {
  Exemptions exemptions;
  for (const auto& agent : model.agents) {
    if (agent.isReliable) exemptions.reliableControllers.push_back(agent.name.text);
  }
  if (model.kindLags.empty()) return exemptions;
  Design design = resolveDesign(model, variant);
  for (const KindLag& cap : model.kindLags) exemptions.lagByKind[cap.kindName.text] = constantOf(design, cap.value);
  return exemptions;
}

std::map<std::string, std::optional<std::set<Fault>>> expectedViolations(Design& design) {
  std::map<std::string, std::optional<std::set<Fault>>> expected;
  for (const Expectation& expectation : design.model.expectations) {
    if (expectation.condition.given() && constantOf(design, expectation.condition) == 0) continue;
    for (const Word& property : expectation.properties) {
      std::optional<std::set<Fault>>& needs = expected[property.text];
      if (needs && expectation.needs && needs != expectation.needs)
        design.model.sources.fail(property.where,
                                  fmt::format("an earlier 'expect' gives {} other needs", quote(property.text)));
      if (expectation.needs) needs = expectation.needs;
    }
  }
  return expected;
}

bool isSwitchedOn(Design& design, const Expression& condition) {
  return condition.given() && constantOf(design, condition) != 0;
}

std::optional<std::string> reasonToIgnore(const Model& model, const Variant& variant, const std::string& name) {
  for (const Ignore& ignore : model.ignores) {
    if (ignore.property.text != name) continue;
    if (!ignore.condition.given()) return ignore.reason;
    Design design = resolveDesign(model, variant);
    if (isSwitchedOn(design, ignore.condition)) return ignore.reason;
  }
  return std::nullopt;
}

bool canMeet(const Model& model, Fault fault) {
  return !infoOf(fault).needsElection ||
         std::any_of(model.processes.begin(), model.processes.end(),
                     [](const ProcessDeclaration& each) { return each.elects.given(); });
}

std::vector<int> deadlinesOf(const Model& model) {
  std::vector<int> deadlines;
  for (int index = 0; index < std::ssize(model.variables); ++index) {
    if (model.variables[index].isDeadline) deadlines.push_back(index);
  }
  return deadlines;
}

ValueSet rangeOf(Design& design, const Type& type) {
  constexpr int localEnd = 256;
  if (type.range < 0) return ValueSet::between(-localEnd, localEnd - 1);
  const Expression& range = design.model.ranges[type.range];
  const int low = constantOf(design, range.operands[0]);
  const int end = constantOf(design, range.operands[1]);
  if (low >= end)
    design.model.sources.fail(range.where, fmt::format("the range {}..{} is empty", low, end),
                              "a range excludes its end");
  return ValueSet::between(low, end - 1);
}

ValueSet domainOf(Design& design, const Type& type) {
  ValueSet domain = ValueSet::of(0);
  switch (type.tag) {
    case TypeTag::Int: return domain | rangeOf(design, type);
    case TypeTag::String: return design.catalog.strings.all();
    case TypeTag::Error:
      if (!design.model.usesTimers) return ValueSet::between(0, codeOf(ErrorCode::RequeueAfter) - 1);
      for (const int deadline : deadlinesOf(design.model)) domain = domain | ValueSet::of(codeOfTimerFor(deadline));
      return domain | codesIn(errorTable);
    case TypeTag::Event: return codesIn(eventTable);
    case TypeTag::Policy: return codesIn(policyTable);
    case TypeTag::Ref:
      for (const Name name : design.catalog.names(type.kind)) domain = domain | ValueSet::of(name);
      return domain;
    case TypeTag::Bool:
    // These have no scalar of their own, and a UID's values are the Store's.
    case TypeTag::Void:
    case TypeTag::Nil:
    case TypeTag::Copy:
    case TypeTag::List:
    case TypeTag::Tuple:
    case TypeTag::Uid: break;
  }
  return ValueSet::boolean();
}

}  // namespace probate
