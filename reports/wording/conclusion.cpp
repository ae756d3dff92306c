// Groups a model's variants by design, and says of each design where it is safe and what breaks it. Start at
// `Concluder::conclusion`. The care goes into never speaking for a variant that was not checked: `productsOf` names a
// set of variants exactly.

#include "reports/wording/conclusion.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/match_text.h"
#include "reports/wording/phrases.h"
#include "reports/wording/result_text.h"

namespace probate {
namespace {

using Indices = std::vector<std::size_t>;

/// Some values of each option. It stands for every combination of them.
using Product = std::vector<std::vector<Literal>>;

/// Products that cover exactly these variants, so that none speaks for a variant that was skipped or not asked for.
std::vector<Product> productsOf(const ModelResult& checked, const Indices& variants) {
  std::vector<Product> products;
  for (const std::size_t variant : variants) {
    Product& product = products.emplace_back();
    for (const auto& [option, value] : checked.variants[variant].variant.options) product.push_back({value});
  }
  for (std::size_t option = checked.model.options.size(); option-- > 0;) {
    std::map<Product, std::size_t> places;
    std::vector<Product> merged;
    for (Product& product : products) {
      const Literal value = std::exchange(product[option], {}).at(0);
      const auto [place, isNew] = places.try_emplace(product, merged.size());
      if (isNew) merged.push_back(product);
      merged[place->second][option].push_back(value);
    }
    products = std::move(merged);
  }
  return products;
}

bool hasAny(const VariantResult& variant, Verdict verdict) {
  return std::any_of(variant.results.begin(), variant.results.end(),
                     [&](const Result& result) { return result.verdict == verdict; });
}

constexpr std::string_view exampleLead = "One example follows. ";

/// The index of the cause that points at the code. A fault only sets the scene for it.
std::size_t mainCauseOf(const Story& story) {
  std::size_t index = 0;
  while (index + 1 < story.causeSites.size() && story.causeSites[index].kind == CauseKind::Fault) ++index;
  return index;
}

std::string whyText(const Result& result) {
  if (!result.counterexample) return result.reason;
  const Story& story = result.counterexample->story;
  std::vector<std::string> sentences;
  // A declared property's summary only restates its condition.
  if (story.causes.empty() || !story.summary.starts_with('`')) sentences.push_back(story.summary);
  // That it needs a restart is said below, so only one that has to come at a certain point is worth a sentence.
  if (mainCauseOf(story) > 0 && (story.causeSites[0].fault != Fault::Restarts || story.causeSites[0].steps.size() > 1))
    sentences.push_back(story.causes[0]);
  if (!story.causes.empty()) sentences.push_back(story.causes[mainCauseOf(story)]);
  if (!result.needs.empty()) sentences.push_back(needsText(result));
  return join(sentences, " ");
}

/// Violations with the same gist need the same faults, and go wrong at the same line.
std::string gistOf(const Result& result) {
  if (!result.counterexample || result.counterexample->story.causeSites.empty()) return whyText(result);
  const Story& story = result.counterexample->story;
  return story.causeSites[mainCauseOf(story)].place.text() + " " + needsText(result);
}

class Concluder {
 public:
  Concluder(const Report& report, std::size_t model, const Comments& comments)
      : report_(report), model_(model), checked_(report.models[model]), comments_(comments) {
    const auto& options = checked_.model.options;
    const auto design =
        std::find_if(options.begin(), options.end(), [](const OptionInfo& option) { return option.name == "design"; });
    subject_ = design == options.end() ? 0 : design - options.begin();
  }

  [[nodiscard]] Conclusion conclusion() const {
    if (!report_.contradictions.empty()) return {.headline = {"No conclusion."}, .notes = report_.contradictions};
    if (checked_.variants.empty()) return {{"This shard has no variant of this model."}};
    std::vector<Indices> groups;
    std::map<Literal, std::size_t> places;
    for (std::size_t i = 0; i < checked_.variants.size(); ++i) {
      const Literal value = hasOptions() ? checked_.variants[i].variant.options[subject_].value : Literal();
      const auto [place, isNew] = places.try_emplace(value, groups.size());
      if (isNew) groups.emplace_back();
      groups[place->second].push_back(i);
    }
    Conclusion result{.promise = promiseText(), .notes = notes(), .terms = terms()};
    for (const Indices& group : groups) result.designs.push_back(assess(group));
    std::stable_sort(result.designs.begin(), result.designs.end(), [](const Assessment& a, const Assessment& b) {
      return std::pair(positionOf(safetyTable, a.safety), b.safeVariants * a.variants) <
             std::pair(positionOf(safetyTable, b.safety), a.safeVariants * b.variants);
    });
    result.headline = headline(result.designs);
    const Shard& shard = report_.request.shard;
    if (!shard.isWhole())
      result.headline.insert(result.headline.begin(), fmt::format("This is only shard {}.", shard.text()));
    return result;
  }

  [[nodiscard]] std::string remedyText(std::size_t violated, std::size_t property) const {
    if (!hasOptions() || checked_.model.options[subject_].name != "design") return "";
    const auto designOf = [&](std::size_t variant) {
      return checked_.variants[variant].variant.options[subject_].value;
    };
    std::vector<std::string> designs;
    std::map<std::string, std::vector<std::string>> failuresElsewhere;
    bool hasCaveats = false;
    for (std::size_t index = 0; index < checked_.variants.size(); ++index) {
      const VariantResult& other = checked_.variants[index];
      std::vector<NamedValue> neighbour = checked_.variants[violated].variant.options;
      neighbour[subject_].value = designOf(index);
      if (neighbour != other.variant.options || !other.allHold() ||
          other.results[property].vacuity == Vacuity::SwitchedOff)
        continue;
      designs.push_back(literalText(designOf(index)));
      for (const Result& result : other.results) hasCaveats = hasCaveats || !result.caveats.empty();
      Indices failing;
      for (std::size_t each = 0; each < checked_.variants.size(); ++each) {
        if (designOf(each) == designOf(index) && hasAny(checked_.variants[each], Verdict::Violated))
          failing.push_back(each);
      }
      if (!failing.empty()) failuresElsewhere[withText(failing)].push_back(designs.back());
    }
    if (designs.empty()) return "";
    std::string text =
        fmt::format("Every checked property holds with design = {}{}.", enumerate(designs, "or"),
                    checked_.model.options.size() > 1 ? ", as long as the other options stay as they are here" : "");
    std::vector<std::string> failures;
    failures.reserve(failuresElsewhere.size());
    for (const auto& [where, failing] : failuresElsewhere)
      failures.push_back(fmt::format("{} fail{}{}", enumerate(failing), failing.size() == 1 ? "s" : "", where));
    if (!failures.empty()) text += fmt::format(" But {}.", join(failures, ", and "));
    return text + (hasCaveats ? " Mind the caveats below." : "");
  }

 private:
  [[nodiscard]] bool hasOptions() const { return !checked_.model.options.empty(); }

  [[nodiscard]] std::size_t propertiesLeftOut() const {
    return checked_.model.propertyCount() - checked_.properties.size() - checked_.ignored.size();
  }

  /// `release = "1.34", start = "empty" or "foreign"`, or "" if that would be all values of the other options.
  [[nodiscard]] std::string whereText(const Indices& variants) const {
    constexpr std::size_t mostProducts = 6;
    std::vector<std::string> texts;
    for (const Product& product : productsOf(checked_, variants)) {
      if (texts.size() == mostProducts) return join(texts, "; or ") + "; or in others that the matrix shows";
      std::vector<std::string> parts;
      for (std::size_t option = 0; option < product.size(); ++option) {
        const OptionInfo& declared = checked_.model.options[option];
        if (option == subject_ || product[option].size() == declared.values.size()) continue;
        std::vector<std::string> values;
        for (const Literal& value : product[option]) values.push_back(literalText(value));
        parts.push_back(declared.name + " = " + enumerate(values, "or"));
      }
      texts.push_back(join(parts, ", "));
    }
    return join(texts, "; or ");
  }

  [[nodiscard]] std::string withText(const Indices& variants) const {
    const std::string where = whereText(variants);
    return where.empty() ? "" : " with " + where;
  }

  /// The values of other options that none of these variants has.
  [[nodiscard]] std::string uncheckedText(const Indices& group) const {
    std::vector<std::string> parts;
    for (std::size_t option = 0; option < checked_.model.options.size(); ++option) {
      const OptionInfo& declared = checked_.model.options[option];
      std::vector<std::string> values;
      for (const OptionValue& each : declared.values) {
        const auto hasIt = [&](std::size_t i) {
          return checked_.variants[i].variant.options[option].value == each.value;
        };
        if (option != subject_ && std::none_of(group.begin(), group.end(), hasIt))
          values.push_back(literalText(each.value));
      }
      if (!values.empty()) parts.push_back(declared.name + " = " + enumerate(values, "or"));
    }
    return parts.empty() ? "" : fmt::format(" It was not checked with {}.", join(parts, ", or with "));
  }

  /// A comment counts only for a value that has a line to itself.
  [[nodiscard]] Term termOf(const OptionInfo& option, const Literal& value) const {
    Term term{option.name == "design" ? spell(value) : option.name + " = " + literalText(value)};
    for (const OptionValue& each : option.values) {
      const auto sharesLine = [&](const OptionValue& other) { return other.line == each.line; };
      if (each.value == value && each.line != option.line &&
          std::count_if(option.values.begin(), option.values.end(), sharesLine) == 1)
        term.description = comments_.about(each.line);
    }
    return term;
  }

  [[nodiscard]] std::vector<Term> terms() const {
    std::vector<Term> terms;
    for (std::size_t option = 0; option < checked_.model.options.size(); ++option) {
      std::set<Literal> met;
      for (const VariantResult& each : checked_.variants) {
        if (option != subject_ && met.insert(each.variant.options[option].value).second)
          terms.push_back(termOf(checked_.model.options[option], each.variant.options[option].value));
      }
    }
    std::erase_if(terms, [](const Term& term) { return term.description.empty(); });
    return terms;
  }

  [[nodiscard]] Assessment assess(const Indices& group) const {
    Assessment design{.term = {"This design"}, .variants = group.size()};
    addFlaws(group, design);
    design.binaryText = binaryText(report_, group);
    if (hasOptions())
      design.term =
          termOf(checked_.model.options[subject_], checked_.variants[group[0]].variant.options[subject_].value);
    Indices safe;
    Indices unproved;
    std::size_t ignored = 0;
    for (const std::size_t index : group) {
      const VariantResult& variant = checked_.variants[index];
      ignored += variant.countOf(Verdict::Ignored);
      if (!hasAny(variant, Verdict::Violated)) (variant.allHold() ? safe : unproved).push_back(index);
    }
    if (!unproved.empty())
      design.unprovedText = fmt::format("Not proved{}, though no violation was found.", withText(unproved));
    design.safeVariants = safe.size();
    design.safety = design.flaws.empty() ? Safety::Unproved : Safety::Unsafe;
    if (safe.empty()) return design;

    design.safeWith = withText(safe);
    design.safety = Safety::Partly;
    if (safe.size() == group.size())
      design.safety = design.safeWith.empty() && propertiesLeftOut() + checked_.ignored.size() + ignored == 0
                          ? Safety::Safe
                          : Safety::SafeWhereChecked;
    design.safeText =
        fmt::format("Every checked property holds{}.{}{}", design.safeWith, vacuousText(safe), uncheckedText(group));
    for (const std::size_t property : tellingOrder(checked_)) {
      for (const std::size_t variant : safe) {
        if (checked_.variants[variant].results[property].verdict == Verdict::Holds &&
            (!design.proof || design.proof->result().vacuity != Vacuity::None))
          design.proof = Entry{&report_, model_, variant, property};
      }
    }
    addCaveats(safe, design);
    addStress(safe, design);
    return design;
  }

  /// The model's own properties that ask nothing of any of these variants.
  [[nodiscard]] std::string vacuousText(const Indices& safe) const {
    std::vector<std::string> names;
    for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
      const auto isVacuous = [&](std::size_t variant) {
        return checked_.variants[variant].results[property].vacuity != Vacuity::None;
      };
      if (checked_.model.declarationOf(checked_.properties[property]) != nullptr &&
          std::all_of(safe.begin(), safe.end(), isVacuous))
        names.push_back(checked_.properties[property]);
    }
    return names.empty() ? ""
                         : fmt::format(" But {} {} vacuous there.", enumerate(names), names.size() == 1 ? "is" : "are");
  }

  /// One for each property and cause.
  [[nodiscard]] std::vector<std::pair<Flaw, Indices>> flawsOf(const Indices& group) const {
    std::vector<std::pair<Flaw, Indices>> flaws;
    for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
      std::map<std::string, std::size_t> places;
      for (const std::size_t variant : group) {
        const Entry entry{&report_, model_, variant, property};
        if (entry.result().verdict != Verdict::Violated) continue;
        const std::string why = whyText(entry.result());
        const auto [place, isNew] = places.try_emplace(gistOf(entry.result()), flaws.size());
        if (isNew) flaws.push_back({{entry, "", why}, {}});
        auto& [flaw, variants] = flaws[place->second];
        variants.push_back(variant);
        if (why != flaw.why && !flaw.why.starts_with(exampleLead)) flaw.why.insert(0, exampleLead);
      }
    }
    std::vector<std::pair<Flaw, Indices>> merged;
    for (const std::pair<Flaw, Indices>& each : flaws) {
      const auto same = std::find_if(merged.begin(), merged.end(), [&](const std::pair<Flaw, Indices>& earlier) {
        return earlier.second == each.second &&
               gistOf(earlier.first.entry.result()) == gistOf(each.first.entry.result());
      });
      if (same == merged.end()) {
        merged.push_back(each);
      } else {
        same->first.alike.push_back(each.first.entry);
      }
    }
    return merged;
  }

  void addFlaws(const Indices& group, Assessment& design) const {
    std::vector<std::pair<Flaw, Indices>> flaws = flawsOf(group);
    // The reader has two minutes. Past the first few, a flaw is explained only if it rules out another variant.
    constexpr std::size_t alwaysExplained = 2;
    std::set<std::size_t> ruledOut;
    std::set<std::size_t> named;
    for (auto& [flaw, variants] : flaws) {
      const std::size_t before = ruledOut.size();
      ruledOut.insert(variants.begin(), variants.end());
      flaw.lead = variants == group ? "It violates" : fmt::format("With {}, it violates", whereText(variants));
      const bool isExplained = ruledOut.size() > before || design.flaws.size() < alwaysExplained;
      if (isExplained) design.flaws.push_back(flaw);
      flaw.alike.insert(flaw.alike.begin(), flaw.entry);
      for (const Entry& entry : flaw.alike) {
        if (named.insert(entry.propertyIndex).second && !isExplained) design.otherFlaws.push_back(entry);
      }
    }
  }

  void addCaveats(const Indices& safe, Assessment& design) const {
    std::vector<std::string> parts;
    for (const Fault fault : faultsInSentenceOrder) {
      Indices broken;
      std::copy_if(safe.begin(), safe.end(), std::back_inserter(broken), [&](std::size_t variant) {
        const std::vector<Result>& results = checked_.variants[variant].results;
        return std::any_of(results.begin(), results.end(), [&](const Result& result) {
          return std::count(result.caveats.begin(), result.caveats.end(), fault) > 0;
        });
      });
      if (!broken.empty()) parts.push_back(oneFaultText(fault) + (broken == safe ? "" : " where " + whereText(broken)));
    }
    if (parts.empty()) return;
    design.caveatText = fmt::format("Caveat: it is not safe with {}.", join(parts, "; nor with "));
    if (design.safety != Safety::Partly) design.safety = Safety::SafeWithCaveats;
  }

  /// A proof under some budgets is one under any smaller ones too, so the least of each holds for all.
  void addStress(const Indices& safe, Assessment& design) const {
    std::optional<Budgets> least;
    for (const std::size_t variant : safe) {
      for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
        const Entry entry{&report_, model_, variant, property};
        if (entry.stress() == nullptr) continue;
        if (!least) least = entry.stress()->proved;
        for (const Fault fault : allFaults) (*least)[fault] = std::min((*least)[fault], entry.stress()->proved[fault]);
        if (!design.breach && !entry.breaches().empty()) design.breach = entry.breaches()[0];
      }
    }
    if (!least) return;
    design.stressText =
        fmt::format("Under stress, that holds up to {}{}.", amountsText(*least), exemptionsText(checked_));
    if (design.breach) design.stressText += fmt::format(" Beyond that, {}.", titleOf(*design.breach));
  }

  [[nodiscard]] std::vector<std::string> headline(const std::vector<Assessment>& designs) const {
    if (!hasOptions()) return {fmt::format("{}.", nameOf(designs[0].safety))};
    constexpr std::size_t mostSpeltOut = 2;
    std::map<Safety, std::vector<const Assessment*>> bySafety;
    for (const Assessment& design : designs) bySafety[design.safety].push_back(&design);
    std::vector<std::string> sentences;
    if (designs.size() > 1 && designs[0].safety == Safety::Partly)
      sentences.emplace_back("No design is proved safe in every variant.");
    for (const Safety safety : keysIn(safetyTable)) {
      const std::vector<const Assessment*>& alike = bySafety[safety];
      std::vector<std::string> names;
      for (const Assessment* design : alike) {
        if (safety != Safety::Partly) {
          names.push_back(design->term.name);
        } else if (alike.size() <= mostSpeltOut) {
          sentences.push_back(fmt::format("{}: {},{}.{}", nameOf(safety), design->term.name, design->safeWith,
                                          design->caveatText.empty() ? "" : " Even that has a caveat."));
        } else {
          names.push_back(
              fmt::format("{} ({} of {} variants)", design->term.name, design->safeVariants, design->variants));
        }
      }
      if (!names.empty()) sentences.push_back(fmt::format("{}: {}.", nameOf(safety), enumerateSome(names, 12)));
    }
    return sentences;
  }

  [[nodiscard]] std::string promiseText() const {
    if (checked_.properties.empty()) return "No property was checked.";
    const bool oneRelease =
        std::all_of(checked_.variants.begin(), checked_.variants.end(),
                    [&](const VariantResult& each) { return each.release == checked_.variants[0].release; });
    return fmt::format(
        "Safe means that each checked property ({} in all) is proved for the model, on {}, with {}. It says nothing of "
        "code or objects that the model leaves out.",
        checked_.properties.size(),
        oneRelease ? "Kubernetes " + releasesText(checked_) : "that variant's release of Kubernetes",
        allowanceText(checked_.variants[0].budgets, varyingBudgets(checked_)) + exemptionsText(checked_));
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> sentences;
    if (!report_.canProve())
      sentences.emplace_back("Generated runs can find a violation, but cannot prove that there is none.");
    if (const std::string brief = briefSearchText(checked_, true); !brief.empty()) sentences.push_back(brief);
    std::vector<std::string> overrides;
    for (const Setting& setting : checked_.variants[0].variant.overrides())
      overrides.push_back(setting.name + " = " + setting.value);
    if (!overrides.empty()) sentences.push_back(fmt::format("The check set {}.", enumerate(overrides)));
    if (propertiesLeftOut() > 0)
      sentences.push_back(fmt::format("--property left out {} of the model's properties.", propertiesLeftOut()));
    for (const IgnoredProperty& ignore : checked_.ignored)
      sentences.push_back(fmt::format("The model ignores {}, because {}.", ignore.property, ignore.reason));
    std::set<std::string> excuses;
    for (const VariantResult& variant : checked_.variants) {
      for (const Result& result : variant.results) {
        if (result.verdict == Verdict::Ignored)
          excuses.insert(fmt::format("Some variants ignore {}, because {}.", result.property, result.reason));
      }
    }
    sentences.insert(sentences.end(), excuses.begin(), excuses.end());
    if (checked_.skipped > 0)
      sentences.push_back(fmt::format("The model skips {}.", counted(checked_.skipped, "variant")));
    for (const Warning& warning : checked_.warnings) {
      sentences.push_back(fmt::format(
          "Warning{}: {}.", warning.place.line > 0 ? " on " + warning.place.lineText(checked_.model.path()) : "",
          warning.message));
    }
    for (const Evidence& blindSpot : blindSpotsOf(report_, model_)) sentences.push_back("Warning: " + blindSpot.brief);
    return sentences;
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  const Comments& comments_;
  std::size_t subject_;
};

}  // namespace

std::string remedyText(const Report& report, std::size_t model, std::size_t variant, std::size_t property) {
  return Concluder(report, model, Comments(report.models[model].model.sources)).remedyText(variant, property);
}

Conclusion conclude(const Report& report, std::size_t model, const Comments& comments) {
  return Concluder(report, model, comments).conclusion();
}

}  // namespace probate
