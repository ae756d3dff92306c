#include "check/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/suggestions.h"
#include "base/text.h"
#include "check/ignored.h"
#include "model/language/model_file.h"
#include "model/lowering/design.h"

namespace probate {
namespace {

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) > 0;
}

std::vector<std::string> namesInAny(const std::vector<Model>& models,
                                    std::vector<std::string> (*namesOf)(const Model&)) {
  std::vector<std::string> all;
  for (const Model& model : models) {
    for (const std::string& name : namesOf(model)) {
      if (!has(all, name)) all.push_back(name);
    }
  }
  return all;
}

void noteStatements(const Block& block, std::set<int>& lines) {
  for (const Statement& statement : block) {
    // No model uses all that it imports.
    if (!statement.where.line.isImported() && statement.form != StatementForm::Case)
      lines.insert(statement.where.line.number);
    for (const Block* inner : {&statement.body, &statement.otherwise}) noteStatements(*inner, lines);
  }
}

VariantResult unchecked(const Model& model, const Variant& variant, const std::vector<std::string>& properties) {
  Design design = resolveDesign(model, variant);
  VariantResult outcome{variant, design.budgets, design.catalog.release, exemptionsOf(model, variant)};
  const auto expected = expectedViolations(design);
  for (const std::string& property : withoutIgnored(model, variant, properties))
    outcome.results.push_back({.property = property, .expectedViolated = expected.contains(property)});
  addIgnored(model, properties, outcome);
  return outcome;
}

/// There is no time to evaluate anything for each of these, so the last one that was planned stands for them.
void addUnplanned(const Model& model, std::span<const Variant> variants, ModelResult& plan) {
  VariantResult like = plan.variants.empty() ? VariantResult{.release = Catalog().release} : plan.variants.back();
  if (plan.variants.empty()) {
    try {
      like = unchecked(model, variants.front(), {});
    } catch (const InputError&) {
      // A variant that `skip` would have left out need not make sense.
    }
  }
  like.results.clear();
  for (const std::string& property : plan.properties) like.results.push_back({property});
  for (const Variant& variant : variants) plan.variants.emplace_back(like).variant = variant;
}

}  // namespace

void requireKnown(const std::vector<Model>& models, const Selection& selection) {
  const std::string path = models.size() == 1 ? models[0].sources.path() : "";
  const std::vector<std::string> settable = namesInAny(models, settableNames);
  for (const Setting& setting : selection.settings) {
    if (has(settable, setting.name) || budgetNamed(setting.name)) continue;
    throw fileError(path,
                    fmt::format("--set {}={}: there is no option, constant or fault budget '{}'", setting.name,
                                setting.value, setting.name),
                    suggest(setting.name, settable, "the names are"));
  }
  const std::vector<std::string> properties = namesInAny(models, propertyNames);
  for (const std::string& name : selection.properties) {
    if (has(properties, name)) continue;
    throw fileError(path, fmt::format("--property {}: there is no such property", name),
                    suggest(name, properties, "the properties are"));
  }
}

Declarations declarationsOf(const Model& model) {
  Declarations declared{.hasSkips = !model.skips.empty()};
  for (const OptionDeclaration& option : model.options) {
    OptionInfo& info = declared.options.emplace_back(OptionInfo{option.name.text, option.name.where.line});
    for (const Expression& value : option.values) info.values.push_back({literalOf(value), value.where.line});
  }
  for (const ConstantDeclaration& constant : model.constants) declared.constants.push_back(constant.name.text);
  for (const AgentDeclaration& agent : model.agents) {
    declared.agents.push_back({agent.name.text, agent.isController});
    noteStatements(agent.body, declared.statementLines);
  }
  for (const FunctionDeclaration& function : model.functions) noteStatements(function.body, declared.statementLines);
  for (const Block& literal : model.literals) noteStatements(literal, declared.statementLines);
  for (const PropertyDeclaration& property : model.properties)
    declared.properties.push_back({property.name.text, property.name.where.line, property.form, property.spelling});
  for (const Expectation& expectation : model.expectations) {
    for (const Word& property : expectation.properties)
      declared.expectations.try_emplace(property.text, property.where.line);
  }
  return declared;
}

ModelResult planCheck(const Model& model, const Selection& selection, const std::function<bool()>& isStopped) {
  ModelResult plan{{declarationsOf(model), model.sources}};
  for (const std::string& name : propertyNames(model)) {
    if (!selection.properties.empty() && !has(selection.properties, name)) continue;
    const auto ignore = std::find_if(model.ignores.begin(), model.ignores.end(), [&](const Ignore& each) {
      return each.property.text == name && !each.condition.given();
    });
    if (ignore == model.ignores.end()) {
      plan.properties.push_back(name);
    } else {
      plan.ignored.push_back({name, ignore->reason});
    }
  }
  const std::vector<Variant> variants = expandVariants(model, selection.settings);
  for (std::span<const Variant> left = variants; !left.empty(); left = left.subspan(1)) {
    if (isStopped && isStopped()) {
      addUnplanned(model, left, plan);
      break;
    }
    if (isSkipped(model, left.front())) {
      ++plan.skipped;
    } else {
      plan.variants.push_back(unchecked(model, left.front(), plan.properties));
    }
  }
  if (plan.variants.empty()) {
    model.sources.fail(model.skips[0].where,
                       "'skip' leaves out every variant that was asked for, so there is nothing to check");
  }
  return plan;
}

}  // namespace probate
