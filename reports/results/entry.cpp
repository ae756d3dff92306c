#include "reports/results/entry.h"

#include <algorithm>
#include <numeric>

namespace probate {

const Stress* Entry::stress() const {
  const auto found = variant().stress.find(result().property);
  return breach != nullptr || found == variant().stress.end() ? nullptr : &found->second;
}

std::vector<Entry> Entry::breaches() const {
  if (stress() == nullptr) return {};
  std::vector<Entry> entries;
  for (const Breach& each : stress()->breaches)
    entries.push_back({report, modelIndex, variantIndex, propertyIndex, &each});
  return entries;
}

std::vector<Entry> Entry::byEngine() const {
  std::vector<Entry> entries;
  for (const Report* engine : enginesOf(*report)) entries.push_back({engine, modelIndex, variantIndex, propertyIndex});
  return entries;
}

std::vector<Entry> entriesOf(const Report& report, std::size_t model) {
  std::vector<Entry> entries;
  for (std::size_t variant = 0; variant < report.models[model].variants.size(); ++variant) {
    for (std::size_t property = 0; property < report.models[model].properties.size(); ++property)
      entries.push_back({&report, model, variant, property});
  }
  return entries;
}

std::vector<std::size_t> tellingOrder(const ModelResult& checked) {
  std::vector<std::size_t> order(checked.properties.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t property) { return !holdsEverywhere(checked, property); });
  return order;
}

bool holdsEverywhere(const ModelResult& checked, std::size_t property) {
  return std::all_of(checked.variants.begin(), checked.variants.end(), [&](const VariantResult& variant) {
    return variant.results[property].verdict == Verdict::Holds && !variant.results[property].expectedViolated;
  });
}

std::vector<Fault> varyingBudgets(const ModelResult& checked) {
  std::vector<Fault> varying(allFaults.begin(), allFaults.end());
  std::erase_if(varying, [&](Fault fault) {
    return std::all_of(checked.variants.begin(), checked.variants.end(), [&](const VariantResult& each) {
      return each.budgets[fault] == checked.variants[0].budgets[fault];
    });
  });
  return varying;
}

}  // namespace probate
