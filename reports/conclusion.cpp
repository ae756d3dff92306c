#include "reports/conclusion.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/model_file.h"
#include "language/text.h"
#include "reports/evidence.h"
#include "reports/phrases.h"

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
    for (const Literal& value : checked.variants[variant].variant.options) product.push_back({value});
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
    const auto design = std::find_if(options.begin(), options.end(),
                                     [](const OptionDeclaration& option) { return option.name.text == "design"; });
    subject_ = design == options.end() ? 0 : design - options.begin();
  }

  [[nodiscard]] Conclusion conclusion() const {
    if (!report_.contradictions.empty()) return {{"No conclusion."}, {}, report_.contradictions};
    if (checked_.variants.empty()) return {{"This shard has no variant of this model."}};
    std::vector<Indices> groups;
    std::map<Literal, std::size_t> places;
    for (std::size_t i = 0; i < checked_.variants.size(); ++i) {
      const Literal value = hasOptions() ? checked_.variants[i].variant.options[subject_] : Literal();
      const auto [place, isNew] = places.try_emplace(value, groups.size());
      if (isNew) groups.emplace_back();
      groups[place->second].push_back(i);
    }
    Conclusion result{.scope = scope(), .terms = terms()};
    for (const Indices& group : groups) result.designs.push_back(assess(group));
    std::stable_sort(result.designs.begin(), result.designs.end(), [](const Assessment& a, const Assessment& b) {
      return std::pair(a.safety, b.safeVariants * a.variants) < std::pair(b.safety, a.safeVariants * b.variants);
    });
    result.headline = headline(result.designs);
    return result;
  }

 private:
  [[nodiscard]] bool hasOptions() const { return !checked_.model.options.empty(); }

  [[nodiscard]] std::size_t propertiesLeftOut() const {
    return propertyNames(checked_.model).size() - checked_.properties.size() - checked_.ignored.size();
  }

  /// `release = "1.34", start = "empty" or "foreign"`, or "" if that would be all values of the other options.
  [[nodiscard]] std::string whereText(const Indices& variants) const {
    constexpr std::size_t mostProducts = 6;
    std::vector<std::string> texts;
    for (const Product& product : productsOf(checked_, variants)) {
      if (texts.size() == mostProducts) return join(texts, "; or ") + "; or in others that the matrix shows";
      std::vector<std::string> parts;
      for (std::size_t option = 0; option < product.size(); ++option) {
        const OptionDeclaration& declared = checked_.model.options[option];
        if (option == subject_ || product[option].size() == declared.values.size()) continue;
        std::vector<std::string> values;
        for (const Literal& value : product[option]) values.push_back(literalText(value));
        parts.push_back(declared.name.text + " = " + enumerate(values, "or"));
      }
      texts.push_back(join(parts, ", "));
    }
    return join(texts, "; or ");
  }

  [[nodiscard]] std::string withText(const Indices& variants) const {
    const std::string where = whereText(variants);
    return where.empty() ? "" : " with " + where;
  }

  /// A comment counts only for a value that has a line to itself.
  [[nodiscard]] Term termOf(const OptionDeclaration& option, const Literal& value) const {
    Term term{option.name.text == "design" ? spell(value) : option.name.text + " = " + literalText(value)};
    for (const Expression& each : option.values) {
      const auto sharesLine = [&](const Expression& other) { return other.where.line == each.where.line; };
      const bool isIt = each.type.is(TypeTag::String)
                            ? Literal(each.text) == value
                            : Literal(each.number) == value || Literal(each.number != 0) == value;
      if (isIt && each.where.line != option.name.where.line &&
          std::count_if(option.values.begin(), option.values.end(), sharesLine) == 1)
        term.description = comments_.about(each.where.line);
    }
    return term;
  }

  [[nodiscard]] std::vector<Term> terms() const {
    std::vector<Term> terms;
    for (std::size_t option = 0; option < checked_.model.options.size(); ++option) {
      std::set<Literal> met;
      for (const VariantResult& each : checked_.variants) {
        if (option != subject_ && met.insert(each.variant.options[option]).second)
          terms.push_back(termOf(checked_.model.options[option], each.variant.options[option]));
      }
    }
    std::erase_if(terms, [](const Term& term) { return term.description.empty(); });
    return terms;
  }

  [[nodiscard]] Assessment assess(const Indices& group) const {
    Assessment design{.term = {"This design"}, .variants = group.size(), .flaws = flawsOf(group)};
    if (hasOptions())
      design.term = termOf(checked_.model.options[subject_], checked_.variants[group[0]].variant.options[subject_]);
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

    const std::string with = withText(safe);
    design.safety = Safety::Partly;
    if (safe.size() == group.size())
      design.safety = with.empty() && propertiesLeftOut() == 0 ? Safety::Safe : Safety::SafeWhereChecked;
    design.safeText = fmt::format("Every checked property holds{}.", with);
    design.proof = Entry{&report_, model_, safe[0], tellingOrder(checked_)[0]};
    addStress(safe, design);
    return design;
  }

  [[nodiscard]] static std::string whyText(const Result& result) {
    if (!result.counterexample) return result.reason;
    const Story& story = result.counterexample->story;
    constexpr std::size_t mostCauses = 2;
    std::vector<std::string> sentences = story.causes;
    sentences.resize(std::min(sentences.size(), mostCauses));
    // A declared property's summary only restates its condition.
    if (!story.summary.starts_with('`') || sentences.empty()) sentences.insert(sentences.begin(), story.summary);
    return join(sentences, " ");
  }

  [[nodiscard]] std::vector<Flaw> flawsOf(const Indices& group) const {
    std::vector<Flaw> flaws;
    for (std::size_t property = 0; property < checked_.properties.size(); ++property) {
      std::map<std::string, Indices> byCause;
      const std::size_t first = flaws.size();
      for (const std::size_t variant : group) {
        const Entry entry{&report_, model_, variant, property};
        if (entry.result().verdict != Verdict::Violated) continue;
        std::string why = whyText(entry.result());
        if (!entry.result().needs.empty()) why += " " + needsText(entry.result());
        if (byCause[why].empty()) flaws.push_back({entry, "", why});
        byCause[why].push_back(variant);
      }
      for (std::size_t i = first; i < flaws.size(); ++i) {
        const Indices& variants = byCause[flaws[i].why];
        flaws[i].lead = variants == group ? "It violates" : fmt::format("With {}, it violates", whereText(variants));
      }
    }
    return flaws;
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
        if (!design.breached && !entry.stress()->breaches.empty()) design.breached = entry;
      }
    }
    if (!least) return;
    design.stressText = fmt::format("Under stress, that holds up to {}.", amountsText(*least));
    if (design.breached)
      design.stressText +=
          fmt::format(" Beyond that, {}.", titleOf(*design.breached, design.breached->stress()->breaches[0]));
  }

  [[nodiscard]] std::vector<std::string> headline(const std::vector<Assessment>& designs) const {
    if (!hasOptions()) return {fmt::format("{}.", nameOf(designs[0].safety))};
    std::map<Safety, std::vector<std::string>> names;
    for (const Assessment& design : designs) {
      const std::string share = fmt::format(" ({} of {} variants)", design.safeVariants, design.variants);
      names[design.safety].push_back(design.term.name + (design.safety == Safety::Partly ? share : ""));
    }
    std::vector<std::string> sentences;
    sentences.reserve(names.size());
    for (const auto& [safety, list] : names)
      sentences.push_back(fmt::format("{}: {}.", nameOf(safety), enumerateSome(list, 12)));
    return sentences;
  }

  [[nodiscard]] std::vector<std::string> scope() const {
    std::vector<std::string> sentences;
    if (!report_.request.shard.isWhole())
      sentences.push_back(fmt::format("This is only shard {} of the check.", report_.request.shard.text()));
    sentences.push_back(fmt::format(
        "Safe means that {} {} on every run of the model, on Kubernetes {}, within the fault budgets {}. It says "
        "nothing of code or objects that the model leaves out.",
        checked_.properties.size() == 1 ? "the one checked property"
                                        : fmt::format("all {} checked properties", checked_.properties.size()),
        checked_.properties.size() == 1 ? "holds" : "hold", releasesText(checked_), budgetsText(checked_)));
    if (checked_.properties.empty()) sentences.back() = "No property was checked.";
    if (report_.isRandom())
      sentences.emplace_back("Generated runs can find a violation, but cannot prove that there is none.");
    std::vector<std::string> overrides;
    for (const Setting& setting : overridesOf(checked_.model, checked_.variants[0].variant))
      overrides.push_back(setting.name + " = " + setting.value);
    if (!overrides.empty()) sentences.push_back(fmt::format("The check set {}.", enumerate(overrides)));
    if (propertiesLeftOut() > 0)
      sentences.push_back(fmt::format("--property left out {} of the model's properties.", propertiesLeftOut()));
    for (const Ignore& ignore : checked_.ignored)
      sentences.push_back(fmt::format("The model ignores {}, because {}.", ignore.property.text, ignore.reason));
    if (checked_.skipped > 0)
      sentences.push_back(fmt::format("The model skips {}.", counted(checked_.skipped, "variant")));
    for (const Warning& warning : checked_.warnings) {
      sentences.push_back(fmt::format(
          "Warning{}: {}.", warning.line > 0 ? fmt::format(" on line {}", warning.line) : "", warning.message));
    }
    return sentences;
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  const Comments& comments_;
  std::size_t subject_;
};

}  // namespace

std::string_view nameOf(Safety safety) {
  constexpr auto names = std::to_array<std::string_view>(
      {"Safe", "Safe as far as checked", "Safe only in part", "Not proved", "Not safe"});
  return names.at(static_cast<std::size_t>(safety));
}

std::string_view signOf(Safety safety) {
  if (safety == Safety::Partly) return "\u25D0";
  if (safety == Safety::Unproved) return signOf(Verdict::Unknown);
  return signOf(safety == Safety::Unsafe ? Verdict::Violated : Verdict::Holds);
}

Conclusion conclude(const Report& report, std::size_t model, const Comments& comments) {
  return Concluder(report, model, comments).conclusion();
}

}  // namespace probate
