// Groups a model's variants by design, and says of each design where it is safe and what breaks it. Start at
// `Concluder::conclusion`. The care goes into never speaking for a variant that was not checked: `productsOf` names a
// set of variants exactly.

#include "reports/wording/conclusion.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/wording/caveat_text.h"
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
    if (hasOptions())
      design.term =
          termOf(checked_.model.options[subject_], checked_.variants[group[0]].variant.options[subject_].value);
    Indices safe;
    Indices unproved;
    for (const std::size_t index : group) {
      const VariantResult& variant = checked_.variants[index];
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
      design.safety = design.safeWith.empty() && propertiesLeftOut() + checked_.ignored.size() == 0
                          ? Safety::Safe
                          : Safety::SafeWhereChecked;
    design.safeText = fmt::format("Every checked property holds{}.{}", design.safeWith, uncheckedText(group));
    design.proof = Entry{&report_, model_, safe[0], tellingOrder(checked_)[0]};
    addCaveats(safe, design);
    addStress(safe, design);
    return design;
  }

  [[nodiscard]] static std::string whyText(const Result& result) {
    if (!result.counterexample) return result.reason;
    const Story& story = result.counterexample->story;
    if (story.causes.empty()) return story.summary;
    // A declared property's summary only restates its condition.
    return story.summary.starts_with('`') ? story.causes[0] : story.summary + " " + story.causes[0];
  }

  void addFlaws(const Indices& group, Assessment& design) const {
    std::vector<std::pair<Flaw, Indices>> flaws;
    for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
      std::map<std::string, std::size_t> places;
      for (const std::size_t variant : group) {
        const Entry entry{&report_, model_, variant, property};
        if (entry.result().verdict != Verdict::Violated) continue;
        std::string why = whyText(entry.result());
        if (!entry.result().needs.empty()) why += " " + needsText(entry.result());
        const auto [place, isNew] = places.try_emplace(why, flaws.size());
        if (isNew) flaws.push_back({{entry, "", why}, {}});
        flaws[place->second].second.push_back(variant);
      }
    }
    // The reader has two minutes. Past the first few, a flaw is explained only if it rules out another variant.
    constexpr std::size_t alwaysExplained = 2;
    std::set<std::size_t> ruledOut;
    std::set<std::size_t> named;
    for (auto& [flaw, variants] : flaws) {
      const std::size_t before = ruledOut.size();
      ruledOut.insert(variants.begin(), variants.end());
      flaw.lead = variants == group ? "It violates" : fmt::format("With {}, it violates", whereText(variants));
      const bool isNewProperty = named.insert(flaw.entry.propertyIndex).second;
      if (ruledOut.size() > before || design.flaws.size() < alwaysExplained) {
        design.flaws.push_back(flaw);
      } else if (isNewProperty) {
        design.otherFlaws.push_back(flaw.entry);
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
    const std::vector<Fault> varying = varyingBudgets(checked_);
    std::vector<std::string> faults;
    for (const Fault fault : faultsInSentenceOrder) {
      const int amount = checked_.variants[0].budgets[fault];
      if (std::count(varying.begin(), varying.end(), fault) > 0) {
        faults.push_back(fmt::format("the {} that the matrix shows", nameOf(fault)));
      } else if (amount > 0) {
        faults.push_back(isCounted(fault)
                             ? "at most " + amountText(fault, amount)
                             : fmt::format("{} at most {} behind", infoOf(fault).unit, counted(amount, "event")));
      } else if (!infoOf(fault).withNone.empty()) {
        faults.emplace_back(infoOf(fault).withNone);
      }
    }
    const bool oneRelease =
        std::all_of(checked_.variants.begin(), checked_.variants.end(),
                    [&](const VariantResult& each) { return each.release == checked_.variants[0].release; });
    return fmt::format(
        "Safe means that each checked property ({} in all) is proved for the model, on {}, with {}. It says nothing of "
        "code or objects that the model leaves out.",
        checked_.properties.size(),
        oneRelease ? "Kubernetes " + releasesText(checked_) : "that variant's release of Kubernetes",
        enumerate(faults) + exemptionsText(checked_));
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> sentences;
    if (!report_.canProve())
      sentences.emplace_back("Generated runs can find a violation, but cannot prove that there is none.");
    if (const std::string brief = briefSearchText(checked_); !brief.empty()) sentences.push_back(brief);
    std::vector<std::string> overrides;
    for (const Setting& setting : checked_.variants[0].variant.overrides())
      overrides.push_back(setting.name + " = " + setting.value);
    if (!overrides.empty()) sentences.push_back(fmt::format("The check set {}.", enumerate(overrides)));
    if (propertiesLeftOut() > 0)
      sentences.push_back(fmt::format("--property left out {} of the model's properties.", propertiesLeftOut()));
    for (const IgnoredProperty& ignore : checked_.ignored)
      sentences.push_back(fmt::format("The model ignores {}, because {}.", ignore.property, ignore.reason));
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

Conclusion conclude(const Report& report, std::size_t model, const Comments& comments) {
  return Concluder(report, model, comments).conclusion();
}

}  // namespace probate
