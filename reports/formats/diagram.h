#pragma once

// A story as a sequence diagram, or as a table where no model says who can take part.

#include <string>
#include <vector>

#include "counterexamples/story/story.h"
#include "reports/results/model_info.h"

namespace probate {

struct Lane {
  /// As in StoryStep::by.
  std::string by;
  std::string title;
  /// "controller", "actor", "built in" or "process".
  std::string role;
};

/// The controllers and actors, the collector, and any process that takes steps of its own.
std::vector<Lane> lanesOf(const ModelInfo& model, const Story& story);
std::size_t laneOf(const std::vector<Lane>& lanes, const StoryStep& step);

/// "STALE READ", or "" for a step with no trouble.
std::string_view markOf(Trouble trouble);

/// The steps that are not folded away, as Mermaid text. A long story keeps its start and its end.
std::string mermaidDiagram(const ModelInfo& model, const Story& story);

std::vector<std::string> stepHeadings();
/// A user's text goes through `escape`.
std::vector<std::string> stepCells(const StoryStep& step, const std::string& homePath,
                                   std::string (*escape)(std::string_view));

}  // namespace probate
