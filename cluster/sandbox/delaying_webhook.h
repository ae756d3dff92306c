#pragma once

// A validating webhook that allows everything, and only takes its time. The API server asks it after reading an object
// and before writing it, so holding back the answer widens a gap that is otherwise a millisecond long.

#include <condition_variable>
#include <future>
#include <list>

#include "cluster/client/loopback_server.h"
#include "cluster/sandbox/sandbox.h"

namespace probate {

/// Says why a cluster cannot have the webhook.
struct WebhookUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct HeldRequest {
  /// Whether it is a delete with a resourceVersion as a precondition.
  bool checksVersion = false;
  /// The object that the server has read for it, unless it is a create.
  Object read;
};

/// Any number of threads may use it. It is registered for the sandbox's objects alone, and goes with the sandbox.
class DelayingWebhook {
 public:
  /// An API server waits for a webhook for 30 seconds at most, and so does our client for the server.
  static constexpr std::chrono::seconds longestDelay{25};

  /// Returns once the API server has called it. Throws WebhookUnavailable, and has then left nothing registered.
  explicit DelayingWebhook(Sandbox& sandbox, std::chrono::seconds patience = std::chrono::seconds(15));

  /// Delays some requests for one object, one at a time, for as long as it lives.
  class Hold {
   public:
    enum class Of { OurNextWrite, ControlPlanesDeletes };

    Hold(DelayingWebhook& webhook, const ObjectKey& key, Of requests);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

    /// The request that is waiting now.
    [[nodiscard]] std::optional<HeldRequest> request() const;
    /// Lets that request go on, if there is one.
    void release();
    /// Whether a request has gone on by itself, after the longest delay.
    [[nodiscard]] bool hasExpired() const;

   private:
    friend DelayingWebhook;
    struct State;

    DelayingWebhook& webhook_;
    std::shared_ptr<State> state_;
  };

 private:
  void enrol();
  std::string review(const std::string& body);
  void delay(const Json& request);

  Sandbox& sandbox_;
  /// Creating this shows that the webhook is called, and who the server takes us for.
  ObjectKey probe_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::optional<std::string> ourUser_;
  std::list<std::shared_ptr<Hold::State>> holds_;
  /// Last, as its threads use the rest.
  LoopbackServer server_;
};

/// One of our writes, sent from a thread of its own and left waiting at the webhook.
class DelayedWrite {
 public:
  /// Returns once the request that `send` makes is waiting, or has been answered without coming that far.
  DelayedWrite(DelayingWebhook& webhook, ApiClient& client, const ObjectKey& key, std::function<void()> send);

  [[nodiscard]] bool isWaiting() const { return hold_.request().has_value(); }
  [[nodiscard]] bool hasExpired() const { return hold_.hasExpired(); }
  /// Lets it go on, and waits until `send` has returned. Call it once.
  void finish();

 private:
  /// Destroying this waits for the reply, so the hold must go first.
  std::future<void> reply_;
  DelayingWebhook::Hold hold_;
};

/// Unregisters the sandbox's webhook. False if it has none.
bool removeWebhook(const Sandbox& sandbox);

}  // namespace probate
