// The report for a terminal. It leads with a list of what is unexpected. For each model
// `ModelText::write` gives the matrix, then one story for each group of
// variants that share it, and then whatever is unexpected or open and has no story to say so.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "reports/formats/evidence_text.h"
#include "reports/formats/matrix.h"
#include "reports/formats/story_text.h"
#include "reports/formats/stress_text.h"
#include "reports/formats/test_report.h"
#include "reports/formats/writers.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/conclusion.h"
#include "reports/wording/large_searches.h"
#include "reports/wording/overall.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

struct ViolatedResult {
  const VariantResult* variant;
  const Result* result;

  [[nodiscard]] bool isUnexpected() const { return result->standing() == Standing::Unexpected; }
};

/// The steps that a reader sees. Two violations with the same ones have the same story.
std::vector<std::string> plotOf(const Result& result) {
  if (!result.counterexample) return {result.reason};
  const Story& story = result.counterexample->story;
  std::vector<std::string> plot = {needsText(result)};
  for (std::size_t i = 0; i < story.steps.size(); ++i) {
    const StoryStep& step = story.steps[i];
    if (i == story.loopStart) plot.emplace_back("loop");
    if (step.number != 0) plot.push_back(fmt::format("{} {} {}", step.by, step.text(), step.place.text()));
  }
  return plot;
}

/// The same steps can have other causes in another variant.
std::vector<CauseKind> causeKindsOf(const Result& result) {
  std::vector<CauseKind> kinds;
  if (!result.counterexample) return kinds;
  for (const CauseSite& site : result.counterexample->story.causeSites) kinds.push_back(site.kind);
  return kinds;
}

Tone toneOf(Standing standing) {
  if (standing == Standing::AsExpected) return Tone::Good;
  return standing == Standing::Open ? Tone::Caution : Tone::Bad;
}

Tone toneOf(Severity severity) {
  if (severity == Severity::Error) return Tone::Bad;
  return severity == Severity::Warning ? Tone::Caution : Tone::Bold;
}

/// A line for each property that is not as expected, in the same way.
std::string unexpectedText(const Report& report, const Style& style) {
  constexpr std::size_t mostLines = 10;
  std::vector<std::pair<Entry, std::size_t>> groups;
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    std::map<std::pair<std::size_t, Verdict>, std::size_t> places;
    for (const Entry& entry : entriesOf(report, model)) {
      if (entry.result().standing() != Standing::Unexpected) continue;
      const auto [place, isNew] = places.try_emplace({entry.propertyIndex, entry.result().verdict}, groups.size());
      if (isNew) groups.emplace_back(entry, 0);
      ++groups[place->second].second;
    }
  }
  if (groups.empty()) return "";
  std::string text = style.paint("Unexpected:", Tone::Bad) + "\n";
  for (std::size_t index = 0; index < std::min(groups.size(), mostLines); ++index) {
    const auto& [entry, variants] = groups[index];
    const Result& result = entry.result();
    std::string line = (report.models.size() > 1 ? entry.model().path() + ": " : "") + titleOf(entry);
    if (variants > 1) line += ", and in " + counted(variants - 1, "more variant");
    if (result.verdict == Verdict::Holds) line += ", where a violation is expected";
    if (result.hasOtherNeeds()) line += ", with other needs than expected";
    text += style.paragraph(line + ".", 2);
  }
  if (groups.size() > mostLines) text += fmt::format("  There are {} more below.\n", groups.size() - mostLines);
  return text + "\n";
}

class ModelText {
 public:
  ModelText(const Report& report, std::size_t model, const TextOptions& options)
      : report_(report), model_(model), checked_(report.models[model]), options_(options), style_(options.style) {}

  std::string write() {
    text_ = heading() + "\n" + (report_.models.size() == 1 ? unexpectedText(report_, style_) : "") +
            matrixText(report_, checked_, style_);
    for (const IgnoredProperty& ignore : checked_.ignored)
      text_ += style_.paragraph(fmt::format("ignored    {}, because {}", ignore.property, ignore.reason), 2);
    for (const bool unexpected : {true, false}) {
      for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
        if (options_.stories != Stories::None && isViolatedUnexpectedly(property) == unexpected) addStories(property);
      }
    }
    addSurprises();
    addProofs();
    addBlindSpots();
    addCaveats();
    text_ += stressSection(report_, model_, options_);
    if (!checked_.warnings.empty()) text_ += "\n";
    for (const Warning& warning : checked_.warnings) {
      text_ += fmt::format("{}: {} {}\n", style_.paint(warning.place.text()), style_.paint("warning:", Tone::Caution),
                           style_.paint(warning.message));
    }
    return text_;
  }

 private:
  [[nodiscard]] std::string heading() const {
    std::vector<std::string> parts = {counted(checked_.variants.size(), "variant") +
                                      (checked_.skipped > 0 ? fmt::format(" ({} skipped)", checked_.skipped) : "")};
    for (const Setting& setting : checked_.variants[0].variant.overrides())
      parts.push_back(setting.name + " = " + setting.value);
    parts.push_back("Kubernetes " + releasesText(checked_));
    std::string work = effortText(report_, checked_.variants);
    if (infoOf(report_.engine).work == Work::States)
      work = fmt::format("{} search of {}", nameOf(report_.engine), work);
    parts.push_back(report_.parts.empty() ? work : counted(report_.parts.size(), "engine"));
    return style_.paint(checked_.model.path(), Tone::Bold) + ": " + style_.paint(join(parts, ", ")) + "\n";
  }

  [[nodiscard]] std::string inVariant(const VariantResult& variant) const { return variantSuffix(variant.variant); }

  /// The values alone, for lists of variants.
  static std::string shortName(const VariantResult& variant) {
    std::vector<std::string> values;
    values.reserve(variant.variant.options.size());
    for (const auto& [option, value] : variant.variant.options) values.push_back(spell(value));
    return join(values, "/");
  }

  [[nodiscard]] bool isViolatedUnexpectedly(std::size_t property) const {
    return std::any_of(checked_.variants.begin(), checked_.variants.end(), [&](const VariantResult& variant) {
      return variant.results[property].verdict == Verdict::Violated &&
             variant.results[property].standing() == Standing::Unexpected;
    });
  }

  void addStories(std::size_t property) {
    std::vector<ViolatedResult> violations;
    for (const VariantResult& variant : checked_.variants) {
      if (variant.results[property].verdict == Verdict::Violated)
        violations.push_back({&variant, &variant.results[property]});
    }
    std::stable_partition(violations.begin(), violations.end(),
                          [](const ViolatedResult& each) { return each.isUnexpected(); });
    while (!violations.empty()) {
      const std::vector<std::string> plot = plotOf(*violations[0].result);
      const std::vector<CauseKind> kinds = causeKindsOf(*violations[0].result);
      const auto others = std::stable_partition(violations.begin(), violations.end(), [&](const ViolatedResult& each) {
        return plotOf(*each.result) == plot && causeKindsOf(*each.result) == kinds;
      });
      addStory({violations.begin(), others}, plot);
      violations.erase(violations.begin(), others);
      if (options_.stories == Stories::One) break;
    }
    if (violations.empty()) return;
    text_ += style_.paragraph(
        fmt::format("It is violated in another way in {}. See them all with --stories all, or one with:",
                    counted(violations.size(), "more variant")),
        0, Tone::Faint);
    text_ +=
        "  " +
        style_.paint(commandFor(report_, checked_.model, violations[0].variant->variant, checked_.properties[property]),
                     Tone::Faint) +
        "\n";
  }

  void addStory(const std::vector<ViolatedResult>& alike, const std::vector<std::string>& plot) {
    const Result& result = *alike[0].result;
    text_ += "\n" + style_.paint(result.property + " is violated" + inVariant(*alike[0].variant),
                                 alike[0].isUnexpected() ? Tone::Bad : Tone::Bold);
    text_ += result.expectedViolated && !result.hasOtherNeeds() ? ", as expected\n" : "\n";
    if (result.counterexample) {
      const Story& story = result.counterexample->story;
      text_ += style_.paragraph(story.summary + " " + needsText(result));
      const auto [earlier, isNew] = toldFor_.try_emplace(plot, result.property + inVariant(*alike[0].variant));
      if (isNew || story.steps.empty()) {
        text_ += "\n" + storyText(story, checked_.model.path(), style_, options_.everyStep) + "\n" +
                 style_.paragraph(lengthText(result), 0, Tone::Faint) + otherRuns(*result.counterexample);
        causesToldFor_[plot] = story.causes;
      } else {
        text_ += style_.paragraph(fmt::format("Its story is that of {} above. {}", earlier->second, story.ending));
        if (story.causes != causesToldFor_[plot]) text_ += causesText(story, style_);
      }
    } else {
      text_ += style_.paragraph(result.reason);
    }
    constexpr std::size_t mostNamed = 11;
    std::vector<std::string> same;
    for (std::size_t i = 1; i < alike.size(); ++i) same.push_back(shortName(*alike[i].variant));
    const std::string remedy = remedyText(report_, model_, alike[0].variant - checked_.variants.data(),
                                          &result - alike[0].variant->results.data());
    if (!remedy.empty()) text_ += style_.paragraph(remedy, 0, Tone::Good);
    if (!same.empty())
      text_ += style_.paragraph((result.counterexample ? "The story is the same for " : "The same goes for ") +
                                    enumerateSome(same, mostNamed) + ".",
                                0, Tone::Faint);
  }

  [[nodiscard]] std::string otherRuns(const Counterexample& found) const {
    std::string text = otherRunsText(found);
    if (text.empty()) return "";
    if (found.replayable && !options_.everyStep) text += " --all-steps shows that too.";
    return style_.paragraph(text, 0, Tone::Faint) +
           (found.replayable && options_.everyStep
                ? "\n" + storyText(*found.replayable, checked_.model.path(), style_, true) + "\n"
                : "");
  }

  [[nodiscard]] std::string lengthText(const Result& result) const {
    const std::vector<StoryStep>& steps = result.counterexample->story.steps;
    const auto folded =
        std::count_if(steps.begin(), steps.end(), [](const StoryStep& step) { return step.number == 0; });
    const std::optional<std::size_t> generated = result.counterexample->generatedLength;
    const std::string length =
        generated ? fmt::format("The run had {} before shrinking, and has {} after", counted(*generated, "step"),
                                steps.size())
                  : fmt::format("The run{} has {}",
                                result.counterexample->isFromWalk ? ", which a random walk found before Z3 did," : "",
                                counted(steps.size(), "step"));
    return folded == 0 || options_.everyStep ? length + "."
                                             : fmt::format("{}; --all-steps shows the {} folded away.", length, folded);
  }

  /// What is unexpected or open, and has no story to say so.
  void addSurprises() {
    std::map<std::string, std::vector<const VariantResult*>> variantsByNote;
    std::vector<std::string> notes;
    for (const VariantResult& variant : checked_.variants) {
      std::set<std::string> own;
      for (const Result& result : variant.results) {
        std::string note;
        if (result.verdict == Verdict::Holds && result.expectedViolated)
          note = result.property + " holds, but the model expects it to be violated";
        if (result.verdict == Verdict::NotFound && result.standing() == Standing::Open) {
          note = result.property + (result.isPossible ? " should be possible" : " should be violated") +
                 ", but the engine found no run that shows it";
        }
        if (result.verdict == Verdict::NotFound && report_.canProve())
          note = fmt::format("{} is not decided: {}", result.property, result.reason);
        if (result.hasOtherNeeds()) note = result.property + " " + otherNeedsText(result);
        if (result.verdict == Verdict::Unknown) note = "Left unknown: " + result.reason;
        if (note.empty() || !own.insert(note).second) continue;
        if (!variantsByNote.contains(note)) notes.push_back(note);
        variantsByNote[note].push_back(&variant);
      }
    }
    if (!notes.empty()) text_ += "\n";
    for (const std::string& note : notes) {
      const std::vector<const VariantResult*>& variants = variantsByNote[note];
      const std::string more = variants.size() > 1 ? ", and in " + counted(variants.size() - 1, "more variant") : "";
      text_ += style_.paragraph(fmt::format("{}{}{}.", note, inVariant(*variants[0]), more), 0, Tone::Caution);
    }
    if (const std::string advice = adviceOnLimits(report_, checked_); !advice.empty())
      text_ += style_.paragraph(advice);
    if (const std::string others = calledInText(checked_); !others.empty()) text_ += "\n" + style_.paragraph(others);
  }

  void addBlindSpots() {
    for (Evidence& blindSpot : blindSpotsOf(report_, model_)) {
      if (options_.stories == Stories::None) blindSpot.story = nullptr;
      text_ += fmt::format("\n{}: {}\n{}", style_.paint(blindSpot.place.text()),
                           style_.paint(blindSpot.title, Tone::Caution), evidenceText(blindSpot, style_, 0));
    }
  }

  void addCaveats() {
    const std::vector<CaveatGroup> groups = caveatsOf(report_, model_);
    const std::string brief = briefSearchText(checked_);
    if (!brief.empty()) text_ += "\n";
    for (const CaveatGroup& group : groups) {
      text_ += style_.paragraph("Caveat: " + group.text() + " For the story, run:", 0, Tone::Caution) + "  " +
               style_.paint(group.command()) + "\n";
    }
    if (!brief.empty())
      text_ += style_.paragraph(groups.empty() ? brief : fmt::format("{} {}", caveatAdvice, brief), 0, Tone::Faint);
  }

  void addProofs() {
    std::vector<const Result*> proofs;
    for (const VariantResult& variant : checked_.variants) {
      for (const Result& result : variant.results) {
        if (result.isCertified) proofs.push_back(&result);
      }
    }
    if (proofs.empty()) return;
    text_ +=
        "\n" + style_.paragraph(fmt::format("A fresh solver has confirmed {}. {}", counted(proofs.size(), "proof"),
                                            proofs[0]->certificatePath.empty()
                                                ? "--save DIR writes each as a certificate for z3 or cvc5."
                                                : "To check one yourself, expect 'unsat' from this, or from cvc5:"));
    if (!proofs[0]->certificatePath.empty()) text_ += "  " + style_.paint(confirmCommand(*proofs[0])) + "\n";
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  const TextOptions& options_;
  const Style& style_;
  std::string text_;
  /// Each plot that has been shown, and under which heading.
  std::map<std::vector<std::string>, std::string> toldFor_;
  std::map<std::vector<std::string>, std::vector<std::string>> causesToldFor_;
};

}  // namespace

std::string textReport(const Report& report, const TextOptions& options) {
  std::string text = report.models.size() > 1 ? unexpectedText(report, options.style) : "";
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    if (!report.models[model].variants.empty()) text += ModelText(report, model, options).write() + "\n";
  }
  if (report.test) text += testText(report, options);
  const Style& style = options.style;
  const std::vector<Evidence> findings = findingsOf(report);
  for (const Evidence& finding : findings) {
    text += fmt::format("{}: {}: {}\n{}\n", style.paint(finding.place.text(), Tone::Faint),
                        style.paint(finding.label, toneOf(finding.alert.value())),
                        style.paint(finding.rule, Tone::Bold), evidenceText(finding, style, 2));
  }
  const Overall overall = overallOf(report);
  if (overall.label.empty()) return text + style.paragraph(overall.rest, 0, findings.empty() ? Tone::Good : Tone::Bold);
  return text + style.paint(overall.label, toneOf(overall.standing)) + overall.rest + "\n";
}

}  // namespace probate
