#pragma once

// A story as a sequence diagram.

#include <string>
#include <vector>

#include "counterexamples/story/story.h"
#include "model/language/syntax.h"

namespace probate {

struct Lane {
  /// As in StoryStep::by.
  std::string by;
  std::string title;
  /// "controller", "actor", "built in" or "process".
  std::string role;
};

/// The controllers and actors, the collector, and any process that takes steps of its own.
std::vector<Lane> lanesOf(const Model& model, const Story& story);
std::size_t laneOf(const std::vector<Lane>& lanes, const StoryStep& step);

/// "STALE READ", or "" for a step with no trouble.
std::string_view markOf(Trouble trouble);

/// The steps that are not folded away, as Mermaid text. A long story keeps its start and its end.
std::string mermaidDiagram(const Model& model, const Story& story);

}  // namespace probate
