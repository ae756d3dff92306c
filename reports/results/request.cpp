#include "reports/results/request.h"

#include <fmt/core.h>

namespace probate {

constexpr std::string_view allEngines = "all";

std::vector<std::string> engineChoices() {
  std::vector<std::string> choices = namesIn(engineTable);
  choices.emplace_back(allEngines);
  return choices;
}

std::vector<Engine> CheckRequest::engines() const {
  if (engine) return {*engine};
  constexpr auto all = keysIn(engineTable);
  return {all.begin(), all.end()};
}

std::string CheckRequest::engineName() const { return std::string(engine ? nameOf(*engine) : allEngines); }

std::string CheckRequest::engineFlags() const {
  std::string flags = engine == CheckRequest().engine ? "" : " --engine " + engineName();
  if (engine && !infoOf(*engine).isSeeded) return flags;
  flags += fmt::format(" --seed {}", seed);
  if (runs) flags += fmt::format(" --runs {}", *runs);
  if (depth) flags += fmt::format(" --depth {}", *depth);
  return flags;
}

}  // namespace probate
