// Sets a search going, and turns what it has learnt into verdicts and into what was and was not tried.

#include "cluster/harness/test_operator.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cluster/harness/run/user.h"
#include "cluster/harness/run/worker.h"
#include "cluster/harness/search/search.h"
#include "cluster/harness/search/search_parts.h"
#include "cluster/harness/test_session.h"
#include "model/tables/definitions.h"

namespace probate::harness {
namespace {

std::set<BuiltInProperty> selectedProperties(const TestConfig& config, const TestOptions& options) {
  if (options.replay) return {options.replay->property};
  std::set<BuiltInProperty> selected;
  for (const std::string& name : options.request.selection.properties) selected.insert(testedPropertyNamed(name));
  if (selected.empty()) selected = config.properties;
  const std::vector<BuiltInProperty> all = testedProperties();
  return selected.empty() ? std::set(all.begin(), all.end()) : selected;
}

/// Why a search that has found nothing is no pass, or "".
std::string doubtAbout(const TestConfig& config, BuiltInProperty property, const SearchState& state,
                       const std::optional<LimitReached>& limit, bool isCutShort) {
  if (state.doubts.contains(property)) return state.doubts.at(property);
  if (isCutShort) return reasonOf(*limit);
  for (std::size_t index = 0; index < config.operators.size(); ++index) {
    if (!state.reacted.contains(index)) return config.operators[index].name + " never reacted to the applied objects";
  }
  const bool isAboutLeaks = infoOf(property).isAboutLeaks;
  if (isAboutLeaks && state.madeKinds.empty())
    return "the operator never made an object; if it is not meant to, name the other properties with --property";
  if (!state.judged.contains(property))
    return "no run got far enough, as the operator crashed or never stopped writing, or the applied objects did not go";
  return "";
}

Result resultFor(BuiltInProperty property, const SearchState& state, const std::string& doubt) {
  Result result{std::string(infoOf(property).name), doubt.empty() ? Verdict::NotFound : Verdict::Unknown};
  result.reason = doubt;
  if (const auto finding = state.findings.find(property); finding != state.findings.end()) {
    result.verdict = Verdict::Violated;
    result.reason.clear();
    result.counterexample = finding->second.counterexample;
    result.needs.assign(result.counterexample->uses.begin(), result.counterexample->uses.end());
    result.needsAreProved = false;
  }
  const bool isMade = std::any_of(state.madeKinds.begin(), state.madeKinds.end(), [&](const GroupKind& kind) {
    return leakPropertyOf(kind.isCore("Secret")) == property;
  });
  if (result.verdict == Verdict::NotFound && infoOf(property).isAboutLeaks && !isMade)
    result.vacuity = Vacuity::NothingOwned;
  return result;
}

void describeActions(const Subject& subject, const SearchState& state, TestResult& test) {
  const Repertoire& can = state.repertoire;
  const auto note = [&](ActionKind kind, const std::string& what, const std::string& obstacle) {
    if (subject.config.without.contains(kind)) {
      test.untriedActions.push_back(what + " (left out)");
    } else if (state.actionsTaken.contains(kind)) {
      test.actions.push_back(what);
    } else {
      test.untriedActions.push_back(obstacle.empty() ? what : fmt::format("{} ({})", what, obstacle));
    }
  };
  test.actions = {"create", "delete with Background"};
  note(ActionKind::DeleteForeground, "delete with Foreground", "");
  note(ActionKind::DeleteOrphan, "delete with Orphan", "");
  note(ActionKind::Edit, "edit", can.edits == 0 ? "no --edit is given" : "");
  note(ActionKind::Create, "create again", "");
  note(ActionKind::DeleteDependent, "delete a dependent", can.dependents.empty() ? "there is none" : "");
  std::string obstacle =
      state.firstRun->hasLeaseInNamespace ? "the operator's Lease is in it" : "it holds no applied object";
  if (isKubernetesOwn(subject.manifests.space)) obstacle = "it is one of Kubernetes' own";
  note(ActionKind::DeleteNamespace, "delete the namespace",
       can.without.contains(ActionKind::DeleteNamespace) ? obstacle : "");
  note(ActionKind::AddFinalizer, "a third party's finalizer", "");
  if (!state.scenarios.empty()) test.untriedActions.push_back(counted(state.scenarios.size(), "more plain run"));
  const std::set<std::string> all(state.firstRun->dependents.begin(), state.firstRun->dependents.end());
  if (all.size() > can.dependents.size())
    test.untriedActions.push_back(
        fmt::format("actions on {} of the {} dependents", all.size() - can.dependents.size(), all.size()));
}

std::string observedText(const Subject& subject, const SearchState& state) {
  Observations observations = state.observer.observations();
  observations.space = subject.manifests.space;
  for (std::size_t index = 0; index < observations.operators.size(); ++index)
    observations.operators[index].name = subject.config.operators[index].name;
  return observationsJson(observations).dump(-1, ' ', false, Json::error_handler_t::replace);
}

TestOutput outputOf(const TestSession& session, const SearchState& state, const std::optional<LimitReached>& limit) {
  const TestConfig& config = session.subject.config;
  const TestOptions& options = session.options;
  TestResult test = session.emptyResult(state.firstRun ? state.firstRun->fixedPort : std::nullopt);
  test.effort = state.effort;
  test.outcome.runs -= state.locatingRuns;
  if (state.firstRun && options.observes && !options.replay) test.observed = observedText(session.subject, state);
  if (state.firstRun && !state.reacted.empty() && !options.replay) describeActions(session.subject, state, test);
  // With a time limit alone, the search is meant to go on until then.
  const bool isCutShort =
      limit && (limit->kind == LimitReached::Kind::Interrupt || options.request.runs || !state.hasDonePlainRuns);
  TestOutput output;
  for (const BuiltInProperty property : selectedProperties(config, options)) {
    Result& result = test.outcome.results.emplace_back(
        resultFor(property, state, doubtAbout(config, property, state, limit, isCutShort)));
    result.expectedViolated = config.expected.contains(property) && !options.replay;
    if (!result.counterexample) continue;
    const Finding& finding = state.findings.at(property);
    if (!finding.output.empty()) test.outputs[result.property] = finding.output;
    addSources(finding.counterexample.story, test.subject.sources);
    output.traces[result.property + ".json"] = scheduleFileText(
        {property, finding.outcome.schedule, config.budgets[Fault::Lag]}, finding.counterexample.story);
    for (const auto& [name, text] : finding.outcome.remains) output.remains[result.property + "." + name] = text;
  }
  if (state.findings.empty() && state.firstRun) output.remains = state.firstRun->remains;
  output.report.request = options.request;
  output.report.test = std::move(test);
  return output;
}

}  // namespace

TestOutput testOperators(TestConfig config, const TestOptions& options) {
  SearchOptions searching{selectedProperties(config, options), options.request.seed, options.request.shard};
  if (const std::optional<int> runs = options.request.runs) {
    const int shards = options.replay ? 1 : searching.shard.count;
    searching.runs = (*runs + shards - 1) / shards;
  }
  searching.hasTimeout = options.timeout.has_value();
  searching.workers = options.workers;
  searching.observes = options.observes && !options.replay;
  if (options.replay) config.budgets[Fault::Lag] = options.replay->lag;
  TestSession session(std::move(config), options);
  Confirmer confirmer(session.pool, session.subject.config, options.keepsRemains);
  SearchState state;
  Search search(session.pool, confirmer, session.subject.config, searching, state);
  const std::optional<LimitReached> limit =
      session.supervise([&] { return search.status(); },
                        [&] { options.replay ? search.replay(options.replay->schedule) : search.run(); });
  return outputOf(session, state, limit);
}

}  // namespace probate::harness
