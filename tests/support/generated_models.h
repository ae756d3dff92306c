#pragma once

#include <functional>
#include <string>

namespace probate::test {

/// Asks RapidCheck for a number below `bound`, so that whatever is made from it shrinks towards 0.
using Pick = std::function<int(int bound)>;

/// Runs a property on generated cases, with a fixed seed. The property throws what is wrong; that and the shrunk case
/// then fail the test. PROBATE_TEST_SEED and PROBATE_TEST_SCALE in the environment give other and more cases.
void forAllCases(int cases, const std::function<void(const Pick&)>& property);

/// Throws `problem` unless `holds`.
void require(bool holds, const std::string& problem);

/// A valid model, small enough to search without reductions, that draws on most of the language.
std::string generateModel(const Pick& pick);
/// The same with a `process` declaration, timers and a deadline.
std::string generateConfiguredModel(const Pick& pick);
/// Two or three tenants that are often alike, and sometimes told apart by the code or by a property.
std::string generateTenants(const Pick& pick);

/// A property over generated models. A failure shows the model.
void forAllModels(int cases, const std::function<void(const std::string& text, const Pick&)>& property,
                  const std::function<std::string(const Pick&)>& generate);
/// Over `generateModel`, and over a third as many of `generateConfiguredModel`.
void forAllModels(int cases, const std::function<void(const std::string& text, const Pick&)>& property);

}  // namespace probate::test
