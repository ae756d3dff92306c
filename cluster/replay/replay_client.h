#pragma once

#include "cluster/replay/object_mapping.h"
#include "cluster/sandbox/delaying_webhook.h"
#include "counterexamples/story/run.h"

namespace probate {

/// The server has not done what the model says.
struct Divergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The replay cannot go on, though the server has done nothing that the model forbids.
struct Unplayable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Why a story is unplayable when the webhook has had to let a delete go.
std::string delayRanOut();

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
  /// Sends a delete, and leaves it waiting at the webhook until the step that finishes it (R1). Throws Unplayable.
  void beginDelete(DelayingWebhook& webhook, const Step& step, Interpreter& before, RunStep& taken);
  /// Throws Unplayable if such a delete has gone on by itself, or its caller no longer waits for it.
  void checkDeletesUnderWay(Interpreter& now) const;
  /// The collector has written an object `writes` times, and has left it like this.
  void noteCollectorWrites(Name name, int writes, const std::optional<Object>& now);
  /// The object as the server was last known to have it.
  [[nodiscard]] const std::optional<Object>& latest(Name name) const { return versions_.at(name).back(); }

 private:
  using Version = std::optional<Object>;

  /// By its agent and its request.
  using ThreadKey = std::pair<int, Name>;
  struct DeleteUnderWay {
    Expr isUnderWay;
    SandboxReply reply;
    std::optional<DelayedWrite> write;
  };

  void read(const Step& step, Interpreter& before, RunStep& taken);
  void list(const Step& step, Interpreter& before, RunStep& taken);
  void write(const Step& step, Interpreter& before, Interpreter& after, RunStep& taken);
  SandboxArguments argumentsOf(const Step& step, Interpreter& before);
  SandboxReply send(const Step& step, Interpreter& before);
  /// What the step's process has in its cache.
  Version cached(const Step& step, Name name, Interpreter& before);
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
  std::map<ThreadKey, DeleteUnderWay> deletesUnderWay_;
};

}  // namespace probate
