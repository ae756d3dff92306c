#pragma once

#include <optional>
#include <string>
#include <vector>

namespace probate {

struct Problem;
struct Property;
struct Replay;

struct StoryStep {
  std::string by;
  std::string action;
  std::string outcome;
  int line = 0;
  /// Its place in the story, by which other steps name it, or 0 if it is bookkeeping and folded away.
  int number = 0;
  /// A stale read or a fault.
  bool isTrouble = false;

  [[nodiscard]] std::string text() const { return outcome.empty() ? action : action + ": " + outcome; }
  bool operator==(const StoryStep&) const = default;
};

struct Story {
  /// What goes wrong, in a sentence.
  std::string summary;
  /// Every step, folded or not.
  std::vector<StoryStep> steps;
  std::optional<std::size_t> loopStart;
  /// How it ends, and what is left behind.
  std::string ending;
};

/// Tells a replay that violates the property.
Story tell(const Problem& problem, const Property& property, const Replay& replay);

}  // namespace probate
