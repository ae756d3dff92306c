#pragma once

// Wording that every report format shares.

#include <span>
#include <string>

#include "reports/results/results.h"

namespace probate {

/// `design = "fix", workers = 2`, or "" for a model with no options.
std::string variantText(const Variant& variant);

/// The same in parentheses after a space, to follow a property's name.
std::string variantSuffix(const Variant& variant);

/// "Needs a stale cache; no crash or API error."
std::string needsText(const Result& result);
/// "needs [lag], but the model expects [restarts]".
std::string otherNeedsText(const Result& result);

/// " (caches of Secret are never stale)", to follow budgets, or "" if they apply to everything.
std::string exemptionsText(const VariantResult& variant);
std::string exemptionsText(const ModelResult& checked);

/// "caches at most 1 event behind, at most 1 restart and no API errors".
std::string allowanceText(const Budgets& budgets, const std::vector<Fault>& varying = {});

/// "cache lag", "API errors".
std::string budgetTitle(Fault fault);

/// A property's name as a heading. That of a `never` names what must not happen, so "never" goes before it.
std::string requirementName(const ModelInfo& model, const std::string& property);

/// Each cause, with the steps that show it.
std::vector<std::string> causeTexts(const Story& story);

/// Sentences on runs other than the one that is told, or "".
std::string otherRunsText(const Counterexample& found);

/// "3 events of cache lag", "2 restarts".
std::string amountText(Fault fault, int amount);

/// "3 events of cache lag, 2 restarts", without the budgets that are zero.
std::string amountsText(const Budgets& budgets);

/// "1.33 and 1.34".
std::string releasesText(const ModelResult& checked);

/// "breaks at 1 rewind together with 2 restarts".
std::string breachText(const VariantResult& variant, const Breach& breach);

/// "holds up to 2 restarts; breaks at 1 rewind".
std::string stressText(const VariantResult& variant, const Stress& stress);

/// "1,200 states", or whatever else the report's engine counts, for some of its variants together.
std::string effortText(const Report& report, std::span<const VariantResult> variants);

/// "Checked by Probate 0.1.0 with the exhaustive engine, seed 1."
std::string provenanceText(const Report& report);

/// " (vacuous in 3, with a caveat in 1)", of a property's variants, or "".
std::string reservationsText(const ModelResult& checked, std::size_t property);

/// The command that checks one property of one variant again.
std::string commandFor(const Report& report, const ModelInfo& model, const Variant& variant,
                       const std::string& property);

/// Comments, each started by `marker`, that say which variant a script is of, under which budgets.
std::string scriptHeading(const std::string& modelPath, const Variant& variant, const Budgets& budgets,
                          std::string_view marker);

/// The same, and what the result's certificate proves.
std::string certificateHeading(const std::string& modelPath, const VariantResult& variant, const Result& result);

/// The command that confirms a saved certificate.
std::string confirmCommand(const Result& result);

}  // namespace probate
