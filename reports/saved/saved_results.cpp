// Reads the JSON that reports/formats/json_report.cpp writes. The file is data from anywhere, so whatever the formats
// rely on is checked here: each variant has one search for each engine, and one result for each engine and property, in
// that order. Start at `readResults`.

#include "reports/saved/saved_results.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "model/tables/literal_json.h"
#include "reports/formats/json_parts.h"
#include "reports/results/compare_engines.h"
#include "reports/saved/saved_model.h"

namespace probate {
namespace {

bool readFlag(const JsonInput& json, const std::string& key) { return json.find(key) && json[key].boolean(); }

std::vector<std::string> readStrings(const JsonInput& json, const std::string& key) {
  return json.find(key) ? json[key].strings() : std::vector<std::string>();
}

/// A release that did not know a kind of fault has allowed none of it.
Budgets readBudgets(const JsonInput& json) {
  Budgets budgets;
  for (const FaultInfo& fault : faultTable) {
    const std::optional<JsonInput> amount = json.find(std::string(fault.name));
    budgets[fault.key] = amount ? readNumber(*amount) : 0;
  }
  return budgets;
}

StoryChange readChange(const JsonInput& json) {
  StoryChange change;
  for (const JsonInput& each : readItems(json, "objects")) {
    ObjectView object{each["label"].string(),         each["description"].string(),    each["exists"].boolean(),
                      readFlag(each, "terminating"),  readStrings(each, "finalizers"), {},
                      readStrings(each, "belongsTo"), readStrings(each, "values")};
    for (const JsonInput& link : readItems(each, "owners")) {
      object.owners.push_back(
          {link["owner"].string(), link["controller"].boolean(), link["blocks"].boolean(), link["dangles"].boolean()});
    }
    change.objects.push_back(std::move(object));
  }
  if (const auto variables = json.find("variables")) {
    for (const std::string& name : variables->keys()) change.variables[name] = (*variables)[name].string();
  }
  return change;
}

Story readStory(const JsonInput& json, const SavedModel& model) {
  Story story{json["summary"].string(), json["causes"].strings(), readChange(json["start"])};
  for (const JsonInput& each : json["steps"].items()) {
    StoryStep step{each["by"].string(), each["action"].string(), "", model.info().sources.placeOf(model.lineOf(each))};
    if (const auto outcome = each.find("outcome")) step.outcome = outcome->string();
    if (const auto number = each.find("number")) step.number = readNumber(*number);
    if (const auto trouble = each.find("trouble")) step.trouble = trouble->keyIn(troubleTable);
    if (const auto exchange = each.find("exchange")) step.exchange = exchange->keyIn(trafficTable);
    if (const auto change = each.find("change")) step.change = readChange(*change);
    if (const auto turn = each.find("turn")) step.turn = model.info().sources.placeOf(model.lineOf(*turn));
    story.steps.push_back(std::move(step));
  }
  if (const auto start = json.find("loopStart"))
    story.loopStart = start->integer(0, static_cast<int>(story.steps.size()) - 1);
  story.ending = json["ending"].string();
  for (const JsonInput& each : readItems(json, "causeSites")) {
    CauseSite& site = story.causeSites.emplace_back(
        CauseSite{each["kind"].keyIn(causeKindTable), model.info().sources.placeOf(model.lineOf(each))});
    for (const JsonInput& number : each["steps"].items()) site.steps.push_back(readNumber(number));
    if (const auto budget = each.find("budget")) site.fault = budget->keyIn(faultTable);
  }
  if (!story.causeSites.empty() && story.causeSites.size() != story.causes.size())
    json["causeSites"].fail("does not have an item for each cause", damagedHint);
  return story;
}

void readCounterexample(const JsonInput& json, const SavedModel& model, Result& result) {
  Counterexample found{.story = readStory(json["trace"], model), .faults = readNumber(json["faults"])};
  for (const JsonInput& fault : json["uses"].items()) found.uses.insert(fault.keyIn(faultTable));
  if (const auto shrinking = json.find("shrinking")) found.generatedLength = (*shrinking)["before"].natural();
  found.isFromWalk = readFlag(json, "foundByWalk");
  found.hasNeedlessOverlap = readFlag(json, "happensWithoutOverlap");
  if (const auto shorter = json.find("shorterWithNeedlessFault")) found.shorterLength = shorter->natural();
  if (const auto other = json.find("replayable")) found.replayable = readStory(*other, model);
  for (const JsonInput& stage : json["history"].items())
    found.shrinking.push_back({stage["stage"].string(), stage["steps"].natural(), readNumber(stage["faults"])});
  result.counterexample = std::move(found);
  for (const JsonInput& fault : json["needs"].items()) result.needs.push_back(fault.keyIn(faultTable));
  result.needsAreMinimal = !json.find("needsAreMinimal") || json["needsAreMinimal"].boolean();
  result.needsAreProved = !json.find("needsAreProved") || json["needsAreProved"].boolean();
  if (const auto expected = json.find("expectedNeeds")) {
    result.expectedNeeds.emplace();
    for (const JsonInput& fault : expected->items()) result.expectedNeeds->insert(fault.keyIn(faultTable));
  }
}

Stress readStress(const JsonInput& json, const SavedModel& model, const std::string& property) {
  Stress stress{readBudgets(json["holdsUpTo"])};
  for (const JsonInput& each : json["breaches"].items()) {
    stress.breaches.push_back(
        {each["budget"].keyIn(faultTable), readBudgets(each["budgets"]), {property, Verdict::Violated}});
    readCounterexample(each, model, stress.breaches.back().result);
  }
  for (const Fault fault : allFaults) {
    if (const auto reason = json["undecided"].find(std::string(nameOf(fault))))
      stress.undecided[fault] = reason->string();
  }
  return stress;
}

void readResult(const JsonInput& json, const SavedModel& model, VariantResult& variant) {
  Result result{json["property"].string(), json["verdict"].keyIn(verdictTable),
                json["expected"].oneOf({"holds", "violated"}) == 1, readFlag(json, "possible")};
  if (const auto vacuous = json.find("vacuous")) result.vacuity = vacuous->keyIn(vacuityTable);
  if (const auto reason = json.find("reason")) result.reason = reason->string();
  if (const auto witness = json.find("witness")) result.witness = readStory(*witness, model);
  if (const auto confirmed = json.find("confirmed"))
    result.confirmation = {confirmed->boolean(), json["confirmation"].string()};
  result.isCertified = readFlag(json, "certified");
  if (const auto engine = json.find("decidedBy")) result.decidedBy = engine->keyIn(engineTable);
  if (const auto certificate = json.find("certificate")) result.certificatePath = (*certificate)["file"].string();
  if (result.verdict == Verdict::Violated && !result.isPossible) {
    readCounterexample(json, model, result);
  } else if (json.find("trace")) {
    json["verdict"].fail("does not go with the counterexample beside it", damagedHint);
  }
  for (const JsonInput& caveat : readItems(json, "caveats"))
    result.caveats.push_back(caveat["budget"].keyIn(faultTable));
  for (const JsonInput& fault : readItems(json, "triedBriefly")) result.triedBriefly.push_back(fault.keyIn(faultTable));
  if (const auto stress = json.find("stress"))
    variant.stress[result.property] = readStress(*stress, model, result.property);
  variant.results.push_back(std::move(result));

  // Every result repeats these of its variant.
  for (NamedValue& constant : variant.variant.constants)
    constant.value = parseLiteral(json["constants"][constant.name]);
  variant.exemptions.reliableControllers = readStrings(json, "reliable");
  if (const auto lags = json.find("lagByKind")) {
    for (const std::string& kind : lags->keys()) variant.exemptions.lagByKind[kind] = readNumber((*lags)[kind]);
  }
}

Coverage readCoverage(const JsonInput& json, const SavedModel& model) {
  const std::vector<std::string> leaks = json["leaksWithObjects"].strings();
  Coverage coverage{.leaksWithObjects = {leaks.begin(), leaks.end()}};
  std::vector<JsonInput> files = readItems(json, "imports");
  files.push_back(json);
  for (const JsonInput& file : files) {
    coverage.linesWithCode.merge(model.linesOf(file, "linesWithCode"));
    coverage.linesReached.merge(model.linesOf(file, "linesReached"));
    coverage.refusedControllers.merge(model.linesOf(file, "refusedControllers"));
    if (file.find("unmatchedDefinitions"))
      coverage.unmatchedDefinitions.merge(model.linesOf(file, "unmatchedDefinitions"));
  }
  for (const JsonInput& owner : json["owners"].items())
    coverage.ownerGoes[{model.lineOf(owner), owner["description"].string()}] = owner["goes"].boolean();
  return coverage;
}

/// A name that `--set` gives is an option's if there is one, or else a constant's, or else a budget's.
Variant readVariant(const JsonInput& options, const ModelInfo& model, const CheckRequest& request,
                    const Budgets& budgets) {
  std::map<std::string, std::string> settings;
  for (const Setting& setting : request.selection.settings) settings[setting.name] = setting.value;
  Variant variant;
  for (const OptionInfo& option : model.options) {
    const Literal value = parseLiteral(options[option.name]);
    if (std::none_of(option.values.begin(), option.values.end(),
                     [&](const OptionValue& each) { return each.value == value; }))
      options[option.name].fail("is no value of that option", damagedHint);
    variant.options.push_back({option.name, value});
    settings.erase(option.name);
  }
  for (const std::string& name : model.constants) {
    if (auto setting = settings.extract(name)) variant.constants.push_back({name, setting.mapped()});
  }
  for (const FaultInfo& fault : faultTable) {
    const std::string name(fault.name);
    if (settings.contains(name) || settings.contains(std::string(budgetPrefix) + name))
      variant.budgets[fault.key] = budgets[fault.key];
    if (options.find(name) || std::count(model.constants.begin(), model.constants.end(), name) > 0)
      variant.hiddenBudgets.insert(fault.key);
  }
  return variant;
}

VariantResult readSearch(const JsonInput& json, const SavedModel& model, const CheckRequest& request) {
  const Budgets budgets = readBudgets(json["budgets"]);
  VariantResult variant{.variant = readVariant(json["options"], model.info(), request, budgets),
                        .budgets = budgets,
                        .release = readNumber(json["release"]),
                        .states = json["states"].natural(),
                        .runs = json["runs"].natural(),
                        .queries = json["queries"].natural()};
  if (const auto inSets = json.find("statesInSets")) variant.statesInSets = inSets->natural();
  if (const auto limit = json.find("limit")) variant.limit.emplace(limit->keyIn(limitTable));
  if (const auto coverage = json.find("coverage")) variant.coverage = readCoverage(*coverage, model);
  for (const JsonInput& each : readItems(json, "blindSpots")) {
    variant.blindSpots.push_back({each["name"].keyIn(blindSpotTable), readStory(each["trace"], model)});
    variant.blindSpots.back().story.place = model.info().sources.placeOf(model.lineOf(each));
  }
  return variant;
}

CheckRequest readRequest(const JsonInput& json, bool isOfTest = false) {
  CheckRequest request{
      .seed = json["seed"].natural(), .stress = json["stress"].boolean(), .caveats = readFlag(json, "caveats")};
  if (!isOfTest) request.engine = keyNamed(engineTable, engineChoices()[json["engine"].oneOf(engineChoices())]);
  for (const JsonInput& setting : json["set"].items())
    request.selection.settings.push_back({setting["name"].string(), setting["value"].string()});
  request.selection.properties = json["properties"].strings();
  request.isEngineNamed = readFlag(json, "engineNamed");
  if (const auto runs = json.find("runs")) request.runs = readNumber(*runs);
  if (const auto depth = json.find("depth")) request.depth = readNumber(*depth);
  request.shard.count = json["shard"]["count"].integer(1, Shard::mostShards);
  request.shard.index = json["shard"]["index"].integer(1, request.shard.count);
  return request;
}

/// An array with one item for each of some things that the model and the request determine, in their order.
class ExpectedItems {
 public:
  explicit ExpectedItems(const JsonInput& array) : array_(array), items_(array.items()) {}

  const JsonInput& next(const Json& identity) {
    if (taken_ == items_.size()) array_.fail("lacks the item for " + jsonText(identity, -1), damagedHint);
    const JsonInput& item = items_[taken_++];
    for (const auto& member : identity.items()) {
      if (!isSame(item[member.key()].json(), member.value()))
        item[member.key()].fail("should be " + jsonText(member.value(), -1), damagedHint);
    }
    return item;
  }

  [[nodiscard]] const JsonInput* peek() const { return taken_ < items_.size() ? &items_[taken_] : nullptr; }

  void finish() const {
    if (taken_ < items_.size()) items_[taken_].fail("is not part of this check", damagedHint);
  }

 private:
  /// Tools such as jq may have put the members in another order.
  static bool isSame(const Json& found, const Json& wanted) {
    if (!wanted.is_object() || !found.is_object()) return found == wanted;
    const auto members = wanted.items();
    return found.size() == wanted.size() && std::all_of(members.begin(), members.end(), [&](const auto& member) {
             return found.contains(member.key()) && found[member.key()] == member.value();
           });
  }

  JsonInput array_;
  std::vector<JsonInput> items_;
  std::size_t taken_ = 0;
};

void requireResultsFormat(const JsonInput& file) {
  if (file.find("steps")) file.fail("is a trace, not a check's results", "'probate replay MODEL TRACE' takes a trace");
  const int format = file["format"].integer(1, std::numeric_limits<int>::max());
  if (format > resultsFormat) {
    file["format"].fail(fmt::format("is {}, and this Probate reads results up to format {}", format, resultsFormat),
                        "use a newer Probate");
  }
  if (file.find("test")) return;
  if (!file.find("models")) file.fail("has no \"models\"", "write results with 'probate check --format json'");
  if (file["models"].items().empty()) file["models"].fail("is empty", damagedHint);
}

/// With no variants yet.
ModelResult readPlan(const JsonInput& json, const ModelInfo& model, const JsonInput& file) {
  ModelResult plan{model};
  std::vector<std::string> known = namesIn(builtInPropertyTable);
  for (const DeclaredProperty& property : model.properties) known.push_back(property.name);
  for (const JsonInput& property : json["properties"].items()) plan.properties.push_back(known[property.oneOf(known)]);
  // A model can be given twice.
  std::set<std::string> ignored;
  for (const JsonInput& each : file["ignored"].items()) {
    if (each["model"].string() == model.path() && ignored.insert(each["property"].string()).second)
      plan.ignored.push_back({each["property"].string(), each["reason"].string()});
  }
  if (const auto skipped = json.find("skipped")) plan.skipped = readNumber(*skipped);
  return plan;
}

/// Into the last model of each part.
void readVariants(const JsonInput& json, const SavedModel& model, std::vector<Report>& parts, ExpectedItems& results) {
  ExpectedItems searches(json["searches"]);
  std::set<std::string> met;
  while (const JsonInput* first = searches.peek()) {
    const Json options = valuesJson(readVariant((*first)["options"], model.info(), {}, {}).options);
    if (!met.insert(jsonText(options)).second) first->fail("is there twice", damagedHint);
    for (Report& part : parts) {
      const JsonInput& search = searches.next({{"options", options}, {"engine", nameOf(part.engine)}});
      part.models.back().variants.push_back(readSearch(search, model, part.request));
    }
    for (const std::string& property : parts[0].models.back().properties) {
      for (Report& part : parts) {
        readResult(results.next({{"options", options}, {"property", property}, {"engine", nameOf(part.engine)}}), model,
                   part.models.back().variants.back());
      }
    }
  }
}

MatchResult readMatch(const JsonInput& json) {
  MatchResult match{.model = json["model"].string(),
                    .runs = json["runs"].natural(),
                    .matchedRuns = json["matchedRuns"].natural(),
                    .matchedWrites = json["matchedWrites"].natural(),
                    .sideBySide = readStrings(json, "sideBySide"),
                    .notes = json["notes"].strings()};
  for (const std::string& name : json["options"].keys())
    match.options.push_back({name, parseLiteral(json["options"][name])});
  for (const JsonInput& call : json["unmadeCalls"].items())
    match.unmadeCalls.push_back({{call["file"].string(), readNumber(call["line"])}, call["text"].string()});
  return match;
}

/// It takes the first of the results, and leaves those of its model.
TestResult readTest(const JsonInput& file, ExpectedItems& results) {
  const JsonInput json = file["test"];
  const SavedModel subject(json);
  TestResult test{.subject = subject.info(),
                  .outcome = {.budgets = readBudgets(json["budgets"]),
                              .release = readNumber(json["release"]),
                              .runs = json["runs"].natural()},
                  .actions = json["actions"].strings(),
                  .untriedActions = json["untriedActions"].strings(),
                  .notes = json["notes"].strings()};
  for (const auto& [member, name] : effortTable) test.effort.*member = json[std::string(name)].natural();
  if (const auto observed = json.find("observed")) test.observed = jsonText(observed->json(), -1);
  const bool hasModel = results.peek() != nullptr && (*results.peek())["property"].string() == matchProperty;
  while (results.peek() != nullptr && (*results.peek())["engine"].string() == liveEngine) {
    const JsonInput& result = results.next(hasModel ? Json{{"property", matchProperty}} : Json::object());
    const std::string property(hasModel ? matchProperty : infoOf(result["property"].keyIn(builtInPropertyTable)).name);
    if (hasModel) test.matches.push_back(readMatch(result));
    if (result["verdict"].keyIn(verdictTable) == Verdict::Holds || result.find("possible"))
      result["verdict"].fail("is not that of a test", damagedHint);
    readResult(result, subject, test.outcome);
    if (const auto output = result.find("output")) test.outputs[property] = output->strings();
  }
  if (test.outcome.results.empty()) file["results"].fail("is empty", damagedHint);
  return test;
}

}  // namespace

ShardReport readResults(const Source& source) {
  const JsonInput file = JsonInput::parse(source);
  requireResultsFormat(file);
  ExpectedItems results(file["results"]);
  const std::optional<TestResult> test = file.find("test") ? std::optional(readTest(file, results)) : std::nullopt;
  const CheckRequest request = readRequest(file["request"], test.has_value());
  std::vector<Report> parts;
  for (const Engine engine : request.engines()) parts.push_back({engine, request, file["version"].string()});

  bool countsSkips = true;
  for (const JsonInput& json : readItems(file, "models")) {
    const SavedModel model(json);
    for (Report& part : parts) part.models.push_back(readPlan(json, model.info(), file));
    readVariants(json, model, parts, results);
    countsSkips = countsSkips && json.find("skipped");
  }
  results.finish();
  Report report = compareEngines(std::move(parts));
  if (test && !report.models.empty() &&
      (report.models.size() > 1 || report.models[0].variants.size() != test->matches.size()))
    file["models"].fail("is not the model of this test", damagedHint);
  report.test = test;
  return {source.path(), std::move(report), countsSkips};
}

}  // namespace probate
