#include "reports/results/finding.h"

#include <algorithm>
#include <tuple>

#include "model/tables/properties.h"

namespace probate {
namespace {

struct RuleInfo {
  Rule key;
  std::string_view name;
  std::string_view meaning;
};

/// In the order in which the findings on one object are reported.
constexpr auto ruleTable = std::to_array<RuleInfo>({
    {Rule::NoOwnedSecretSurvives, infoOf(BuiltInProperty::NoOwnedSecretSurvives).name,
     "No Secret outlives all its owners."},
    {Rule::NoOwnedObjectSurvives, infoOf(BuiltInProperty::NoOwnedObjectSurvives).name,
     "No object of another kind outlives all its owners."},
    {Rule::NoForeignFinalizerRemoved, infoOf(BuiltInProperty::NoForeignFinalizerRemoved).name,
     "Only its owner removes a finalizer."},
    {Rule::DeletionCompletes, infoOf(BuiltInProperty::DeletionCompletes).name, "Nothing stays Terminating."},
    {Rule::Converges, infoOf(BuiltInProperty::Converges).name,
     "No object is written, or deleted and created, without end."},
    {Rule::ValidOwnerReferences, infoOf(BuiltInProperty::ValidOwnerReferences).name,
     "The garbage collector can follow every owner reference."},
    {Rule::NoDanglingReference, "no-dangling-reference",
     "An object that still has an owner refers to none that is gone."},
    {Rule::NoCreateWhileTerminating, "no-create-while-terminating",
     "No create fails because the last object of that name is still being deleted."},
    {Rule::NotChecked, "not-checked", "The input could not show whether a rule is kept."},
});

}  // namespace

std::string_view nameOf(Rule rule) { return rowOf(ruleTable, rule).name; }
std::string_view meaningOf(Rule rule) { return rowOf(ruleTable, rule).meaning; }

std::string Warning::text() const { return (place.path.empty() ? "probate" : place.text()) + ": warning: " + message; }

std::string Finding::subject() const {
  if (!object.name.empty()) return object.text();
  if (object.kind.name.empty()) return place.line > 0 ? "the log" : "the cluster";
  return object.kind.name + " objects" + (object.space.empty() ? "" : " in " + object.space);
}

std::string Finding::account() const {
  std::string text = summary;
  for (const std::string* more : {&collector, &advice, &lastResort}) {
    if (!more->empty()) text.append(" ").append(*more);
  }
  return text;
}

std::string Finding::message() const {
  std::string text = account();
  if (!command.empty()) text.append(" ").append(readingLabel).append(" ").append(command);
  if (!lastResortCommand.empty()) text.append("\n").append(writingLabel).append(" ").append(lastResortCommand);
  return text;
}

void sortFindings(std::vector<Finding>& findings) {
  const auto orderOf = [](const Finding& each) {
    return std::tuple<std::size_t, const ObjectKey&, std::size_t>(positionOf(severityTable, each.severity), each.object,
                                                                  positionOf(ruleTable, each.rule));
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return orderOf(a) < orderOf(b); });
}

bool AuditResult::fails(const Finding& finding) const {
  return positionOf(severityTable, finding.severity) <= positionOf(severityTable, failOn);
}

Rule ruleOf(BuiltInProperty property) {
  const auto* row = std::find_if(ruleTable.begin(), ruleTable.end(),
                                 [&](const RuleInfo& each) { return each.name == infoOf(property).name; });
  return row == ruleTable.end() ? Rule::NotChecked : row->key;
}

}  // namespace probate
