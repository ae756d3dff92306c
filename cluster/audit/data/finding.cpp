#include "cluster/audit/data/finding.h"

#include <tuple>

#include "model/tables/built_in_properties.h"

namespace probate::audit {
namespace {

constexpr std::string_view propertyName(BuiltInProperty property) {
  return builtInPropertyNames.at(static_cast<std::size_t>(property));
}

struct RuleText {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto ruleTexts = std::to_array<RuleText>({
    {propertyName(BuiltInProperty::NoOwnedSecretSurvives), "No Secret outlives all its owners."},
    {propertyName(BuiltInProperty::NoOwnedObjectSurvives), "No object of another kind outlives all its owners."},
    {propertyName(BuiltInProperty::NoForeignFinalizerRemoved), "Only its owner removes a finalizer."},
    {propertyName(BuiltInProperty::DeletionCompletes), "Nothing stays Terminating."},
    {propertyName(BuiltInProperty::Converges), "No object is written, or deleted and created, without end."},
    {propertyName(BuiltInProperty::ValidOwnerReferences), "The garbage collector can follow every owner reference."},
    {"no-dangling-reference", "An object that still has an owner refers to none that is gone."},
    {"no-create-while-terminating", "No create fails because the last object of that name is still being deleted."},
    {"not-checked", "The input could not show whether a rule is kept."},
});

}  // namespace

std::string_view nameOf(Rule rule) { return ruleTexts.at(static_cast<std::size_t>(rule)).name; }
std::string_view meaningOf(Rule rule) { return ruleTexts.at(static_cast<std::size_t>(rule)).meaning; }

std::string Finding::subject() const {
  if (!object.name.empty()) return object.text();
  if (object.kind.name.empty()) return "the log";
  return object.kind.name + " objects" + (object.space.empty() ? "" : " in " + object.space);
}

std::string Finding::account() const { return summary + (collector.empty() ? "" : " " + collector); }

std::string Finding::message() const { return account() + (command.empty() ? "" : " To settle it: " + command); }

void sortFindings(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.severity, a.object, a.rule) < std::tie(b.severity, b.object, b.rule);
  });
}

}  // namespace probate::audit
