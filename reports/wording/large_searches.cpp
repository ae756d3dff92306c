#include "reports/wording/large_searches.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace probate {
namespace {

bool isLeftUnknown(const VariantResult& variant) {
  return variant.limit && variant.limit->kind != LimitReached::Kind::Interrupt &&
         std::any_of(variant.results.begin(), variant.results.end(),
                     [](const Result& result) { return result.verdict == Verdict::Unknown; });
}

std::string otherEngineAdvice(const Report& report) {
  if (!report.request.engine) return "";
  switch (report.engine) {
    case Engine::Random: return "generate fewer runs with --runs";
    case Engine::Smt: return "leave out --engine, since the default search is quicker on most models";
    case Engine::Exhaustive: break;
  }
  return report.request.isEngineNamed ? "leave out --engine, so that random runs and Z3 can help" : "";
}

/// Caches cost most, and those that list again or go back in time cost more than others.
std::string smallerBudgetAdvice(const Budgets& budgets) {
  for (const Fault fault : {Fault::Relists, Fault::Rewinds, Fault::Lag, Fault::Restarts, Fault::Errors}) {
    if (budgets[fault] > 0) return fmt::format("check less with --set {}={}", nameOf(fault), budgets[fault] - 1);
  }
  return "";
}

}  // namespace

std::string otherEngineText(Engine engine) {
  switch (engine) {
    case Engine::Random: return "random runs";
    case Engine::Smt: return "Z3";
    case Engine::Exhaustive: break;
  }
  return "the exhaustive search";
}

std::string calledInText(const ModelResult& checked) {
  std::vector<std::string> clauses;
  for (const Engine engine : keysIn(engineTable)) {
    std::vector<std::string> properties;
    for (const VariantResult& variant : checked.variants) {
      for (const Result& result : variant.results) {
        if (result.decidedBy == engine && std::count(properties.begin(), properties.end(), result.property) == 0)
          properties.push_back(result.property);
      }
    }
    if (!properties.empty()) clauses.push_back(otherEngineText(engine) + " decided " + enumerate(properties));
  }
  if (clauses.empty()) return "";
  return fmt::format("{} grew large, so {}.", checked.variants.size() > 1 ? "Some searches" : "The search",
                     join(clauses, ", and "));
}

std::string adviceOnLimits(const Report& report, const ModelResult& checked) {
  const auto stopped = std::find_if(checked.variants.begin(), checked.variants.end(), isLeftUnknown);
  if (stopped == checked.variants.end()) return "";
  std::vector<std::string> ways = {otherEngineAdvice(report)};
  if (stopped->limit->kind == LimitReached::Kind::Deadline) ways.emplace_back("raise --timeout");
  if (stopped->limit->kind == LimitReached::Kind::Memory) ways.emplace_back("raise --memory");
  ways.push_back(smallerBudgetAdvice(stopped->budgets));
  std::erase(ways, "");
  ways.emplace_back("or use fewer objects, or smaller ranges of numbers");
  return fmt::format("To get a verdict, {}.", ways.size() == 1 ? ways[0].substr(3) : join(ways, "; "));
}

}  // namespace probate
