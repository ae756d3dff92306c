#include "reports/saved/saved_results.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "check/check_model.h"
#include "model/language/model_file.h"
#include "reports/formats/json_output.h"
#include "reports/results/compare_engines.h"
#include "reports/results/shards.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

constexpr const char* damagedHint = "the file is damaged; run 'probate check --format json' again";

int readNumber(const JsonInput& json) { return json.integer(0, std::numeric_limits<int>::max()); }

bool readFlag(const JsonInput& json, const std::string& key) { return json.find(key) && json[key].boolean(); }

std::vector<std::string> readStrings(const JsonInput& json, const std::string& key) {
  return json.find(key) ? json[key].strings() : std::vector<std::string>();
}

std::vector<JsonInput> readItems(const JsonInput& json, const std::string& key) {
  return json.find(key) ? json[key].items() : std::vector<JsonInput>();
}

template <typename Enumeration, typename Names>
Enumeration readName(const JsonInput& json, const Names& names) {
  return static_cast<Enumeration>(json.oneOf({names.begin(), names.end()}));
}

std::set<int> readLines(const JsonInput& json) {
  std::set<int> lines;
  for (const JsonInput& line : json.items()) lines.insert(readNumber(line));
  return lines;
}

Budgets readBudgets(const JsonInput& json) {
  Budgets budgets;
  for (const Fault fault : allFaults) budgets[fault] = readNumber(json[std::string(nameOf(fault))]);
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

Story readStory(const JsonInput& json) {
  Story story{json["summary"].string(), json["causes"].strings(), readChange(json["start"])};
  for (const JsonInput& each : json["steps"].items()) {
    StoryStep step{each["by"].string(), each["action"].string(), "", readNumber(each["line"])};
    if (const auto outcome = each.find("outcome")) step.outcome = outcome->string();
    if (const auto number = each.find("number")) step.number = readNumber(*number);
    if (const auto trouble = each.find("trouble")) step.trouble = readName<Trouble>(*trouble, troubleNames);
    if (const auto exchange = each.find("exchange")) step.exchange = readName<Traffic>(*exchange, exchangeNames);
    if (const auto change = each.find("change")) step.change = readChange(*change);
    story.steps.push_back(std::move(step));
  }
  if (const auto start = json.find("loopStart"))
    story.loopStart = start->integer(0, static_cast<int>(story.steps.size()) - 1);
  story.ending = json["ending"].string();
  return story;
}

void readCounterexample(const JsonInput& json, Result& result) {
  Counterexample found{.story = readStory(json["trace"]), .faults = readNumber(json["faults"])};
  for (const JsonInput& fault : json["uses"].items()) found.uses.insert(readName<Fault>(fault, faultNames));
  if (const auto shrinking = json.find("shrinking")) found.generatedLength = (*shrinking)["before"].natural();
  found.isFromWalk = readFlag(json, "foundByWalk");
  for (const JsonInput& stage : json["history"].items())
    found.shrinking.push_back({stage["stage"].string(), stage["steps"].natural(), readNumber(stage["faults"])});
  result.counterexample = std::move(found);
  for (const JsonInput& fault : json["needs"].items()) result.needs.push_back(readName<Fault>(fault, faultNames));
  result.needsAreMinimal = !json.find("needsAreMinimal") || json["needsAreMinimal"].boolean();
  result.needsAreProved = !json.find("needsAreProved") || json["needsAreProved"].boolean();
  if (const auto expected = json.find("expectedNeeds")) {
    result.expectedNeeds.emplace();
    for (const JsonInput& fault : expected->items()) result.expectedNeeds->insert(readName<Fault>(fault, faultNames));
  }
}

Stress readStress(const JsonInput& json, const std::string& property) {
  Stress stress{readBudgets(json["holdsUpTo"])};
  for (const JsonInput& each : json["breaches"].items()) {
    stress.breaches.push_back(
        {readName<Fault>(each["budget"], faultNames), readBudgets(each["budgets"]), {property, Verdict::Violated}});
    readCounterexample(each, stress.breaches.back().result);
  }
  for (const Fault fault : allFaults) {
    if (const auto reason = json["undecided"].find(std::string(nameOf(fault))))
      stress.undecided[fault] = reason->string();
  }
  return stress;
}

void readResult(const JsonInput& json, VariantResult& variant) {
  const std::array verdicts = {nameOf(Verdict::Holds), nameOf(Verdict::Violated), nameOf(Verdict::NotFound),
                               nameOf(Verdict::Unknown)};
  const std::array vacuities = {vacuityText(Vacuity::NothingOwned), vacuityText(Vacuity::NoOwnerGoes)};
  Result result{json["property"].string(), readName<Verdict>(json["verdict"], verdicts),
                json["expected"].oneOf({"holds", "violated"}) == 1, readFlag(json, "possible")};
  if (const auto vacuous = json.find("vacuous"))
    result.vacuity = readName<int>(*vacuous, vacuities) == 0 ? Vacuity::NothingOwned : Vacuity::NoOwnerGoes;
  if (const auto reason = json.find("reason")) result.reason = reason->string();
  result.isCertified = readFlag(json, "certified");
  if (const auto certificate = json.find("certificate")) result.certificatePath = (*certificate)["file"].string();
  if (result.verdict == Verdict::Violated && !result.isPossible) {
    readCounterexample(json, result);
  } else if (json.find("trace")) {
    json["verdict"].fail("does not go with the counterexample beside it", damagedHint);
  }
  if (const auto stress = json.find("stress")) variant.stress[result.property] = readStress(*stress, result.property);
  variant.results.push_back(std::move(result));
}

void readSearch(const JsonInput& json, VariantResult& variant) {
  variant.budgets = readBudgets(json["budgets"]);
  variant.release = readNumber(json["release"]);
  variant.states = json["states"].natural();
  variant.runs = json["runs"].natural();
  variant.queries = json["queries"].natural();
  if (const auto limit = json.find("limit")) variant.limit.emplace(readName<LimitReached::Kind>(*limit, limitNames));
  const std::optional<JsonInput> coverage = json.find("coverage");
  if (!coverage) return;
  const std::vector<std::string> leaks = (*coverage)["leaksWithObjects"].strings();
  variant.coverage = {readLines((*coverage)["linesWithCode"]),
                      readLines((*coverage)["linesReached"]),
                      {},
                      {leaks.begin(), leaks.end()},
                      readLines((*coverage)["refusedControllers"])};
  for (const JsonInput& owner : (*coverage)["owners"].items())
    variant.coverage->ownerGoes[{readNumber(owner["line"]), owner["description"].string()}] = owner["goes"].boolean();
}

CheckRequest readRequest(const JsonInput& json) {
  CheckRequest request{.engine = engineChoices()[json["engine"].oneOf(engineChoices())],
                       .seed = json["seed"].natural(),
                       .stress = json["stress"].boolean()};
  for (const JsonInput& setting : json["set"].items())
    request.selection.settings.push_back({setting["name"].string(), setting["value"].string()});
  request.selection.properties = json["properties"].strings();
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
  if (!file.find("models")) file.fail("has no \"models\"", "write results with 'probate check --format json'");
  if (file["models"].items().empty()) file["models"].fail("is empty", damagedHint);
}

std::unique_ptr<Model> readModel(const JsonInput& json) {
  const std::string text = json["source"].string();
  if (sha256(text) != json["sha256"].string()) json["sha256"].fail("is not that of the model's source", damagedHint);
  return std::make_unique<Model>(compileModel(Source(json["path"].string(), text)));
}

ModelResult readPlan(const JsonInput& json, const Model& model, const CheckRequest& request) {
  ModelResult plan = planCheck(model, request.selection);
  // A later Probate may have more built-in properties than the one that checked.
  const std::vector<std::string> known = std::exchange(plan.properties, {});
  for (const JsonInput& property : json["properties"].items()) plan.properties.push_back(known[property.oneOf(known)]);
  return plan;
}

void readVariants(const JsonInput& json, std::size_t model, std::vector<Report>& parts, ExpectedItems& results) {
  ExpectedItems searches(json["searches"]);
  const ModelResult& plan = parts[0].models[model];
  for (std::size_t variant = 0; variant < plan.variants.size(); ++variant) {
    const Json options = optionsJson(plan.model, plan.variants[variant].variant);
    for (Report& part : parts)
      readSearch(searches.next({{"options", options}, {"engine", part.engine}}), part.models[model].variants[variant]);
    for (const std::string& property : plan.properties) {
      for (Report& part : parts) {
        readResult(results.next({{"options", options}, {"property", property}, {"engine", part.engine}}),
                   part.models[model].variants[variant]);
      }
    }
  }
  searches.finish();
}

}  // namespace

SavedResults readResults(const Source& source) {
  const JsonInput file = JsonInput::parse(source);
  requireResultsFormat(file);
  const CheckRequest request = readRequest(file["request"]);
  const std::vector<JsonInput> models = file["models"].items();
  std::vector<std::unique_ptr<Model>> compiled;
  std::vector<ModelResult> plans;
  for (const JsonInput& model : models) {
    compiled.push_back(readModel(model));
    plans.push_back(readPlan(model, *compiled.back(), request));
  }
  keepShard(plans, request);
  std::vector<Report> parts;
  for (const std::string& engine : request.engines())
    parts.push_back({engine, request, file["version"].string(), plans});
  ExpectedItems results(file["results"]);
  for (std::size_t model = 0; model < models.size(); ++model) readVariants(models[model], model, parts, results);
  results.finish();
  return {std::move(compiled), compareEngines(std::move(parts))};
}

}  // namespace probate
