// Each cause that a story states must be in its shown steps, and the violation must go when the cause is taken away.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>

#include "check/brief_search.h"
#include "check/check_variant.h"
#include "check/replay_trace.h"
#include "properties/overlaps.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"

namespace probate::test {
namespace {

std::size_t startOfLine(const std::string& text, int line) {
  std::size_t start = 0;
  for (int passed = 1; passed < line; ++passed) start = text.find('\n', start) + 1;
  return start;
}

/// Takes a cause that has no step out of a model's text.
class Mending {
 public:
  Mending(std::string text, const Story& story) : text_(std::move(text)) {
    for (const ObjectView& object : story.start.objects) objects_[object.description] = object;
    atStart_ = objects_;
    for (const StoryStep& step : story.steps) {
      for (const ObjectView& object : step.change.objects) objects_[object.description] = object;
    }
  }

  /// Nothing if the cause does not say what to do, as when no code gives a field the right value.
  [[nodiscard]] std::optional<std::string> without(const std::string& cause, int line) const {
    std::smatch match;
    const auto says = [&](const char* pattern) { return std::regex_search(cause, match, std::regex(pattern)); };
    if (says("deny rule")) return withoutDenials();
    if (says(R"(^(\S+ \S+) has no owner reference.*declared that way)")) return withOwner(objects_.at(match[1]), line);
    if (says(R"(lists (\S+) as its own.* off (\S+ \S+)\.$)") || says(R"(would take (\S+) off (\S+ \S+?)(\.$| on ))")) {
      return text_ + fmt::format(R"(
        actor mender {{
          for {{
            await {1}.terminating && {1}.hasFinalizer("{0}")
            if held, err := get({1}); err == nil && held.removeFinalizer("{0}") {{ update(held) }}
          }}
        }})",
                                 match.str(1), objects_.at(match[2]).label);
    }
    if (says(R"(would delete (\S+ \S+?)(\.$| on ))") || says(R"(cannot go before (\S+ \S+) has\.$)")) {
      return withoutDenials() + fmt::format(R"(
        actor mender {{
          for {{
            await {0}.exists
            delete({0})
            if held, err := get({0}); err == nil && held.clearFinalizers() {{ update(held) }}
          }}
        }})",
                                            objects_.at(match[1]).label);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string withoutDenials() const {
    // A line that ends with an operator goes on.
    return std::regex_replace(text_, std::regex("\n *deny ([^\n]*[&|]\n)*[^\n]*"), "\n");
  }

  /// The owner is one that the run removes.
  [[nodiscard]] std::optional<std::string> withOwner(const ObjectView& object, int line) const {
    for (const auto& [description, owner] : atStart_) {
      const bool isIntended = object.belongsTo.empty() || object.belongsTo[0] == owner.label;
      if (!isIntended || !owner.exists || objects_.at(description).exists) continue;
      std::string text = text_;
      const std::size_t start = startOfLine(text, line);
      const std::size_t end = std::min(text.find('\n', start), text.find(" //", start));
      const std::size_t body = text.find(" {", start);
      const std::string statement = fmt::format(" self.addOwner({})", owner.label);
      return body < end ? text.insert(body + 2, statement + ";") : text.insert(end, " {" + statement + " }");
    }
    return std::nullopt;
  }

  std::string text_;
  /// By description, at the end and at the start.
  std::map<std::string, ObjectView> objects_;
  std::map<std::string, ObjectView> atStart_;
};

/// Holds each stated cause to a test of its own, which shares nothing with the trial runs that chose it.
class CauseAudit {
 public:
  void take(const std::string& text, const Selection& selection = {}) {
    const Checked checked(text, selection);
    std::set<std::string> done;
    for (const VariantResult& variant : checked.variants()) {
      for (const Result& result : variant.results) {
        if (!result.counterexample) continue;
        const Story& story = result.counterexample->story;
        const auto isOfCode = [](const CauseSite& site) { return !site.fault && site.kind != CauseKind::Overlap; };
        require(story.causes.size() == story.causeSites.size(), "a cause has no place");
        require(std::any_of(story.causeSites.begin(), story.causeSites.end(), isOfCode),
                result.property + " has no cause in the code");
        for (std::size_t index = 0; index < story.causes.size(); ++index) {
          requireShown(story, index);
          if (done.insert(result.property + story.causes[index]).second)
            requireNeeded(text, checked.model(), variant, result, index);
        }
      }
    }
  }

  [[nodiscard]] int tested(CauseKind kind) const { return tested_.contains(kind) ? tested_.at(kind) : 0; }
  [[nodiscard]] const std::set<CauseKind>& testedWithoutSteps() const { return testedWithoutSteps_; }

 private:
  static std::size_t indexOf(const Story& story, int number) {
    return std::find_if(story.steps.begin(), story.steps.end(),
                        [&](const StoryStep& step) { return step.number == number; }) -
           story.steps.begin();
  }

  static void requireShown(const Story& story, std::size_t cause) {
    const CauseSite& site = story.causeSites[cause];
    // A controller that never runs has no step, and the step of a mistake stands at the mistake's line.
    bool hasItsLine = site.steps.empty() || story.causes[cause].find("never finishes") != std::string::npos ||
                      (site.kind != CauseKind::Action && story.summary.starts_with("On line") &&
                       site.steps.back() == story.steps.back().number);
    require(site.place.line > 0, "no line for: " + story.causes[cause]);
    for (const int number : site.steps) {
      require(number > 0 && indexOf(story, number) < story.steps.size(),
              "a step is folded away for: " + story.causes[cause]);
      const StoryStep& step = story.steps[indexOf(story, number)];
      hasItsLine = hasItsLine || step.place == site.place || step.turn == site.place;
    }
    require(hasItsLine, "no shown step has the line of: " + story.causes[cause]);
  }

  void requireNeeded(const std::string& text, const Model& model, const VariantResult& outcome, const Result& result,
                     std::size_t cause) {
    const Counterexample& found = *result.counterexample;
    const CauseSite& site = found.story.causeSites[cause];
    const std::string& words = found.story.causes[cause];
    Variant needed = outcome.variant;
    for (const Fault fault : allFaults)
      needed.budgets[fault] =
          std::count(result.needs.begin(), result.needs.end(), fault) > 0 ? outcome.budgets[fault] : 0;
    Limits limits;
    bool remains = false;
    if (site.fault) {
      needed.budgets[*site.fault] = 0;
      remains =
          checkVariant(model, needed, {result.property}, exhaustive(), limits).results[0].verdict != Verdict::Holds;
    } else if (site.kind == CauseKind::Overlap) {
      const auto ask = [&](Problem& problem) {
        addProperty(problem, result.property);
        excludeOverlaps(problem);
      };
      remains =
          !searchBriefly(model, needed, ask, {.states = BriefEffort::unbounded().states, .abstracts = false}, limits)
               .found.empty();
    } else if (site.steps.empty()) {
      const std::optional<std::string> mended = Mending(text, found.story).without(words, site.place.line);
      if (!mended) return;
      // An owner from the start mends this run, and more code mends them all.
      const std::optional<Counterexample> again =
          site.kind == CauseKind::Ownership
              ? replayTrace(modelOf(*mended), found.trace, "t").counterexample
              : checkVariant(modelOf(*mended), needed, {result.property}, exhaustive(), limits)
                    .results[0]
                    .counterexample;
      remains = again && again->story.summary == found.story.summary && again->story.ending == found.story.ending;
      testedWithoutSteps_.insert(site.kind);
    } else if (site.kind == CauseKind::Omission) {
      const std::string other = withBranchReversed(text, site.place.line, words);
      if (other == text) return;
      const std::optional<Counterexample> again = replayTrace(modelOf(other), found.trace, "t").counterexample;
      remains = again && std::count(again->story.causeSites.begin(), again->story.causeSites.end(), site) > 0 &&
                again->story.steps == found.story.steps;
    } else {
      Trace without = found.trace;
      const std::size_t index = indexOf(found.story, site.steps.back());
      without.steps.erase(without.steps.begin() + static_cast<std::ptrdiff_t>(index));
      if (without.loopStart > index) --*without.loopStart;
      const std::optional<Counterexample> again = replayTrace(model, without, "t").counterexample;
      remains = again && std::count(again->story.causes.begin(), again->story.causes.end(), words) > 0;
    }
    require(!remains, fmt::format("{} is violated without: {}", result.property, words));
    ++tested_[site.kind];
  }

  /// The model with the condition that the cause quotes negated.
  static std::string withBranchReversed(std::string text, int line, const std::string& cause) {
    const std::size_t open = cause.find('`');
    if (open == std::string::npos) return text;
    const std::string condition = cause.substr(open + 1, cause.find('`', open + 1) - open - 1);
    const std::size_t start = startOfLine(text, line);
    const std::size_t at = text.find(" " + condition + " {", start);
    return at < text.find('\n', start) ? text.replace(at + 1, condition.size(), "!(" + condition + ")") : text;
  }

  std::map<CauseKind, int> tested_;
  std::set<CauseKind> testedWithoutSteps_;
};

TEST(CausesProperty, EachIsShownAndNeededInGeneratedModels) {
  CauseAudit audit;
  forAllModels(60, [&](const std::string& text, const Pick&) { audit.take(text); });
  EXPECT_GT(audit.tested(CauseKind::Action), 0);
  EXPECT_GT(audit.tested(CauseKind::Fault), 0);
}

TEST(CausesSlow, EachIsShownAndNeededInTheExamples) {
  CauseAudit audit;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(projectFile("examples/gallery")))
    EXPECT_NO_THROW(audit.take(readText(file))) << file;
  EXPECT_NO_THROW(audit.take(readText(projectFile("tests/stories/denial.probate"))));
  // All the variants of the case studies take a minute.
  const bool isThorough = secure_getenv("PROBATE_TEST_SCALE") != nullptr;
  const std::vector<std::pair<std::string, std::vector<Setting>>> cases = {
      {"quickstart", {}},
      {"percona", {{"design", "no-wait"}, {"design", "all-after"}, {"scenario", "finished-backup"}}},
      {"kubeblocks", {{"design", "original"}, {"design", "pr"}, {"scenario", "sharding"}}},
      {"cozystack", {{"design", "app-accumulate"}, {"release", "1.33"}, {"start", "empty"}, {"restarts", "0"}}},
      {"cozystack",
       {{"design", "app-accumulate"},
        {"release", "1.34"},
        {"start", "legacy"},
        {"restarts", "0"},
        {"errors", "0"},
        {"lag", "0"}}}};
  for (const auto& each : cases) {
    const std::string text = readText(projectFile("examples/" + each.first + ".probate"));
    EXPECT_NO_THROW(audit.take(text, isThorough ? Selection() : Selection{each.second})) << each.first;
  }
  for (const CauseKind kind :
       {CauseKind::Fault, CauseKind::StaleRead, CauseKind::Overlap, CauseKind::LateCollection, CauseKind::Collection,
        CauseKind::Action, CauseKind::Repetition, CauseKind::Ownership, CauseKind::Omission})
    EXPECT_GT(audit.tested(kind), 0) << rowOf(causeKindTable, kind).name;
  EXPECT_EQ(audit.testedWithoutSteps(), std::set({CauseKind::Ownership, CauseKind::Omission, CauseKind::Waiting}));
}

}  // namespace
}  // namespace probate::test
