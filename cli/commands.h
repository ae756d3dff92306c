#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/check_model.h"
#include "generators/random_engine.h"
#include "reports/text_report.h"

namespace probate {

enum class ExitStatus { AsExpected = 0, Unexpected = 1, BadInput = 2, Undecided = 3, Internal = 4 };

struct CheckArguments {
  std::vector<std::string> models;
  Selection selection;
  std::string engine = "exhaustive";
  RandomOptions random;
  std::optional<int> threads;
  std::optional<double> timeoutSeconds;
  std::optional<std::size_t> memoryMebibytes;
  bool noReduce = false;
  std::string format = "text";
  std::string output;
  std::string saveDirectory;
  TextOptions text;
};

struct ReplayArguments {
  std::string model;
  std::string trace;
  std::vector<Setting> settings;
  bool everyStep = false;
};

struct ConformArguments {
  std::vector<std::string> recordings;
};

ExitStatus runCheckCommand(const CheckArguments& arguments);
ExitStatus runReplayCommand(const ReplayArguments& arguments);
ExitStatus runConformCommand(const ConformArguments& arguments);

}  // namespace probate
