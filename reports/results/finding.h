#pragma once

// The results of looking at what a real cluster holds or did, where there are no variants and nothing is proved.

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/story/object.h"
#include "counterexamples/story/story.h"
#include "model/tables/properties.h"

namespace probate {

enum class Severity { Error, Warning, Note };

/// The worst first.
inline constexpr auto severityTable = std::to_array<Named<Severity>>(
    {{Severity::Error, "error"}, {Severity::Warning, "warning"}, {Severity::Note, "note"}});

constexpr std::string_view nameOf(Severity severity) { return rowOf(severityTable, severity).name; }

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
/// NotChecked for a property that an audit has no rule for.
Rule ruleOf(BuiltInProperty property);

/// Something that is worth knowing, and changes no result. Its place may lack a line, or even a file.
struct Warning {
  Place place;
  std::string message;

  /// "audit.log:42: warning: ...".
  [[nodiscard]] std::string text() const;
};

/// What stands before a finding's commands.
inline constexpr std::string_view readingLabel = "To look (only reads):";
inline constexpr std::string_view writingLabel = "Last resort (changes the cluster):";

struct Finding {
  Rule rule = Rule::NotChecked;
  /// Which of the rule's cases it is, such as "replaced-owner". JSON has these, so they must not change.
  std::string cause;
  Severity severity = Severity::Error;
  /// For a note, its name may be empty.
  ObjectKey object;
  Place place;
  std::string summary;
  /// What the garbage collector will do.
  std::string collector;
  /// A command that shows what the input leaves open. It only reads.
  std::string command;
  std::vector<std::string> tree;
  Story story;
  /// What to look at or do.
  std::string advice;
  /// What can be done if that fails, with what it costs, and perhaps a command for it, which changes the cluster.
  std::string lastResort;
  std::string lastResortCommand;

  /// "Secret shop/password", or less.
  [[nodiscard]] std::string subject() const;
  /// All its sentences, and those with its commands.
  [[nodiscard]] std::string account() const;
  [[nodiscard]] std::string message() const;
};

/// The worst first, and in an order that does not depend on that of the input.
void sortFindings(std::vector<Finding>& findings);

struct AuditResult {
  std::vector<std::string> paths;
  /// Nothing if the input holds no snapshot, or no log.
  std::optional<std::size_t> objects;
  std::optional<std::size_t> events;
  std::vector<Finding> findings;
  std::vector<Warning> warnings;
  Severity failOn = Severity::Error;
  /// The address of the cluster that was read in place of files.
  std::string server;
  /// How many findings were left out for being in the baseline, and for being below the minimum age.
  std::size_t accepted = 0;
  std::size_t young = 0;

  [[nodiscard]] bool fails(const Finding& finding) const;
};

}  // namespace probate
