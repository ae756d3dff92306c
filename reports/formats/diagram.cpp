#include "reports/formats/diagram.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "reports/formats/markup.h"
#include "reports/formats/style.h"

namespace probate {
namespace {

std::string mermaidLabel(const std::string& text) {
  constexpr std::size_t longest = 300;
  constexpr std::size_t width = 44;
  std::vector<std::string> lines = wrap(shortened(text, longest), width);
  for (std::string& line : lines) line = mermaidText(line);
  return join(lines, "<br/>");
}

std::string mermaidStep(const StoryStep& step, std::size_t lane) {
  const std::string label = mermaidLabel(fmt::format("{}. {}", step.number, step.text()));
  std::string line;
  switch (step.exchange) {
    case Traffic::None: line = fmt::format("Note over p{}", lane); break;
    case Traffic::Write: line = fmt::format("p{}{}api", lane, step.trouble == Trouble::Fault ? "-x" : "->>"); break;
    case Traffic::Read:
    case Traffic::CachedRead:
    case Traffic::Event: line = fmt::format("api{}p{}", step.trouble == Trouble::Fault ? "--x" : "-->>", lane);
  }
  line = fmt::format("  {}: {}\n", line, label);
  if (step.trouble == Trouble::None) return line;
  return fmt::format("  rect rgba(230, 160, 0, 0.2)\n{}  Note over p{}: {}\n  end\n", line, lane, markOf(step.trouble));
}

}  // namespace

std::vector<Lane> lanesOf(const ModelInfo& model, const Story& story) {
  std::vector<Lane> lanes;
  for (const AgentInfo& agent : model.agents) {
    // A controller with several replicas goes by their names.
    std::set<std::string> names;
    for (const StoryStep& step : story.steps) {
      if (step.by.starts_with(agent.name + "[") && step.by.ends_with(']')) names.insert(step.by);
    }
    if (names.empty()) names.insert(agent.name);
    for (const std::string& name : names) lanes.push_back({name, name, agent.isController ? "controller" : "actor"});
  }
  std::stable_partition(lanes.begin(), lanes.end(), [](const Lane& lane) { return lane.role == "actor"; });
  for (const StoryStep& step : story.steps) {
    // No name in a model has a space, but for a process's "(metadata)".
    const bool isControlPlane = step.by.find(' ') != std::string::npos && !step.by.ends_with(')');
    const char* role = step.action == infoOf(Verb::PassDeadline).word ? "deadline" : "process";
    if (step.by != "gc" && laneOf(lanes, step) == lanes.size())
      lanes.push_back({step.by, step.by, isControlPlane ? "built in" : role});
    if (isOfLibrary(step.place) && step.by != "gc" && lanes[laneOf(lanes, step)].role == "controller")
      lanes[laneOf(lanes, step)].role = "built in";
  }
  lanes.push_back({"gc", "garbage collector", "built in"});
  constexpr std::size_t mostLanes = 8;
  if (lanes.size() <= mostLanes) return lanes;
  std::erase_if(lanes, [&](const Lane& lane) {
    return std::none_of(story.steps.begin(), story.steps.end(),
                        [&](const StoryStep& step) { return step.by == lane.by; });
  });
  return lanes;
}

std::size_t laneOf(const std::vector<Lane>& lanes, const StoryStep& step) {
  return std::find_if(lanes.begin(), lanes.end(), [&](const Lane& lane) { return lane.by == step.by; }) - lanes.begin();
}

std::string_view markOf(Trouble trouble) {
  switch (trouble) {
    case Trouble::Stale: return "STALE READ";
    case Trouble::Outdated: return "RACE";
    case Trouble::Fault: return "FAULT";
    case Trouble::None: break;
  }
  return "";
}

std::string mermaidDiagram(const ModelInfo& model, const Story& story) {
  constexpr int keptAtEachEnd = 20;
  const std::vector<Lane> lanes = lanesOf(model, story);
  int last = 0;
  for (const StoryStep& step : story.steps) last = std::max(last, step.number);
  std::set<std::size_t> used;
  std::string steps;
  for (std::size_t index = 0; index < story.steps.size(); ++index) {
    const StoryStep& step = story.steps[index];
    if (index == story.loopStart) steps += "  loop for ever\n";
    const bool isCut = step.number > keptAtEachEnd && step.number <= last - keptAtEachEnd;
    if (isCut && step.number == keptAtEachEnd + 1)
      steps += fmt::format("  Note over api: steps {} to {} are left out\n", step.number, last - keptAtEachEnd);
    if (step.number == 0 || isCut) continue;
    used.insert(laneOf(lanes, step));
    steps += mermaidStep(step, laneOf(lanes, step));
  }
  std::string text = "sequenceDiagram\n";
  for (const std::size_t lane : used) {
    text += fmt::format("  {} p{} as {}\n", lanes[lane].role == "actor" ? "actor" : "participant", lane,
                        mermaidLabel(lanes[lane].title));
  }
  return text + "  participant api as API server\n" + steps + (story.loopStart ? "  end\n" : "");
}

std::vector<std::string> stepHeadings() { return {"Line", "Time", "User", "Request", "Result"}; }

std::vector<std::string> stepCells(const StoryStep& step, const std::string& homePath,
                                   std::string (*escape)(std::string_view)) {
  return {step.place.path == homePath ? std::to_string(step.place.line) : escape(step.place.text()),
          step.time ? exactTimeText(*step.time) : "", escape(step.by), escape(step.action), escape(step.outcome)};
}

}  // namespace probate
