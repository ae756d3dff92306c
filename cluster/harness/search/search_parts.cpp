#include "cluster/harness/search/search_parts.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/input_limits.h"
#include "base/sha256.h"

namespace probate::harness {

std::set<std::string> featuresOf(const Outcome& outcome) {
  std::set<std::string> features;
  std::string previous;
  for (const Step& step : outcome.history.steps) {
    const std::string feature = fmt::format(
        "{} {} {} {} {} {} {}", step.by.name, nameOf(step.verb), stableName(step.target, step.before),
        nameOf(step.reply), isBeingDeleted(step.before), step.isStructural(), finalizersOf(step.after).size());
    features.insert(feature);
    if (step.isStructural()) features.insert(std::exchange(previous, feature) + " then " + feature);
  }
  return features;
}

bool isOfShard(const Schedule& schedule, const Shard& shard) {
  std::string text = schedule.isControlPlaneFirst ? "c" : "o";
  for (const auto& [action, perturbations] : schedule.phases) {
    text += fmt::format("|{} {} {}", static_cast<int>(action.kind), action.target, action.edit);
    for (const Perturbation& each : perturbations)
      text += fmt::format(",{} {} {}", static_cast<int>(each.kind), each.step, static_cast<int>(each.until));
  }
  return std::stoi(sha256(text).substr(0, 7), nullptr, 16) % shard.count == shard.index - 1;
}

std::uint64_t seedOfShard(std::uint64_t seed, const Shard& shard) {
  return seed + static_cast<std::uint64_t>(shard.index - 1) * 0x9E3779B97F4A7C15U;
}

Source sourceFor(const std::string& path) {
  std::error_code problem;
  try {
    if (path.ends_with(".go") && std::filesystem::is_regular_file(path, problem))
      return Source::read(path, limits::modelBytes);
  } catch (const InputError&) {
    // The story still has the line's number.
  }
  return {path, ""};
}

void addSources(const Story& story, Sources& sources) {
  for (const StoryStep& step : story.steps) {
    const auto isIt = [&](const Source& file) { return file.path() == step.place.path; };
    if (std::none_of(sources.files().begin(), sources.files().end(), isIt)) sources.add(sourceFor(step.place.path));
  }
}

std::string codeAt(const Source& file, int line) {
  const std::string text = line > 0 && !file.text().empty() ? file.line(line) : "";
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::vector<std::string> stepNamesOf(const Outcome& outcome) {
  std::vector<std::string> names;
  names.reserve(outcome.history.steps.size());
  for (const Step& step : outcome.history.steps) {
    names.push_back(fmt::format("{} {} {} {}", step.by.name, nameOf(step.verb),
                                stableName(step.target, step.after ? step.after : step.before), nameOf(step.reply)));
  }
  return names;
}

}  // namespace probate::harness
