#include "reports/results/request.h"

#include <fmt/core.h>

namespace probate {

std::vector<std::string> CheckRequest::engines() const {
  if (engine != "all") return {engine};
  return {engineChoices().begin(), engineChoices().end() - 1};
}

std::string CheckRequest::engineFlags() const {
  if (engine == "exhaustive") return "";
  std::string flags = fmt::format(" --engine {} --seed {}", engine, seed);
  if (runs) flags += fmt::format(" --runs {}", *runs);
  if (depth) flags += fmt::format(" --depth {}", *depth);
  return flags;
}

}  // namespace probate
