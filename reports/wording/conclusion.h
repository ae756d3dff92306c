#pragma once

// Which designs are safe, which are not, and why. "Safe" is said only of variants that were checked, and in which every
// checked property holds.

#include <optional>
#include <string>
#include <vector>

#include "reports/results/entry.h"
#include "reports/wording/comments.h"

namespace probate {

enum class Safety { Safe, SafeWhereChecked, SafeWithCaveats, Partly, Unproved, Unsafe };

struct SafetyInfo {
  Safety key;
  std::string_view name;
  std::string_view sign;
  /// The verdict whose colour it has.
  Verdict like;
};

/// From best to worst.
inline constexpr auto safetyTable = std::to_array<SafetyInfo>({
    {Safety::Safe, "Safe", infoOf(Verdict::Holds).sign, Verdict::Holds},
    {Safety::SafeWhereChecked, "Safe as far as checked", infoOf(Verdict::Holds).sign, Verdict::Holds},
    {Safety::SafeWithCaveats, "Safe, with caveats", infoOf(Verdict::Holds).sign, Verdict::Unknown},
    {Safety::Partly, "Safe only in part", "\u25D0", Verdict::Unknown},
    {Safety::Unproved, "Not proved", infoOf(Verdict::Unknown).sign, Verdict::Unknown},
    {Safety::Unsafe, "Not safe", infoOf(Verdict::Violated).sign, Verdict::Violated},
});

constexpr const SafetyInfo& infoOf(Safety safety) { return rowOf(safetyTable, safety); }
constexpr std::string_view nameOf(Safety safety) { return infoOf(safety).name; }

/// One way in which a design violates one property.
struct Flaw {
  /// The first variant that shows it.
  Entry entry;
  /// `With release = "1.33", it violates`, to be followed by the property.
  std::string lead;
  std::string why;
  /// Other properties that it violates in the same variants, and for the same reason.
  std::vector<Entry> alike;
};

/// A value of an option, and the model's comment on it.
struct Term {
  std::string name;
  std::string description;
};

/// The variants that share a value of the option `design`, or if there is none of the first option.
struct Assessment {
  Term term;
  Safety safety = Safety::Unproved;
  std::size_t variants = 0;
  std::size_t safeVariants = 0;
  /// ` with release = "1.34"`, or "" for all values of the other options.
  std::string safeWith;
  /// Sentences on where it is safe, and on where nothing is decided. Either may be empty.
  std::string safeText;
  std::string unprovedText;
  /// A sentence on the faults that break the safe variants, or "".
  std::string caveatText;
  /// A verdict that stands for the safe variants.
  std::optional<Entry> proof;
  std::vector<Flaw> flaws;
  /// Further properties that it violates in some of the same variants.
  std::vector<Entry> otherFlaws;
  /// How the safe variants fare under stress, and their first breach.
  std::string stressText;
  std::optional<Entry> breach;
  /// Whether a binary matched these variants, and showed their violations.
  std::string binaryText;
};

inline constexpr std::string_view otherFlawsLead = "In some of those variants it also violates";

struct Conclusion {
  std::vector<std::string> headline;
  /// The best first.
  std::vector<Assessment> designs;
  /// How far "safe" goes.
  std::string promise;
  /// Sentences on what was left out.
  std::vector<std::string> notes;
  /// Of the other options, as far as the model explains them.
  std::vector<Term> terms;
};

/// The designs in which everything holds with this variant's other options, and where else those fail; or "". Only an
/// option named `design` is the author's to choose.
std::string remedyText(const Report& report, std::size_t model, std::size_t variant, std::size_t property);

Conclusion conclude(const Report& report, std::size_t model, const Comments& comments);

}  // namespace probate
