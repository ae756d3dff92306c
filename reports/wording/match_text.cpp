#include "reports/wording/match_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/add_once.h"
#include "base/text.h"
#include "reports/wording/phrases.h"

namespace probate {

std::string matchStatement(const Result& result, const MatchResult& match) {
  if (result.counterexample) return result.counterexample->story.summary;
  if (result.verdict == Verdict::Unknown) return fmt::format("Nothing is known: {}.", result.reason);
  return fmt::format("The binary matched the model in {}, in which it made {}. That is no proof for other runs.",
                     counted(match.matchedRuns, "run"), counted(match.matchedWrites, "write"));
}

std::vector<Detail> matchDetails(const Report& report) {
  const TestResult& test = *report.test;
  std::vector<Detail> details;
  std::vector<std::string> notes;
  for (std::size_t index = 0; index < test.matches.size(); ++index) {
    const MatchResult& match = test.matches[index];
    const std::string suffix = test.matches.size() > 1 ? variantSuffix({match.options}) : "";
    for (const std::string& note : match.notes) addOnce(notes, note);
    if (test.outcome.results[index].verdict == Verdict::NotFound) {
      std::vector<std::string> calls;
      calls.reserve(match.unmadeCalls.size());
      for (const ModelCall& call : match.unmadeCalls)
        calls.push_back(fmt::format("{} ({})", call.text, call.place.lineText(match.model)));
      details.push_back(
          {"Calls that no run made", fmt::format("{}{}.", calls.empty() ? "none" : enumerate(calls), suffix)});
    }
    if (report.models.empty()) continue;
    for (const Result& result : report.models[0].variants[index].results) {
      if (!result.confirmation) continue;
      details.push_back({result.confirmation->isConfirmed ? "Confirmed" : "Not confirmed",
                         fmt::format("{}{}. {}", result.property, suffix, result.confirmation->text)});
    }
  }
  for (const std::string& note : notes) details.push_back({"Note", note});
  return details;
}

std::string binaryText(const Report& report, const std::vector<std::size_t>& variants) {
  if (!report.test || report.models.empty()) return "";
  std::size_t runs = 0;
  bool isProved = true;
  std::vector<std::string> sentences;
  std::vector<std::string> confirmed;
  std::vector<std::string> unconfirmed;
  for (const std::size_t variant : variants) {
    const Result& match = report.test->outcome.results[variant];
    const VariantResult& checked = report.models[0].variants[variant];
    const std::string suffix = variants.size() > 1 ? variantSuffix(checked.variant) : "";
    isProved = isProved && checked.allHold();
    if (match.verdict == Verdict::NotFound) runs += report.test->matches[variant].matchedRuns;
    if (match.counterexample)
      sentences.push_back(
          fmt::format("The binary does not match the model{}. {}", suffix, match.counterexample->story.summary));
    if (match.verdict == Verdict::Unknown)
      sentences.push_back(
          fmt::format("Whether the binary matches the model{} is not known: {}.", suffix, match.reason));
    for (const Result& result : checked.results) {
      if (result.confirmation) addOnce(result.confirmation->isConfirmed ? confirmed : unconfirmed, result.property);
    }
  }
  if (runs > 0) {
    sentences.insert(sentences.begin(),
                     fmt::format("{} in {}{}.",
                                 isProved ? "That is proved for the model, and the binary matched it"
                                          : "The binary matched the model",
                                 counted(runs, "run"), sentences.empty() ? "" : " of some variants"));
  }
  std::erase_if(unconfirmed,
                [&](const std::string& each) { return std::count(confirmed.begin(), confirmed.end(), each) > 0; });
  if (!confirmed.empty())
    sentences.push_back(fmt::format("The violation of {} was reproduced on the binary.", enumerate(confirmed)));
  if (!unconfirmed.empty())
    sentences.push_back(fmt::format("The violation of {} was not reproduced on the binary.", enumerate(unconfirmed)));
  return join(sentences, " ");
}

}  // namespace probate
