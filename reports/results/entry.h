#pragma once

#include <string>
#include <vector>

#include "reports/results/results.h"

namespace probate {

/// One property of one variant in a report, or one of its breaches under stress.
struct Entry {
  const Report* report = nullptr;
  std::size_t modelIndex = 0;
  std::size_t variantIndex = 0;
  std::size_t propertyIndex = 0;
  const Breach* breach = nullptr;

  [[nodiscard]] const ModelResult& checked() const { return report->models[modelIndex]; }
  [[nodiscard]] const ModelInfo& model() const { return checked().model; }
  [[nodiscard]] const VariantResult& variant() const { return checked().variants[variantIndex]; }
  [[nodiscard]] const Result& result() const {
    return breach != nullptr ? breach->result : variant().results[propertyIndex];
  }
  [[nodiscard]] const Budgets& budgets() const { return breach != nullptr ? breach->budgets : variant().budgets; }
  /// Null unless the property was stressed.
  [[nodiscard]] const Stress* stress() const;
  [[nodiscard]] std::vector<Entry> breaches() const;
  /// The same entry in each engine's own report.
  [[nodiscard]] std::vector<Entry> byEngine() const;

  bool operator==(const Entry&) const = default;
};

/// Variant by variant.
std::vector<Entry> entriesOf(const Report& report, std::size_t model);

/// The properties' indices, with those that hold in every variant last.
std::vector<std::size_t> tellingOrder(const ModelResult& checked);
bool holdsEverywhere(const ModelResult& checked, std::size_t property);

/// The budgets that differ between variants.
std::vector<Fault> varyingBudgets(const ModelResult& checked);

}  // namespace probate
