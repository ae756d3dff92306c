#include <fmt/core.h>

#include <utility>

#include "base/suggestions.h"
#include "model/language/go_habits.h"
#include "model/language/parser.h"

namespace probate {
namespace {

std::string hintForWord(const Token& token, const std::vector<std::string>& expected, std::string_view introduction) {
  const std::string habit = token.tag == TokenTag::String ? "" : goHabitHint(token.text);
  return habit.empty() ? suggest(token.text, expected, introduction) : habit;
}

Expression truthAt(Span where) {
  return {.form = Form::Constant, .where = where, .number = 1, .type = {TypeTag::Bool}};
}

}  // namespace

void Parser::declaration() {
  if (tokens_.accept("import")) {
    if (tokens_.at("(")) tokens_.failExpecting("a path in double quotes", "give each file an 'import' of its own");
    return model_.imports.push_back(tokens_.expectString("a path"));
  }
  if (tokens_.accept("deny")) return denial();
  if (tokens_.accept("option")) return option();
  if (tokens_.accept("const")) return constant();
  if (tokens_.accept("skip")) return skip();
  if (tokens_.accept("faults")) return faults();
  if (tokens_.at("kubernetes")) return release();
  if (tokens_.accept("kind")) return kind();
  if (tokens_.accept("object")) return object();
  if (tokens_.accept("var")) return variable(std::nullopt);
  if (tokens_.accept("func")) return function();
  if (tokens_.accept("controller")) return controller();
  if (tokens_.accept("actor")) return actor();
  if (tokens_.accept("process")) return process();
  if (tokens_.accept("deadline")) return deadline();
  if (tokens_.accept("always")) return property(PropertyForm::Always);
  if (tokens_.accept("never")) return property(PropertyForm::Never);
  if (tokens_.accept("eventually")) return property(PropertyForm::Eventually);
  if (tokens_.accept("possible")) return property(PropertyForm::Possible);
  if (tokens_.accept("expect")) return expectation();
  if (tokens_.accept("ignore")) return ignore();
  if (tokens_.at("if") || tokens_.at("needs"))
    tokens_.failExpecting("a declaration", "a line break ends a declaration: move this to the end of the line above");
  tokens_.failExpecting("a declaration", hintForWord(tokens_.peek(), declarationWords(), "the declarations are"));
}

void Parser::option() {
  OptionDeclaration declared{tokens_.expectName("the option's name")};
  tokens_.expect(":", R"(write: option design: "a", "b")");
  declared.values = expressionList();
  model_.options.push_back(std::move(declared));
}

void Parser::constant() {
  if (tokens_.at("(")) tokens_.failExpecting("the constant's name", "declare each constant with a 'const' of its own");
  ConstantDeclaration declared{tokens_.expectName("the constant's name")};
  tokens_.expect("=", "a constant takes its type from its value: const n = 2");
  declared.value = expression();
  model_.constants.push_back(std::move(declared));
}

void Parser::skip() {
  tokens_.expect("if");
  model_.skips.push_back(expression());
}

void Parser::denial() {
  Denial declared{tokens_.expectName("a kind")};
  tokens_.expect("if", "write: deny Secret if event == Deleted");
  declared.condition = expression();
  if (tokens_.accept("because")) declared.reason = tokens_.expectString("the reason").text;
  model_.denials.push_back(std::move(declared));
}

void Parser::faults() {
  const Span opening = tokens_.expect("{");
  while (tokens_.moreInBraces(opening)) recovering([this] { budget(); });
}

void Parser::budget() {
  BudgetDeclaration declared{tokens_.expectName("a fault budget, such as lag")};
  const Word kindName =
      declared.name.text == "lag" && tokens_.at(TokenTag::Word) ? tokens_.expectName("a kind") : Word{};
  tokens_.expect(":");
  if (kindName.text.empty()) {
    declared.value = expression();
    model_.budgets.push_back(std::move(declared));
  } else {
    model_.kindLags.push_back({.kindName = kindName, .value = expression()});
  }
  if (!tokens_.accept(",") && !tokens_.atStatementEnd()) tokens_.failExpecting("',' or '}'");
}

void Parser::release() {
  const Span where = tokens_.advance().where;
  if (model_.release.given()) model_.sources.fail(where, "the Kubernetes release is declared twice");
  if (tokens_.at(TokenTag::Integer)) tokens_.failExpecting("a string", R"(write: kubernetes "1.34")");
  model_.release = expression();
}

void Parser::kind() {
  KindDeclaration declared{tokens_.expectName("the kind's name")};
  while (tokens_.at(TokenTag::Word)) {
    if (tokens_.accept("clusterScoped")) {
      declared.clusterScoped = true;
    } else if (tokens_.accept("external")) {
      declared.external = true;
    } else {
      tokens_.failExpecting("clusterScoped, external or '{'",
                            didYouMean(tokens_.peek().text, {"clusterScoped", "external"}));
    }
  }
  if (tokens_.at("{")) {
    const Span opening = tokens_.advance().where;
    while (tokens_.moreInBraces(opening)) recovering([&] { field(declared); });
  }
  model_.kinds.push_back(std::move(declared));
}

void Parser::field(KindDeclaration& kind) {
  Word path = tokens_.expectName("a field, such as spec.size");
  while (tokens_.accept(".")) path.text += "." + tokens_.expectName("a field's name").text;
  path.where.length = static_cast<int>(path.text.size());
  tokens_.expect(":", fmt::format("a colon comes before the type, as in {}: bool", path.text));
  TypeName type = typeName();
  kind.fields.push_back({path, type, tokens_.accept("immutable")});
  if (!tokens_.accept(",")) tokens_.expectStatementEnd();
}

void Parser::object() {
  ObjectDeclaration declared{tokens_.expectName("the object's name")};
  if (tokens_.accept("[")) {
    declared.count = expression();
    tokens_.expect("]");
  }
  tokens_.expect(":", R"(write: object db: Database "namespace/name")");
  declared.kindName = tokens_.expectName("the object's kind");
  declared.path = tokens_.expectString("\"namespace/name\"");
  while (tokens_.at(TokenTag::Word)) {
    const Span where = tokens_.peek().where;
    if (!declared.absent.given() && tokens_.accept("absent")) {
      declared.absent = conditionOrTrue(where);
    } else if (!declared.isGenerated && tokens_.accept("generated")) {
      declared.isGenerated = true;
      if (!declared.count.given()) {
        model_.sources.fail(where, "only an array of objects can have generated names",
                            R"(say how many can be in use at once: object keys[3]: Secret "ns/key-{}" generated)");
      }
    } else if (declared.belongsTo.empty() && tokens_.accept("belongsTo")) {
      declared.belongsTo = expressionList();
    } else {
      tokens_.failExpecting("absent, generated, belongsTo or '{'",
                            didYouMean(tokens_.peek().text, {"absent", "generated", "belongsTo"}));
    }
  }
  if (declared.isGenerated && !declared.absent.given()) declared.absent = truthAt(declared.name.where);
  if (tokens_.at("{")) declared.body = block();
  model_.objects.push_back(std::move(declared));
}

void Parser::variable(std::optional<int> controller) {
  Statement parsed = localVariable();
  const Expression& name = parsed.targets[0];
  VariableDeclaration declared{
      .name = {name.text, name.where}, .typeName = *parsed.declaredType, .controller = controller};
  if (!parsed.values.empty()) declared.initial = std::move(parsed.values[0]);
  model_.variables.push_back(std::move(declared));
}

void Parser::deadline() {
  const Word name = tokens_.expectName("the deadline's name");
  VariableDeclaration declared{.name = name, .typeName = {{"bool", name.where}}, .isDeadline = true};
  if (tokens_.accept("after")) declared.after = expression();
  if (!tokens_.atStatementEnd())
    tokens_.failExpecting("'after' or the end of the line",
                          "a deadline has no length: write deadline expiry after key.exists");
  model_.variables.push_back(std::move(declared));
}

/// None unless `(name: Type, ...)` comes next.
std::vector<Parameter> Parser::namedResults() {
  std::vector<Parameter> results;
  if (!tokens_.at("(") || !tokens_.at(":", 2)) return results;
  tokens_.advance();
  do {
    const Word name = tokens_.expectName("a result's name");
    tokens_.expect(":", "name all the results, or none");
    results.push_back({name, typeName()});
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return results;
}

void Parser::function() {
  if (tokens_.at("(")) {
    tokens_.failExpecting("the function's name",
                          "there are no methods: write 'controller NAME for Kind { reconcile(req) { ... } }'");
  }
  FunctionDeclaration declared{tokens_.expectName("the function's name")};
  tokens_.expect("(");
  while (!tokens_.accept(")")) {
    const Word name = tokens_.expectName("a parameter's name");
    tokens_.expect(":", name.text == "ctx" ? goHabitHint("ctx") : "a colon comes before the type, as in f(c: Cluster)");
    declared.parameters.push_back({name, typeName()});
    tokens_.skipLineEnds();
    if (!tokens_.at(")")) tokens_.expect(",");
  }
  declared.namedResults = namedResults();
  if (!declared.namedResults.empty()) {
    for (const Parameter& result : declared.namedResults) declared.resultNames.push_back(result.typeName);
  } else if (tokens_.accept("(")) {
    do {
      declared.resultNames.push_back(typeName());
    } while (tokens_.accept(","));
    tokens_.expect(")");
  } else if (!tokens_.at("{") && !tokens_.atStatementEnd()) {
    declared.resultNames.push_back(typeName());
  }
  declared.body = block();
  model_.functions.push_back(std::move(declared));
}

void Parser::controller() {
  AgentDeclaration agent{.name = tokens_.expectName("the controller's name"), .isController = true};
  if (!tokens_.at("in") && !tokens_.at("{")) {
    tokens_.expect("for", "write: controller NAME for Kind { ... }");
    agent.kindName = tokens_.expectName("the kind that it reconciles");
  }
  agent.process = tokens_.accept("in") ? tokens_.expectName("the name of a process") : agent.name;
  const Span opening = tokens_.expect("{");
  const std::size_t errorsBefore = errors_.size();
  while (tokens_.moreInBraces(opening)) {
    if (agent.kindName.text.empty()) {
      // The mistake may be that `for Kind` is left out, and then most clauses would fail.
      controllerClause(agent);
    } else {
      recovering([&] { controllerClause(agent); });
    }
  }
  // A clause that was skipped may have been the reconcile.
  if (agent.request.name.where.line == 0 && errors_.size() == errorsBefore) {
    model_.sources.fail(agent.name.where, fmt::format("controller '{}' has no reconcile", agent.name.text),
                        "add: reconcile(req) { ... }");
  }
  model_.agents.push_back(std::move(agent));
}

void Parser::controllerClause(AgentDeclaration& agent) {
  const Span where = tokens_.peek().where;
  if (tokens_.accept("finalizers")) {
    for (Expression& finalizer : expressionList()) agent.finalizers.push_back(std::move(finalizer));
  } else if (agent.kindName.text.empty() && (tokens_.at("filter") || tokens_.at("owns") || tokens_.at("workers"))) {
    model_.sources.fail(where, fmt::format("'{}' needs a controller that is for a kind", tokens_.peek().text),
                        "write: controller NAME for Kind { ... }");
  } else if (tokens_.accept("filter")) {
    agent.filters.push_back(expression());
  } else if (tokens_.accept("eventFilter")) {
    agent.eventFilters.push_back(expression());
  } else if (tokens_.accept("everyReplica")) {
    agent.isOnEveryReplica = true;
  } else if (tokens_.at("owns") || tokens_.at("watches")) {
    watch(agent);
  } else if (tokens_.accept("reliable")) {
    agent.isReliable = true;
  } else if (tokens_.accept("workers")) {
    if (agent.workers.given()) model_.sources.fail(where, "the number of workers is given twice");
    agent.workers = expression();
  } else if (tokens_.accept("var")) {
    variable(static_cast<int>(model_.agents.size()));
  } else if (tokens_.accept("reconcile")) {
    if (agent.request.name.where.line != 0) model_.sources.fail(where, "a controller has only one reconcile");
    tokens_.expect("(");
    if (agent.kindName.text.empty() && !tokens_.at(")"))
      tokens_.failExpecting("')'",
                            "only a controller that is for a kind has a request: write controller NAME for Kind");
    agent.request.name = agent.kindName.text.empty() ? Word{"_", where} : tokens_.expectName("a name for the request");
    tokens_.expect(")", agent.request.name.text == "ctx" ? "there is no context in a model: write reconcile(req)"
                                                         : "write reconcile(req), with no type");
    agent.namedResults = namedResults();
    if (!tokens_.at("{"))
      tokens_.failExpecting("'{'",
                            "a reconcile returns an error without declaring it; to name that, write (err: error)");
    agent.body = block();
  } else {
    if (tokens_.peek().where.column == 1 && tokens_.at(TokenTag::Word) && !tokens_.at("(", 1)) {
      tokens_.failExpecting("a clause of the controller", "if a declaration starts here, a '}' is missing above");
    }
    const std::vector<std::string> clauses = {"finalizers", "filter",       "eventFilter", "owns", "watches",
                                              "workers",    "everyReplica", "reliable",    "var",  "reconcile"};
    tokens_.failExpecting("a clause of the controller", hintForWord(tokens_.peek(), clauses, "the clauses are"));
  }
  tokens_.expectStatementEnd();
}

void Parser::watch(AgentDeclaration& agent) {
  const bool owns = tokens_.advance().text == "owns";
  Watch declared{tokens_.expectName("a kind")};
  declared.isMetadataOnly = tokens_.accept("metadata");
  if (owns) {
    declared.everyOwner = tokens_.accept("everyOwner");
    declared.isMetadataOnly = declared.isMetadataOnly || tokens_.accept("metadata");
  } else if (!agent.kindName.text.empty()) {
    tokens_.expect("->", "say which name an event queues: watches Secret -> db");
    declared.mapping = expression();
  } else if (tokens_.at("->")) {
    tokens_.failExpecting("'if' or the end of the line",
                          "a controller that is for no kind has no names: an event just queues it");
  }
  declared.predicate = optionalCondition();
  agent.watches.push_back(std::move(declared));
}

void Parser::actor() {
  AgentDeclaration agent{tokens_.expectName("the actor's name")};
  const Span opening = tokens_.expect("{");
  tokens_.skipLineEnds();
  while (tokens_.at("finalizers") && !tokens_.at(":=", 1) && !tokens_.at("=", 1) && !tokens_.at(",", 1)) {
    recovering([&] { controllerClause(agent); });
    if (tokens_.at(TokenTag::EndOfStatement)) tokens_.advance();
  }
  agent.body = statementsUntilClosed(opening);
  model_.agents.push_back(std::move(agent));
}

void Parser::property(PropertyForm form) {
  PropertyDeclaration declared{form, tokens_.expectString("the property's name")};
  tokens_.expect(":");
  const std::size_t start = tokens_.position();
  declared.condition = expression();
  declared.spelling = tokens_.spellingSince(start);
  model_.properties.push_back(std::move(declared));
}

void Parser::expectation() {
  tokens_.expect("violated", "every property is expected to hold unless an 'expect violated' names it");
  Expectation declared;
  do {
    declared.properties.push_back(tokens_.expectString("a property's name"));
  } while (tokens_.accept(","));
  if (tokens_.accept("needs")) {
    tokens_.expect("[", "write: needs [lag, restarts], or needs [] for a healthy cluster");
    for (declared.needs.emplace(); !tokens_.accept("]");) {
      const Word fault = tokens_.expectName("a fault budget, such as lag");
      if (!keyNamed(faultTable, fault.text)) {
        model_.sources.fail(fault.where, fmt::format("unknown fault budget '{}'", fault.text),
                            suggest(fault.text, namesIn(faultTable), "the budgets are"));
      }
      if (!declared.needs->insert(*keyNamed(faultTable, fault.text)).second)
        model_.sources.fail(fault.where, fmt::format("'{}' is listed twice", fault.text));
      if (!tokens_.at("]")) tokens_.expect(",");
    }
  }
  declared.condition = optionalCondition();
  model_.expectations.push_back(std::move(declared));
}

void Parser::ignore() {
  Ignore declared{tokens_.expectString("a property's name")};
  declared.condition = optionalCondition();
  tokens_.expect("because", R"(reports show why a property is off: ignore "name" because "reason")");
  declared.reason = tokens_.expectString("the reason").text;
  if (!declared.condition.given()) declared.condition = optionalCondition();
  model_.ignores.push_back(std::move(declared));
}

TypeName Parser::typeName() {
  TypeName type;
  if (tokens_.accept("[")) {
    tokens_.expect("]");
    type.isList = true;
  }
  type.word = tokens_.expectName("a type");
  if (tokens_.at(".")) {
    tokens_.failExpecting("the end of the type",
                          type.word.text == "ctrl" ? goHabitHint("ctrl") : "a type has no package");
  }
  if (type.word.text == "ref" && tokens_.at(TokenTag::Word) && !tokens_.at("immutable"))
    type.kind = tokens_.expectName("a kind");
  if (type.word.text == "int" && tokens_.accept("(")) {
    Expression range = expression();
    if (range.form != Operator::Range) model_.sources.fail(range.where, "expected a range, as in int(0..3)");
    tokens_.expect(")");
    type.range = static_cast<int>(model_.ranges.size());
    model_.ranges.push_back(std::move(range));
  }
  return type;
}

Expression Parser::optionalCondition() { return tokens_.accept("if") ? expression() : Expression{}; }

Expression Parser::conditionOrTrue(Span where) { return tokens_.accept("if") ? expression() : truthAt(where); }

}  // namespace probate
