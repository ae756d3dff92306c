#include "reports/results/shards.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/results/compare_engines.h"
#include "reports/results/warnings.h"

namespace probate {
namespace {

std::string modelsText(const Report& report) {
  std::vector<std::string> texts;
  for (const ModelResult& checked : report.models) {
    const Source& source = checked.model.source;
    texts.push_back(fmt::format("{} (SHA-256 {})", source.path(), sha256(source.text()).substr(0, 12)));
  }
  return enumerate(texts);
}

/// The flags on which shards must agree. Their order is free.
std::string flagsText(const CheckRequest& request) {
  std::set<std::string> flags;
  for (const Setting& setting : request.selection.settings)
    flags.insert(fmt::format(" --set {}={}", setting.name, setting.value));
  for (const std::string& property : request.selection.properties) flags.insert(" --property " + property);
  if (request.stress) flags.insert(" --stress");
  const std::string text = join({flags.begin(), flags.end()}, "") + request.engineFlags();
  return text.empty() ? "no flags" : "'" + text.substr(1) + "'";
}

void requireSameCheck(const ShardReport& first, const ShardReport& other) {
  const auto require = [&](bool same, std::string_view what, const std::string& own, const std::string& theirs) {
    if (same) return;
    throw fileError(other.path, fmt::format("the {} differ: this has {}, and {} has {}", what, own, first.path, theirs),
                    "only the shards of one check can be merged");
  };
  const Report& a = first.report;
  const Report& b = other.report;
  // Paths may differ, as each machine has its own checkout.
  const auto sameText = [](const ModelResult& x, const ModelResult& y) {
    return x.model.source.text() == y.model.source.text();
  };
  require(std::equal(a.models.begin(), a.models.end(), b.models.begin(), b.models.end(), sameText), "models",
          modelsText(b), modelsText(a));
  require(a.version == b.version, "versions of Probate", b.version, a.version);
  require(flagsText(a.request) == flagsText(b.request), "flags", flagsText(b.request), flagsText(a.request));
  require(a.request.shard.count == b.request.shard.count, "numbers of shards", "shard " + b.request.shard.text(),
          "shard " + a.request.shard.text());
  for (std::size_t i = 0; i < a.models.size(); ++i) {
    require(a.models[i].properties == b.models[i].properties, "properties", enumerate(b.models[i].properties),
            enumerate(a.models[i].properties));
    // A budget or constant that is set twice takes its last value, so equal flags are not quite enough.
    const auto overrides = [&](const Report& report) {
      const Model& model = report.models[i].model;
      return overridesOf(model, expandVariants(model, report.request.selection.settings)[0]);
    };
    require(overrides(a) == overrides(b), "settings", "one last value of a repeated --set", "another");
  }
}

std::vector<const Report*> inShardOrder(const std::vector<ShardReport>& shards) {
  const int count = shards[0].report.request.shard.count;
  std::map<int, const ShardReport*> byIndex;
  for (const ShardReport& each : shards) {
    requireSameCheck(shards[0], each);
    const Shard& shard = each.report.request.shard;
    const auto [earlier, isNew] = byIndex.try_emplace(shard.index, &each);
    if (isNew) continue;
    throw fileError(each.path,
                    fmt::format("{} is given twice: here and in {}",
                                shard.isWhole() ? "the whole check" : "shard " + shard.text(), earlier->second->path));
  }
  std::vector<const Report*> ordered;
  std::vector<std::string> missing;
  for (int index = 1; index <= count; ++index) {
    if (byIndex.contains(index)) {
      ordered.push_back(&byIndex[index]->report);
    } else {
      missing.push_back(Shard{index, count}.text());
    }
  }
  if (missing.empty()) return ordered;
  throw InputError(fmt::format("missing {}: {}", counted(missing.size(), "shard"), enumerateSome(missing, 10)),
                   fmt::format("give the results of all {0} shards; 0/{0} is another name for {0}/{0}", count));
}

/// The lower, the more a result of generated runs says. Runs that found nothing do not close what a limit left open.
auto weaknessOf(const Result& result) {
  int verdict = 0;
  if (result.verdict == Verdict::Unknown) verdict = 1;
  if (result.verdict == Verdict::NotFound) verdict = 2;
  const Counterexample* found = result.counterexample ? &*result.counterexample : nullptr;
  return std::tuple(verdict, result.needs.size(), found != nullptr ? found->faults : 0,
                    found != nullptr ? found->story.steps.size() : 0);
}

void addCoverage(Coverage& all, const Coverage& more) {
  all.linesReached.insert(more.linesReached.begin(), more.linesReached.end());
  for (const auto& [owner, goes] : more.ownerGoes) all.ownerGoes[owner] = all.ownerGoes[owner] || goes;
}

void addRuns(VariantResult& all, const VariantResult& more) {
  all.states += more.states;
  all.runs += more.runs;
  if (!all.limit) all.limit = more.limit;
  if (all.coverage && more.coverage) addCoverage(*all.coverage, *more.coverage);
  if (!more.coverage) all.coverage.reset();
  for (std::size_t i = 0; i < all.results.size(); ++i) {
    Result& best = all.results[i];
    const Result& other = more.results[i];
    const bool bothVacuous = best.vacuity != Vacuity::None && other.vacuity != Vacuity::None;
    const Vacuity vacuity = bothVacuous ? std::max(best.vacuity, other.vacuity) : Vacuity::None;
    if (weaknessOf(other) < weaknessOf(best)) best = other;
    best.vacuity = vacuity;
  }
}

Report mergeOneEngine(const std::vector<const Report*>& shards) {
  Report merged = *shards[0];
  merged.request.shard = {};
  std::size_t dealt = 0;
  for (std::size_t model = 0; model < merged.models.size(); ++model) {
    std::vector<VariantResult>& variants = merged.models[model].variants;
    if (merged.request.splitsRuns()) {
      for (std::size_t shard = 1; shard < shards.size(); ++shard) {
        for (std::size_t i = 0; i < variants.size(); ++i)
          addRuns(variants[i], shards[shard]->models[model].variants[i]);
      }
    } else {
      std::size_t total = 0;
      for (const Report* shard : shards) total += shard->models[model].variants.size();
      variants.clear();
      for (std::size_t i = 0; i < total; ++i)
        variants.push_back(shards[dealt++ % shards.size()]->models[model].variants.at(i / shards.size()));
    }
    merged.models[model].warnings = vacuityWarnings(merged.models[model]);
  }
  return merged;
}

}  // namespace

void keepShard(std::vector<ModelResult>& plans, const CheckRequest& request) {
  if (request.splitsRuns()) return;
  int dealt = 0;
  for (ModelResult& plan : plans) {
    for (VariantResult& variant : std::exchange(plan.variants, {})) {
      if (dealt++ % request.shard.count == request.shard.index - 1) plan.variants.push_back(std::move(variant));
    }
  }
}

Report mergeShards(const std::vector<ShardReport>& shards) {
  const std::vector<const Report*> ordered = inShardOrder(shards);
  std::vector<Report> parts;
  for (std::size_t engine = 0; engine < enginesOf(*ordered[0]).size(); ++engine) {
    std::vector<const Report*> own;
    own.reserve(ordered.size());
    for (const Report* shard : ordered) own.push_back(enginesOf(*shard)[engine]);
    parts.push_back(mergeOneEngine(own));
  }
  return compareEngines(std::move(parts));
}

}  // namespace probate
