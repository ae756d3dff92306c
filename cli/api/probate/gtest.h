#pragma once

// GoogleTest matchers for a CheckResult. One that fails prints the stories of the results that are at fault.

#include <gmock/gmock.h>

#include <ostream>
#include <string>
#include <utility>

#include "probate/probate.h"

namespace probate {
namespace detail {

/// An empty property stands for all of them, and an empty verdict for the one that the model expects.
class VerdictMatcher {
 public:
  using is_gtest_matcher = void;

  VerdictMatcher(std::string property, std::string verdict)
      : property_(std::move(property)), verdict_(std::move(verdict)) {}

  // NOLINTBEGIN(readability-identifier-naming): GoogleTest looks for these names.
  bool MatchAndExplain(const CheckResult& checked, std::ostream* out) const {
    int relevant = 0;
    int wrong = 0;
    for (const PropertyResult& result : checked.results) {
      if (!property_.empty() && result.property != property_) continue;
      ++relevant;
      if (result.verdict == (verdict_.empty() ? result.expected : verdict_)) continue;
      if (verdict_.empty() && result.verdict == "ignored") continue;
      ++wrong;
      if (out != nullptr) *out << "\n" << result;
    }
    // A misspelt name must pass neither the matcher nor its negation.
    if (relevant == 0) ADD_FAILURE() << "Probate did not check " << subject();
    return relevant > 0 && wrong == 0;
  }

  void DescribeTo(std::ostream* out) const { *out << subject() << " has " << claim() << " in every variant"; }
  void DescribeNegationTo(std::ostream* out) const { *out << subject() << " lacks " << claim() << " in some variant"; }
  // NOLINTEND(readability-identifier-naming)

 private:
  [[nodiscard]] std::string subject() const { return property_.empty() ? "any property" : '"' + property_ + '"'; }
  [[nodiscard]] std::string claim() const {
    return verdict_.empty() ? "the expected verdict" : "the verdict " + verdict_;
  }

  std::string property_;
  std::string verdict_;
};

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): named like GoogleTest's own matchers.

/// The property is proved in every variant that was checked. "not-found" and "unknown" do not match.
inline ::testing::Matcher<const CheckResult&> Holds(const std::string& property) {
  return detail::VerdictMatcher(property, "holds");
}

/// The property is violated in every variant that was checked.
inline ::testing::Matcher<const CheckResult&> Violates(const std::string& property) {
  return detail::VerdictMatcher(property, "violated");
}

/// Every verdict is the one that the model's `expect` lines give.
inline ::testing::Matcher<const CheckResult&> IsAsExpected() { return detail::VerdictMatcher("", ""); }

// NOLINTEND(readability-identifier-naming)

}  // namespace probate
