// `probate test --model`: checks the model, holds the binary to each of its variants in turn, and tries each variant's
// counterexamples on it. Start at `testAgainstModel`.

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/add_once.h"
#include "base/input_limits.h"
#include "base/signals.h"
#include "base/text.h"
#include "check/check.h"
#include "check/plan.h"
#include "cluster/harness/match/match_search.h"
#include "cluster/harness/search/search_parts.h"
#include "cluster/harness/test_session.h"
#include "model/language/model_file.h"

namespace probate::harness {
namespace {

struct VariantTest {
  MatchState state;
  /// Why a test cannot follow this variant.
  std::vector<Diagnostic> refusal;
  std::size_t runs = 0;
  bool hasEnded = false;
};

/// The model's, for the faults that the gate can bring about.
Budgets gatesBudgets(Budgets budgets) {
  for (const Fault fault : allFaults) {
    if (std::none_of(perturbationTable.begin(), perturbationTable.end(),
                     [&](const PerturbationInfo& row) { return row.fault == fault; }))
      budgets[fault] = 0;
  }
  return budgets;
}

std::string doubtAbout(const VariantTest& test, const std::optional<LimitReached>& limit, const TestOptions& options) {
  const MatchState& state = test.state;
  if (!test.refusal.empty()) return test.refusal.front().message;
  if (!state.doubt.empty()) return state.doubt;
  // With a time limit alone, the search is meant to go on until then.
  if (!test.hasEnded &&
      (limit.value().kind == LimitReached::Kind::Interrupt || options.request.runs || !state.hasDonePlainRuns))
    return reasonOf(*limit);
  if (state.matchedRuns == 0 && !state.departures.empty())
    return "no run could be followed to its end, as " + state.departures.begin()->first;
  std::vector<std::string> unseen;
  unseen.reserve(state.unseenObjects.size());
  for (const auto& entry : state.unseenObjects) unseen.push_back(entry.second);
  if (!unseen.empty()) return fmt::format("the model can have {}, and no real run had that", enumerateSome(unseen, 4));
  return state.matchedWrites == 0 ? "the operator never made a write that the model declares" : "";
}

std::vector<std::string> notesOn(const MatchState& state, const VariantResult& variant, const Model& model,
                                 int release) {
  std::vector<std::string> notes;
  notes.reserve(state.departures.size());
  for (const auto& [reason, runs] : state.departures)
    notes.push_back(fmt::format("{} could be followed only in part, as {}.", counted(runs, "more run"), reason));
  if (!state.fruitlessWrites.empty()) {
    notes.push_back(
        fmt::format("The operator also tried to {}. That never had an effect, and the model has no such call.",
                    enumerateSome({state.fruitlessWrites.begin(), state.fruitlessWrites.end()}, 4)));
  }
  std::vector<std::string> variables;
  variables.reserve(model.variables.size());
  for (const VariableDeclaration& each : model.variables) variables.push_back(each.name.text);
  if (!variables.empty())
    notes.push_back(fmt::format("A test cannot see the model's variables ({}), only the writes that follow from them.",
                                enumerateSome(variables, 4)));
  if (release != 0 && variant.release != release)
    notes.push_back(
        fmt::format("The model is of Kubernetes 1.{}, and the runs were on 1.{}. KUBERNETES_RELEASE chooses that.",
                    variant.release, release));
  return notes;
}

class ModelTest {
 public:
  ModelTest(TestSession& session, const Model& model, std::vector<VariantResult>& variants)
      : session_(session), options_(session.options), model_(model), variants_(variants), tests_(variants.size()) {}

  void run() {
    for (VariantResult& variant : variants_) {
      for (Result* result : counterexamplesOf(variant))
        result->confirmation = {false, "It was not tried on the binary, as the test did not get that far."};
    }
    limit_ = session_.supervise(
        [this] {
          return fmt::format("variant {} of {}, {}", current_ + 1, tests_.size(), counted(session_.pool.runs(), "run"));
        },
        [this] {
          for (; current_ < tests_.size(); ++current_) testVariant(variants_[current_], tests_[current_]);
        });
    if (current_ < tests_.size())
      tests_[current_].runs = session_.pool.runs() - std::min(session_.pool.runs(), runsBefore_);
    if (std::all_of(tests_.begin(), tests_.end(), [](const VariantTest& each) { return !each.refusal.empty(); }))
      throw InputError(tests_.front().refusal);
  }

  void addResults(TestOutput& output) const {
    TestResult test = session_.emptyResult(fixedPort_);
    test.outcome.budgets = gatesBudgets(variants_.front().budgets);
    test.outcome.runs = 0;
    for (const AgentDeclaration& agent : model_.agents) {
      if (!agent.isController) addOnce(test.subject.agents, {agent.name.text, false});
    }
    for (std::size_t index = 0; index < tests_.size(); ++index)
      addResult(variants_[index], tests_[index], test, output);
    output.report.test = std::move(test);
  }

 private:
  static std::vector<Result*> counterexamplesOf(VariantResult& variant) {
    std::vector<Result*> results;
    for (Result& result : variant.results) {
      if (result.counterexample) results.push_back(&result);
    }
    return results;
  }

  /// A run in which nothing is applied shows how the operators start. Variants that give them one command share it.
  Job baseJobFor(const VariantResult& variant) {
    Job job{.budgets = gatesBudgets(variant.budgets), .keepsRemains = options_.keepsRemains};
    for (const auto& [name, value] : variant.variant.options) {
      if (mentions(session_.subject.config, "{" + name + "}")) job.marks["{" + name + "}"] = spell(value);
    }
    if (!paces_.contains(job.marks)) {
      const Job idle{.idleTime = Duration(), .marks = job.marks};
      WorkerPool& pool = session_.pool;
      const Outcome outcome = pool.size() == 0 ? pool.start(options_.workers, idle) : pool.runAll({idle}).front();
      paces_[job.marks] = outcome.pace;
      if (outcome.fixedPort) fixedPort_ = outcome.fixedPort;
    }
    job.pace = paces_.at(job.marks);
    return job;
  }

  [[nodiscard]] MatchOptions optionsForNext() const {
    constexpr std::size_t guidedRuns = 60;
    constexpr std::size_t fewestGuidedRuns = 20;
    const std::size_t count = tests_.size();
    const CheckRequest& request = options_.request;
    MatchOptions options{request.seed, request.shard};
    options.mostGuidedRuns = std::max(guidedRuns / count, fewestGuidedRuns);
    if (!request.runs && !options_.earlierRuns.empty()) {
      options.runs = options_.earlierRuns.size();
    } else if (request.runs) {
      options.runs = (*request.runs + request.shard.count - 1) / request.shard.count;
    } else if (session_.deadline) {
      // The last is stopped by the limit itself.
      if (current_ + 1 < count) options.end = Clock::now() + (*session_.deadline - Clock::now()) / (count - current_);
    } else {
      options.runs = std::max(defaultRuns / count, fewestRuns);
      options.fewestRuns = fewestRuns;
      options.end = Clock::now() + Duration(defaultTime) / count;
    }
    return options;
  }

  void testVariant(VariantResult& variant, VariantTest& test) {
    constexpr int replays = 3;
    const std::vector<Result*> counterexamples = counterexamplesOf(variant);
    std::vector<std::string> properties;
    properties.reserve(counterexamples.size());
    for (const Result* result : counterexamples) properties.push_back(result->property);
    runsBefore_ = SIZE_MAX;
    const Job base = baseJobFor(variant);
    runsBefore_ = session_.pool.runs();
    try {
      Trials trials(session_.pool, model_, variant.variant, properties, base);
      MatchSearch search(trials, optionsForNext(), test.state);
      if (options_.replay) {
        search.replay(options_.replay->schedule, options_.request.runs.value_or(replays));
      } else if (options_.earlierRuns.empty()) {
        search.run(counterexamples);
      } else {
        search.repeat(options_.earlierRuns);
      }
    } catch (const InputError& error) {
      const std::vector<Source>& files = model_.sources.files();
      if (std::none_of(files.begin(), files.end(),
                       [&](const Source& file) { return file.path() == error.diagnostics().front().path; }))
        throw;
      test.refusal = error.diagnostics();
      for (Result* result : counterexamples)
        result->confirmation = {false, "It was not tried on the binary, as a test cannot follow this variant."};
    }
    test.runs = session_.pool.runs() - runsBefore_;
    test.hasEnded = true;
  }

  void addResult(const VariantResult& variant, const VariantTest& own, TestResult& test, TestOutput& output) const {
    const MatchState& state = own.state;
    test.outcome.runs += own.runs;
    for (const auto& each : effortTable) test.effort.*each.key += state.effort.*each.key;
    for (const std::string& act : state.acts) addOnce(test.actions, quote(act));
    MatchResult& match =
        test.matches.emplace_back(MatchResult{model_.sources.path(), variant.variant.options, own.runs,
                                              state.matchedRuns, state.matchedWrites, state.unmadeCalls});
    match.notes = notesOn(state, variant, model_, test.outcome.release);
    Result& result = test.outcome.results.emplace_back(Result{std::string(matchProperty), Verdict::Violated});
    if (!state.mismatch) {
      result.reason = doubtAbout(own, limit_, options_);
      result.verdict = result.reason.empty() ? Verdict::NotFound : Verdict::Unknown;
      return;
    }
    const ToldMismatch& told = *state.mismatch;
    result.counterexample = told.counterexample;
    result.needs.assign(told.counterexample.uses.begin(), told.counterexample.uses.end());
    result.needsAreProved = false;
    match.sideBySide = told.sideBySide;
    addSources(told.counterexample.story, test.subject.sources);
    const std::string name =
        tests_.size() == 1 ? result.property : fmt::format("{}-{}", result.property, test.matches.size());
    SavedSchedule saved{
        .schedule = told.schedule, .lag = variant.budgets[Fault::Lag], .variant = variant.variant.overrides()};
    for (const auto& [option, value] : variant.variant.options) saved.variant->push_back({option, spell(value)});
    output.traces[name + ".json"] = scheduleFileText(saved, told.counterexample.story);
    for (const auto& [file, text] : told.remains) output.remains[fmt::format("{}.{}", name, file)] = text;
  }

  TestSession& session_;
  const TestOptions& options_;
  const Model& model_;
  std::vector<VariantResult>& variants_;
  std::vector<VariantTest> tests_;
  std::atomic<std::size_t> current_ = 0;
  std::size_t runsBefore_ = 0;
  std::map<std::map<std::string, std::string>, Pace> paces_;
  std::optional<int> fixedPort_;
  std::optional<LimitReached> limit_;
};

/// It gets a minute, or a third of the test's time.
Report checkModel(const Source& source, const Selection& selection, const TestOptions& options) {
  return check(
      source,
      {.request = {selection},
       .threads = static_cast<int>(std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, options.workers)),
       .timeout = options.timeout ? *options.timeout / 3 : std::chrono::minutes(1),
       .memoryBytes = options.memoryBytes,
       .isInterrupted = wasInterrupted,
       .supervise = options.supervise});
}

}  // namespace

TestOutput testAgainstModel(TestConfig config, const TestOptions& options) {
  const std::vector<Model> models = {loadModel(config.model)};
  const Model& model = models.front();
  CheckRequest request = options.request;
  request.selection.settings = config.settings;
  for (const Setting& saved : options.replay ? options.replay->variant.value() : std::vector<Setting>()) {
    const auto isGiven = [&](const Setting& each) { return each.name == saved.name; };
    if (std::none_of(config.settings.begin(), config.settings.end(), isGiven))
      request.selection.settings.push_back(saved);
  }
  Selection selection = request.selection;
  const bool onlyMatches = (std::erase(selection.properties, matchProperty) > 0 && selection.properties.empty()) ||
                           options.replay || !options.earlierRuns.empty();
  requireKnown(models, selection);
  std::vector<VariantResult> planned = planCheck(model, selection).variants;
  std::vector<std::string> files;
  for (const Source& file : model.sources.files()) files.push_back(file.path());

  TestSession session(std::move(config), options, files);
  TestOutput output;
  if (!onlyMatches) output.report = checkModel(model.sources.main(), selection, options);
  output.report.request = request;
  std::vector<VariantResult>& variants = onlyMatches ? planned : output.report.models.front().variants;
  for (VariantResult& variant : variants) {
    for (Result& result : variant.results) {
      const std::optional<BuiltInProperty> property = keyNamed(builtInPropertyTable, result.property);
      if (result.counterexample && property && session.subject.config.expected.contains(*property))
        result.expectedViolated = true;
    }
  }
  ModelTest test(session, model, variants);
  test.run();
  test.addResults(output);
  return output;
}

}  // namespace probate::harness
