#pragma once

// Wording that every report format shares.

#include <string>

#include "check/results.h"

namespace probate {

/// As it is written in a model.
std::string literalText(const Literal& value);

/// `design = "fix", workers = 2`, or "" for a model with no options.
std::string variantText(const Model& model, const Variant& variant);

/// The same in parentheses after a space, to follow a property's name.
std::string variantSuffix(const Model& model, const Variant& variant);

/// "Needs a stale cache; no crash or API error."
std::string needsText(const Result& result);

std::string_view vacuityText(Vacuity vacuity);

/// The command that checks one property of one variant again.
std::string commandFor(const Report& report, const Model& model, const Variant& variant, const std::string& property);

/// Comments, each started by `marker`, that say which variant a script is of, under which budgets.
std::string scriptHeading(const Model& model, const Variant& variant, const Budgets& budgets, std::string_view marker);

/// The same, and what the result's certificate proves.
std::string certificateHeading(const Model& model, const VariantResult& variant, const Result& result);

/// The command that confirms a saved certificate.
std::string confirmCommand(const Result& result);

/// Quoted for a shell, if it has to be.
std::string shellWord(const std::string& word);

}  // namespace probate
