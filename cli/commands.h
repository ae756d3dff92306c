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
  std::uint64_t seed = RandomOptions().seed;
  std::optional<int> runs;
  std::optional<int> depth;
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

struct ExportArguments {
  std::string model;
  std::string format;
  Selection selection;
};

struct ConformArguments {
  std::vector<std::string> recordings;
};

ExitStatus runCheckCommand(const CheckArguments& arguments);
ExitStatus runReplayCommand(const ReplayArguments& arguments);
ExitStatus runExportCommand(const ExportArguments& arguments);
ExitStatus runConformCommand(const ConformArguments& arguments);

}  // namespace probate
