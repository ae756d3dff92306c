#include "reports/results/compare_engines.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace probate {
namespace {

bool isDecided(Verdict verdict) { return verdict == Verdict::Holds || verdict == Verdict::Violated; }

void joinResult(Report& joined, std::size_t model, std::size_t variant, std::size_t property) {
  Result& best = joined.models[model].variants[variant].results[property];
  std::vector<Verdict> verdicts;
  std::vector<std::string> claims;
  for (const Report& part : joined.parts) {
    const Result& own = part.models[model].variants[variant].results[property];
    verdicts.push_back(own.verdict);
    claims.push_back(fmt::format("{} says {}", nameOf(part.engine), nameOf(own.verdict)));
    // A generated run that finds nothing does not close what a limit left open.
    if (!isDecided(best.verdict) && isDecided(own.verdict)) best = own;
    if (!own.isCertified) continue;
    best.isCertified = true;
    best.certificate = own.certificate;
    best.certificatePath = own.certificatePath;
  }
  best.byEngine = verdicts;
  if (std::count(verdicts.begin(), verdicts.end(), Verdict::Holds) == 0 ||
      std::count(verdicts.begin(), verdicts.end(), Verdict::Violated) == 0)
    return;
  const ModelResult& checked = joined.models[model];
  std::string place = checked.model.path();
  for (const auto& [name, value] : checked.variants[variant].variant.options)
    place += fmt::format(" {}={}", name, spell(value));
  joined.contradictions.push_back(
      fmt::format("the engines disagree on {} of {}: {}", best.property, place, enumerate(claims)));
}

}  // namespace

Report compareEngines(std::vector<Report> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  Report joined = parts[0];
  joined.parts = std::move(parts);
  for (std::size_t model = 0; model < joined.models.size(); ++model) {
    for (std::size_t variant = 0; variant < joined.models[model].variants.size(); ++variant) {
      for (std::size_t property = 0; property < joined.models[model].properties.size(); ++property)
        joinResult(joined, model, variant, property);
    }
  }
  return joined;
}

}  // namespace probate
