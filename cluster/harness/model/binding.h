#pragma once

#include "cluster/harness/input/manifests.h"
#include "cluster/harness/input/test_config.h"
#include "cluster/harness/model/match_system.h"
#include "cluster/harness/plane/api.h"

namespace probate::harness {

/// The served kinds that have a name.
using KindLookup = std::function<std::vector<Resource>(const std::string&)>;

/// Which real object each of a model's names is, and which operator each of its processes.
class Binding {
 public:
  struct BoundObject {
    ObjectKey key;
    Resource resource;
    /// Those that are compared.
    std::vector<int> fields;
    /// Null unless it is one of the test's.
    const Json* manifest = nullptr;
  };

  /// Throws InputError, which names what no real run could show.
  Binding(const MatchSystem& model, const TestConfig& config, const Manifests& manifests, const KindLookup& lookUp);

  [[nodiscard]] const MatchSystem& model() const { return model_; }
  /// All that can exist in this variant are among them.
  [[nodiscard]] const std::map<Name, BoundObject>& objects() const { return objects_; }
  [[nodiscard]] const BoundObject& operator[](Name name) const { return objects_.at(name); }
  /// Zero for an object that the model does not declare.
  [[nodiscard]] Name nameOf(const ObjectKey& key) const { return names_.contains(key) ? names_.at(key) : 0; }
  /// Whether the text is one of the model's strings.
  [[nodiscard]] bool mentions(const std::string& text) const { return strings_.contains(text); }

  [[nodiscard]] std::size_t operators() const { return config_.operators.size(); }
  [[nodiscard]] std::optional<std::size_t> operatorNamed(const std::string& name) const;
  /// Whether the process is known to be this operator, and whether it may be.
  [[nodiscard]] bool isOperator(int process, std::size_t index) const {
    return operators_.contains(process) && operators_.at(process) == index;
  }
  [[nodiscard]] bool mayBeOperator(int process, std::size_t index) const {
    return !operators_.contains(process) || isOperator(process, index);
  }

 private:
  void bindProcesses();
  void bindObject(Name name, const Resource& resource, const std::string& space, const Manifests& manifests);

  const MatchSystem& model_;
  const TestConfig& config_;
  std::map<Name, BoundObject> objects_;
  std::map<ObjectKey, Name> names_;
  std::set<std::string> strings_;
  std::map<int, std::size_t> operators_;
};

}  // namespace probate::harness
