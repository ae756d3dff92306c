#include "reports/formats/sarif_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/formats/json_output.h"
#include "reports/formats/markup.h"
#include "reports/formats/sarif_parts.h"
#include "reports/wording/evidence.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

/// Where to point when there is no story.
int lineOfProperty(const Model& model, const Result& result) {
  for (const Expectation& expectation : model.expectations) {
    for (const Word& named : expectation.properties) {
      if (result.expectedViolated && named.text == result.property) return named.where.line;
    }
  }
  const PropertyDeclaration* declared = declarationOf(model, result.property);
  return declared == nullptr ? 1 : declared->name.where.line;
}

class SarifRun {
 public:
  explicit SarifRun(const Report& report) : report_(report) {}

  Json write() {
    Json artifacts = Json::array();
    for (std::size_t model = 0; model < report_.models.size(); ++model) {
      const Source& source = report_.models[model].model.source;
      const Json artifact = {{"location", {{"uri", pathUri(source.path())}}},
                             {"hashes", {{"sha-256", sha256(source.text())}}}};
      if (std::count(artifacts.begin(), artifacts.end(), artifact) == 0) artifacts.push_back(artifact);
      addModel(model);
    }
    Json invocation = {{"executionSuccessful", report_.contradictions.empty()}};
    for (const std::string& contradiction : report_.contradictions)
      invocation["toolExecutionNotifications"].push_back(
          {{"level", "error"}, {"message", sarifMessage(contradiction)}});
    return {{"tool", {{"driver", {{"name", "Probate"}, {"version", report_.version}, {"rules", rules_}}}}},
            {"invocations", Json::array({invocation})},
            {"artifacts", artifacts},
            {"results", results_},
            {"properties",
             {{"engine", report_.engine}, {"seed", report_.request.seed}, {"shard", report_.request.shard.text()}}}};
  }

 private:
  static Json location(const Model& model, int modelsLine) {
    const auto [path, line] = model.source.originOf(modelsLine);
    return sarifLocation(path, line);
  }

  /// One thread flow, though several agents take its steps: viewers show only the order within a flow.
  static Json codeFlow(const Model& model, const Story& story) {
    Json steps = Json::array();
    for (std::size_t index = 0; index < story.steps.size(); ++index) {
      const StoryStep& step = story.steps[index];
      Json place = location(model, step.line);
      place["message"] =
          sarifMessage(fmt::format("{}{}{}: {}", index == story.loopStart ? "The loop: " : "",
                                   step.number == 0 ? "" : fmt::format("{}. ", step.number), step.by, step.text()));
      steps.push_back({{"location", place},
                       {"executionOrder", index + 1},
                       {"importance", step.number == 0 ? "unimportant" : "essential"}});
    }
    return {{"message", sarifMessage(story.ending.empty() ? story.summary : story.summary + " " + story.ending)},
            {"threadFlows", Json::array({{{"locations", steps}}})}};
  }

  void addModel(std::size_t index) {
    const ModelResult& checked = report_.models[index];
    const Comments comments(checked.model.source);
    for (const std::string& property : checked.properties)
      addRule(property, meaningText(checked.model, comments, property));
    for (const Entry& entry : entriesOf(report_, index)) {
      const Result& result = entry.result();
      constexpr auto levels = std::to_array<std::string_view>({"note", "warning", "error"});
      if (result.verdict == Verdict::Violated || result.standing() != Standing::AsExpected)
        addFinding(entry, levels.at(codeOf(result.standing())));
      for (const Entry& breach : entry.breaches()) addFinding(breach, "note");
    }
    for (const Warning& warning : checked.warnings) {
      addRule("probate/vacuity", "A part of the model is never exercised, so a verdict may say less than it seems to.");
      addResult("probate/vacuity", "warning", warning.message, checked.model, warning.line);
    }
  }

  void addRule(const std::string& id, const std::string& meaning) {
    if (ruleIndices_.try_emplace(id, rules_.size()).second) rules_.push_back(sarifRule(printable(id), meaning));
  }

  Json& addResult(const std::string& rule, std::string_view level, const std::string& text, const Model& model,
                  int line) {
    results_.push_back({{"ruleId", printable(rule)},
                        {"ruleIndex", ruleIndices_.at(rule)},
                        {"level", level},
                        {"message", sarifMessage(text)},
                        {"locations", Json::array({location(model, line)})}});
    return results_.back();
  }

  void addFinding(const Entry& entry, std::string_view level) {
    const Result& result = entry.result();
    const std::string title = titleOf(entry);
    std::string text = title + ". " + verdictText(result);
    if (result.counterexample) text += " " + needsText(result);
    const bool hasSteps = result.counterexample && !result.counterexample->story.steps.empty();
    int line = lineOfProperty(entry.model(), result);
    for (std::size_t i = 0; hasSteps && i < result.counterexample->story.steps.size(); ++i) {
      const StoryStep& step = result.counterexample->story.steps[i];
      if (step.number != 0) line = step.line;
    }
    Json& json = addResult(result.property, level, text, entry.model(), line);
    if (hasSteps) json["codeFlows"].push_back(codeFlow(entry.model(), result.counterexample->story));
    json["partialFingerprints"]["probateFinding/v1"] = sha256(pathUri(entry.model().source.path()) + " " + title);
    if (result.standing() == Standing::AsExpected)
      json["suppressions"].push_back({{"kind", "inSource"}, {"justification", "The model expects this violation."}});
    json["properties"] = {{"options", optionsJson(entry.model(), entry.variant().variant)},
                          {"verdict", nameOf(result.verdict)},
                          {"reproduce", commandOf(entry)}};
  }

  const Report& report_;
  Json rules_ = Json::array();
  std::map<std::string, std::size_t> ruleIndices_;
  Json results_ = Json::array();
};

}  // namespace

std::string sarifReport(const Report& report) { return sarifDocument(SarifRun(report).write()); }

}  // namespace probate
