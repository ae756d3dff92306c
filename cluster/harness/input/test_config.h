#pragma once

#include <chrono>
#include <map>
#include <set>

#include "base/source.h"
#include "generators/schedules/schedule.h"
#include "model/tables/properties.h"
#include "model/tables/variant.h"

namespace probate::harness {

struct OperatorConfig {
  /// What stories call it. By default it is the name of its program.
  std::string name;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  /// Those that it may remove, whoever has added them.
  std::set<std::string> finalizers;
};

/// What is tested, from flags or from a file.
struct TestConfig {
  /// The file, if there is one.
  std::string path;
  /// What reports call the test: that file, or else the program as the user has typed it.
  std::string title;
  /// Where the operators run.
  std::string directory = ".";
  std::vector<std::string> definitions;
  std::vector<std::string> setup;
  std::vector<std::string> applied;
  std::vector<std::string> edits;
  std::vector<OperatorConfig> operators;
  /// For all the operators.
  std::map<std::string, std::string> environment;
  /// Each is KIND/GLOB.
  std::vector<std::string> mayRemain;
  std::set<ActionKind> without;
  Budgets budgets;
  /// The model that the operators are held to, if any. `settings` are then its own, and decide the budgets too.
  std::string model;
  std::vector<Setting> settings;
  /// Those to judge, or none for all.
  std::set<BuiltInProperty> properties;
  std::set<BuiltInProperty> expected;
  /// How long an operator gets before an object counts as stuck or leaked.
  double patienceSeconds = 12;

  [[nodiscard]] std::chrono::steady_clock::duration fullPatience() const {
    return std::chrono::duration_cast<std::chrono::steady_clock::duration>(
        std::chrono::duration<double>(patienceSeconds));
  }
};

/// Those that a test judges, in the order in which it reports them.
std::vector<BuiltInProperty> testedProperties();

// These throw InputError.

/// A `model` takes the place of the one that the file may name.
TestConfig readTestFile(const Source& source, const std::string& model = "");
BuiltInProperty testedPropertyNamed(const std::string& name);
void addSetting(TestConfig& config, const Setting& setting);
void leaveOut(TestConfig& config, const std::string& action);
/// Whether an operator's command or a variable has the mark, such as "{port}".
bool mentions(const TestConfig& config, std::string_view mark);
/// Fills in names, and checks what can be checked without a cluster.
void completeConfig(TestConfig& config);

}  // namespace probate::harness
