#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace probate {

struct Problem;
struct Property;
struct Replay;

struct OwnerLink {
  std::string owner;
  bool isController = false;
  bool blocks = false;
  /// No object has the UID that it names.
  bool dangles = false;

  bool operator==(const OwnerLink&) const = default;
};

/// An object as the server has it. Objects are named by their labels in the model.
struct ObjectView {
  std::string label;
  /// "Secret shop/password".
  std::string description;
  bool exists = false;
  bool terminating = false;
  std::vector<std::string> finalizers;
  std::vector<OwnerLink> owners;
  std::vector<std::string> belongsTo;
  /// Its fields, labels and annotations that are not zero, as `data = "x"`.
  std::vector<std::string> values;

  bool operator==(const ObjectView&) const = default;
};

/// The objects and variables that differ from before.
struct StoryChange {
  std::vector<ObjectView> objects;
  std::map<std::string, std::string> variables;

  bool operator==(const StoryChange&) const = default;
};

/// What passes between whoever takes a step and the API server.
enum class Traffic { None, Write, Read, CachedRead, Event };

/// An outdated read was right, but is acted on after somebody else's write.
enum class Trouble { None, Stale, Outdated, Fault };

struct StoryStep {
  std::string by;
  std::string action;
  std::string outcome;
  int line = 0;
  /// Its place in the story, by which other steps name it, or 0 if it is bookkeeping and folded away.
  int number = 0;
  Trouble trouble = Trouble::None;
  Traffic exchange = Traffic::None;
  StoryChange change;

  [[nodiscard]] std::string text() const { return outcome.empty() ? action : action + ": " + outcome; }
  bool operator==(const StoryStep&) const = default;
};

struct Story {
  /// What goes wrong, in a sentence.
  std::string summary;
  /// The turns that the run depends on, a sentence each, the most telling first. They name no step numbers.
  std::vector<std::string> causes;
  /// From an empty cluster.
  StoryChange start;
  /// Every step, folded or not.
  std::vector<StoryStep> steps;
  std::optional<std::size_t> loopStart;
  /// How it ends, and what is left behind.
  std::string ending;
};

/// Tells a replay that violates the property.
Story tell(const Problem& problem, const Property& property, const Replay& replay);

}  // namespace probate
