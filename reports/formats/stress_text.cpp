#include "reports/formats/stress_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/formats/story_text.h"
#include "reports/wording/phrases.h"
#include "reports/wording/result_text.h"

namespace probate {
namespace {

std::string variantStressText(const VariantResult& variant, const Style& style) {
  struct StressGroup {
    std::string text;
    bool breaks;
    std::vector<std::string> properties;
  };
  std::vector<StressGroup> fates;
  for (const Result& result : variant.results) {
    if (!variant.stress.contains(result.property)) continue;
    const Stress& stress = variant.stress.at(result.property);
    const std::string text = stressText(variant, stress);
    auto same = std::find_if(fates.begin(), fates.end(), [&](const StressGroup& fate) { return fate.text == text; });
    if (same == fates.end()) same = fates.insert(same, {text, !stress.breaches.empty()});
    same->properties.push_back(result.property);
  }
  if (fates.empty()) return "";
  std::stable_partition(fates.begin(), fates.end(), [](const StressGroup& fate) { return fate.breaks; });
  const std::string name = variantText(variant.variant);
  std::string text = name.empty() ? "" : style.paragraph(name, 2, Tone::Bold);
  for (const StressGroup& fate : fates) {
    text += style.paragraph(enumerate(fate.properties) + ":", 4, Tone::Faint) +
            style.paragraph(fate.text, 6, fate.breaks ? Tone::Caution : Tone::Plain);
  }
  return text;
}

std::string breachStory(const Entry& entry, const TextOptions& options) {
  const Style& style = options.style;
  const Story& story = entry.result().counterexample->story;
  return "\n" + style.paragraph(titleOf(entry), 0, Tone::Bold) +
         style.paragraph(story.summary + " " + needsText(entry.result())) + "\n" +
         storyText(story, entry.model().path(), style, options.everyStep) + "\n  " +
         style.paint(commandOf(entry), Tone::Faint) + "\n";
}

}  // namespace

std::string stressSection(const Report& report, std::size_t model, const TextOptions& options) {
  if (!report.request.stress) return "";
  const ModelResult& checked = report.models[model];
  std::string text;
  for (const VariantResult& variant : checked.variants) text += variantStressText(variant, options.style);
  if (text.empty()) return "\nNo property was proved, so there was nothing to stress.\n";

  // A breach says most where nothing else is wrong.
  std::vector<Entry> entries = entriesOf(report, model);
  std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) { return entry.variant().allHold(); });
  std::set<std::string> told;
  for (const Entry& entry : entries) {
    for (const Entry& breach : entry.breaches()) {
      const bool isFirst = told.insert(entry.result().property).second;
      if (options.stories == Stories::All || (options.stories == Stories::One && isFirst))
        text += breachStory(breach, options);
    }
  }
  return "\n" + options.style.paint("Under stress", Tone::Bold) + ", with budgets raised beyond the model's:\n" + text;
}

}  // namespace probate
