#pragma once

#include "cluster/replay/object_mapping.h"
#include "counterexamples/story/run.h"

namespace probate {

/// The server has not done what the model says.
struct Divergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Makes the calls of a model's controllers and actors on a real server, and keeps its replies as their caches would.
class ReplayClient {
 public:
  ReplayClient(const LoweredModel& lowered, Sandbox& sandbox, ObjectMapping& mapping)
      : lowered_(lowered), sandbox_(sandbox), mapping_(mapping) {}

  /// Creates the model's starting state.
  void createStartingState(Interpreter& start, const std::function<void(const RunStep&)>& show);
  /// Makes the call of a step, given the states around it, and notes in `taken` its request, its reply and what it
  /// changes. Throws Divergence.
  void perform(const Step& step, Interpreter& before, Interpreter& after, RunStep& taken);
  /// The collector has written an object `writes` times, and has left it like this.
  void noteCollectorWrites(Name name, int writes, const std::optional<Object>& now);
  /// The object as the server was last known to have it.
  [[nodiscard]] const std::optional<Object>& latest(Name name) const { return versions_.at(name).back(); }

 private:
  using Version = std::optional<Object>;

  void read(const Step& step, Interpreter& before, RunStep& taken);
  void list(const Step& step, Interpreter& before, RunStep& taken);
  void write(const Step& step, Interpreter& before, Interpreter& after, RunStep& taken);
  SandboxReply send(const Step& step, Interpreter& before);
  /// What the step's process has in its cache.
  const Version& cached(const Step& step, Name name, Interpreter& before);
  /// A copy as its holder has it, with the resourceVersion that the server gave it.
  Object held(const Step& step, const Record& copy);
  void expect(const std::string& what, const Record& modelled, const Version& real) const;

  const LoweredModel& lowered_;
  Sandbox& sandbox_;
  ObjectMapping& mapping_;
  /// The real reply for each state that a name has had in the model, the latest last.
  std::map<Name, std::vector<Version>> versions_;
  /// By agent, request and name, the index of the version that a thread has last been given.
  std::map<std::tuple<int, Name, Name>, std::pair<std::size_t, std::string>> given_;
};

}  // namespace probate
