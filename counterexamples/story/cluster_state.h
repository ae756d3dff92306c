#pragma once

#include "counterexamples/story/object_text.h"
#include "counterexamples/story/story.h"

namespace probate {

/// The server's objects and the model's variables at one point of a run.
class ClusterState {
 public:
  /// At the start.
  explicit ClusterState(const Run& run);

  void take(const RunStep& step);

  /// Null if it does not exist.
  [[nodiscard]] const Object* find(const ObjectKey& key) const;
  /// The object with the reference's name and UID, or null.
  [[nodiscard]] const Object* resolve(const Owner& reference) const;
  [[nodiscard]] const std::vector<VariableValue>& variables() const { return variables_; }

 private:
  std::map<ObjectKey, Object> objects_;
  std::vector<VariableValue> variables_;
};

/// Gives what has changed since it last looked, starting from an empty cluster.
class StateDiff {
 public:
  StateDiff(const Run& run, const ObjectText& text) : run_(run), text_(text), shown_(run.objects.size()) {}

  StoryChange to(const ClusterState& state);

 private:
  [[nodiscard]] ObjectView viewOf(const RunObject& known, const ClusterState& state) const;

  const Run& run_;
  const ObjectText& text_;
  std::vector<ObjectView> shown_;
  std::map<std::string, std::string> variables_;
};

}  // namespace probate
