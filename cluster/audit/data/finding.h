#pragma once

#include <array>
#include <string>
#include <vector>

#include "cluster/audit/data/object.h"

namespace probate::audit {

enum class Severity { Error, Warning, Note };
inline constexpr auto severityNames = std::to_array<std::string_view>({"error", "warning", "note"});
inline std::string_view nameOf(Severity severity) { return severityNames.at(static_cast<std::size_t>(severity)); }

enum class Rule {
  // The built-in properties of the same name.
  NoOwnedSecretSurvives,
  NoOwnedObjectSurvives,
  NoForeignFinalizerRemoved,
  DeletionCompletes,
  Converges,
  ValidOwnerReferences,
  // Those that only an audit has.
  NoDanglingReference,
  NoCreateWhileTerminating,
  /// What the input could not show.
  NotChecked,
};
std::string_view nameOf(Rule rule);
std::string_view meaningOf(Rule rule);

struct StoryLine {
  Place place;
  Time time;
  /// The user in short, and as the log has it.
  std::string by;
  std::string user;
  std::string action;
  std::string outcome;
  /// Its place in the order in which requests took effect.
  std::size_t turn = 0;

  [[nodiscard]] std::string text() const { return action + ": " + outcome; }
};

struct Finding {
  Rule rule = Rule::NotChecked;
  /// Which of the rule's cases it is, such as "replaced-owner". JSON has these, so they must not change.
  std::string_view cause;
  Severity severity = Severity::Error;
  /// For a note, its name may be empty.
  ObjectKey object;
  Place place;
  std::string summary;
  /// What the garbage collector will do.
  std::string collector;
  /// A command that settles what the input leaves open.
  std::string command;
  std::vector<std::string> tree;
  std::vector<StoryLine> story;

  /// "Secret shop/password", or less.
  [[nodiscard]] std::string subject() const;
  /// The summary and the forecast, and those with the command.
  [[nodiscard]] std::string account() const;
  [[nodiscard]] std::string message() const;
};

/// The worst first, and in an order that does not depend on that of the input.
void sortFindings(std::vector<Finding>& findings);

struct AuditResult {
  std::vector<std::string_view> paths;
  /// Nothing if the input holds no snapshot, or no log.
  std::optional<std::size_t> objects;
  std::optional<std::size_t> events;
  std::vector<Finding> findings;
  std::vector<Caveat> caveats;
  Severity failOn = Severity::Error;

  [[nodiscard]] bool fails(const Finding& finding) const { return finding.severity <= failOn; }
  [[nodiscard]] bool fails() const { return !findings.empty() && fails(findings.front()); }
};

}  // namespace probate::audit
