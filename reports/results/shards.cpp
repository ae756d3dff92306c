// Splits a check among machines, and merges their results. Variants are dealt to the shards in turn, except with the
// random engine, where each shard makes a share of every variant's runs. A merge undoes that dealing, and refuses
// anything but all the shards of one check, since a missing shard could turn a violation into a pass. Start at
// mergeShards().

#include "reports/results/shards.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/add_once.h"
#include "base/input_limits.h"
#include "base/sha256.h"
#include "base/text.h"
#include "reports/results/compare_engines.h"
#include "reports/results/vacuity_warnings.h"

namespace probate {
namespace {

std::string modelsText(const Report& report) {
  if (report.test) return "the test " + report.test->subject.path();
  std::vector<std::string> texts;
  for (const ModelResult& checked : report.models) {
    for (const Source& file : checked.model.sources.files())
      texts.push_back(fmt::format("{} (SHA-256 {})", file.path(), sha256(file.text()).substr(0, 12)));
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
  if (!request.caveats) flags.insert(" --no-caveats");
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
    const std::vector<Source>& own = x.model.sources.files();
    const std::vector<Source>& theirs = y.model.sources.files();
    return std::equal(own.begin(), own.end(), theirs.begin(), theirs.end(),
                      [](const Source& one, const Source& twin) { return one.text() == twin.text(); });
  };
  require(std::equal(a.models.begin(), a.models.end(), b.models.begin(), b.models.end(), sameText), "models",
          modelsText(b), modelsText(a));
  require(a.test.has_value() == b.test.has_value(), "commands", modelsText(b), modelsText(a));
  if (a.test && b.test) {
    const auto propertiesOf = [](const Report& report) {
      std::vector<std::string> names;
      for (const Result& result : report.test->outcome.results) names.push_back(result.property);
      return enumerate(names);
    };
    require(a.test->subject.agents == b.test->subject.agents, "operators", modelsText(b), modelsText(a));
    require(a.test->outcome.budgets == b.test->outcome.budgets, "budgets", "some", "others");
    require(propertiesOf(a) == propertiesOf(b), "properties", propertiesOf(b), propertiesOf(a));
  }
  require(a.version == b.version, "versions of Probate", b.version, a.version);
  require(flagsText(a.request) == flagsText(b.request), "flags", flagsText(b.request), flagsText(a.request));
  require(a.request.shard.count == b.request.shard.count, "numbers of shards", "shard " + b.request.shard.text(),
          "shard " + a.request.shard.text());
  for (std::size_t i = 0; i < a.models.size(); ++i) {
    require(a.models[i].properties == b.models[i].properties, "properties", enumerate(b.models[i].properties),
            enumerate(a.models[i].properties));
    // A budget or constant that is set twice takes its last value, so equal flags are not quite enough.
    const auto overrides = [&](const Report& report) {
      std::map<std::string, std::string> last;
      for (const Setting& setting : report.request.selection.settings) last[setting.name] = setting.value;
      for (const OptionInfo& option : report.models[i].model.options) last.erase(option.name);
      return last;
    };
    require(overrides(a) == overrides(b), "settings", "one last value of a repeated --set", "another");
    require(static_cast<const Declarations&>(a.models[i].model) == b.models[i].model, "declarations", "some", "others");
  }
}

std::vector<const ShardReport*> inShardOrder(const std::vector<ShardReport>& shards) {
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
  std::vector<const ShardReport*> ordered;
  std::vector<std::string> missing;
  for (int index = 1; index <= count; ++index) {
    if (byIndex.contains(index)) {
      ordered.push_back(byIndex[index]);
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

void addMatch(MatchResult& all, const MatchResult& more) {
  all.runs += more.runs;
  all.matchedRuns += more.matchedRuns;
  all.matchedWrites += more.matchedWrites;
  std::erase_if(all.unmadeCalls, [&](const ModelCall& call) {
    return std::none_of(more.unmadeCalls.begin(), more.unmadeCalls.end(), [&](const ModelCall& other) {
      return other.place.line == call.place.line && other.text == call.text;
    });
  });
  for (const std::string& note : more.notes) addOnce(all.notes, note);
}

/// Each shard of a test has checked the whole model, and has tried all its counterexamples.
void addConfirmations(ModelResult& all, const ModelResult& more) {
  for (std::size_t variant = 0; variant < std::min(all.variants.size(), more.variants.size()); ++variant) {
    for (std::size_t property = 0; property < all.properties.size(); ++property) {
      std::optional<Confirmation>& own = all.variants[variant].results[property].confirmation;
      const std::optional<Confirmation>& other = more.variants[variant].results[property].confirmation;
      if (own && !own->isConfirmed && other && other->isConfirmed) own = other;
    }
  }
}

void addTest(TestResult& all, const TestResult& more) {
  all.outcome.runs += more.outcome.runs;
  for (const auto& each : effortTable) all.effort.*each.key += more.effort.*each.key;
  for (std::size_t index = 0; index < all.outcome.results.size(); ++index) {
    Result& best = all.outcome.results[index];
    const Result& other = more.outcome.results[index];
    if (other.vacuity == Vacuity::None) best.vacuity = Vacuity::None;
    if (!all.matches.empty()) addMatch(all.matches[index], more.matches[index]);
    if (weaknessOf(other) >= weaknessOf(best)) continue;
    best = other;
    if (!all.matches.empty()) all.matches[index].sideBySide = more.matches[index].sideBySide;
    all.outputs.erase(best.property);
    if (more.outputs.contains(best.property)) all.outputs[best.property] = more.outputs.at(best.property);
  }
  // Each story names the test as its own shard did.
  for (const Source& file : more.subject.sources.files()) {
    const std::vector<Source>& known = all.subject.sources.files();
    if (std::none_of(known.begin(), known.end(), [&](const Source& each) { return each.path() == file.path(); }))
      all.subject.sources.add(file);
  }
}

void addCoverage(Coverage& all, const Coverage& more) {
  all.linesReached.insert(more.linesReached.begin(), more.linesReached.end());
  for (const auto& [owner, goes] : more.ownerGoes) all.ownerGoes[owner] = all.ownerGoes[owner] || goes;
}

void addRuns(VariantResult& all, const VariantResult& more) {
  all.states += more.states;
  all.runs += more.runs;
  if (!all.limit) all.limit = more.limit;
  if (all.blindSpots.empty()) all.blindSpots = more.blindSpots;
  if (all.coverage && more.coverage) addCoverage(*all.coverage, *more.coverage);
  if (!more.coverage) all.coverage.reset();
  for (std::size_t i = 0; i < all.results.size(); ++i) {
    Result& best = all.results[i];
    const Result& other = more.results[i];
    const bool bothVacuous = best.vacuity != Vacuity::None && other.vacuity != Vacuity::None;
    const Vacuity vacuity = !bothVacuous                    ? Vacuity::None
                            : best.vacuity == other.vacuity ? best.vacuity
                                                            : Vacuity::NoOwnerGoes;
    if (weaknessOf(other) < weaknessOf(best)) best = other;
    best.vacuity = vacuity;
  }
}

/// Stories name their files by path, and another machine may have them elsewhere.
void relocate(VariantResult& variant, const Sources& from, const Sources& to) {
  std::map<std::string, std::string> paths;
  for (std::size_t file = 0; file < from.files().size(); ++file)
    paths[from.files()[file].path()] = to.files()[file].path();
  const auto relocateStory = [&](Story& story) {
    for (StoryStep& step : story.steps) {
      step.place.path = paths.at(step.place.path);
      if (step.turn) step.turn->path = paths.at(step.turn->path);
    }
    for (CauseSite& site : story.causeSites) site.place.path = paths.at(site.place.path);
  };
  const auto relocateResult = [&](Result& result) {
    if (result.witness) relocateStory(*result.witness);
    if (!result.counterexample) return;
    relocateStory(result.counterexample->story);
    if (result.counterexample->replayable) relocateStory(*result.counterexample->replayable);
  };
  for (Result& result : variant.results) relocateResult(result);
  for (BlindSpotFound& found : variant.blindSpots) {
    relocateStory(found.story);
    found.story.place.path = paths.at(found.story.place.path);
  }
  for (auto& entry : variant.stress) {
    for (Breach& breach : entry.second.breaches) relocateResult(breach.result);
  }
}

[[noreturn]] void refuseDamaged(const ShardReport& shard, const std::string& problem) {
  throw fileError(shard.path, problem, "the file is damaged; run 'probate check --format json' again");
}

/// The variants that the settings leave, skipped or not.
std::size_t variantsAskedFor(const ModelInfo& model, const std::vector<Setting>& settings) {
  std::size_t count = 1;
  for (const OptionInfo& option : model.options) {
    const auto isNamed = [&](const OptionValue& each) {
      return std::any_of(settings.begin(), settings.end(), [&](const Setting& setting) {
        return setting.name == option.name && parseSetting(setting.value, each.value) == each.value;
      });
    };
    const std::size_t named = std::count_if(option.values.begin(), option.values.end(), isNamed);
    count = std::min<std::size_t>(count * (named > 0 ? named : option.values.size()), limits::variants);
  }
  return count;
}

/// `dealt` counts the variants of the models before this one.
void mergeModel(const std::vector<const ShardReport*>& shards, std::size_t engine, std::size_t model,
                std::size_t& dealt, Report& merged) {
  ModelResult& whole = merged.models[model];
  std::vector<std::deque<VariantResult>> shares;
  std::size_t total = 0;
  for (const ShardReport* shard : shards) {
    const ModelResult& part = enginesOf(shard->report)[engine]->models[model];
    for (VariantResult& variant : shares.emplace_back(part.variants.begin(), part.variants.end()))
      relocate(variant, part.model.sources, whole.model.sources);
    total += part.variants.size();
  }
  const auto takeFrom = [&](std::size_t shard) {
    if (shares[shard].empty()) refuseDamaged(*shards[shard], "a variant of " + whole.model.path() + " is missing");
    VariantResult variant = std::move(shares[shard].front());
    shares[shard].pop_front();
    return variant;
  };
  whole.variants.clear();
  for (std::size_t taken = 0; taken < total; ++taken) {
    if (!merged.request.splitsRuns()) {
      whole.variants.push_back(takeFrom(dealt++ % shards.size()));
    } else if (const std::size_t shard = taken % shards.size(); shard == 0) {
      whole.variants.push_back(takeFrom(shard));
    } else {
      addRuns(whole.variants.back(), takeFrom(shard));
    }
  }
  const std::size_t asked = variantsAskedFor(whole.model, merged.request.selection.settings);
  const std::size_t checked = whole.variants.size();
  if (checked == 0 || checked > asked || (checked < asked && !whole.model.hasSkips) ||
      (shards[0]->countsSkips && checked + whole.skipped != asked))
    refuseDamaged(*shards[0], fmt::format("the results are not those of the {} of {}", counted(asked, "variant"),
                                          whole.model.path()));
  whole.skipped = asked - checked;
  whole.warnings = vacuityWarnings(whole);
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
  const std::vector<const ShardReport*> ordered = inShardOrder(shards);
  if (Report merged = ordered[0]->report; merged.test) {
    merged.request.shard = {};
    for (std::size_t index = 1; index < ordered.size(); ++index) {
      addTest(*merged.test, ordered[index]->report.test.value());
      if (!merged.models.empty()) addConfirmations(merged.models[0], ordered[index]->report.models[0]);
    }
    for (ModelResult& checked : merged.models) checked.warnings = vacuityWarnings(checked);
    return merged;
  }
  std::vector<Report> parts;
  for (const Report* first : enginesOf(ordered[0]->report)) {
    Report merged = *first;
    merged.request.shard = {};
    std::size_t dealt = 0;
    for (std::size_t model = 0; model < merged.models.size(); ++model)
      mergeModel(ordered, parts.size(), model, dealt, merged);
    parts.push_back(std::move(merged));
  }
  return compareEngines(std::move(parts));
}

}  // namespace probate
