#pragma once

#include <set>

#include "base/source.h"
#include "model/tables/properties.h"
#include "model/tables/variant.h"

namespace probate {

struct OptionValue {
  Literal value;
  SourceLine line;

  bool operator==(const OptionValue&) const = default;
};

struct OptionInfo {
  std::string name;
  SourceLine line;
  std::vector<OptionValue> values;

  bool operator==(const OptionInfo&) const = default;
};

struct DeclaredProperty {
  std::string name;
  SourceLine line;
  PropertyForm form = PropertyForm::Always;
  /// As it is written, on one line.
  std::string condition;

  bool operator==(const DeclaredProperty&) const = default;
};

struct AgentInfo {
  std::string name;
  bool isController = false;

  bool operator==(const AgentInfo&) const = default;
};

/// All that reports say of a model's declarations. Saved results hold it, so that they are read without the language.
struct Declarations {
  std::vector<OptionInfo> options;
  std::vector<std::string> constants;
  std::vector<AgentInfo> agents;
  std::vector<DeclaredProperty> properties;
  /// How many the release that checked the model had.
  std::size_t builtInProperties = builtInPropertyTable.size();
  /// By property, the first line that expects it to be violated.
  std::map<std::string, SourceLine> expectations;
  /// The lines of the model's own file at which a statement of a controller, an actor or a function starts.
  std::set<int> statementLines;
  bool hasSkips = false;

  bool operator==(const Declarations&) const = default;
};

struct ModelInfo : Declarations {
  Sources sources;

  [[nodiscard]] const std::string& path() const { return sources.path(); }
  [[nodiscard]] std::size_t propertyCount() const { return builtInProperties + properties.size(); }

  /// Null for a built-in property.
  [[nodiscard]] const DeclaredProperty* declarationOf(const std::string& property) const {
    for (const DeclaredProperty& each : properties) {
      if (each.name == property) return &each;
    }
    return nullptr;
  }
};

}  // namespace probate
