#include <fmt/core.h>

#include <utility>

#include "base/suggestions.h"
#include "model/language/parser.h"

namespace probate {

void Parser::process() {
  ProcessDeclaration declared{tokens_.expectName("the process's name")};
  const Span opening = tokens_.expect("{", "write: process operator { replicas 2; leaderElection }");
  while (tokens_.moreInBraces(opening)) recovering([&] { processClause(declared); });
  model_.processes.push_back(std::move(declared));
}

void Parser::processClause(ProcessDeclaration& process) {
  const Token& word = tokens_.peek();
  const auto once = [&](Expression& clause) -> Expression& {
    if (clause.given()) model_.sources.fail(word.where, fmt::format("'{}' is given twice", word.text));
    return clause;
  };
  if (tokens_.accept("replicas")) {
    once(process.replicas) = expression();
  } else if (tokens_.accept("leaderElection")) {
    if (tokens_.at(TokenTag::String)) process.lease = tokens_.expectString("the lease's name");
    once(process.elects) = conditionOrTrue(word.where);
  } else if (tokens_.accept("stopped")) {
    once(process.isStopped) = conditionOrTrue(word.where);
  } else if (tokens_.accept("readsOwnWrites")) {
    once(process.readsOwnWrites) = conditionOrTrue(word.where);
  } else if (tokens_.accept("cache")) {
    process.caches.push_back(cache());
  } else if (tokens_.accept("uncached")) {
    process.uncached.push_back({.kindName = tokens_.expectName("a kind"), .condition = conditionOrTrue(word.where)});
  } else {
    tokens_.failExpecting(
        "a clause of the process",
        word.is("controller")
            ? fmt::format("declare it at the top level: controller NAME for Kind in {} {{ ... }}", process.name.text)
            : suggest(word.text, {"replicas", "leaderElection", "stopped", "cache", "uncached", "readsOwnWrites"},
                      "the clauses are"));
  }
  tokens_.expectStatementEnd();
}

CacheDeclaration Parser::cache() {
  CacheDeclaration declared{{"", tokens_.peek().where}};
  if (!tokens_.at("in")) {
    declared.kindName = tokens_.expectName("a kind, or 'in' and namespaces");
    declared.isMetadataOnly = tokens_.accept("metadata");
  }
  if (tokens_.accept("in")) declared.namespaces = expressionList();
  if (!declared.kindName.text.empty()) declared.selector = optionalCondition();
  if (!tokens_.atStatementEnd())
    tokens_.failExpecting("the end of the clause", R"(write: cache Secret in "ns" if self.labels["app"] == "db")");
  return declared;
}

}  // namespace probate
