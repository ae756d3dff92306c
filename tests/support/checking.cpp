#include "tests/support/checking.h"

#include <algorithm>
#include <stdexcept>

#include "base/input_limits.h"
#include "check/check_plans.h"
#include "model/language/model_file.h"

namespace probate::test {

std::string projectFile(const std::string& path) { return PROBATE_ROOT "/" + path; }

std::string readText(const std::string& path) { return Source::read(path, limits::dataBytes).text(); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  if (text.find(from) == std::string::npos) throw std::invalid_argument("the text has no " + from);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Model modelOf(const std::string& text) { return compileModel(Source("m.probate", text)); }

SearchMethod exhaustive(bool reduce, int threads) {
  return methodFor(Engine::Exhaustive, {.isEngineNamed = true}, threads, reduce);
}

SearchMethod randomly(RandomOptions options) {
  return {[options](const Query& query, Limits& limits) {
    return testRandomly(query.system, query.goals, limits, options);
  }};
}

SearchMethod withSmt(SmtOptions options) {
  return {[options](const Query& query, Limits& limits) {
    return decideWithSmt(query.system, query.goals, limits, options);
  }};
}

Checked::Checked(const std::string& text, const Selection& selection, const SearchMethod& method, int threads)
    : models_{modelOf(text)} {
  report_.models.push_back(planCheck(model(), selection));
  Limits limits;
  std::atomic<std::size_t> done = 0;
  checkPlans(models_, report_.models, method, limits, threads, done);
}

const Result& Checked::result(const std::string& property, std::size_t variant) const {
  const std::vector<std::string>& names = report_.models[0].properties;
  return variants().at(variant).results.at(std::find(names.begin(), names.end(), property) - names.begin());
}

std::vector<std::string> Checked::told(const std::string& property) const {
  std::vector<std::string> steps;
  for (const StoryStep& step : story(property).steps) {
    if (step.number != 0) steps.push_back(step.by + ": " + step.text());
  }
  return steps;
}

std::vector<std::string> Checked::warnings() const {
  std::vector<std::string> texts;
  for (const Warning& warning : report_.models[0].warnings)
    texts.push_back(std::to_string(warning.place.line) + ": " + warning.message);
  return texts;
}

std::string errorsOf(const std::string& text) {
  try {
    const Checked checked(text);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace probate::test
