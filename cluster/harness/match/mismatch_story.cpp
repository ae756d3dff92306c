#include "cluster/harness/match/mismatch_story.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cluster/harness/run/worker.h"
#include "cluster/harness/search/live_story.h"
#include "cluster/harness/search/schedule_reruns.h"
#include "cluster/harness/search/search_parts.h"

namespace probate::harness {
namespace {

std::string shortPlace(const Place& place) {
  return Place{std::filesystem::path(place.path).filename(), place.line}.text();
}

/// Two columns, each with a heading and a line of code.
std::vector<std::string> sideBySide(const Mismatch& mismatch, const Step& last, const Place& real,
                                    const Sources& model) {
  std::vector<std::string> left = {
      mismatch.isOmission ? "the operator" : last.by.name,
      mismatch.isOmission ? "(makes no further write)" : actionText(last.verb, last.target.text())};
  if (!mismatch.isOmission && real.line > 0) {
    left[0] += ", " + shortPlace(real);
    if (const std::string code = codeAt(sourceFor(real.path), real.line); !code.empty()) left[1] = code;
  }
  std::vector<std::string> right = {"the model", "(has no such step)"};
  for (const Source& file : model.files()) {
    if (file.path() == mismatch.modelPlace.path)
      right = {"the model, " + shortPlace(mismatch.modelPlace), codeAt(file, mismatch.modelPlace.line)};
  }
  const std::size_t width = std::max(displayWidth(left[0]), displayWidth(left[1]));
  for (std::size_t row = 0; row < left.size(); ++row)
    left[row] += std::string(width - displayWidth(left[row]), ' ') + "  |  " + right[row];
  return left;
}

}  // namespace

ToldMismatch tellMismatch(Trials& trials, const Outcome& outcome) {
  constexpr std::size_t mostLines = 30;
  const Mismatch& mismatch = outcome.match.mismatch.value();
  Failure failure{.steps = mismatch.steps, .summary = mismatch.summary, .matched = std::vector<std::size_t>()};
  if (!mismatch.object.name.empty()) failure.culprits = {mismatch.object};
  for (const MatchedWrite& write : outcome.match.writes) failure.matched->push_back(write.step);
  if (!mismatch.isOmission) failure.matched->push_back(mismatch.steps - 1);

  const std::vector<StepName> requests = shownRequests(outcome, failure);
  std::vector<Job> jobs;
  for (auto request = requests.rbegin(); request != requests.rend() && jobs.size() < mostLines; ++request)
    jobs.emplace_back(trials.jobFor(outcome.schedule, Trials::Patience::Brief)).locate = *request;
  const std::vector<Outcome> located = trials.pool().runAll(jobs);
  std::map<StepName, Place> lines;
  for (std::size_t index = 0; index < jobs.size(); ++index) lines[*jobs[index].locate] = located[index].located;

  const std::string& home = trials.pool().anyWorker().config().title;
  const Sources& sources = trials.model().sources;
  Story story = tellFailure(outcome, failure, lines, home);
  for (const MatchedWrite& write : outcome.match.writes) {
    if (write.place.line > 0)
      story.steps[write.step].outcome += fmt::format(" (model: {})", write.place.lineText(sources.path()));
  }
  CauseSite site{.kind = CauseKind::Omission, .place = {home}};
  story.ending =
      fmt::format("Nothing more happens for {:.0f} s.", std::chrono::duration<double>(mismatch.waited).count());
  if (!mismatch.isOmission) {
    site = {CauseKind::Action, story.steps.back().place, {story.steps.back().number}};
    story.ending = "No run of the model has this step.";
  }
  story.causes.insert(story.causes.begin(), mismatch.reason);
  story.causeSites.insert(story.causeSites.begin(), site);
  const Step last = mismatch.isOmission ? Step() : outcome.history.steps[mismatch.steps - 1];
  return {outcome.schedule, counterexampleOf(outcome.schedule, std::move(story)),
          sideBySide(mismatch, last, site.place, sources), outcome.remains};
}

}  // namespace probate::harness
