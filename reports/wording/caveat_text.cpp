#include "reports/wording/caveat_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

std::string moreVariantsText(std::size_t all) {
  return all > 1 ? fmt::format(" The same goes for {}.", counted(all - 1, "more variant")) : "";
}

Evidence evidenceOf(const ModelResult& checked, const VariantResult& variant, const BlindSpotFound& found,
                    std::size_t variants) {
  const BlindSpotInfo& info = infoOf(found.spot);
  const std::string title = fmt::format("warning: {}{}", info.name, variantSuffix(variant.variant));
  return {.rule = fmt::format("probate/{}", info.name),
          .meaning = std::string(info.meaning),
          .subject = variantText(variant.variant),
          .label = nameOf(Severity::Warning),
          .title = title,
          .heading = title,
          .statement = fmt::format("{}{} {} If it is meant, write: ignore \"{}\" because \"...\"", found.story.summary,
                                   moreVariantsText(variants), info.advice, info.name),
          .brief = found.story.summary,
          .message = found.story.summary + variantSuffix(variant.variant),
          .place = found.story.place,
          .story = &found.story,
          .model = &checked.model,
          .details = {{"Place", found.story.place.text()},
                      {"Budgets", allowanceText(variant.budgets) + exemptionsText(variant)}},
          .alert = Severity::Warning,
          .fingerprint = {"probateBlindSpot/v1", title + found.story.summary},
          .variant = &variant.variant,
          .tags = {{"blindSpot", std::string(info.name)}}};
}

}  // namespace

std::string oneFaultText(Fault fault) { return fmt::format("{} ({} = 1)", infoOf(fault).cause, nameOf(fault)); }

std::string caveatText(const Result& result) {
  std::vector<std::string> faults;
  faults.reserve(result.caveats.size());
  for (const Fault fault : result.caveats) faults.push_back(oneFaultText(fault));
  return faults.empty() ? "" : fmt::format("It does not hold with {}.", join(faults, ", nor with "));
}

std::string caveatCommand(const Entry& entry, Fault fault) {
  return commandFor(*entry.report, entry.model(), withOne(entry.variant(), fault), entry.result().property);
}

std::string CaveatGroup::text() const {
  return fmt::format("{}{} does not hold with {}.{}", entries[0].result().property,
                     variantSuffix(entries[0].variant().variant), oneFaultText(fault),
                     moreVariantsText(entries.size()));
}

std::vector<CaveatGroup> caveatsOf(const Report& report, std::size_t model) {
  std::vector<Entry> entries = entriesOf(report, model);
  // A caveat says most where nothing else is wrong.
  std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) { return entry.variant().allHold(); });
  std::vector<CaveatGroup> groups;
  std::map<std::pair<std::size_t, Fault>, std::size_t> places;
  for (const Entry& entry : entries) {
    for (const Fault fault : entry.result().caveats) {
      const auto [place, isNew] = places.try_emplace({entry.propertyIndex, fault}, groups.size());
      if (isNew) groups.push_back({fault});
      groups[place->second].entries.push_back(entry);
    }
  }
  return groups;
}

std::string briefSearchText(const ModelResult& checked, bool inWords) {
  std::map<Fault, std::size_t> tried;
  std::size_t proofs = 0;
  for (const VariantResult& variant : checked.variants) {
    for (const Result& result : variant.results) {
      proofs += result.verdict == Verdict::Holds && !result.isPossible ? 1 : 0;
      for (const Fault fault : result.triedBriefly) ++tried[fault];
    }
  }
  std::vector<std::string> names;
  for (const Fault fault : faultsInSentenceOrder) {
    if (tried.contains(fault))
      names.push_back(fmt::format("{}{}", inWords ? infoOf(fault).cause : nameOf(fault),
                                  tried[fault] < proofs ? " (in some variants)" : ""));
  }
  return names.empty()
             ? ""
             : fmt::format("Only a brief search has tried {}, so the lack of a caveat is no proof.", enumerate(names));
}

std::vector<Evidence> blindSpotsOf(const Report& report, std::size_t model) {
  const ModelResult& checked = report.models[model];
  std::vector<const VariantResult*> variants;
  std::map<std::string, std::size_t> counts;
  for (const VariantResult& variant : checked.variants) {
    variants.push_back(&variant);
    for (const BlindSpotFound& found : variant.blindSpots) ++counts[found.story.summary];
  }
  std::stable_partition(variants.begin(), variants.end(), [](const VariantResult* each) { return each->allHold(); });
  std::vector<Evidence> all;
  for (const VariantResult* variant : variants) {
    for (const BlindSpotFound& found : variant->blindSpots) {
      if (const auto count = counts.extract(found.story.summary))
        all.push_back(evidenceOf(checked, *variant, found, count.mapped()));
    }
  }
  return all;
}

}  // namespace probate
