#pragma once

// A control plane with its gate, and one copy of each operator. Runs that go side by side share nothing, so every run
// has the same names, and a cluster-scoped object cannot reach from one into another.

#include "cluster/harness/gate/gate.h"
#include "cluster/harness/input/manifests.h"
#include "cluster/harness/plane/control_plane.h"
#include "counterexamples/story/run.h"

namespace probate::harness {

/// What all the workers of a test have in common.
struct Subject {
  TestConfig config;
  Manifests manifests;
  Programs programs;
};

/// The operators are the gate's clients from 0 on, and kube-controller-manager comes after them.
class Worker {
 public:
  /// Starts the control plane and installs the CRDs. Throws InputError.
  Worker(const Subject& subject, Limits& limits);

  [[nodiscard]] const TestConfig& config() const { return subject_.config; }
  [[nodiscard]] const Manifests& manifests() const { return manifests_; }
  [[nodiscard]] int release() const { return plane_.release(); }
  [[nodiscard]] std::size_t operators() const { return config().operators.size(); }
  [[nodiscard]] bool hasWebhooks() const { return hasWebhooks_; }
  /// What stories call a client of the gate.
  [[nodiscard]] Participant participantOf(std::size_t client) const;
  EventLoop& loop() { return loop_; }
  Api& api() { return plane_.api(); }
  Store& store() { return *store_; }
  Gate& gate() { return *gate_; }
  Redactor& redactor() { return redactor_; }

  /// Ends the operators, and takes away all that the last run has made. Returns whether the setup is still there.
  bool reset();
  /// Creates the namespaces and the setup objects. Throws InputError.
  void createSetup();
  /// Whether the collector has all its watches, as after a restart of one it briefly has not.
  [[nodiscard]] bool isCollectorWatching() const { return gate_->watchesOf(operators()) >= collectorWatches_; }

  /// `marks` are those of a `Job`.
  void start(std::size_t index, const std::map<std::string, std::string>& marks);
  /// As a crash would. Its Leases go too, so that its successor need not wait for them to run out.
  void kill(std::size_t index);
  /// Null while it is down.
  ProcessGroup* process(std::size_t index) { return clients_[index].process; }
  [[nodiscard]] bool isGo(std::size_t index) const { return clients_[index].isGo.value_or(false); }
  bool servesWebhooks();
  /// A port on which an operator listens, and that a second copy of it would want too.
  std::optional<int> fixedPort();
  /// An error with the operator's last lines.
  InputError errorAbout(std::size_t index, const std::string& problem, const std::string& hint = "");

  /// Waits until nothing is on its way, and every client has finished reacting to what it has been sent.
  void settle();

 private:
  struct Client {
    ProcessGroup* process = nullptr;
    std::vector<pid_t> tree;
    std::optional<bool> isGo;
    Clock::time_point started;
    /// It has been at rest since this contact.
    std::optional<Clock::time_point> restsSince;
  };

  void installDefinitions();
  void resolveManifests();
  void startControllers();
  void create(const Manifest& manifest);
  std::string expanded(std::string text, const std::string& kubeconfig,
                       const std::map<std::string, std::string>& marks);
  /// Zero if the client is at rest.
  Duration timeToLookAgain(std::size_t index);

  const Subject& subject_;
  Manifests manifests_;
  bool hasWebhooks_;
  PrivateFolder folder_;
  SelfSigned keys_{"system:masters"};
  SelfSigned webhookKeys_;
  EventLoop loop_;
  ControlPlane plane_;
  Redactor redactor_;
  std::optional<Store> store_;
  std::optional<Gate> gate_;
  std::size_t collectorWatches_ = 0;
  ReservedPort ownWebhookPort_;
  int webhookPort_;
  std::list<ReservedPort> ports_;
  std::vector<std::unique_ptr<ProcessGroup>> running_;
  std::vector<Client> clients_;
};

}  // namespace probate::harness
