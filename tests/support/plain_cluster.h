#pragma once

// Objects and an API server for the evaluator: plain data, and only what one client of a custom resource can see.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/tables/api_values.h"

namespace probate::test {

/// A string is in `text`, and any other scalar in `number`.
struct PlainScalar {
  int number = 0;
  std::string text;

  bool operator==(const PlainScalar&) const = default;
};

struct PlainOwner {
  int uid = 0;
  bool isController = false;
  bool blocks = false;

  bool operator==(const PlainOwner&) const = default;
};

/// What a client writes. The maps hold no zero values.
struct PlainContents {
  std::vector<std::string> finalizers;
  std::map<std::string, PlainScalar> labels;
  std::map<std::string, PlainScalar> annotations;
  std::map<int, PlainScalar> fields;
  std::map<int, std::vector<PlainScalar>> listFields;
  /// By name.
  std::map<int, PlainOwner> owners;

  /// -1 if it is not there.
  [[nodiscard]] int finalizerIndex(const std::string& finalizer) const;
  bool operator==(const PlainContents&) const = default;
};

struct PlainObject {
  int name = 0;
  /// Zero unless the server has stored it.
  int uid = 0;
  int version = 0;
  bool terminating = false;
  PlainContents contents;
};

class PlainCluster {
 public:
  /// The admission rules.
  std::function<bool(EventType, const PlainObject& self, const PlainObject& oldSelf)> denies;

  /// With only its name if it is absent.
  [[nodiscard]] PlainObject get(int name) const;
  ErrorCode create(PlainObject& object);
  ErrorCode update(PlainObject& object);
  ErrorCode remove(int name);
  /// A UID or version that has never been used.
  int unique() { return ++last_; }

 private:
  void store(const PlainObject& object);

  std::map<int, PlainObject> stored_;
  int last_ = 0;
};

}  // namespace probate::test
